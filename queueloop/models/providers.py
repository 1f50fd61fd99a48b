"""Setting up each provider's SDK for pydantic-ai. Only the one in use is imported, as that takes seconds."""

import logging
import re
import warnings
from dataclasses import dataclass, field
from typing import Any, cast

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.messages import ModelMessage
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from queueloop.models import translate
from queueloop.models.chat import Request
from queueloop.models.choice import ModelChoice, Provider

DEFAULT_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "google": "https://generativelanguage.googleapis.com",
    "ollama": "http://localhost:11434",
}
NO_KEY = "not-set"  # the SDKs want a key even for a server that needs none, and would look for one
NO_TIMEOUT = 7 * 86400.0  # with its default, Anthropic's SDK refuses or streams a call with a high cap
REJECTS_MAX_TOKENS = re.compile(r"(ft:)?(o\d+(-|$)|gpt-([5-9]|\d\d(?!-turbo)))")


@dataclass
class SdkModel:
    model: Model
    settings: dict[str, Any] = field(default_factory=dict)
    # Chat completions have two names for the output cap. Ollama, and older llama.cpp, silently ignore the
    # newer one. OpenAI's reasoning models reject the older one, and some servers reject both at once.
    cap_field: str | None = None
    cache_marks: bool = False  # needs explicit cache breakpoints; others find a shared prefix themselves

    def prepare(self, request: Request) -> tuple[list[ModelMessage], ModelSettings, ModelRequestParameters]:
        """The request as pydantic-ai takes it, for a call or a provider batch."""
        settings = dict(self.settings)
        if self.cap_field is None:
            settings["max_tokens"] = request.output_tokens
        else:
            body: dict[str, Any] = {self.cap_field: request.output_tokens}
            if request.reply_schema is not None:
                body |= {"response_format": translate.to_response_format(request.reply_schema)}
                body |= {"temperature": 0}
            settings["extra_body"] = body
        messages = translate.to_messages(request, cache_marks=self.cache_marks)
        return messages, cast(ModelSettings, settings), translate.to_parameters(request)


def sdk_for(choice: ModelChoice) -> Provider:
    return choice.provider if choice.provider in ("anthropic", "google") else "openai"


def key_header(sdk: Provider, key: str | None) -> dict[str, str]:
    if sdk == "openai":
        return {"authorization": f"Bearer {key or NO_KEY}"}
    return {"x-api-key" if sdk == "anthropic" else "x-goog-api-key": key or NO_KEY}


def build_sdk_model(
    choice: ModelChoice, custom_url: str | None, key: str | None, http: httpx2.AsyncClient
) -> SdkModel:
    url = custom_url or DEFAULT_URLS[choice.provider]
    key = key or NO_KEY
    _silence_sdks()
    match choice.provider:
        case "anthropic":
            return _anthropic(choice.name, url.removesuffix("/v1"), key, http)
        case "google":
            return _google(choice.name, url.removesuffix("/v1beta"), key, http)
        case "openai" if custom_url is None:
            return _openai_responses(choice.name, url, key, http)
        case "ollama":
            return _chat_completions(choice, url.removesuffix("/v1") + "/v1", key, http)
        case _:
            return _chat_completions(choice, url, key, http)


def _chat_completions(choice: ModelChoice, url: str, key: str, http: httpx2.AsyncClient) -> SdkModel:
    from openai import AsyncOpenAI
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from queueloop.models.openai_compatible import CompatibleModel

    sdk = AsyncOpenAI(base_url=url, api_key=key, max_retries=0, http_client=http)
    _ = sdk.chat.completions  # imported on first use, which would otherwise stall the event loop
    self_hosted = choice.provider in ("local", "ollama")
    # A server may use any name for its model, so stop pydantic-ai from adapting the request to the name.
    profile = OpenAIModelProfile(
        json_schema_transformer=None,
        may_tokenize_special_tokens_in_content=self_hosted,
    )
    provider = OpenAICompatibleProvider("compatible", openai_client=sdk, profile=lambda _: profile)
    name = "local" if choice.provider == "local" else choice.name
    sdk_model = SdkModel(CompatibleModel(name, provider=provider), cap_field="max_tokens")
    if not self_hosted and REJECTS_MAX_TOKENS.match(name):
        sdk_model.cap_field = "max_completion_tokens"
        if (OpenAIProvider.model_profile(name) or {}).get("openai_chat_function_tools_require_reasoning_off"):
            sdk_model.settings["openai_reasoning_effort"] = "none"
    return sdk_model


