"""One killable process, as its parent sees it."""

import asyncio
import pickle
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Any, Literal

from queueloop.core.tracebacks import log_traceback
from queueloop.errors import QueueloopError
from queueloop.runtime.isolation.group import ProcessGroup
from queueloop.runtime.isolation.usage import Usage

Host = Callable[[str, tuple[Any, ...]], Awaitable[Any]]
FailureKind = Literal["timeout", "crashed", "memory", "raised"]

LENGTH = struct.Struct("!Q")  # precedes each pickled message
_START_SECONDS = 60.0
_FREE_IMPORT_SECONDS = 15.0  # a call is not to blame for being the first in its process
_LONGEST_CHARGE = 1.0  # a longer gap between inspections means that the parent was frozen, not the call slow
_BOOT = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from queueloop.runtime.isolation.inside import serve; serve(*sys.argv[1:3])"
)


class IsolatedFailure(QueueloopError):
    """An isolated call gave no result."""

    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return self.message


class IsolatedProcess:
    """A Python process that runs one call at a time. Its owner enforces the limits through `inspect`."""

    def __init__(self, folder: str | None, memory_mb: int) -> None:
        self._folder = folder
        self._group: ProcessGroup | None = None
        self.usage = Usage(0)
        self._memory_mb = memory_mb
        self._writer: asyncio.StreamWriter | None = None
        self._failure: IsolatedFailure | None = None
        self._in_step = False  # no message is owed in either direction
        self._waiting_for_host = False
        self._importing = False
        self._left_mb = 0.0  # by its last call
        self._start_clock(_START_SECONDS)
        self.last_call_seconds = 0.0  # by the process's own clock

    @property
    def is_busy(self) -> bool:
        """Whether it is starting up or in a call."""
        return not (self._in_step or self._writer is None or self._failure)

    async def start(self) -> None:
        """Raises IsolatedFailure or OSError."""
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                arguments = [str(theirs.fileno()), self._folder or "", *map(str, sys.path)]
                self._group = await ProcessGroup.start(
                    [sys.executable, "-c", _BOOT, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                )
            self.usage = Usage(self._group.program.pid)
            self._start_clock(_START_SECONDS)
            self._reader, self._writer = await asyncio.open_unix_connection(sock=ours, limit=1 << 20)
        except BaseException:
            ours.close()
            raise
        await self._receive()
        self._in_step = True

    async def call(self, request: bytes, timeout: float, host: Host | None) -> Any:
        assert self._group
        self._in_step = False
        # A new one, so that a measurement of the last call that ends late is not held against this one.
        self.usage = Usage(self.usage.pid, descendants=self.usage.descendants)
        self._group.forget_stderr()
        self._start_clock(timeout)
        self._send(request)
        while (message := await self._receive())[0] in ("ask", "importing", "traceback"):
            self._charge()
            if message[0] == "importing":
                self._importing = message[1]
                self._send(b"")
            elif message[0] == "traceback":
                log_traceback(message[1])
                self._send(b"")
            elif host is None:
                raise IsolatedFailure("raised", f"It asked for {message[1]!r}, which is not available here.")
            else:
                self._waiting_for_host = True
                self._send(pickle.dumps(await host(*message[1:])))
                self._charge()
                self._waiting_for_host = False
        outcome, value, self.last_call_seconds, own_mb = message
        self._left_mb = own_mb + self.usage.descendants_mb
        self._in_step = outcome != "failed" or value.kind == "raised"
        if outcome == "returned":
            return value
        if outcome == "failed":
            raise value
        # Rebuilt without its __init__, whose parameters need not match its `args`.
        kind, args, attributes = value
        error = kind.__new__(kind, *args)
        vars(error).update(attributes)
        raise error

    def inspect(self) -> None:
        """Ends the start or the call under way if it has died or passed a limit."""
        if not self.is_busy:
            return
        assert self._group and self._writer
        self._charge()
        if self._group.program.poll() is not None:
            self._writer.transport.abort()  # a forked child may be holding the connection open
        elif self.seconds_used > self._timeout:
            self._fail("timeout", f"It timed out after {self._timeout:g} s and was stopped.")
        elif self.usage.own_mb + self.usage.descendants_mb > self._memory_mb:
            self._fail("memory", f"It used more than {self._memory_mb} MB of memory and was stopped.")

    def is_alive(self) -> bool:
        return self._failure is None and self._group is not None and self._group.program.poll() is None

    def is_reusable(self) -> bool:
        """False too for one so full that its next call would be blamed for what earlier calls left."""
        return self._in_step and self._failure is None and self._left_mb < 0.75 * self._memory_mb

    def kill(self) -> asyncio.Future[None] | None:
        """The future says when it is gone. None if it never ran."""
        self._in_step = False
        if self._writer:
            self._writer.transport.abort()
        return self._group.kill() if self._group else None

    def _start_clock(self, timeout: float) -> None:
        self._timeout = timeout
        self.seconds_used = self._used_importing = 0.0
        self._charged_at = time.monotonic()

    def _charge(self) -> None:
        now = time.monotonic()
        elapsed, self._charged_at = min(now - self._charged_at, _LONGEST_CHARGE), now
        if self._importing and self._used_importing < _FREE_IMPORT_SECONDS:
            self._used_importing += elapsed
        elif not self._waiting_for_host:
            self.seconds_used += elapsed

    def _fail(self, kind: FailureKind, message: str) -> None:
        self._failure = IsolatedFailure(kind, message)
        self.kill()

    def _send(self, message: bytes) -> None:
        assert self._writer
        if not self._writer.is_closing():
            self._writer.write(LENGTH.pack(len(message)) + message)

    async def _receive(self) -> Any:
        assert self._group
        try:
            (length,) = LENGTH.unpack(await self._reader.readexactly(LENGTH.size))
            message = await self._reader.readexactly(length)
        except (asyncio.IncompleteReadError, OSError):
            failure = self._failure or IsolatedFailure(
                "crashed", f"Its process {await self._group.exit_description()}."
            )
            raise failure from None
        try:
            return pickle.loads(message)
        except Exception as error:
            raise IsolatedFailure(
                "raised", f"Its result cannot be read ({error}); return plain data."
            ) from None
