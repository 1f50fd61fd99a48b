"""Setting up each provider's SDK for pydantic-ai. Only the one in use is imported, as that takes seconds."""

import logging
import warnings
from collections.abc import Callable
from typing import Any

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.models import Model

from queueloop.models.choice import DEFAULT_URLS, ModelChoice
from queueloop.models.keys import NO_KEY
from queueloop.models.sdk_model import SdkModel

NO_TIMEOUT = 7 * 86400.0  # with its default, Anthropic's SDK refuses or streams a call with a high cap


def build_sdk_model(
    choice: ModelChoice, custom_url: str | None, key: str | None, http: httpx2.AsyncClient
) -> SdkModel:
    """Any model that is not Anthropic's or Google's is called through Responses."""
    url = custom_url or DEFAULT_URLS[choice.provider]
    key = key or NO_KEY
    _silence_sdks()
    match choice.provider:
        case "anthropic":
            built = _anthropic(choice.name, url.removesuffix("/v1"), key, http)
        case "google":
            built = _google(choice.name, url.removesuffix("/v1beta"), key, http)
        case _:
            built = _openai_responses(choice.name, url, key, http)
    built.service = choice.service
    return built


def _openai_responses(name: str, url: str, key: str, http: httpx2.AsyncClient) -> SdkModel:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    sdk = AsyncOpenAI(base_url=url, api_key=key, max_retries=0, http_client=http)
    sdk.responses.create = _without_type_walk(sdk.responses.create)  # type: ignore[method-assign]
    provider = OpenAIProvider(openai_client=sdk)
    model = OpenAIResponsesModel(name, provider=provider, profile={"json_schema_transformer": None})
    # An OpenAI project may default to a more expensive tier than the one in the price catalogue.
    options: dict[str, Any] = {"openai_service_tier": "default"}
    has_breakpoints = bool(model.profile.get("openai_supports_prompt_cache_breakpoints"))
    if has_breakpoints:
        # By default these models charge for caching each whole item, and get no cache hit on the
        # instructions.
        options |= {"openai_prompt_cache_options": {"mode": "explicit"}, "openai_cache_instructions": True}
    settings = {"openai_store": False} | _brief_thinking(model)
    return SdkModel(model, settings, cache_marks=has_breakpoints, cache_options=options)


def _without_type_walk(create: Callable[..., Any]) -> Any:
    """The SDK walks each argument against its type, which is half of a call's CPU, but not `extra_body`."""

    def create_quickly(**arguments: Any) -> Any:
        moved = [name for name in ("input", "tools", "text") if isinstance(arguments.get(name), list | dict)]
        body = {name: arguments.pop(name) for name in moved} | (arguments.pop("extra_body", None) or {})
        return create(**arguments, extra_body=body)

    return create_quickly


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
    return SdkModel(model, settings | _brief_thinking(model), sdk="anthropic", cache_marks=True)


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
    return SdkModel(model, _brief_thinking(model, effort), sdk="google")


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
