"""OpenAI's files, batches, Responses and chat completions."""

import json

from aiohttp import web

from tests.support.batch_wire.state import Refusal

ENDPOINTS = ("/v1/responses", "/v1/chat/completions")


class OpenAIWire:
    id_prefix = "batch_"

    def __init__(self, service):
        self.service = service

    def routes(self):
        return [
            *(web.post(endpoint, self.service.serve_live) for endpoint in ENDPOINTS),
            web.post("/v1/files", self._upload),
            web.get("/v1/files/{id}/content", self._download),
            web.delete("/v1/files/{id}", self._delete_file),
            web.post("/v1/batches", self._create),
            web.get("/v1/batches", self._list),
            web.get("/v1/batches/{id}", self._get),
            web.post("/v1/batches/{id}/cancel", self._cancel),
        ]

    def error(self, refusal):
        kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
        kind = "insufficient_quota" if refusal.code == "insufficient_quota" else kind
        return {"error": {"message": refusal.message, "type": kind, "param": None, "code": refusal.code}}

    def reply(self, body, answer, usage):
        return (_chat_completion if "messages" in body else _response)(body, answer, usage)

    def write_results(self, batch):
        lines = {"output": [], "error": []}
        for custom_id, (status, body) in batch.answers.items():
            response = {"status_code": status, "request_id": "req_1", "body": body}
            lines["output" if status == 200 else "error"].append(_line(custom_id, response, None))
        if batch.state == "expired":
            error = {"code": "batch_expired", "message": "The completion window expired."}
            lines["error"] += [_line(custom_id, None, error) for custom_id in batch.not_run]
        for kind in filter(lines.get, lines):
            self.service.files[f"file-{batch.id}-{kind}"] = self.service.result_file(lines[kind])

    def describe(self, batch):
        status = "cancelling" if batch.cancelling else "in_progress"
        failed = batch.errored + (len(batch.not_run) if batch.state == "expired" else 0)
        total = 0 if batch.error else len(batch.requests)
        code, message = batch.error or (None, None)
        return {
            "id": batch.id,
            "object": "batch",
            "endpoint": batch.endpoint or ENDPOINTS[0],
            "input_file_id": batch.input_file or "file-other",
            "completion_window": "24h",
            "status": batch.state if batch.ended else status,
            "created_at": int(batch.created),
            "output_file_id": f"file-{batch.id}-output" if batch.ended and batch.succeeded else None,
            "error_file_id": f"file-{batch.id}-error" if batch.ended and failed else None,
            "errors": batch.error and {"object": "list", "data": [{"code": code, "message": message}]},
            "request_counts": {"total": total, "completed": batch.succeeded, "failed": failed},
            "metadata": batch.label and json.loads(batch.label),
        }

    async def _upload(self, request):
        form = await request.post()
        with form["file"].file as file:
            content = file.read()
        if form["purpose"] != "batch" or not form["file"].filename.endswith(".jsonl"):
            raise Refusal(400, "Invalid file format for Batch API. Must be .jsonl")
        name = self.service.new_id("file-")
        self.service.files[name] = content
        described = {"id": name, "object": "file", "bytes": len(content), "created_at": 1, "purpose": "batch"}
        return web.json_response(described | {"filename": form["file"].filename, "status": "processed"})

    async def _download(self, request):
        return web.Response(body=self.service.file(request.match_info["id"]))

    async def _delete_file(self, request):
        self.service.file(name := request.match_info["id"])
        del self.service.files[name]
        return web.json_response({"id": name, "object": "file", "deleted": True})

    async def _create(self, request):
        body = await request.json()
        if body["endpoint"] not in ENDPOINTS or body["completion_window"] != "24h":
            raise Refusal(400, "Invalid endpoint or completion_window.")
        lines = [json.loads(line) for line in self.service.file(body["input_file_id"]).splitlines()]
        return await self.service.create(
            request,
            {line["custom_id"]: line["body"] for line in lines},
            label=json.dumps(body.get("metadata")),
            input_file=body["input_file_id"],
            endpoint=body["endpoint"],
            error=self._validation_error(lines, body["endpoint"]),
        )

    def _validation_error(self, lines, endpoint):
        """Creation succeeds, and the provider batch then fails."""
        if not 0 < len(lines) <= 50_000:
            return "too_many_tasks" if lines else "empty_file", "A file holds 1 to 50,000 requests."
        if len({line["custom_id"] for line in lines}) < len(lines):
            return "duplicate_custom_id", "The custom_id for this request is a duplicate."
        if len({line["body"]["model"] for line in lines}) > 1:
            return "mismatched_model", "Each batch must contain requests for a single model."
        if any((line["method"], line["url"]) != ("POST", endpoint) for line in lines):
            return "invalid_url", "The URL of this request does not match the batch's endpoint."
        if any(line["body"].get("stream") or "service_tier" in line["body"] for line in lines):
            return "invalid_request", "stream and service_tier are not supported in a batch."
        if self.service.overfills_queue(len(lines)):
            return "token_limit_exceeded", "Enqueued token limit reached. Try again once some batches end."
        return None

    async def _list(self, request):
        page, more = self.service.page(request.query.get("after"), int(request.query.get("limit", 20)), 100)
        ends = {"first_id": page[0].id, "last_id": page[-1].id} if page else {}
        data = [self.describe(batch) for batch in page]
        return web.json_response({"object": "list", "data": data, "has_more": more, **ends})

    async def _get(self, request):
        return web.json_response(self.describe(self.service.batch(request.match_info["id"])))

    async def _cancel(self, request):
        batch = self.service.batch(request.match_info["id"])
        if batch.ended:
            raise Refusal(409, f"Cannot cancel a batch with status '{batch.state}'.")
        batch.cancelling = True
        return web.json_response(self.describe(batch))


def _line(custom_id, response, error):
    return {"id": f"batch_req_{custom_id}", "custom_id": custom_id, "response": response, "error": error}


def _response(body, answer, usage):
    text = {"type": "output_text", "text": answer.text, "annotations": []}
    message = {
        "type": "message",
        "id": "msg_1",
        "role": "assistant",
        "status": "completed",
        "content": [text],
    }
    calls = [
        {"type": "function_call", "call_id": f"call_{index}", "name": name, "arguments": arguments}
        for index, (name, arguments) in enumerate(answer.calls)
    ]
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(answer.finish)
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": body["model"],
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "output": [message, *calls] if answer.text else calls,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": usage
        and {
            "input_tokens": usage[0],
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": usage[1],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(usage),
        },
    }


def _chat_completion(body, answer, usage):
    calls = [
        {"id": f"call_{index}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for index, (name, arguments) in enumerate(answer.calls)
    ]
    message = {"role": "assistant", "content": answer.text, "tool_calls": calls or None}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": answer.finish}],
        "usage": usage
        and {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)},
    }
