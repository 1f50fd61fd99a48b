"""Chat completions in a provider batch, for which pydantic-ai has no encoding of its own."""

import json
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import httpx2
from openai import AsyncOpenAI
from openai.types.chat import ChatCompletion
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.batch import BatchRequest, BatchResult, EncodedBatchRequest
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from queueloop.models.providers import NO_KEY

_recorded: ContextVar[dict[str, Any]] = ContextVar("recorded")


class BatchChatModel(OpenAIChatModel):
    """It sends nothing: a request is encoded by recording what the SDK would have sent."""

    def __init__(self, name: str, url: str) -> None:
        http = httpx2.AsyncClient(transport=httpx2.MockTransport(_record), trust_env=False)
        sdk = AsyncOpenAI(base_url=url, api_key=NO_KEY, max_retries=0, http_client=http)
        # A server may use any name for its model, so stop pydantic-ai from adapting the request to the name.
        profile = OpenAIModelProfile(json_schema_transformer=None, supports_json_schema_output=True)
        provider = OpenAICompatibleProvider("compatible", openai_client=sdk, profile=lambda _: profile)
        super().__init__(name, provider=provider)

    async def batch_encode(self, request: BatchRequest) -> EncodedBatchRequest:
        body: dict[str, Any] = {}
        _recorded.set(body)
        with suppress(ModelHTTPError):
            await self.request(request.messages, request.model_settings, request.model_request_parameters)
        if "max_completion_tokens" in body:  # some servers silently ignore the newer name
            body["max_tokens"] = body.pop("max_completion_tokens")
        body.pop("stream", None)
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        return EncodedBatchRequest(custom_id=request.custom_id, group="{}", body=text)

    def batch_decode(self, result: BatchResult, request: BatchRequest) -> ModelResponse:
        body = json.loads(result.body or "")
        if result.status == "succeeded":
            unread = {"id": "", "object": "chat.completion", "created": 0, "model": self.model_name}
            return self._process_response(ChatCompletion.model_construct(**body | unread))
        raise ModelHTTPError(body["status_code"], self.model_name, body["body"])


def _record(request: httpx2.Request) -> httpx2.Response:
    _recorded.get().update(json.loads(request.content))
    return httpx2.Response(400)
