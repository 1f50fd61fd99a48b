"""Calls through pydantic-ai, which tracks the hosted providers' quirks."""

import time
from functools import lru_cache
from typing import Any, cast

import httpx2
from pydantic_ai.direct import model_request

from queueloop.models import translate
from queueloop.models.cache_keys import CacheKeys
from queueloop.models.chat import Prefix, Request
from queueloop.models.choice import DEFAULT_URLS, ModelChoice
from queueloop.models.completion_replies import Answer
from queueloop.models.features import Feature, Lacking, used_by
from queueloop.models.keys import key_header, key_provider, sdk_for
from queueloop.models.prefix import PREFIXES_KEPT
from queueloop.models.providers import build_sdk_model
from queueloop.models.sdk_transport import SdkTransport
from queueloop.models.transport import current_trace

_STEPS_WITH_TOOLS = 3  # a guess at an item's calls


class Hosted:
    """`url` is None for the provider's default."""

    def __init__(self, choice: ModelChoice, url: str | None, key: str | None) -> None:
        sdk = sdk_for(choice)
        self._transport = SdkTransport(
            url or DEFAULT_URLS[choice.provider],
            only_credentials=None if key_provider(choice) == sdk else key_header(sdk, key),
        )
        http = httpx2.AsyncClient(transport=self._transport, trust_env=False, timeout=None)
        self._sdk = build_sdk_model(choice, url, key, http)
        self._cache_keys = lru_cache(PREFIXES_KEPT)(_new_cache_keys)
        self.breaks_special_tokens = self._sdk.model.profile.get(
            "may_tokenize_special_tokens_in_content", False
        )

    def features(self, request: Request, lacking: Lacking) -> set[Feature]:
        own = {Feature.CACHE_OPTIONS} if self._sdk.sdk == "openai" else set()
        return (used_by(request, lacking) | own) - lacking

    async def send(self, request: Request, lacking: Lacking) -> Answer:
        messages, prepared, parameters = self._sdk.prepare(request, lacking)
        settings = cast(dict[str, Any], prepared)
        trace = current_trace.get()
        # The SDK joins this one to its own list.
        trace.extra_headers = {
            name: each for name, each in trace.extra_headers.items() if name != "anthropic-beta"
        }
        if self._sdk.sdk == "google":  # pydantic-ai does not pass it on
            trace.extra_body = settings.pop("extra_body", {})
        elif self._sdk.sdk == "openai" and Feature.CACHE_OPTIONS not in lacking and request.messages:
            keys = self._cache_keys(request.prefix)
            settings["openai_prompt_cache_key"] = keys.key_for(request.messages[0].text, time.monotonic())
        response = await model_request(
            self._sdk.model,
            messages,
            model_settings=prepared,
            model_request_parameters=parameters,
            instrument=False,
        )
        return translate.to_answer(response, trace.body)

    async def close(self) -> None:
        await self._transport.aclose()


def _new_cache_keys(prefix: Prefix) -> CacheKeys:
    return CacheKeys(_STEPS_WITH_TOOLS if prefix.tools else 1)
