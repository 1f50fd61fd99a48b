"""Gemini's Batch API. Jobs are read without the SDK, which drops their counts."""

import io
import json
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from typing import Any

from google.genai import Client
from pydantic_ai.models.batch import BatchResult

from queueloop.models.batch_api.connection import Connection
from queueloop.models.batch_api.service import ProviderBatch, ResultFile, Service, as_file

NAME_PREFIX = "queueloop-"
ENDED = ("SUCCEEDED", "PARTIALLY_SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")
CANCELLED, RESOURCE_EXHAUSTED = 1, 8  # gRPC codes


class GeminiService(Service):
    rate_limit_means_full_queue = True  # its message does not say which limit was reached

    def __init__(self, sdk: Client, connection: Connection, model: str) -> None:
        self._sdk, self._model, self._http = sdk, model, connection.http
        self._url = connection.url.removesuffix("/v1beta")
        self.download_headers = connection.credentials

    def line(self, custom_id: str, body: str) -> str:
        return f'{{"key":{json.dumps(custom_id)},"request":{body}}}'

    def result(self, custom_id: str, line: dict[str, Any]) -> BatchResult | None:
        if not (error := line.get("error") or line.get("status")):
            return BatchResult(custom_id=custom_id, status="succeeded", body=json.dumps(line["response"]))
        if error.get("code") == CANCELLED:
            return None
        return BatchResult(custom_id=custom_id, status="errored", body=json.dumps(error))

    async def upload(self, label: str, lines: Sequence[bytes]) -> str:
        file = await self._sdk.aio.files.upload(
            file=io.BytesIO(as_file(lines)),
            config={"mime_type": "application/jsonl", "display_name": NAME_PREFIX + label},
        )
        if not file.name:
            raise ValueError("the upload has no name")
        return file.name

    async def create(self, label: str, file: str | None, lines: Sequence[bytes]) -> str | None:
        job = await self._sdk.aio.batches.create(
            model=self._model, src=file or "", config={"display_name": NAME_PREFIX + label}
        )
        return job.name

    async def get(self, batch_id: str) -> ProviderBatch:
        return self._describe(await self._read(batch_id))

    async def pages(self) -> AsyncIterator[list[ProviderBatch]]:
        query = {"pageSize": "100"}
        while True:
            page = await self._read("batches", query)
            yield [self._describe(operation) for operation in page.get("operations") or ()]
            if not page.get("nextPageToken"):
                return
            query["pageToken"] = page["nextPageToken"]

    async def cancel(self, batch_id: str) -> None:
        await self._sdk.aio.batches.cancel(name=batch_id)

    async def delete_file(self, file: str) -> None:
        await self._sdk.aio.files.delete(name=file)

    async def delete(self, batch_id: str) -> None:
        """The Files API refuses to delete a result file, whose name it finds too long."""
        await self._sdk.aio.batches.delete(name=batch_id)

    async def _read(self, path: str, query: dict[str, str] | None = None) -> dict[str, Any]:
        response = await self._http.get(
            f"{self._url}/v1beta/{path}", params=query, headers=self.download_headers
        )
        body: dict[str, Any] = response.raise_for_status().json()
        if "error" in body and "name" not in body:  # it must not pass for an empty listing
            raise ValueError("an error inside a 200")
        return body

    def _describe(self, operation: dict[str, Any]) -> ProviderBatch:
        job = operation["metadata"]
        state = job.get("state", "").removeprefix("BATCH_STATE_").removeprefix("JOB_STATE_")
        counts = job.get("batchStats") or {}
        done = int(counts.get("successfulRequestCount", 0)) + int(counts.get("failedRequestCount", 0))
        output = ((operation.get("response") or {}) | (job.get("output") or {})).get("responsesFile")
        download = ResultFile(f"{self._url}/download/v1beta/{output}:download?alt=media", done)
        source = (job.get("inputConfig") or {}).get("fileName")
        error = (
            (operation.get("error") or {"message": "the provider batch failed"}) if state == "FAILED" else {}
        )
        return ProviderBatch(
            id=operation["name"],
            created=datetime.fromisoformat(job["createTime"]).timestamp() if "createTime" in job else 0.0,
            ended=state in ENDED or bool(operation.get("done")),
            count=int(counts.get("requestCount", 0)),
            done=done,
            label=job.get("displayName", "").removeprefix(NAME_PREFIX),
            result_files=(download,) if output else (),
            results_pending=state == "SUCCEEDED" and not output,
            stored_files=tuple(filter(None, (source, output))),
            error=BatchResult(custom_id="", status="errored", body=json.dumps(error)) if error else None,
            queue_full=error.get("code") == RESOURCE_EXHAUSTED,
        )
