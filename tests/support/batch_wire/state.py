"""What an imitated Batch API keeps, whichever provider it stands for."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from tests.support.model_server import Raw

State = Literal["running", "completed", "failed", "expired", "cancelled"]
PROMPT_FIELDS = ("system", "instructions", "systemInstruction", "messages", "input", "contents")
NOT_TEXT = ("type", "role", "id", "call_id", "tool_call_id", "tool_use_id", "name", "thoughtSignature")
NOT_TEXT += ("cache_control", "prompt_cache_breakpoint", "image_url", "detail", "source", "inlineData")


@dataclass
class Prompt:
    """What a script is given."""

    body: dict[str, Any]
    in_batch: bool
    number: int  # from 1, in the order in which the script is asked
    custom_id: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(_texts([self.body.get(name) for name in PROMPT_FIELDS]))

    @property
    def last(self) -> str:
        turns = next(self.body[name] for name in ("messages", "input", "contents") if name in self.body)
        return "\n".join(_texts(turns[-1]))


@dataclass
class ImitatedBatch:
    id: str
    requests: dict[str, dict[str, Any]]  # bodies by custom id
    label: str | None = None
    input_file: str | None = None
    endpoint: str = ""
    created: float = field(default_factory=time.time)
    state: State = "running"
    answers: dict[str, tuple[int, Any]] = field(default_factory=dict)  # status and body, by custom id
    error: tuple[str, str] | None = None  # code and message, if it failed
    expires_after: int | None = None  # requests
    cancelling: bool = False
    deleted: bool = False

    @property
    def ended(self) -> bool:
        return self.state != "running"

    @property
    def succeeded(self) -> int:
        return sum(status == 200 for status, _ in self.answers.values())

    @property
    def errored(self) -> int:
        return len(self.answers) - self.succeeded

    @property
    def not_run(self) -> list[str]:
        return [custom_id for custom_id in self.requests if custom_id not in self.answers]


class Refusal(Exception):
    """Answered as an HTTP error in the provider's format."""

    def __init__(self, status: int, message: str, code: str | None = None) -> None:
        self.status, self.message, self.code = status, message, code


def refusal_in(answer: Raw) -> Refusal | None:
    """The error that `http_error` made, so that it can be put in each provider's words."""
    try:
        error = json.loads(answer.body)["error"]
        is_generic = answer.status >= 300 and "param" in error
    except (ValueError, LookupError, TypeError):
        return None
    return Refusal(answer.status, error["message"], error["code"] or error["type"]) if is_generic else None


def rfc3339(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def _texts(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, list):
        for each in part:
            yield from _texts(each)
    elif isinstance(part, dict):
        yield from _texts([value for name, value in part.items() if name not in NOT_TEXT])
