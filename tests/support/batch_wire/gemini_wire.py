"""Gemini's generateContent, resumable uploads and batch operations."""

import json

from aiohttp import web

from tests.support.batch_wire.state import Refusal, rfc3339

TYPES = "type.googleapis.com/google.ai.generativelanguage.v1beta"
RPC_STATUSES = {
    400: (3, "INVALID_ARGUMENT"),
    401: (16, "UNAUTHENTICATED"),
    403: (7, "PERMISSION_DENIED"),
    404: (5, "NOT_FOUND"),
    429: (8, "RESOURCE_EXHAUSTED"),
    500: (13, "INTERNAL"),
    503: (14, "UNAVAILABLE"),
}
FINISH_REASONS = {"length": "MAX_TOKENS", "content_filter": "SAFETY"}


class GeminiWire:
    id_prefix = "batches/"

    def __init__(self, service):
        self.service = service
        self._uploads = {}

    def routes(self):
        return [
            web.post("/v1beta/models/{model}:generateContent", self.service.serve_live),
            web.post("/v1beta/models/{model}:batchGenerateContent", self._create),
            web.post("/upload/v1beta/files", self._upload),
            web.get("/download/v1beta/files/{id}:download", self._download),
            web.delete("/v1beta/files/{id}", self._delete_file),
            web.get("/v1beta/batches", self._list),
            web.post("/v1beta/batches/{id}:cancel", self._cancel),
            web.get("/v1beta/batches/{id}", self._get),
            web.delete("/v1beta/batches/{id}", self._delete),
        ]

    def error(self, refusal):
        _, name = RPC_STATUSES.get(refusal.status, RPC_STATUSES[500])
        return {"error": {"code": refusal.status, "message": refusal.message, "status": name}}

    def reply(self, body, answer, usage):
        parts = [{"text": answer.text}] if answer.text else []
        parts += [{"functionCall": {"name": name, "args": json.loads(args)}} for name, args in answer.calls]
        reason = FINISH_REASONS.get(answer.finish, "STOP")
        reply = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}]}
        names = ("promptTokenCount", "candidatesTokenCount", "totalTokenCount")
        return reply | (
            {"usageMetadata": dict(zip(names, (*usage, sum(usage)), strict=True))} if usage else {}
        )

    def write_results(self, batch):
        if batch.state in ("expired", "failed") or not batch.answers:
            return
        lines = [
            {"key": key, **({"response": body} if status == 200 else {"error": _rpc_error(status, body)})}
            for key, (status, body) in batch.answers.items()
        ]
        self.service.files[_output(batch)] = self.service.result_file(lines)

    def describe(self, batch):
        counts = {
            "requestCount": len(batch.requests),
            "successfulRequestCount": batch.succeeded,
            "failedRequestCount": batch.errored,
            "pendingRequestCount": len(batch.not_run),
        }
        job = {
            "@type": f"{TYPES}.GenerateContentBatch",
            "name": batch.id,
            "model": f"models/{batch.endpoint}",
            "displayName": batch.label or "other",
            "inputConfig": {"fileName": batch.input_file},
            "createTime": rfc3339(batch.created),
            "state": "BATCH_STATE_" + batch.state.replace("completed", "succeeded").upper(),
            "batchStats": {name: str(count) for name, count in counts.items() if count},
        }
        operation = {"name": batch.id, "metadata": job, **({"done": True} if batch.ended else {})}
        if batch.state in ("completed", "cancelled") and batch.answers:
            job["output"] = {"responsesFile": _output(batch)}
        if batch.state == "completed":
            operation["response"] = {"@type": f"{TYPES}.GenerateContentBatchOutput", **job.get("output", {})}
        elif batch.ended:
            code = {"cancelled": 1, "expired": 4, "failed": 3}[batch.state]
            operation["error"] = {"code": code, "message": batch.error[1] if batch.error else batch.state}
        return operation

    async def _upload(self, request):
        command = request.headers["x-goog-upload-command"]
        if command == "start":
            name = self.service.new_id("files/")
            self._uploads[name] = b""
            url = f"{self.service.url}{request.path}?upload_id={name}"
            return web.Response(headers={"x-goog-upload-url": url, "x-goog-upload-status": "active"})
        name = request.query["upload_id"]
        if int(request.headers["x-goog-upload-offset"]) != len(self._uploads[name]):
            raise Refusal(400, "The offset is wrong.")
        self._uploads[name] += await request.read()
        if "finalize" not in command:
            return web.Response(headers={"x-goog-upload-status": "active"})
        self.service.files[name] = self._uploads.pop(name)
        return web.json_response(
            {"file": {"name": name, "state": "ACTIVE"}}, headers={"x-goog-upload-status": "final"}
        )

    async def _download(self, request):
        return web.Response(body=self.service.file(f"files/{request.match_info['id']}"))

    async def _delete_file(self, request):
        if request.match_info["id"].startswith("batch-"):
            raise Refusal(400, "File ID (name excluding 'files/') cannot be more than 40 characters.")
        self.service.file(name := f"files/{request.match_info['id']}")
        del self.service.files[name]
        return web.json_response({})

    async def _create(self, request):
        job = (await request.json())["batch"]
        lines = [json.loads(line) for line in self.service.file(job["inputConfig"]["fileName"]).splitlines()]
        requests = {line["key"]: line["request"] for line in lines}
        if (
            not lines
            or len(requests) < len(lines)
            or not all(body.get("contents") for body in requests.values())
        ):
            raise Refusal(400, "Each line needs a key of its own, and contents.")
        if self.service.overfills_queue(len(lines)):
            raise Refusal(429, "You exceeded your current quota, please check your plan and billing details.")
        source, model = job["inputConfig"]["fileName"], request.match_info["model"]
        return await self.service.create(
            request, requests, label=job["displayName"], input_file=source, endpoint=model
        )

    async def _list(self, request):
        page, more = self.service.page(
            request.query.get("pageToken"), int(request.query.get("pageSize", 50)), 1000
        )
        listing = {"operations": [self.describe(batch) for batch in page]} if page else {}
        return web.json_response(listing | ({"nextPageToken": page[-1].id} if more else {}))

    async def _get(self, request):
        return web.json_response(self.describe(self._batch(request)))

    async def _cancel(self, request):
        batch = self._batch(request)
        batch.cancelling = True
        if batch.ended:  # as is reported of the real service
            batch.state, batch.answers = "cancelled", {}
            self.service.files.pop(_output(batch), None)
        return web.json_response({})

    async def _delete(self, request):
        batch = self._batch(request)
        batch.deleted = True
        self.service.files.pop(_output(batch), None)
        return web.json_response({})

    def _batch(self, request):
        return self.service.batch(f"batches/{request.match_info['id']}")


def _output(batch):
    return batch.id.replace("batches/", "files/batch-")


def _rpc_error(status, body):
    code, _ = RPC_STATUSES.get(status, RPC_STATUSES[500])
    return {"code": code, "message": body["error"]["message"] if isinstance(body, dict) else body}
