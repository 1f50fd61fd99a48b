"""Digests of a job's Python files. Files are never sent to workers, so each checks its own copy by them."""

import importlib.util
import socket
import sys
from collections.abc import Collection, Iterable, Mapping
from importlib.machinery import PathFinder
from pathlib import Path

from queueloop.errors import BatchStop
from queueloop.runtime.blobs import digest_of


def imported_file_digests(packages: Collection[str], folder: str | None) -> dict[str, str]:
    """The digest of each file that this process has imported from these top-level packages and modules."""
    own = set(packages) - {"queueloop", "__main__", *sys.stdlib_module_names}
    files = [
        name.replace(".", "/") + ("/__init__.py" if hasattr(module, "__path__") else ".py")
        for name, module in sorted(sys.modules.items())
        if name.partition(".")[0] in own
    ]
    return digests_here(files, folder)


def digests_here(files: Iterable[str], folder: str | None) -> dict[str, str]:
    """The digest of each of these files that an import on this machine would find. Nothing is imported."""
    importlib.invalidate_caches()
    found = {file: path for file in files if (path := _find(file, folder))}
    return {file: digest_of(path.read_bytes())[:12] for file, path in found.items()}


def require_same(files: Mapping[str, str], folder: str | None) -> None:
    """Blocks. Raises BatchStop unless this machine has the producer's version of each file."""
    worker = f"The worker on {socket.gethostname()}"
    try:
        here = digests_here(files, folder)
    except OSError as error:
        raise BatchStop("job", f"{worker} cannot read {error.filename}: {error.strerror}.") from error
    if missing := [file for file in files if file not in here]:
        place = f"in {folder} or " if folder else ""
        raise BatchStop(
            "job",
            f"{worker} cannot load the job's code: it lacks {_abridged(missing)}. Put the job's modules "
            f"{place}on the worker's PYTHONPATH, or install them, and resume the batch.",
        )
    if changed := [file for file in files if here[file] != files[file]]:
        raise BatchStop(
            "job",
            f"{worker} has another version of {_find(changed[0], folder)} than the batch was started with. "
            "Give it the same version and resume the batch, or run the batch again with the new one.",
        )


def _find(file: str, folder: str | None) -> Path | None:
    top, _, rest = file.partition("/")
    top = top.removesuffix(".py")
    # Editable installs have finders of their own.
    spec = PathFinder.find_spec(top, [*filter(None, [folder]), *sys.path]) or importlib.util.find_spec(top)
    if spec is None:
        return None
    folders = spec.submodule_search_locations or ()
    paths = [Path(each, rest) for each in folders] if rest else [Path(spec.origin or "")]
    return next((path for path in paths if path.suffix == ".py" and path.is_file()), None)


def _abridged(files: list[str]) -> str:
    return ", ".join(files[:3]) + (f" and {len(files) - 3} more" if len(files) > 3 else "")
