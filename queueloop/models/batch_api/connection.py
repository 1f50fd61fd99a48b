"""HTTP to a Batch API: time limits, which headers go where, and every failure as a `CallFailed`.

The live calls' transport does not serve here, as it holds a reply in memory and allows one request a call.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import httpx2

from queueloop.models.chat import CallFailed
from queueloop.models.choice import ModelChoice
from queueloop.models.errors import classify_error
from queueloop.models.keys import header_secrets, job_headers, key_header, key_provider, sdk_for
from queueloop.models.settings import ModelSettings
from queueloop.models.transport import CONNECT_SECONDS, PROTOCOL_HEADERS, HttpTrace, _proxy_for

REQUEST_SECONDS = 60.0
TRANSFER_SECONDS = 1800.0  # for a whole upload, download or listing
SILENCE_SECONDS = 120.0
FRAMING_HEADERS = ("host", "content-length", "transfer-encoding", "accept-encoding")


@dataclass
class Exchange(HttpTrace):
    """The trace of an operation's latest request."""

    once: bool = False  # a second request is refused


_exchange: ContextVar[Exchange] = ContextVar("exchange")


class Connection(httpx2.AsyncBaseTransport):
    """The transport of `http`, which is used only inside `operation`."""

    def __init__(self, choice: ModelChoice, url: str, key: str | None, settings: ModelSettings) -> None:
        self.url, self._choice, self._key = url, choice, key
        self._job_headers, self._secrets = job_headers(settings, choice.service), header_secrets(settings)
        self.clock_lead = 0.0  # seconds by which this machine's clock is ahead of the server's
        sdk = sdk_for(choice)
        self.credentials = key_header(sdk, key)
        self._is_keys_provider = key_provider(choice) == sdk
        # On a reused connection that the server has closed, a creation would look as if it had been sent.
        limits = httpx2.Limits(max_keepalive_connections=0)
        self._network = httpx2.AsyncHTTPTransport(proxy=_proxy_for(url), limits=limits)
        self.http = httpx2.AsyncClient(transport=self, trust_env=False, timeout=None)

    @asynccontextmanager
    async def operation(
        self, seconds: float | None = None, exchange: Exchange | None = None
    ) -> AsyncIterator[None]:
        exchange = exchange or Exchange()
        token = _exchange.set(exchange)
        seconds = seconds or REQUEST_SECONDS
        try:
            async with asyncio.timeout(seconds):
                yield
            return
        except TimeoutError:
            exchange.network_error = f"timed out after {seconds:g} s"
        except (httpx2.HTTPError, OSError) as error:
            exchange.network_error = str(error) or type(error).__name__
        except Exception:  # SDKs raise all sorts of errors on a reply that they do not expect
            exchange.network_error = exchange.network_error or "it does not answer as a Batch API does"
        finally:
            _exchange.reset(token)
        failure = self.classify(exchange)
        failure.billed = False
        raise failure  # outside the handlers, so that it does not carry an error that may quote the key

    def classify(self, trace: HttpTrace, error: Exception | None = None) -> CallFailed:
        trace.secrets += self._secrets
        return classify_error(error or Exception(), trace, self._choice, self._key)

    def is_own(self, url: httpx2.URL) -> bool:
        own = httpx2.URL(self.url)
        return (url.scheme, url.host, url.port) == (own.scheme, own.host, own.port)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        exchange = _exchange.get()
        if exchange.once and exchange.sent:
            raise httpx2.TransportError("the request is sent only once")
        if request.method != "GET" and not self.is_own(request.url):
            raise httpx2.TransportError("requests go only to the model's own address")
        request.headers = self._headers(request, exchange)
        request.extensions["timeout"] = httpx2.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS).as_dict()
        exchange.sent, exchange.status, exchange.body = True, None, ""
        try:
            response = await self._network.handle_async_request(request)
        except httpx2.TransportError as error:
            exchange.sent = not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            exchange.network_error = str(error) or type(error).__name__
            raise
        await self._record(response, exchange)
        return response

    async def aclose(self) -> None:
        await self._network.aclose()

    def _headers(self, request: httpx2.Request, exchange: Exchange) -> httpx2.Headers:
        """Another host, as after a download's redirect, gets nothing that could be a secret."""
        given = request.headers
        if not self.is_own(request.url):
            return httpx2.Headers({name: given[name] for name in FRAMING_HEADERS if name in given})
        headers = httpx2.Headers(given)
        if not self._is_keys_provider:  # an SDK adds headers from its provider's variables
            allowed = (*FRAMING_HEADERS, *PROTOCOL_HEADERS)
            kept = {name: given[name] for name in given if name in allowed or "x-goog-upload-" in name}
            headers = httpx2.Headers(kept | self.credentials)
        headers.update(self._job_headers)
        headers.update(exchange.extra_headers)
        return headers

    async def _record(self, response: httpx2.Response, exchange: Exchange) -> None:
        exchange.status, exchange.headers = response.status_code, response.headers
        with suppress(ValueError):
            self.clock_lead = (
                time.time() - parsedate_to_datetime(response.headers.get("date", "")).timestamp()
            )
        if response.status_code >= 300:
            exchange.body = (await response.aread()).decode("utf-8", "replace")
