"""What a test can assert on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from queueloop.core.results import Row
from queueloop.loop import trace
from queueloop.loop.step import NO_CALL
from queueloop.loop.toolset import ASK, SUBMIT
from queueloop.python_api.batch_rows import BatchRow, typed_result
from queueloop.testing.dict_tracker import StoredItem
from queueloop.testing.replies import Request

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class ToolCall:
    name: str
    args: dict[str, Any]
    output: str  # as the model is shown it
    failed: bool = False


@dataclass(frozen=True, repr=False)
class Run(BatchRow[T_co]):
    """How the item ended, as a row of a batch, and what happened on the way."""

    requests: list[Request] = field(default_factory=list)
    tool_calls: list[ToolCall] = field(default_factory=list)
    feedback: list[str] = field(default_factory=list)  # why each result or reply was not taken
    exceptions: list[BaseException] = field(default_factory=list)  # that the job's code raised by mistake
    memory: dict[str, Any] = field(default_factory=dict)
    children: list[Row] = field(default_factory=list)  # sub-tasks, added files and further documents

    def __repr__(self) -> str:
        names = ("status", "result", "error", "question", "feedback", "exceptions")
        return f"Run({', '.join(f'{name}={value!r}' for name in names if (value := getattr(self, name)))})"


def row_of(item: StoredItem, given: object, output: type[Any] | None) -> dict[str, Any]:
    record = item.record
    row: dict[str, Any] = vars(record.to_row()) | {"input": given, "seconds": float(record.fields["seconds"])}
    if output and row["result"] is not None:
        row["result"] = typed_result(output, row["result"], record.json("outcome").get("submitted"))
    return row


def tool_calls_of(item: StoredItem) -> Iterator[ToolCall]:
    for step, action in _actions_of(item):
        if step["reply"] and action["tool"] not in (SUBMIT, ASK, NO_CALL):
            yield ToolCall(action["tool"], action["args"], action["observation"], action["failed"])


def feedback_of(item: StoredItem) -> Iterator[str]:
    for step, action in _actions_of(item):
        is_judged = action["tool"] in (SUBMIT, ASK, NO_CALL) or not step["reply"]
        if is_judged and action["failed"]:
            yield action["observation"].removeprefix("ERROR: ")


def _actions_of(item: StoredItem) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    steps = trace.read_trace(item.journal, item.journal.get)
    return ((step, action) for step in steps for action in step["actions"])