def _openai_responses(name: str, url: str, key: str, http: httpx2.AsyncClient) -> SdkModel:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    sdk = AsyncOpenAI(base_url=url, api_key=key, max_retries=0, http_client=http)
    _ = sdk.responses
    provider = OpenAIProvider(openai_client=sdk)
    model = OpenAIResponsesModel(name, provider=provider, profile={"json_schema_transformer": None})
    # An OpenAI project may default to a more expensive tier than the one in the price catalogue.
    settings: dict[str, Any] = {"openai_store": False, "openai_service_tier": "default"}
    settings["openai_prompt_cache_key"] = "queueloop"  # routes equal prefixes to the same cache
    has_breakpoints = bool(model.profile.get("openai_supports_prompt_cache_breakpoints"))
    if has_breakpoints:
        # By default these models charge for caching each whole item, and get no cache hit on the
        # instructions.
        settings |= {"openai_prompt_cache_options": {"mode": "explicit"}, "openai_cache_instructions": True}
    return SdkModel(model, settings | _brief_thinking(model), cache_marks=has_breakpoints)


def _anthropic(name: str, url: str, key: str, http: httpx2.AsyncClient) -> SdkModel:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    sdk = AsyncAnthropic(base_url=url, api_key=key, max_retries=0, timeout=NO_TIMEOUT, http_client=http)
    _ = sdk.beta.messages
    provider = AnthropicProvider(anthropic_client=sdk)
    model = AnthropicModel(name, provider=provider, profile={"json_schema_transformer": None})
    # This breakpoint also covers the tools, which come first: everything that a batch's items share.
    settings = {"anthropic_cache_instructions": True, "timeout": NO_TIMEOUT}
    return SdkModel(model, settings | _brief_thinking(model), cache_marks=True)


def _google(name: str, url: str, key: str, http: httpx2.AsyncClient) -> SdkModel:
    from google.genai import Client
    from google.genai.types import HttpOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    options = HttpOptions(base_url=url, api_version="v1beta", httpx_async_client=http)
    sdk = Client(vertexai=False, api_key=key, http_options=options)
    model = GoogleModel(name, provider=GoogleProvider(client=sdk))
    # Older models turn "low" into a thinking budget as large as our default output cap.
    effort = "low" if model.profile.get("google_supports_thinking_level", True) else "minimal"
    return SdkModel(model, _brief_thinking(model, effort))


def _brief_thinking(model: Model, effort: str = "low") -> dict[str, Any]:
    """Thinking counts against the output cap, and at its default it can leave no room for the reply."""
    thinks = model.profile.get("thinking_enabled_by_default") or model.profile.get("thinking_always_enabled")
    return {"thinking": effort, "thinking_summary": False} if thinks else {}


def _silence_sdks() -> None:
    """Their warnings are meant for programmers, and their debug logs contain documents."""
    for name in ("openai", "anthropic", "google_genai", "httpx2", "pydantic_ai"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    sdks = r"(openai|anthropic|google\.genai|genai_prices|pydantic_ai|queueloop\.models)\b"
    warnings.filterwarnings("ignore", module=sdks)
    warnings.filterwarnings("ignore", message="Pydantic serializer warnings")
    # These are attributed to a caller far up the stack, so the module filter misses them.
    for category in (exceptions.DeprecatedModelWarning, exceptions.UnsupportedSettingWarning):
        warnings.filterwarnings("ignore", category=category)
