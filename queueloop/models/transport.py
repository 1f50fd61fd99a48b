"""The HTTP transport under every provider's SDK: one request per call, a size limit, and a trace.

It uses aiohttp because httpx's own pool collapses at a few hundred calls. The SDKs' aiohttp adapters have no
size limit, report a dropped connection as never made, and do not work with Gemini's SDK.
"""

import ipaddress
import json
import re
from contextvars import ContextVar
from dataclasses import dataclass
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2

MAX_REPLY_BYTES = 16 * 2**20
CONNECT_SECONDS = 15
# Shorter than common servers' five seconds, or a call could go out on a connection that is closing.
KEEPALIVE_SECONDS = 4
PROTOCOL_HEADERS = ("accept", "content-type", "user-agent", "anthropic-version", "anthropic-beta")
INVALID_CHARACTERS = re.compile("[\0\ud800-\udfff]")
ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


@dataclass
class HttpTrace:
    """What one call sent and received over HTTP, whatever error the SDK turns that into."""

    sent: bool = False
    status: int | None = None
    body: str = ""
    network_error: str | None = None  # why no complete reply arrived


current_trace: ContextVar[HttpTrace] = ContextVar("current_trace")


def sanitise(text: str) -> str:
    """Replace lone surrogates and NULs, which encoders and servers reject."""
    return INVALID_CHARACTERS.sub("\ufffd", text)


class Transport(httpx2.AsyncBaseTransport):
    """Talks to one server. It has no overall time limit: the caller's covers the whole call.

    An SDK adds headers from its provider's variables, such as an organisation or a gateway's token. With
    `only_credentials`, the server gets those headers and the protocol's, and nothing else.
    """

    def __init__(self, url: str, *, direct: bool, only_credentials: dict[str, str] | None = None) -> None:
        self._only_credentials = only_credentials
        self._proxy = None if direct else _proxy_for(url)
        self._tls = httpx2.create_ssl_context() if url.startswith("https:") else None
        self._session: aiohttp.ClientSession | None = None  # made on the event loop, by the first call

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        trace = current_trace.get()
        if trace.sent:  # SDKs retry or continue some calls by themselves, outside the budget
            raise httpx2.TransportError("a call is one request")
        try:
            return await self._send(request, trace)
        except (aiohttp.ClientError, OSError) as error:
            trace.network_error = str(error) or type(error).__name__
            raise httpx2.TransportError(trace.network_error) from error

    async def aclose(self) -> None:
        if self._session is not None:
            await self._session.close()

    async def _send(self, request: httpx2.Request, trace: HttpTrace) -> httpx2.Response:
        self._session = self._session or self._open_session()
        sent = dict(request.headers.items())
        if self._only_credentials is not None:
            sent = {name: sent[name] for name in PROTOCOL_HEADERS if name in sent} | self._only_credentials
        async with self._session.request(
            request.method,
            str(request.url),
            headers=sent | {"accept-encoding": "gzip"},
            data=await request.aread(),
            proxy=self._proxy,
            allow_redirects=False,  # a document goes only where the user said
        ) as response:
            trace.status = response.status
            trace.body = _decode_body(await _read_bounded(response))
        headers = [
            (name, value)
            for name, value in response.raw_headers
            if name.lower() not in (b"content-encoding", b"content-length", b"transfer-encoding")
        ]
        return httpx2.Response(response.status, headers=headers, content=trace.body.encode())

    def _open_session(self) -> aiohttp.ClientSession:
        tracing = aiohttp.TraceConfig()
        tracing.on_request_headers_sent.append(_mark_sent)
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=KEEPALIVE_SECONDS, ssl=self._tls or True
            ),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            trace_configs=[tracing],
        )


async def _mark_sent(*_: object) -> None:
    current_trace.get().sent = True


async def _read_bounded(response: aiohttp.ClientResponse) -> bytearray:
    body = bytearray()
    async for chunk in response.content.iter_chunked(2**16):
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
