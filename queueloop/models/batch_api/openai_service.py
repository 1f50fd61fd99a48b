"""OpenAI's Batch API, which other servers also offer."""

import json
from collections.abc import AsyncIterator, Sequence
from typing import Any, Literal
from urllib.parse import quote

from openai import AsyncOpenAI
from openai.types import Batch
from pydantic_ai.models.batch import BatchResult

from queueloop.models.batch_api.service import ProviderBatch, ResultFile, Service, as_file, text_headers

LABEL_KEY = "queueloop"
ENDED = ("completed", "failed", "expired", "cancelled")
NOT_RUN = ("batch_expired", "batch_cancelled")
QUEUE_LIMITS = ("token_limit_exceeded", "request_limit_exceeded")
# For an error that comes with no status of its own.
STATUS_BY_CODE = {
    **dict.fromkeys((*QUEUE_LIMITS, "rate_limit_exceeded", "insufficient_quota"), 429),
    **dict.fromkeys(("invalid_request", "invalid_request_error", "context_length_exceeded"), 400),
    **dict.fromkeys(("server_error", "internal_error"), 500),
    "model_not_found": 404,
}


class OpenAIService(Service):
    def __init__(self, sdk: AsyncOpenAI, endpoint: Literal["/v1/responses", "/v1/chat/completions"]) -> None:
        self._files, self._batches = sdk.files, sdk.batches  # imported on first use
        self._url, self._endpoint = str(sdk.base_url).rstrip("/"), endpoint
        self.download_headers = text_headers({**sdk.auth_headers, **sdk.default_headers})

    def line(self, custom_id: str, body: str) -> str:
        return (
            f'{{"custom_id":{json.dumps(custom_id)},"method":"POST","url":"{self._endpoint}","body":{body}}}'
        )

    def result(self, custom_id: str, line: dict[str, Any]) -> BatchResult | None:
        response, error = line.get("response") or {}, line.get("error") or {}
        if error.get("code") in NOT_RUN:
            return None
        if error and not response.get("body"):
            return _errored(custom_id, error, response.get("status_code") or 500)
        if response.get("status_code", 200) >= 300:
            return BatchResult(
                custom_id=custom_id, status="errored", body=json.dumps({"body": {}} | response)
            )
        return BatchResult(custom_id=custom_id, status="succeeded", body=json.dumps(response["body"]))

    async def upload(self, label: str, lines: Sequence[bytes]) -> str:
        file = await self._files.create(file=(f"queueloop-{label}.jsonl", as_file(lines)), purpose="batch")
        if not file.id:
            raise ValueError("the upload has no id")
        return file.id

    async def create(self, label: str, file: str | None, lines: Sequence[bytes]) -> str:
        batch = await self._batches.create(
            input_file_id=file or "",
            endpoint=self._endpoint,
            completion_window="24h",
            metadata={LABEL_KEY: label},
        )
        return batch.id

    async def get(self, batch_id: str) -> ProviderBatch:
        return self._describe(await self._batches.retrieve(batch_id))

    async def pages(self) -> AsyncIterator[list[ProviderBatch]]:
        async for page in (await self._batches.list(limit=100)).iter_pages():
            yield [self._describe(batch) for batch in page.data]

    async def cancel(self, batch_id: str) -> None:
        await self._batches.cancel(batch_id)

    async def delete_file(self, file: str) -> None:
        await self._files.delete(file)

    async def delete(self, batch_id: str) -> None:
        """It holds nothing but the ids of its files."""

    def _describe(self, batch: Batch) -> ProviderBatch:
        counts = batch.request_counts
        total, completed, failed = (counts.total, counts.completed, counts.failed) if counts else (0, 0, 0)
        results = {batch.output_file_id: completed, batch.error_file_id: failed}
        files = {file: lines or 0 for file, lines in results.items() if file}
        errors = [error.to_dict() for error in (batch.errors and batch.errors.data) or ()]
        error = errors[0] if errors else {"code": "server_error", "message": "the provider batch failed"}
        return ProviderBatch(
            id=batch.id,
            created=float(batch.created_at),
            ended=batch.status in ENDED,
            count=total or 0,
            done=(completed or 0) + (failed or 0),
            label=(batch.metadata or {}).get(LABEL_KEY),
            cancelling=batch.status == "cancelling",
            result_files=tuple(
                ResultFile(f"{self._url}/files/{quote(file, safe='')}/content", lines)
                for file, lines in files.items()
            ),
            results_pending=batch.status == "completed" and bool(completed) and not files,
            stored_files=(batch.input_file_id, *files),
            error=_errored("", error, 400) if batch.status == "failed" else None,
            queue_full=batch.status == "failed" and error.get("code") in QUEUE_LIMITS,
        )


def _errored(custom_id: str, error: dict[str, Any], default_status: int) -> BatchResult:
    status = STATUS_BY_CODE.get(error.get("code") or "", default_status)
    body = json.dumps({"status_code": status, "body": {"error": error}})
    return BatchResult(custom_id=custom_id, status="errored", body=body)
