"""HTTP to a model's server: one request for each trace, a size limit, and no redirects.

It uses aiohttp because httpx's own pool collapses at a few hundred calls.
"""

import ipaddress
import json
import re
import ssl
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

MAX_REPLY_BYTES = 16 * 2**20
CONNECT_SECONDS = 15
# Shorter than common servers' five seconds, or a call could go out on a connection that is closing.
KEEPALIVE_SECONDS = 4
PROTOCOL_HEADERS = ("accept", "content-type", "user-agent", "anthropic-version", "anthropic-beta")
INVALID_CHARACTERS = re.compile("[\0\ud800-\udfff]")
ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


@dataclass
class HttpTrace:
    """What one request sent and received, whatever error an SDK turns that into."""

    sent: bool = False
    status: int | None = None
    body: str = ""
    network_error: str | None = None  # why no complete reply arrived
    headers: Mapping[str, str] = field(default_factory=dict)  # of the reply
    # The job's additions to the request, and the values in them that no message may show.
    extra_headers: Mapping[str, str] = field(default_factory=dict)
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    secrets: tuple[str, ...] = ()


current_trace: ContextVar[HttpTrace] = ContextVar("current_trace")


def sanitise(text: str) -> str:
    """Replace lone surrogates and NULs, which encoders and servers reject."""
    if text.isascii() and "\0" not in text:
        return text
    return INVALID_CHARACTERS.sub("\ufffd", text)


class Transport:
    """Talks to one server. It has no overall time limit: the caller's covers the whole call."""

    def __init__(self, url: str, *, direct: bool) -> None:
        self._proxy = None if direct else _proxy_for(url)
        self._tls = _tls_context() if url.startswith("https:") else None
        self._session: aiohttp.ClientSession | None = None  # made on the event loop, by the first call

    async def send(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> HttpTrace:
        """Fills in the current trace. Header names are in lower case. Raises ConnectionError."""
        trace = current_trace.get()
        self._session = self._session or self._open_session()
        try:
            async with self._session.request(
                method,
                url,
                headers={**headers, **trace.extra_headers, "accept-encoding": "gzip"},
                data=body,
                proxy=self._proxy,
                allow_redirects=False,  # a document goes only where the user said
            ) as response:
                trace.status, trace.headers = response.status, response.headers
                trace.body = _decode_body(await _read_bounded(response))
        except (aiohttp.ClientError, OSError) as error:
            trace.network_error = str(error) or type(error).__name__
            raise ConnectionError(trace.network_error) from error
        return trace

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()

    def _open_session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=_Connector(limit=0, keepalive_timeout=KEEPALIVE_SECONDS, ssl=self._tls or True),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )


class _Connector(aiohttp.TCPConnector):
    """Notes the moment from which a call may be billed. aiohttp's own tracing costs more."""

    async def connect(self, *args: Any, **kwargs: Any) -> aiohttp.connector.Connection:
        connection = await super().connect(*args, **kwargs)
        current_trace.get().sent = True
        return connection


def _tls_context() -> ssl.SSLContext:
    import httpcore2  # finds the system's certificates on every platform, as the SDKs do

    return httpcore2.default_ssl_context()


async def _read_bounded(response: aiohttp.ClientResponse) -> bytearray:
    body = bytearray()
    while chunk := await response.content.read(2**16):
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise aiohttp.ClientPayloadError(f"the reply is larger than {MAX_REPLY_BYTES // 2**20} MB")
    return body


def _decode_body(body: bytearray) -> str:
    """Replaces broken characters, so that output cut off in the middle of one does not lose the reply."""
    text = body.decode("utf-8-sig", "replace")
    if not ESCAPED_SURROGATE.search(text):
        return text
    try:
        return sanitise(json.dumps(json.loads(text), ensure_ascii=False))
    except (ValueError, RecursionError):
        return text


def _proxy_for(url: str) -> str | None:
    parts = urlsplit(url)
    if _is_loopback(parts.hostname or "") or proxy_bypass(parts.netloc):
        return None
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
