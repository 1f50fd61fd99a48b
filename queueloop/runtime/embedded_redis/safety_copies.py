"""Safety copies of a home's data, made before a repair or a restore."""

import tempfile
import time
from pathlib import Path

DAMAGED = "damaged"  # Redis's files as they were before a repair
REPLACED = "replaced"  # whole homes, as they were before `restore --replace`


def new_safety_copy(home: Path, kind: str) -> Path:
    (home / kind).mkdir(mode=0o700, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=home / kind))


def list_safety_copies(home: Path, kind: str) -> list[Path]:
    """A home may hold unrelated folders, so only names from `new_safety_copy` count."""
    return sorted(path for path in (home / kind).glob("????-??-??-??????-????????") if path.is_dir())
