"""Anthropic's Messages and Message Batches."""

import json
import re

from aiohttp import web

from tests.support.batch_wire.state import Refusal, rfc3339

PATH = "/v1/messages/batches"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
STOP_REASONS = {"length": "max_tokens", "content_filter": "refusal", "tool_calls": "tool_use"}


class AnthropicWire:
    id_prefix = "msgbatch_"

    def __init__(self, service):
        self.service = service
        self.results_host = None  # as a gateway passes on another address than its own

    def routes(self):
        return [
            web.post("/v1/messages", self.service.serve_live),
            web.post(PATH, self._create),
            web.get(PATH, self._list),
            web.get(PATH + "/{id}", self._get),
            web.get(PATH + "/{id}/results", self._results),
            web.post(PATH + "/{id}/cancel", self._cancel),
            web.delete(PATH + "/{id}", self._delete),
        ]

    def error(self, refusal):
        kind = ERROR_TYPES.get(refusal.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": refusal.message}}

    def reply(self, body, answer, usage):
        calls = [
            {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": json.loads(arguments)}
            for index, (name, arguments) in enumerate(answer.calls)
        ]
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [{"type": "text", "text": answer.text}, *calls] if answer.text else calls,
            "stop_reason": STOP_REASONS.get(answer.finish, "end_turn"),
            **({"usage": {"input_tokens": usage[0], "output_tokens": usage[1]}} if usage else {}),
        }

    def write_results(self, batch):
        not_run = {"type": "expired" if batch.state == "expired" else "canceled"}
        results = dict.fromkeys(batch.not_run, not_run)
        for custom_id, (status, body) in batch.answers.items():
            succeeded, errored = {"type": "succeeded", "message": body}, {"type": "errored", "error": body}
            results[custom_id] = succeeded if status == 200 else errored
        lines = [{"custom_id": custom_id, "result": result} for custom_id, result in results.items()]
        self.service.files[batch.id] = self.service.result_file(lines)

    def describe(self, batch):
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        if batch.ended:
            counts |= {"succeeded": batch.succeeded, "errored": batch.errored}
            counts["expired" if batch.state == "expired" else "canceled"] = len(batch.not_run)
        else:
            counts["processing"] = len(batch.requests)
        status = "canceling" if batch.cancelling else "in_progress"
        results_url = f"{self.results_host or self.service.url}{PATH}/{batch.id}/results"
        return {
            "id": batch.id,
            "type": "message_batch",
            "processing_status": "ended" if batch.ended else status,
            "request_counts": counts,
            "created_at": rfc3339(batch.created),
            "expires_at": rfc3339(batch.created + 86400),
            "results_url": results_url if batch.ended else None,
        }

    async def _create(self, request):
        if "anthropic-version" not in request.headers or request.content_type != "application/json":
            raise Refusal(400, "anthropic-version and a JSON body are required")
        lines = (await request.json())["requests"]
        requests = {line["custom_id"]: line["params"] for line in lines}
        if not 0 < len(lines) <= 100_000 or len(requests) < len(lines):
            raise Refusal(400, "requests: 1 to 100,000 are required, each with a unique custom_id")
        if not all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", custom_id) for custom_id in requests):
            raise Refusal(400, "custom_id: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'")
        if any(
            body.get("stream") or "speed" in body or not body.get("max_tokens") for body in requests.values()
        ):
            raise Refusal(400, "params: max_tokens is required, and stream and speed are not supported")
        if self.service.overfills_queue(len(lines)):
            raise Refusal(429, "This would exceed your limit of batch requests in the processing queue.")
        return await self.service.create(request, requests)

    async def _list(self, request):
        page, more = self.service.page(
            request.query.get("after_id"), int(request.query.get("limit", 20)), 1000
        )
        ends = {"first_id": page[0].id, "last_id": page[-1].id} if page else {}
        return web.json_response({"data": [self.describe(batch) for batch in page], "has_more": more, **ends})

    async def _get(self, request):
        return web.json_response(self.describe(self.service.batch(request.match_info["id"])))

    async def _results(self, request):
        return web.Response(body=self.service.file(request.match_info["id"]))

    async def _cancel(self, request):
        batch = self.service.batch(request.match_info["id"])
        if batch.ended:
            raise Refusal(400, "The batch has already ended.")
        batch.cancelling = True
        return web.json_response(self.describe(batch))

    async def _delete(self, request):
        batch = self.service.batch(request.match_info["id"])
        if not batch.ended:
            raise Refusal(400, "A batch can be deleted only once it has ended.")
        batch.deleted = True
        self.service.files.pop(batch.id, None)
        return web.json_response({"id": batch.id, "type": "message_batch_deleted"})
