"""OpenAI's files and Batch API. A provider batch has ended by the time its creation is answered."""

import email
import email.policy
import itertools
import json
import time
from urllib.parse import parse_qsl

from benchmarks.server.calls import Json, compact
from benchmarks.server.model import Model
from benchmarks.server.wire import Request


class BatchApi:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._ids = itertools.count(1)
        self._files: dict[str, Json] = {}
        self._contents: dict[str, bytes] = {}
        self._batches: dict[str, Json] = {}

    def serve(self, request: Request) -> Json | bytes | None:
        """None if there is no such path, file or provider batch."""
        match request.method, *request.path.removeprefix("/v1/").split("/"):
            case "POST", "files":
                return self._upload(request)
            case "GET", "files":
                return _page(self._files, request.query)
            case "GET", "files", id:
                return self._files.get(id)
            case "GET", "files", id, "content":
                return self._contents.get(id)
            case "DELETE", "files", id if id in self._files:
                del self._files[id], self._contents[id]
                return {"id": id, "object": "file", "deleted": True}
            case "POST", "batches":
                return self._create(json.loads(request.body))
            case "GET", "batches":
                return _page(self._batches, request.query)
            case "GET", "batches", id:
                return self._batches.get(id)
        return None

    def _upload(self, request: Request) -> Json:
        form = email.message_from_bytes(
            request.headers + b"\r\n\r\n" + request.body, policy=email.policy.HTTP
        )
        (file,) = (part for part in form.walk() if part.get_filename())
        content = file.get_payload(decode=True)
        assert isinstance(content, bytes)
        return self._store(str(file.get_filename()), "batch", content)

    def _store(self, name: str, purpose: str, content: bytes) -> Json:
        id = f"file-{next(self._ids)}"
        self._contents[id] = content
        self._files[id] = {
            "id": id,
            "object": "file",
            "bytes": len(content),
            "created_at": int(time.time()),
            "filename": name,
            "purpose": purpose,
            "status": "processed",
        }
        return self._files[id]

    def _create(self, asked: Json) -> Json:
        lines = [self._run(json.loads(line)) for line in self._contents[asked["input_file_id"]].splitlines()]
        # The real service keeps no order either.
        output = self._store("output.jsonl", "batch_output", "".join(reversed(lines)).encode())
        id, now = f"batch_{next(self._ids)}", int(time.time())
        self._batches[id] = {
            "id": id,
            "object": "batch",
            **{key: asked.get(key) for key in ("input_file_id", "endpoint", "completion_window", "metadata")},
            "status": "completed",
            "created_at": now,
            "completed_at": now,
            "output_file_id": output["id"],
            "error_file_id": None,
            "request_counts": {"total": len(lines), "completed": len(lines), "failed": 0},
        }
        return self._batches[id]

    def _run(self, line: Json) -> str:
        body, _ = self._model.call(line["url"], line["body"], batch_api=True)
        response = {"status_code": 200, "request_id": f"req_{body['id']}", "body": body}
        id = f"batch_req_{body['id']}"
        return compact({"id": id, "custom_id": line["custom_id"], "response": response, "error": None}) + "\n"


def _page(objects: dict[str, Json], query: str) -> Json:
    """Newest first."""
    asked, ids = dict(parse_qsl(query)), list(reversed(objects))
    rest = ids[ids.index(asked["after"]) + 1 :] if "after" in asked else ids
    shown = rest[: int(asked.get("limit", 20))]
    return {
        "object": "list",
        "data": [objects[id] for id in shown],
        "first_id": shown[0] if shown else None,
        "last_id": shown[-1] if shown else None,
        "has_more": len(rest) > len(shown),
    }
