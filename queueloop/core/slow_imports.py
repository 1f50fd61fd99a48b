"""Importing large packages, such as a provider's SDK, in a process that has other work to do."""

import contextlib
import gc
import threading
from collections.abc import Iterator

# Two threads that enter a package's import cycle at different points see each other's half-made modules.
_lock = threading.Lock()


@contextlib.contextmanager
def slow_imports() -> Iterator[None]:
    """One thread at a time, and without garbage collection, which would walk the new objects many times."""
    with _lock:
        gc.disable()
        try:
            yield
        finally:
            gc.freeze()
            gc.enable()
