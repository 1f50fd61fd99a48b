"""The HTTP transport under every provider's SDK.

The SDKs' own aiohttp adapters have no size limit, report a dropped connection as never made, and do not work
with Gemini's SDK.
"""

import json
from collections.abc import Mapping
from typing import Any

import httpx2

from queueloop.models.transport import PROTOCOL_HEADERS, Transport, current_trace

_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class SdkTransport(httpx2.AsyncBaseTransport):
    """Sends one request for each trace, to one server.

    An SDK adds headers from its provider's variables, such as an organisation or a gateway's token. With
    `only_credentials`, the server gets those headers and the protocol's, and nothing else.
    """

    def __init__(self, url: str, *, only_credentials: dict[str, str] | None = None) -> None:
        self._only_credentials = only_credentials
        self._transport = Transport(url, direct=False)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        trace = current_trace.get()
        if trace.sent:  # SDKs retry or continue some calls by themselves, outside the budget
            raise httpx2.TransportError("a call is one request")
        body = await request.aread()
        if trace.extra_body:
            body = json.dumps(_merged(json.loads(body), trace.extra_body), ensure_ascii=False).encode()
        try:
            await self._transport.send(request.method, str(request.url), self._headers(request), body)
        except ConnectionError as error:
            raise httpx2.TransportError(str(error)) from error
        headers = [
            (name.encode(errors="replace"), value.encode(errors="replace"))
            for name, value in trace.headers.items()
            if name.lower() not in _FRAMING_HEADERS
        ]
        assert trace.status is not None
        return httpx2.Response(trace.status, headers=headers, content=trace.body.encode())

    async def aclose(self) -> None:
        await self._transport.close()

    def _headers(self, request: httpx2.Request) -> dict[str, str]:
        sent = {name: value for name, value in request.headers.items() if name not in _FRAMING_HEADERS}
        if self._only_credentials is None:
            return sent
        return {name: sent[name] for name in PROTOCOL_HEADERS if name in sent} | self._only_credentials


def _merged(body: Any, extra: Any) -> Any:
    if not (isinstance(body, Mapping) and isinstance(extra, Mapping)):
        return extra
    return {**body, **{name: _merged(body.get(name), part) for name, part in extra.items()}}
