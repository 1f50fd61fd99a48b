"""The model client. Retries, the budget and cool-downs belong to the caller."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from urllib.parse import urlsplit

from queueloop.errors import BatchStop
from queueloop.models.chat import CallFailed, ErrorKind, Reply, Request, Spend
from queueloop.models.choice import DEFAULT_URLS, ModelChoice, custom_url
from queueloop.models.completion_replies import Answer
from queueloop.models.error_replies import counted_spend, reported_error
from queueloop.models.errors import classify_error
from queueloop.models.features import KnownLimits, Lacking, is_rejection, rejected_feature
from queueloop.models.keys import api_key, header_secrets, job_headers, missing_key
from queueloop.models.ollama import OLLAMA_PORT, SIGNATURE, OllamaContext
from queueloop.models.prices import Pricing
from queueloop.models.routes import Routes
from queueloop.models.sizes import Sizes
from queueloop.models.tokens import TokenCounter
from queueloop.models.transport import HttpTrace, current_trace

DEFAULT_CONTEXT = 128_000  # a guess is safe: other servers report a request that is too long
TEXT_ONLY = re.compile(r"gpt-3|gpt-4(-0|-32k|$)|gpt-oss|o1-(mini|preview)|o3-mini|claude-2")
# A model on this machine gets extra time to read its input, on top of the job's timeout.
_LOCAL_CHARACTERS_PER_SECOND = 25
_LEAST_OUTPUT_SHARE = 8  # on Ollama, the output limit may shrink to one part in this many of the context
_MAY_STATE_SIZES = (ErrorKind.TOO_LARGE, ErrorKind.REJECTED)


class ModelClient:
    """Creating one may import an SDK, so do that off the event loop.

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
        self.slots: int | None = 1 if choice.provider in ("local", "ollama") else None
        self._cpu_lock = cpu_lock
        self._service = choice.service
        self._routes = Routes(choice, url, self._key)
        self._limits = KnownLimits(self._routes.known_to_lack)
        self._sizes = Sizes()
        self._prices = Pricing(choice.provider, choice.name, choice.price)
        self._counter = TokenCounter(
            choice.name,
            unknown_server=url is not None,
            escapes_unicode=url is not None and choice.provider == "google",
            breaks_special_tokens=self._routes.breaks_special_tokens,
        )
        # Any server may turn out to be Ollama.
        self._perhaps_ollama = self._ollama_context(url or DEFAULT_URLS["ollama"])
        is_ollama = choice.provider == "ollama" or urlsplit(url or "").port == OLLAMA_PORT
        self._ollama = self._perhaps_ollama if is_ollama else None

        listed = self._prices.listed
        self._context = choice.context_tokens or (listed and listed.context_window) or DEFAULT_CONTEXT
        if local:
            self._context = min(local[2], choice.context_tokens or local[2])
        hosted = listed is not None or (url is None and choice.provider != "ollama")
        default_vision = hosted and not TEXT_ONLY.match(choice.name)
        self.sees_images: bool = default_vision if choice.vision is None else choice.vision

    @property
    def context_tokens(self) -> int:
        return self._ollama.tokens if self._ollama else self._context

    async def learn_context(self) -> None:
        """Asks Ollama, which may have to load the model. Until then, its default is assumed."""
        if self._ollama:
            await self._ollama.learn()

    def worst_case(self, request: Request) -> Spend:
        """The most that the provider can count for this call."""
        return self._prices.worst_case(self._counter.upper_bound(request), request.output_tokens)

    def fits(self, request: Request) -> bool:
        return self._room(request, self._limits.lacking(request)) >= self._least_output(request)

    async def ask(self, request: Request, timeout: float) -> Reply:
        """Get one reply, waiting `timeout` seconds in all. Every failure is a `CallFailed`."""
        if self.slots:
            length = len(request.system) + sum(len(message.text) for message in request.messages)
            timeout += length / _LOCAL_CHARACTERS_PER_SECOND
        async with self._cpu_lock():
            started = time.monotonic()
            answer = await self._ask_in_any_form(request, timeout)
            seconds = round(time.monotonic() - started, 3)
        spend, output_tokens = self._spend(request, answer)
        return Reply(answer.text, answer.calls, answer.finish, spend, seconds, output_tokens)

    async def close(self) -> None:
        await self._routes.close()

    async def _ask_in_any_form(self, request: Request, timeout: float) -> Answer:
        """A rejection is not billed, so the request goes again at once, without the feature that it names
        or with a lower output limit.

        What it says is remembered only if that helps, since an error about something else may quote the
        whole request.
        """
        known = lacking = self._limits.lacking(request)
        assumed, sizes, limit = self.context_tokens, None, request.output_tokens
        deadline = asyncio.get_running_loop().time() + timeout
        while True:
            trace = self._new_trace(request)
            sent = self._fitted(request, lacking, limit)
            outcome = await self._send(sent, lacking, trace, deadline, timeout)
            if not isinstance(outcome, CallFailed):
                break
            is_rejected = is_rejection(outcome)
            if is_rejected and (feature := rejected_feature(trace, self._routes.features(request, lacking))):
                lacking |= {feature}
            elif lower := self._lower_limit(sent, lacking, outcome, trace, sizes or self._sizes):
                sizes, limit = lower
            elif is_rejected:
                raise outcome
            else:
                break
        if lacking is not known:
            self._limits.learn(request, lacking)
        if isinstance(outcome, CallFailed):
            raise outcome
        self._sizes = sizes or self._sizes
        if self._ollama or SIGNATURE in trace.body:
            await self._refresh_context()
            if self.context_tokens < assumed and self._room(request, lacking) < request.output_tokens:
                failure = self._too_large(billed=True)  # the reply may be to a part of the input
                failure.spend, _ = self._spend(request, outcome)
                raise failure
        return outcome

    def _fitted(self, request: Request, lacking: Lacking, limit: int) -> Request:
        """With an output limit of at most `limit`, and no more than the server is known to have room for."""
        sizes = self._sizes
        if self._ollama:
            if self._room(request, lacking) < self._least_output(request):
                raise self._too_large(billed=False)
            sizes = replace(sizes, context=self.context_tokens, cuts_silently=True)
        likely = self._counter.likely(request, lacking, sizes.context) if sizes.context else 0
        limit = sizes.output_limit(limit, likely)
        return request if limit == request.output_tokens else replace(request, output_tokens=limit)

    def _lower_limit(
        self, sent: Request, lacking: Lacking, failure: CallFailed, trace: HttpTrace, sizes: Sizes
    ) -> tuple[Sizes, int] | None:
        if failure.billed or failure.kind not in _MAY_STATE_SIZES or not (error := reported_error(trace)):
            return None
        likely = self._counter.likely(sent, lacking, sizes.context or self.context_tokens)
        return sizes.after_rejection(error.whole, sent.output_tokens, likely)

    async def _send(
        self, request: Request, lacking: Lacking, trace: HttpTrace, deadline: float, timeout: float
    ) -> Answer | CallFailed:
        """A failure is returned, so that it does not carry an error that may quote the key."""
        token = current_trace.set(trace)
        limit = asyncio.timeout_at(deadline)
        try:
            async with limit:
                return await self._routes.route(lacking).send(request, lacking)
        except Exception as error:  # SDKs raise all sorts of errors on a reply that they do not expect
            if limit.expired():
                trace.network_error = f"timed out after {timeout:g} s"
            failure = classify_error(error, trace, self.choice, self._key)
            failure.spend = counted_spend(trace.body, self._prices) if failure.billed else None
            return failure
        finally:
            current_trace.reset(token)

    def _new_trace(self, request: Request) -> HttpTrace:
        settings = request.settings
        if not settings.headers or self.choice.provider == "local":
            return HttpTrace()
        return HttpTrace(extra_headers=job_headers(settings, self._service), secrets=header_secrets(settings))

    def _spend(self, request: Request, answer: Answer) -> tuple[Spend, int]:
        """With its output tokens. Tokens that the server did not report are charged at their worst case."""
        usage = answer.usage
        if not usage.input:
            return self.worst_case(request), request.output_tokens
        has_output = answer.text or answer.calls or answer.finish == "truncated"
        output = usage.output or (request.output_tokens if has_output else 0)
        spend = self._prices.spend(
            usage.input, output, cache_read=usage.cache_read, cache_write=usage.cache_write
        )
        return spend, output

    def _room(self, request: Request, lacking: Lacking) -> int:
        return self.context_tokens - self._counter.likely(request, lacking, self.context_tokens)

    def _least_output(self, request: Request) -> int:
        if self._ollama:
            return min(request.output_tokens, self.context_tokens // _LEAST_OUTPUT_SHARE)
        return request.output_tokens

    def _ollama_context(self, url: str) -> OllamaContext | None:
        choice, direct = self.choice, self._routes.direct
        if direct is None or choice.provider == "local" or choice.in_ollama_cloud:
            return None
        return OllamaContext(direct.transport, url, direct.headers, choice.name, choice.context_tokens)

    async def _refresh_context(self) -> None:
        if ollama := self._ollama or self._perhaps_ollama:
            await ollama.refresh()
            if ollama.is_loaded:
                self._ollama = ollama
            else:
                self._perhaps_ollama = None  # a gateway in front of it does not say

    def _too_large(self, *, billed: bool) -> CallFailed:
        message = f"The input does not fit the {self.context_tokens} tokens of {self.label}."
        advice = "Raise OLLAMA_CONTEXT_LENGTH on the server."
        return CallFailed(ErrorKind.TOO_LARGE, f"{message} {advice}", billed=billed)
