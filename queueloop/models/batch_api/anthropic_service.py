"""Anthropic's Message Batches."""

import json
from collections.abc import AsyncIterator, Sequence
from typing import Any
from urllib.parse import quote

import httpx2
from anthropic import AsyncAnthropic
from anthropic.types.messages import MessageBatch
from pydantic_ai.models.batch import BatchResult

from queueloop.models.batch_api.connection import Connection
from queueloop.models.batch_api.service import ProviderBatch, ResultFile, Service, text_headers

PATH = "/v1/messages/batches"
COUNTS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
BLOCK_FIELDS = {"text": ("type", "text"), "tool_use": ("type", "id", "name", "input")}


class AnthropicService(Service):
    keeps_label = False
    creation_holds_requests = True

    def __init__(self, sdk: AsyncAnthropic, connection: Connection) -> None:
        self._sdk, self._batches, self._connection = sdk, sdk.messages.batches, connection
        self.download_headers = text_headers({**sdk.auth_headers, **sdk.default_headers})

    def line(self, custom_id: str, body: str) -> str:
        return f'{{"custom_id":{json.dumps(custom_id)},"params":{body}}}'

    def result(self, custom_id: str, line: dict[str, Any]) -> BatchResult | None:
        result = line["result"]
        if result["type"] in ("canceled", "expired"):
            return None
        if result["type"] == "errored":
            error = result.get("error") or {}
            body = {"error": error if "error" in error else {"type": "error", "error": error}}
            return BatchResult(custom_id=custom_id, status="errored", body=json.dumps(body))
        succeeded = {"type": "succeeded", "message": _fields_in_use(result["message"])}
        return BatchResult(custom_id=custom_id, status="succeeded", body=json.dumps(succeeded))

    async def upload(self, label: str, lines: Sequence[bytes]) -> None:
        """The requests go with the creation."""

    async def create(self, label: str, file: str | None, lines: Sequence[bytes]) -> str:
        # `batches.create` would parse and walk every request again, on the event loop.
        content = b'{"requests":[%b]}' % b",".join(lines)
        return (await self._sdk.post(PATH, content=content, cast_to=MessageBatch)).id

    async def get(self, batch_id: str) -> ProviderBatch:
        return self._describe(await self._batches.retrieve(batch_id))

    async def pages(self) -> AsyncIterator[list[ProviderBatch]]:
        async for page in (await self._batches.list(limit=100)).iter_pages():
            yield [self._describe(batch) for batch in page.data]

    async def cancel(self, batch_id: str) -> None:
        await self._batches.cancel(batch_id)

    async def delete_file(self, file: str) -> None:
        """There are no files."""

    async def delete(self, batch_id: str) -> None:
        await self._batches.delete(batch_id)

    def _describe(self, batch: MessageBatch) -> ProviderBatch:
        counts = batch.request_counts
        run = counts.succeeded + counts.errored
        return ProviderBatch(
            id=batch.id,
            created=batch.created_at.timestamp(),
            ended=batch.processing_status == "ended",
            count=run + counts.processing + counts.canceled + counts.expired,
            done=run,
            cancelling=batch.processing_status == "canceling",
            result_files=(ResultFile(self._results_url(batch), run + counts.canceled + counts.expired),),
        )

    def _results_url(self, batch: MessageBatch) -> str:
        """A gateway passes on Anthropic's own address, where the gateway's key must not go."""
        if batch.results_url and self._connection.is_own(httpx2.URL(batch.results_url)):
            return batch.results_url
        return f"{str(self._sdk.base_url).rstrip('/')}{PATH}/{quote(batch.id, safe='')}/results"


def _fields_in_use(message: dict[str, Any]) -> dict[str, Any]:
    """pydantic-ai validates a result, and a field that we never read must not discard a paid reply."""
    usage = message.get("usage") or {}
    return {
        "id": "",
        "type": "message",
        "role": "assistant",
        "model": message.get("model") or "",
        "content": [
            {name: block[name] for name in BLOCK_FIELDS[block["type"]]}
            for block in message["content"]
            if block["type"] in BLOCK_FIELDS
        ],
        "stop_reason": message.get("stop_reason"),
        "usage": {name: usage.get(name) or 0 for name in COUNTS},
    }
