"""The model client, which sends a call once. Retries, the budget and cool-downs belong to the caller."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from urllib.parse import urlsplit

import httpx2
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelResponse

from queueloop.errors import BatchStop
from queueloop.models import translate
from queueloop.models.chat import CallFailed, ErrorKind, Reply, Request, Spend
from queueloop.models.choice import ModelChoice, custom_url
from queueloop.models.errors import classify_error
from queueloop.models.keys import api_key, key_provider, missing_key
from queueloop.models.prices import Pricing
from queueloop.models.providers import DEFAULT_URLS, build_sdk_model, key_header, sdk_for
from queueloop.models.tokens import TokenCounter
from queueloop.models.transport import HttpTrace, Transport, current_trace

OLLAMA_PORT = 11434
OLLAMA_CONTEXT = 4096  # its default, past which it silently drops input
DEFAULT_CONTEXT = 128_000  # a guess is safe: other servers report a request that is too long
TEXT_ONLY = re.compile(r"gpt-3|gpt-4(-0|-32k|$)|gpt-oss|o1-(mini|preview)|o3-mini|claude-2")
# A model on this machine gets extra time to read its input, on top of the job's timeout.
_LOCAL_CHARACTERS_PER_SECOND = 25


class ModelClient:
    """Creating one imports an SDK, so do that off the event loop.

    `local` is the address, key and context size of the running local server. Each call holds `cpu_lock`.
    """

    def __init__(
        self,
        choice: ModelChoice,
        *,
        local: tuple[str, str, int] | None = None,
        cpu_lock: Callable[[], AbstractAsyncContextManager[None]] = nullcontext,
    ) -> None:
        if choice.provider == "none" or (choice.provider == "local" and local is None):
            raise ValueError(f"model {choice.label} has no server to call")
        if problem := missing_key(choice):
            raise BatchStop("auth", problem)
        local = local if choice.provider == "local" else None
        url, self._key = local[:2] if local else (custom_url(choice), api_key(choice))
        self.choice, self.label = choice, choice.label
        self.pricing: str = choice.pricing
        self._cpu_lock = cpu_lock
        sdk = sdk_for(choice)
        self._transport = Transport(
            url or DEFAULT_URLS[choice.provider],
            direct=local is not None,
            only_credentials=None if key_provider(choice) == sdk else key_header(sdk, self._key),
        )
        http = httpx2.AsyncClient(transport=self._transport, trust_env=False, timeout=None)
        self._sdk = build_sdk_model(choice, url, self._key, http)
        self._prices = Pricing(choice.provider, choice.name, choice.price)
        self._counter = TokenCounter(
            choice.name,
            unknown_server=url is not None,
            escapes_unicode=url is not None and choice.provider == "google",
            breaks_special_tokens=self._sdk.model.profile.get(
                "may_tokenize_special_tokens_in_content", False
            ),
        )
        self._truncates_silently = not choice.in_ollama_cloud and (
            choice.provider == "ollama" or (not local and urlsplit(url or "").port == OLLAMA_PORT)
        )

        listed = self._prices.listed
        default_context = (listed and listed.context_window) or DEFAULT_CONTEXT
        default_context = OLLAMA_CONTEXT if self._truncates_silently else default_context
        self.context_tokens: int = choice.context_tokens or default_context
        if local:
            self.context_tokens = min(local[2], choice.context_tokens or local[2])
        hosted = listed is not None or (url is None and choice.provider != "ollama")
        default_vision = hosted and not TEXT_ONLY.match(choice.name)
        self.sees_images: bool = default_vision if choice.vision is None else choice.vision
        self.slots: int | None = 1 if choice.provider in ("local", "ollama") else None

    def worst_case(self, request: Request) -> Spend:
        """The most that the provider can count for this call."""
        return self._prices.worst_case(self._counter.upper_bound(request), request.output_tokens)

    def fits(self, request: Request) -> bool:
        return self._counter.likely(request) + request.output_tokens <= self.context_tokens

    async def ask(self, request: Request, timeout: float) -> Reply:
        """Send one request and wait `timeout` seconds in all. Every failure is a `CallFailed`."""
        if self.slots:
            length = len(request.system) + sum(len(message.text) for message in request.messages)
            timeout += length / _LOCAL_CHARACTERS_PER_SECOND
        async with self._cpu_lock():
            started = time.monotonic()
            reply = await self._send(request, timeout)
            return replace(reply, seconds=round(time.monotonic() - started, 3))

    async def _send(self, request: Request, timeout: float) -> Reply:
        if self._truncates_silently and not self.fits(request):
            raise CallFailed(
                ErrorKind.TOO_LARGE,
                f"The input does not fit the {self.context_tokens} tokens of {self.label}. "
                "Raise OLLAMA_CONTEXT_LENGTH on the server, and set context_tokens to match.",
            )
        trace = HttpTrace()
        token = current_trace.set(trace)
        cap_field = self._sdk.cap_field
        deadline = asyncio.timeout(timeout)
        try:
            async with deadline:
                messages, settings, parameters = self._sdk.prepare(request)
                response = await model_request(
                    self._sdk.model,
                    messages,
                    model_settings=settings,
                    model_request_parameters=parameters,
                    instrument=False,
                )
            if _is_empty(response):
                raise ValueError("the reply is empty")
            return translate.to_reply(response, self._spend(request, response))
        except Exception as error:  # SDKs raise all sorts of errors on a reply that they do not expect
            if deadline.expired():
                trace.network_error = f"timed out after {timeout:g} s"
            failure = classify_error(error, trace, self.choice, self._key)
        finally:
            current_trace.reset(token)
        if cap_field == "max_tokens" and _rejects_max_tokens(trace):
            self._sdk.cap_field = "max_completion_tokens"
            failure.kind = ErrorKind.TRANSIENT
        raise failure  # outside the handler, so that it does not carry an error that may quote the key

    async def close(self) -> None:
        await self._transport.aclose()

    def _spend(self, request: Request, response: ModelResponse) -> Spend:
        """Tokens that the server did not report are charged at their worst case."""
        usage = response.usage
        counts = (usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens)
        if usage.input_tokens <= 0 or min(counts) < 0:
            return self.worst_case(request)
        uncounted = bool(response.parts) or response.finish_reason == "length"
        return self._prices.spend(
            usage.input_tokens,
            usage.output_tokens or (request.output_tokens if uncounted else 0),
            cache_read=usage.cache_read_tokens,
            cache_write=usage.cache_write_tokens,
        )


def _is_empty(response: ModelResponse) -> bool:
    """Some SDKs turn any JSON object at all into a response, with nothing in it."""
    return not (response.parts or response.finish_reason or response.usage.input_tokens)


def _rejects_max_tokens(trace: HttpTrace) -> bool:
    """A reasoning model under an alias can be recognised only by its rejecting `max_tokens`."""
    advice = re.search(r"use \W?max_completion_tokens", trace.body[:8000], re.IGNORECASE)
    return trace.status == 400 and advice is not None
