"""Classes and functions that cannot be imported, such as those of a script or a notebook.

They go by value from the caller to the workers that it starts, and from there to isolated processes, over
pipes. Redis holds only their names and a digest.
"""

import pickle
import re
import weakref
from collections.abc import Mapping
from typing import Any

NEEDS_SCRIPT = "The job's code is defined in a script or notebook. Run that again to finish the work."
_PREFIX = "__main__:v"

_all: "weakref.WeakSet[ScriptCode]" = weakref.WeakSet()


class ScriptCode:
    """This process has the code for as long as something refers to this object."""

    def __init__(self, digest: str, pickled: bytes, objects: Mapping[str, Any] | None = None) -> None:
        self.digest = digest
        self.pickled = pickled
        self._objects = objects
        _all.add(self)

    def object_named(self, name: str) -> Any:
        if self._objects is None:
            self._objects = dict(pickle.loads(self.pickled)[0])
        return self._objects[name]


def held_script(digest: str | None) -> ScriptCode | None:
    return next((code for code in list(_all) if code.digest == digest), None)


def script_reference(digest: str, name: str) -> str:
    return f"{_PREFIX}{digest}.{name}"


def with_plain_names(message: str) -> str:
    return re.sub(rf"{_PREFIX}[0-9a-f]*\.", "", message)


def parse_script_reference(reference: str) -> tuple[str, str] | None:
    """The digest and the name. None for a reference to a module."""
    digest, _, name = reference.removeprefix(_PREFIX).partition(".")
    return (digest, name) if reference.startswith(_PREFIX) and name else None
