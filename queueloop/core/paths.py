"""Resolving paths, and escaping file names for display."""

import os
import re
from pathlib import Path

_NEEDS_ESCAPE = re.compile(r"[\udc80-\udcff]|\\(?=x(?:5c|[89a-f][0-9a-f]))")


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


def displayable(name: str) -> str:
    r"""Bytes that are not UTF-8 become `\xNN`, as does a backslash that would pass for such an escape."""
    name = os.fsencode(name).decode("utf-8", "surrogateescape")  # the same under any locale
    return _NEEDS_ESCAPE.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", name)
