"""Turning a request into the body that a live call would send, and a result into a reply or a failure."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.batch import BatchRequest, BatchResult
from pydantic_ai.settings import ModelSettings as SdkSettings

from queueloop.models import translate
from queueloop.models.batch_api.connection import Connection
from queueloop.models.chat import CallFailed, Message, Reply, Request, Spend
from queueloop.models.prices import Pricing
from queueloop.models.providers import SdkModel
from queueloop.models.settings import ModelSettings
from queueloop.models.transport import HttpTrace

# Endings of the names of settings and body fields that providers refuse in a batch.
LIVE_ONLY = ("timeout", "service_tier", "serviceTier", "stream", "stream_options", "background", "speed")
ANY_REQUEST = BatchRequest(custom_id="", messages=[])  # decoding depends on nothing that we send


@dataclass(frozen=True)
class Encoded:
    data: bytes
    headers: Mapping[str, str]  # a line has no headers, so they go with the upload and the creation


class Codec:
    def __init__(self, sdk: SdkModel, connection: Connection) -> None:
        self._sdk, self._connection = sdk, connection

    def headers(self, settings: ModelSettings) -> dict[str, str]:
        """Those that a live call with these settings adds."""
        _, prepared, _ = self._sdk.prepare(Request("", (Message("user", ""),), 1, settings=settings))
        return dict(prepared.get("extra_headers") or {})

    async def encode(self, request: Request) -> tuple[str, dict[str, str]]:
        """The body as JSON, and the headers."""
        messages, prepared, parameters = self._sdk.prepare(request)
        settings = _for_batch(prepared)
        headers = {name.lower(): value for name, value in (settings.pop("extra_headers", None) or {}).items()}
        extra_body = _for_batch(settings.pop("extra_body", None) or {})
        is_gemini = self._sdk.model.system.startswith("google")
        if extra_body and not is_gemini:
            settings["extra_body"] = extra_body
        encoded = await self._sdk.model.batch_encode(
            BatchRequest(
                custom_id="",
                messages=messages,
                model_settings=cast(SdkSettings, settings),
                model_request_parameters=parameters,
            )
        )
        if betas := json.loads(encoded.group).get("betas"):
            headers["anthropic-beta"] = ",".join(filter(None, [headers.get("anthropic-beta"), *betas]))
        if extra_body and is_gemini:  # its SDK merges this only as it sends a call
            return json.dumps(_merged(json.loads(encoded.body), extra_body)), headers
        return encoded.body, headers

    def decode(self, result: BatchResult, prices: Pricing, worst: Spend) -> Reply | CallFailed:
        if result.status == "errored":
            return self.failure(result)
        try:
            response = self._sdk.model.batch_decode(result, ANY_REQUEST)
            if not (response.parts or response.finish_reason or response.usage.input_tokens):
                raise ValueError("the reply is empty")
            reply = translate.to_reply(response, _spend(response, prices) or worst)
        except Exception as error:  # SDKs raise all sorts of errors on a reply that they do not expect
            return self._connection.classify(HttpTrace(sent=True, status=200, body=result.body or ""), error)
        return replace(reply, output_tokens=max(response.usage.output_tokens, 0))

    def failure(self, result: BatchResult) -> CallFailed:
        """What a live call would raise for this error."""
        try:
            self._sdk.model.batch_decode(result, ANY_REQUEST)
        except ModelHTTPError as error:
            categorised = error if type(error) is not ModelHTTPError else None
            return self._connection.classify_answer(max(error.status_code, 300), error.body, categorised)
        except Exception:
            return self._connection.classify_answer(500, result.body)
        raise ValueError("the result is not an error")


def _for_batch(fields: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in fields.items()
        if not any(name == end or name.endswith(f"_{end}") for end in LIVE_ONLY)
    }


def _merged(body: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    for name, value in extra.items():
        nested = isinstance(value, dict) and isinstance(body.get(name), dict)
        body[name] = _merged(body[name], value) if nested else value
    return body


def _spend(response: ModelResponse, prices: Pricing) -> Spend | None:
    """None if the server left tokens uncounted."""
    usage = response.usage
    counts = (usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens)
    has_output = bool(response.parts) or response.finish_reason == "length"
    if usage.input_tokens <= 0 or min(counts) < 0 or (has_output and not usage.output_tokens):
        return None
    return prices.spend(
        usage.input_tokens,
        usage.output_tokens,
        cache_read=usage.cache_read_tokens,
        cache_write=usage.cache_write_tokens,
    )
