"""Importing from a job's folder in the test's process, where another job may have modules of those names."""

import contextlib
import pkgutil
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

_swapping = threading.RLock()


class JobModules:
    """A module that the test has imported from the folder is used as it is, so that patches hold."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder = folder or ""
        sys.path_importer_cache.pop(folder, None)  # its listing may be older than a file
        found = {module.name for module in pkgutil.iter_modules([folder])} if folder else set()
        self._names = found - {"queueloop", "__main__", *sys.stdlib_module_names}
        self._is_on_path = any(Path(entry).resolve() == Path(folder) for entry in sys.path)
        self._own: dict[str, ModuleType] = {}  # that the rest of the process is not to see

    @contextlib.contextmanager
    def visible(self) -> Iterator[None]:
        if not self._folder or (self._is_on_path and not self._from_elsewhere()):
            yield
            return
        with _swapping:
            hidden = _removed(self._from_elsewhere())
            before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
            sys.modules.update(self._own)
            sys.path.insert(0, self._folder)
            sys.dont_write_bytecode = True  # it would hide an edit that falls within the same second
            try:
                yield
            finally:
                sys.dont_write_bytecode = wrote_bytecode
                sys.path.remove(self._folder)
                new = (name for name in sys.modules.keys() - before if "." not in name)
                self._own = _removed(set(filter(self._is_in_folder, new)))
                sys.modules.update(hidden)

    def _from_elsewhere(self) -> set[str]:
        return {name for name in self._names & sys.modules.keys() if not self._is_in_folder(name)}

    def _is_in_folder(self, name: str) -> bool:
        """Whether a loaded module or package is directly in the folder."""
        module, place = sys.modules[name], Path(self._folder, name)
        if folders := getattr(module, "__path__", None):
            return any(Path(each).resolve() == place.resolve() for each in folders)
        file = getattr(module, "__file__", None)
        return file is not None and Path(file).resolve() == place.with_name(f"{name}.py").resolve()


def _removed(packages: set[str]) -> dict[str, ModuleType]:
    names = [name for name in list(sys.modules) if name.partition(".")[0] in packages] if packages else []
    return {name: sys.modules.pop(name) for name in names}
