"""Runs the dashboard's uvicorn server in a thread, for the length of a `with` block."""

import contextlib
import errno
import ipaddress
import socket
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import structlog
import uvicorn
from fastapi import FastAPI

from queueloop.api.expiry import cleaning_up
from queueloop.core.progress import OnProgress
from queueloop.dashboard.access import AllowedHosts, Tokens, parse_host
from queueloop.dashboard.app import create_app
from queueloop.dashboard.background import BackgroundWork
from queueloop.dashboard.redis_link import RedisLink
from queueloop.dashboard.standing_workers import StandingWorkers
from queueloop.errors import QueueloopError, UsageError
from queueloop.runtime.open_files import allow_many_connections
from queueloop.settings import Settings

_GRACE_SECONDS = 3  # for requests under way
_MIN_TOKEN_LENGTH = 16  # characters

log = structlog.get_logger()


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        cast(FastAPI, self.config.app).state.closing.set()
        await super().shutdown(sockets)


@dataclass(frozen=True)
class RunningServer:
    url: str
    tokens: Tokens
    thread: threading.Thread

    def wait(self) -> None:
        """Until KeyboardInterrupt."""
        while self.thread.is_alive():
            time.sleep(0.2)
        raise QueueloopError("The dashboard's server has ended by itself.")


@contextlib.contextmanager
def serving(
    settings: Settings, host: str, port: int, on_progress: OnProgress, *, or_any_port: bool, beside_run: bool
) -> Iterator[RunningServer]:
    tokens, hosts = Tokens.take_from_environment(), _hosts(settings, host)
    allow_many_connections()
    with (
        _listen(host, port, or_any_port) as listener,
        RedisLink(settings, on_progress, notifies=not beside_run) as link,
        BackgroundWork(link.session) as background,
        cleaning_up(link.session),
        StandingWorkers(link.session, background, resumes=not beside_run) as workers,
    ):
        address, port = listener.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        if not bound.is_loopback and any(len(token.secret) < _MIN_TOKEN_LENGTH for token in tokens.all):
            log.warning("token_is_short", advice=f"Use {_MIN_TOKEN_LENGTH} or more random characters.")
        config = uvicorn.Config(
            create_app(link, background, workers, tokens, hosts),
            log_config=None,
            access_log=False,  # a link's token would be in it
            server_header=False,
            ws="none",
            lifespan="on",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server = _Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="dashboard", daemon=True)
        thread.start()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise QueueloopError("The dashboard's server cannot start.")
                time.sleep(0.01)
            shown = "localhost" if bound.is_unspecified else f"[{host}]" if ":" in host else host
            yield RunningServer(f"http://{shown}:{port}/", tokens, thread)
        finally:
            server.should_exit = True
            thread.join(_GRACE_SECONDS + 2)


def _hosts(settings: Settings, host: str) -> AllowedHosts:
    named = (settings.allowed_hosts or "").replace(",", " ").split()
    if wrong := next((name for name in named if not parse_host(name)), None):
        raise UsageError(f"allowed_hosts: give host names such as queue.example.com, not {wrong!r}.")
    return AllowedHosts([host, socket.gethostname(), *named])


def _listen(host: str, port: int, or_any_port: bool) -> socket.socket:
    if not host.strip():  # the system would take it for every address
        raise UsageError("--host: give an address, such as 127.0.0.1 or 0.0.0.0.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE and or_any_port:
            return _listen(host, 0, False)
        if code == errno.EADDRINUSE:
            raise UsageError(f"--port: {port} is in use. Choose another, or 0 for any free one.") from error
        if code == errno.EACCES:
            raise UsageError(f"--port: this user may not listen on {port}. Choose one over 1023.") from error
        raise UsageError(f"--host: {host!r} is not an address of this machine.") from error
    # asyncio sets this only on sockets that it made; without it a reply can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
