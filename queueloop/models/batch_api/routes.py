"""Which Batch API and which encoding serve a model. Only the SDK in use is imported."""

from typing import Any

from queueloop.models.batch_api.codec import Codec, CompletionsCodec, HostedCodec
from queueloop.models.batch_api.connection import Connection
from queueloop.models.batch_api.service import Service
from queueloop.models.batch_api.types import is_openai_model
from queueloop.models.choice import ModelChoice, custom_url
from queueloop.models.keys import NO_KEY
from queueloop.models.providers import build_sdk_model
from queueloop.models.settings import ModelSettings


def build_route(
    choice: ModelChoice, settings: ModelSettings, key: str | None, connection: Connection
) -> tuple[Codec, Service]:
    if choice.provider not in ("anthropic", "google"):
        return _openai_route(choice, key, connection)
    sdk = build_sdk_model(choice, custom_url(choice), key, connection.http)
    if version := sdk.version_header(settings):  # a line has no headers, so the whole client needs it
        sdk = build_sdk_model(choice, custom_url(choice), key, connection.http, version)
    model: Any = sdk.model
    if choice.provider == "anthropic":
        from queueloop.models.batch_api.anthropic_service import AnthropicService

        return HostedCodec(sdk), AnthropicService(model.client, connection)
    from queueloop.models.batch_api.gemini_service import GeminiService

    return HostedCodec(sdk), GeminiService(model.client, connection, choice.name)


def _openai_route(choice: ModelChoice, key: str | None, connection: Connection) -> tuple[Codec, Service]:
    from openai import AsyncOpenAI

    from queueloop.models.batch_api.openai_service import OpenAIService

    client = AsyncOpenAI(
        base_url=connection.url, api_key=key or NO_KEY, max_retries=0, http_client=connection.http
    )
    if not is_openai_model(choice):
        return CompletionsCodec(choice, connection.url, key), OpenAIService(client, "/v1/chat/completions")
    # This model only encodes and decodes, which pydantic-ai does only for OpenAI's own address.
    sdk = build_sdk_model(ModelChoice(provider="openai", name=choice.name), None, None, connection.http)
    return HostedCodec(sdk), OpenAIService(client, "/v1/responses")
