"""The parent side of an isolated process: starting it, calling it, and enforcing its limits."""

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
from queueloop.runtime.script_code import held_script

Host = Callable[[str, tuple[Any, ...]], Awaitable[Any]]
FailureKind = Literal["timeout", "crashed", "memory", "raised"]

LENGTH = struct.Struct("!Q")  # precedes each pickled message
_START_SECONDS = 60.0
_FREE_IMPORT_SECONDS = 15.0  # import time up to this does not count toward a call's timeout
_MAX_CLOCK_STEP = 1.0  # a longer gap means that the parent was suspended, not that the call was slow
_BOOTSTRAP_CODE = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from queueloop.runtime.isolation.child import serve; serve(*sys.argv[1:3])"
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
    """A Python process that runs one call at a time. Its owner must call `enforce_limits` regularly."""

    def __init__(self, folder: str | None, memory_mb: int) -> None:
        self._folder = folder
        self._group: ProcessGroup | None = None
        self.usage = Usage(0)
        self._memory_mb = memory_mb
        self._writer: asyncio.StreamWriter | None = None
        self._failure: IsolatedFailure | None = None
        self._is_ready = False  # waiting for a request: no message is due in either direction
        self._waiting_for_host = False
        self._importing = False
        self._retained_mb = 0.0  # the memory still in use after its last call
        self._start_clock(_START_SECONDS)
        self.last_call_seconds = 0.0  # by the process's own clock, without imports

    @property
    def is_busy(self) -> bool:
        """Whether it is starting up or in a call."""
        return not (self._is_ready or self._writer is None or self._failure)

    async def start(self) -> None:
        """Raises IsolatedFailure or OSError."""
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                arguments = [str(theirs.fileno()), self._folder or "", *map(str, sys.path)]
                self._group = await ProcessGroup.start(
                    [sys.executable, "-c", _BOOTSTRAP_CODE, *arguments],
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
        self._is_ready = True

    async def call(self, request: bytes, timeout: float, host: Host | None) -> Any:
        assert self._group
        self._is_ready = False
        # A new object, so that a late measurement of the previous call does not count against this one.
        self.usage = Usage(self.usage.pid, descendants=self.usage.descendants)
        self._group.clear_stderr()
        self._start_clock(timeout)
        self._send(request)
        while (message := await self._receive())[0] in ("ask", "importing", "script", "traceback"):
            self._update_clock()
            if message[0] == "importing":
                self._importing = message[1]
                self._send(b"")
            elif message[0] == "script":
                self._send(code.pickled if (code := held_script(message[1])) else b"")
            elif message[0] == "traceback":
                log_traceback(message[1])
                self._send(b"")
            elif host is None:
                raise IsolatedFailure("raised", f"It asked for {message[1]!r}, which is not available here.")
            else:
                self._waiting_for_host = True
                self._send(pickle.dumps(await host(*message[1:])))
                self._update_clock()
                self._waiting_for_host = False
        outcome, value, seconds, own_mb = message
        self.last_call_seconds = seconds - self.import_seconds
        self._retained_mb = own_mb + self.usage.descendants_mb
        self._is_ready = outcome != "failed" or value.kind == "raised"
        if outcome == "returned":
            return value
        if outcome == "failed":
            raise value
        # Rebuilt without its __init__, whose parameters need not match its `args`.
        kind, args, attributes = value
        error = kind.__new__(kind, *args)
        vars(error).update(attributes)
        raise error

    def enforce_limits(self) -> None:
        """Fails the start-up or the running call if the process has died or exceeded a limit."""
        if not self.is_busy:
            return
        assert self._group and self._writer
        self._update_clock()
        if self._group.program.poll() is not None:
            self._writer.transport.abort()  # a forked child may be holding the connection open
        elif self.seconds_used > self._timeout:
            self._fail("timeout", f"It timed out after {self._timeout:g} s and was stopped.")
        elif self.usage.own_mb + self.usage.descendants_mb > self._memory_mb:
            self._fail("memory", f"It used more than {self._memory_mb} MB of memory and was stopped.")

    def is_alive(self) -> bool:
        return self._failure is None and self._group is not None and self._group.program.poll() is None

    def is_reusable(self) -> bool:
        """Also False when earlier calls left so much memory in use that the next might hit the limit."""
        return self._is_ready and self._failure is None and self._retained_mb < 0.75 * self._memory_mb

    def kill(self) -> asyncio.Future[None] | None:
        """The future resolves when it has exited. None if it never ran."""
        self._is_ready = False
        if self._writer:
            self._writer.transport.abort()
        return self._group.kill() if self._group else None

    def _start_clock(self, timeout: float) -> None:
        self._timeout = timeout
        self.seconds_used = self.import_seconds = 0.0
        self._clock_updated_at = time.monotonic()

    def _update_clock(self) -> None:
        now = time.monotonic()
        elapsed, self._clock_updated_at = min(now - self._clock_updated_at, _MAX_CLOCK_STEP), now
        if self._importing and self.import_seconds < _FREE_IMPORT_SECONDS:
            self.import_seconds += elapsed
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
