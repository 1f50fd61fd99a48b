"""An argument that many calls share."""

import pickle
from collections.abc import Callable
from functools import lru_cache
from typing import Any


class Constant:
    """Arrives as its value. That is pickled once, and unpickled once in a process, so no call may edit it."""

    def __init__(self, value: Any) -> None:
        self._pickled = pickle.dumps(value)

    def __reduce__(self) -> tuple[Callable[[bytes], Any], tuple[bytes]]:
        return _unpickled, (self._pickled,)


@lru_cache(maxsize=128)
def _unpickled(pickled: bytes) -> Any:
    return pickle.loads(pickled)
