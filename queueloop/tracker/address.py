"""Parses `redis_url` and creates Redis clients. Errors never quote the URL, which may hold a password."""

import socket
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import redis
import redis.asyncio
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from queueloop.errors import UsageError
from queueloop.tracker.sentinel import AsyncConfirmedRedis, ConfirmedRedis, Sentinels

_SCHEMES = ("redis", "rediss", "redis+sentinel", "rediss+sentinel", "unix")
_SENTINEL_FORM = "redis+sentinel://HOST:PORT,HOST:PORT/MASTER[/DB]"
_SENTINEL_PORT = 26379
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")

# Celery's consumer only reads, so without TCP keep-alive it would never notice a dead connection.
_KEEPALIVE_OPTIONS = {
    "TCP_KEEPIDLE": 3,
    "TCP_KEEPALIVE": 3,  # its name on macOS
    "TCP_KEEPINTVL": 1,
    "TCP_KEEPCNT": 5,
    "TCP_USER_TIMEOUT": 10_000,
}
_TIMEOUTS = {"socket_timeout": 10, "socket_connect_timeout": 3}
TCP_OPTIONS = _TIMEOUTS | {
    "socket_keepalive": True,
    "socket_keepalive_options": {
        getattr(socket, name): value for name, value in _KEEPALIVE_OPTIONS.items() if hasattr(socket, name)
    },
}


class RedisAddress:
    def __init__(self, url: str) -> None:
        self.master: str | None = None  # the master's name, under Sentinel
        self.sentinels: list[tuple[str, int]] = []
        try:
            self._parse(url)
        except ValueError:
            raise UsageError(
                "redis_url: its host, port or an option is not valid. Percent-encode the password."
            ) from None
        self._check_options()

    @property
    def tls(self) -> dict[str, Any] | None:
        given = {name: value for name, value in self.options.items() if name.startswith("ssl_")}
        return {"ssl_cert_reqs": "required", "ssl_check_hostname": True} | given if self._is_tls else None

    @property
    def sentinel_options(self) -> dict[str, Any]:
        """Connection options for a Sentinel. One without a password accepts any for the user `default`."""
        given = self._sentinel_login
        password = given["password"] or self.options.get("password")
        username = given["username"] or (None if given["password"] else self.options.get("username"))
        login = {"username": username or "default", "password": password} if password else {}
        tls = {"ssl": True, **self.tls} if self.tls else {}
        return {"socket_timeout": 1, "socket_connect_timeout": 1, **login, **tls}

    @property
    def reply_seconds(self) -> float:
        """How long a round trip may take, with finding the master and connecting."""
        return float(max(_TIMEOUTS["socket_timeout"], self.options.get("socket_timeout", 0)))

    def client(self) -> Any:
        return self._client(redis, ConfirmedRedis, Retry)

    def async_client(self) -> Any:
        """Its user applies `reply_seconds`: redis-py would set a timer for each reply, at some cost."""
        return self._client(redis.asyncio, AsyncConfirmedRedis, AsyncRetry, socket_timeout=None)

    def _client(self, library: Any, sentinel_client_class: Any, retry: Any, **defaults: Any) -> Any:
        options = {"decode_responses": True, "retry": retry(NoBackoff(), 0), "max_connections": 2**20}
        options |= _TIMEOUTS if "path" in self.options else TCP_OPTIONS
        options |= defaults | self.options | (self.tls or {})
        if not self.master:
            pool = library.ConnectionPool(connection_class=self._connection_class(library), **options)
            return library.Redis.from_pool(pool)
        sentinel = library.Sentinel(self.sentinels, sentinel_kwargs=self.sentinel_options)
        client = sentinel.master_for(self.master, sentinel_client_class, ssl=self._is_tls, **options)
        client.sentinels = Sentinels(self.sentinels, self.master, self.sentinel_options)
        return client

    def _connection_class(self, library: Any) -> Any:
        if "path" in self.options:
            return library.UnixDomainSocketConnection
        return library.SSLConnection if self._is_tls else library.Connection

    def _parse(self, url: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in _SCHEMES or "://" not in url:
            raise UsageError(f"redis_url: give a redis://, rediss://, unix:// or {_SENTINEL_FORM} URL.")
        login, at, hosts = parts.netloc.rpartition("@")
        if _has_unescaped_password(parts):
            raise ValueError  # part of the password would be parsed as the host, and shown in errors
        self.label = f"{parts.scheme}://{hosts}{parts.path}"
        self._is_tls = parts.scheme.startswith("rediss")
        if parts.scheme.endswith("+sentinel"):
            self.master, _, database = parts.path.strip("/").partition("/")
            for host in (urlsplit(f"//{each}") for each in hosts.split(",")):
                self.sentinels.append((host.hostname or "", host.port or _SENTINEL_PORT))
            if not (self.master and all(host for host, _ in self.sentinels)):
                raise UsageError(f"redis_url: name the Sentinels and their master, as in {_SENTINEL_FORM}.")
            url = f"redis://{login}{at}/{int(database or 0)}?{parts.query}"
        self.options: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
        self.options.pop("connection_class", None)
        self._sentinel_login = {
            name: self.options.pop(f"sentinel_{name}", None) for name in ("username", "password")
        }

    def _check_options(self) -> None:
        if not self._is_tls and any(name.startswith("ssl_") for name in self.options):
            raise UsageError("redis_url: the ssl_ options go with rediss:// or rediss+sentinel://.")
        for name in _TLS_FILES:
            if name in self.options and not Path(self.options[name]).is_file():
                raise UsageError(f"redis_url: {name}: there is no file {self.options[name]}.")
        try:
            redis.ConnectionPool(self._connection_class(redis), **self.options).make_connection()
        except (TypeError, ValueError, redis.RedisError):
            raise UsageError("redis_url: an option after the ? is unknown, or has a wrong value.") from None


def _has_unescaped_password(url: SplitResult) -> bool:
    _, at, hosts = url.netloc.rpartition("@")
    if url.scheme == "unix":
        return ":" in hosts  # its path may hold an @
    names = "".join(option.partition("=")[0] for option in url.query.split("&"))
    return "@" in url.path + url.fragment + (names if at else url.query)
