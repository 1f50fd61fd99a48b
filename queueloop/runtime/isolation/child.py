"""The child side of an isolated process: it imports and calls the functions that its parent asks for."""

import asyncio
import contextlib
import importlib
import inspect
import os
import pickle
import socket
import sys
import threading
import time
from collections.abc import Iterator
from functools import cache, reduce
from importlib import machinery
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from queueloop.core.builtin_names import module_path
from queueloop.core.masking import describe_error, masked
from queueloop.core.tracebacks import log_traceback, traceback_of
from queueloop.errors import QueueloopError, UsageError
from queueloop.runtime.isolation.in_process import in_process_call
from queueloop.runtime.isolation.process import LENGTH, IsolatedFailure
from queueloop.runtime.isolation.usage import own_resident_mb
from queueloop.runtime.script_code import ScriptCode, held_script, parse_script_reference


class _ParentConnection:
    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self._stream = socket.socket(fileno=descriptor).makefile("rwb")
        self._pid = os.getpid()
        self._lock = threading.Lock()

    def send_and_receive(self, message: bytes) -> bytes:
        if os.getpid() != self._pid:
            os._exit(0)  # a fork of the called function must not answer as well
        with self._lock:
            self._stream.write(LENGTH.pack(len(message)))
            self._stream.write(message)
            self._stream.flush()
            (length,) = LENGTH.unpack(self._stream.read(LENGTH.size))
            return self._stream.read(length)


_parent: _ParentConnection | None = None
_scripts: list[ScriptCode] = []


def ask_host(name: str, *args: Any) -> Any:
    """A blocking call to the `host` of the call that is running."""
    if call := in_process_call():
        return call.ask(name, args)
    if _parent is None:
        raise RuntimeError("ask_host works only inside an isolated call.")
    return pickle.loads(_parent.send_and_receive(pickle.dumps(("ask", name, args))))


def log_in_parent(error: BaseException) -> None:
    """Logs an unexpected error through the parent, since this process's stderr goes to no log."""
    if call := in_process_call():
        call.note_error(error)
    elif _parent is None:
        log_traceback(traceback_of(error))
    else:
        _parent.send_and_receive(pickle.dumps(("traceback", traceback_of(error))))


def resolve(reference: str) -> Any:
    """Imports "module:name", built-in code by its stable name, or a script's code. Raises UsageError."""
    if in_script := parse_script_reference(reference):
        return _script_object(*in_script)
    module_name, _, name = module_path(reference).partition(":")
    if not module_name or not name:
        raise UsageError(f'"{reference}" must have the form "module:name".')
    try:
        module = _import(module_name)
    except QueueloopError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            advice = f"put {module_name.replace('.', '/')}.py beside the job file, or install it"
            raise UsageError(f'"{reference}": there is no module {module_name}; {advice}.') from error
        raise UsageError(f'"{reference}": importing {module_name} raised {describe_error(error)}') from error
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        place = getattr(module, "__file__", None) or module_name
        raise UsageError(f'"{reference}": {place} does not define {name}.') from None


def is_isolated() -> bool:
    return _parent is not None


def _import(name: str) -> ModuleType:
    with contextlib.nullcontext() if name in sys.modules else _importing():
        return importlib.import_module(name)


@contextlib.contextmanager
def _importing() -> Iterator[None]:
    """The parent does not count this time against the call."""
    if _parent:
        _parent.send_and_receive(pickle.dumps(("importing", True)))
    try:
        yield
    finally:
        if _parent:
            _parent.send_and_receive(pickle.dumps(("importing", False)))


def _script_object(digest: str, name: str) -> Any:
    with _importing():
        if (code := held_script(digest) or _script_from_parent(digest)) is None:
            raise UsageError(f"{name} is defined in a script or notebook, and only that can run it.")
        try:
            return code.object_named(name)
        except Exception as error:  # unpickling imports the modules that the code uses
            raise UsageError(f"{name} cannot be loaded in a worker: {describe_error(error)}") from error


def _script_from_parent(digest: str) -> ScriptCode | None:
    if not (pickled := _parent and _parent.send_and_receive(pickle.dumps(("script", digest)))):
        return None
    _scripts.append(ScriptCode(digest, pickled))
    return _scripts[-1]


def await_if_needed(value: Any) -> Any:
    """What a sync or async function returned, awaited if need be."""
    if not inspect.isawaitable(value):
        return value
    return call.wait_for(value) if (call := in_process_call()) else _event_loop().run_until_complete(value)


def serve(descriptor: str, folder: str) -> None:
    """The process's main function."""
    global _parent
    _parent = _ParentConnection(int(descriptor))
    if folder:
        _prepend_import_path(Path(folder).resolve())
    reply = pickle.dumps(("ready",))
    while True:
        reply = _handle_request(_parent.send_and_receive(reply))


def _handle_request(request: bytes) -> bytes:
    started = time.monotonic()

    def reply(outcome: str, value: Any) -> bytes:
        return pickle.dumps((outcome, value, time.monotonic() - started, own_resident_mb()))

    try:
        reference, args = pickle.loads(request)
        function = resolve(reference)  # first, so that the modules which `args` need count as its import
        return reply("returned", await_if_needed(function(*pickle.loads(args))))
    except QueueloopError as error:
        # The parent cannot import a subclass that the job's own code defines.
        kind = next(kind for kind in type(error).__mro__ if kind.__module__.startswith("queueloop."))
        attributes = {name: _masked_if_text(value) for name, value in vars(error).items()}
        return reply("raised", (kind, tuple(map(_masked_if_text, error.args)), attributes))
    except BaseException as error:
        return reply("failed", failure_of(error))


def failure_of(error: BaseException) -> IsolatedFailure:
    """What the caller is told of an error that the called function did not raise on purpose."""
    if isinstance(error, MemoryError):
        return IsolatedFailure("memory", "It ran out of memory.")
    if isinstance(error, SystemExit):
        return IsolatedFailure("crashed", masked(f"It called sys.exit({error.code!r})."))
    log_in_parent(error)
    return IsolatedFailure("raised", describe_error(error))


def _masked_if_text(value: Any) -> Any:
    return masked(value) if isinstance(value, str) else value


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One loop for all calls, so that a module may keep an async client between them."""
    return asyncio.new_event_loop()


class _UncachedLoader(machinery.SourceFileLoader):
    """Cached bytecode would hide an edit that keeps a file's size and falls within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def _prepend_import_path(folder: Path) -> None:
    def finder(path: str) -> machinery.FileFinder:
        if not Path(path).is_relative_to(folder) or "site-packages" in path or not Path(path).is_dir():
            raise ImportError  # left to the usual finders
        extensions = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
        return machinery.FileFinder(path, extensions, (_UncachedLoader, machinery.SOURCE_SUFFIXES))

    sys.path_hooks.insert(0, finder)
    sys.path_importer_cache.pop(str(folder), None)
    sys.path.insert(0, str(folder))
