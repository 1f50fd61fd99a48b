"""Turning a request into the body that a live call would send, and a result into an answer or an error."""

import json
from typing import Any, Protocol, cast

from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models.batch import BatchRequest, BatchResult
from pydantic_ai.settings import ModelSettings as SdkSettings

from queueloop.models import translate
from queueloop.models.chat import Request
from queueloop.models.completion_replies import Answer, parse_completion
from queueloop.models.completions import Completions
from queueloop.models.sdk_model import SdkModel
from queueloop.models.sdk_transport import merged

LIVE_ONLY = ("timeout", "openai_service_tier", "extra_headers")  # settings that a provider batch refuses
ANY_REQUEST = BatchRequest(custom_id="", messages=[])  # decoding depends on nothing that we send


class Codec(Protocol):
    async def encode(self, request: Request) -> tuple[str, list[str]]:
        """The body as JSON, and the beta features of Anthropic's that it needs."""

    def answer(self, result: BatchResult) -> Answer:
        """Raises on anything that is not a model's reply."""

    def error(self, result: BatchResult) -> tuple[int, object]:
        """The status and body with which a live call would have failed."""


class HostedCodec:
    def __init__(self, sdk: SdkModel) -> None:
        self._sdk = sdk

    async def encode(self, request: Request) -> tuple[str, list[str]]:
        messages, prepared, parameters = self._sdk.prepare(request)
        settings: dict[str, Any] = {name: value for name, value in prepared.items() if name not in LIVE_ONLY}
        unsent = settings.pop("extra_body", None) if self._sdk.sdk == "google" else None  # by pydantic-ai
        encoded = await self._sdk.model.batch_encode(
            BatchRequest(
                custom_id="",
                messages=messages,
                model_settings=cast(SdkSettings, settings),
                model_request_parameters=parameters,
            )
        )
        body = (
            json.dumps(merged(json.loads(encoded.body), unsent), ensure_ascii=False)
            if unsent
            else encoded.body
        )
        return body, json.loads(encoded.group).get("betas", [])

    def answer(self, result: BatchResult) -> Answer:
        response = self._sdk.model.batch_decode(result, ANY_REQUEST)
        return translate.to_answer(response, result.body or "")

    def error(self, result: BatchResult) -> tuple[int, object]:
        try:
            self._sdk.model.batch_decode(result, ANY_REQUEST)
        except ModelHTTPError as error:
            return error.status_code, error.body
        except Exception:  # an error in an unknown form
            pass
        return 500, result.body


class CompletionsCodec(Completions):
    """It sends nothing."""

    async def encode(self, request: Request) -> tuple[str, list[str]]:
        return self._body(request, self.known_to_lack).decode(), []

    def answer(self, result: BatchResult) -> Answer:
        return parse_completion(result.body or "")

    def error(self, result: BatchResult) -> tuple[int, object]:
        response = json.loads(result.body or "")
        return response["status_code"], response["body"]
