"""Starting a program in a process group, so that it can be killed with all its descendants."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self

from queueloop.core.signing import environment_without_secret

# Kills the group when its input closes, which happens however the parent dies. It is a process, not a thread,
# so that it works even while the program holds the GIL.
_WATCHDOG = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -9 0")


class ProcessGroup:
    """The group dies with this process, and a terminal's Ctrl-C does not reach it."""

    @classmethod
    async def start(cls, command: Sequence[str], **options: Any) -> Self:
        loop = asyncio.get_running_loop()
        starting = loop.run_in_executor(None, partial(cls, loop, command, options))
        try:
            group = await asyncio.shield(starting)
        except asyncio.CancelledError:
            with suppress(OSError):  # wait for the thread, which may still use the caller's descriptors
                await (await starting).kill()
            raise
        loop.add_reader(group._stderr, group._read_stderr)
        return group

    def __init__(
        self, loop: asyncio.AbstractEventLoop, command: Sequence[str], options: Mapping[str, Any]
    ) -> None:
        """Blocks until the program runs, which takes long on a loaded machine. Use `start`."""
        self._loop = loop
        self._stderr_tail = b""
        self._exited: asyncio.Future[None] | None = None
        # The watchdog leads the group, so the group's id cannot be reused before we have reaped it.
        self._watchdog = subprocess.Popen(
            _WATCHDOG,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        options = {"env": environment_without_secret(), **options}
        try:
            self.program = subprocess.Popen(
                command, stderr=subprocess.PIPE, process_group=self._watchdog.pid, **options
            )
        except BaseException:
            self._watchdog.communicate()
            raise
        assert self.program.stderr
        self._stderr = self.program.stderr
        os.set_blocking(self._stderr.fileno(), False)

    def kill(self) -> asyncio.Future[None]:
        """Kills at once. The future says when the program is gone."""
        if self._exited is None:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
                os.killpg(self._watchdog.pid, signal.SIGKILL)
            self.program.kill()  # it may have left the group
            self._read_stderr()
            self._loop.remove_reader(self._stderr)
            self._stderr.close()
            self._exited = self._loop.run_in_executor(None, self._reap)
        return asyncio.shield(self._exited)

    async def exit_description(self) -> str:
        """Kills a program that closed its connection. Describes its exit, with its last line of stderr."""
        for _ in range(20):  # its pipes close just before its status is known
            if self.program.poll() is not None:
                break
            await asyncio.sleep(0.01)
        status = self.program.returncode
        await self.kill()
        if status is None:
            ending = "closed its connection"
        elif status < 0:
            ending = f"was ended by signal {-status} ({signal.strsignal(-status)})"
        else:
            ending = f"exited with status {status}"
        lines = self._stderr_tail.decode(errors="replace").strip().splitlines()
        return f"{ending}: {''.join(filter(str.isprintable, lines[-1]))[:300]}" if lines else ending

    def clear_stderr(self) -> None:
        self._stderr_tail = b""

    def _read_stderr(self) -> None:
        with suppress(BlockingIOError):
            if chunk := os.read(self._stderr.fileno(), 1 << 16):
                self._stderr_tail = (self._stderr_tail + chunk)[-2000:]
            else:
                self._loop.remove_reader(self._stderr)

    def _reap(self) -> None:
        self._watchdog.communicate()
        self.program.wait()
