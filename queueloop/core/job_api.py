"""What a job's own functions receive and return: its checks, tools, `propose` and `refine`."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from queueloop.core.document import Document
from queueloop.core.progress import OnProgress

BOOKS = "books"  # among an item's facts: what the books say of it, when they have it judged again


@dataclass(frozen=True)
class Question:
    """Something that only a person can settle. A check that returns one sends the item to review."""

    text: str
    options: Sequence[str] = ()
    field: str | None = None  # the answer becomes this field's value in every later result
    key: str | None = None  # a name under which `Item.answer` finds the answer


@dataclass(frozen=True)
class Finding:
    """A fault in a result. The model is told `message`; `question` is asked if it never fixes it."""

    message: str
    question: Question | None = None
    once: bool = False  # an opinion: the model is told once, and if it stands by its result the user is asked


@dataclass(frozen=True)
class Answer:
    question: Question
    text: str
    is_json: bool = False  # the text is the value's JSON, as for a correction to null


@dataclass(frozen=True)
class Proposal:
    """A result worked out by plain code, before any model is asked."""

    result: Mapping[str, Any]
    confidence: float | None = None
    exact: bool = False  # no model is asked
    corroborated: bool = False  # the slow local model is not asked
    # For the local model: the fields that it may change, each with its allowed values, and a short text that
    # it reads instead of the item.
    choices: Mapping[str, Sequence[Any]] = dataclasses.field(default_factory=dict)
    view: str | None = None
    ignores_unread: bool = False  # a part of the source that was not read cannot change it


@dataclass(frozen=True)
class ToolOutput:
    """A tool's output. `cut_off` says why the tool did not get all of its source."""

    text: str
    cut_off: str | None = None


@dataclass(frozen=True)
class Part:
    """A file of a folder, or a page of a document, that a plan can give to a sub-task."""

    number: int  # from 1
    name: str
    format: str  # as a Document's, or "unreadable"
    start: str  # the start of its text; empty for a scan


@dataclass(frozen=True)
class Piece:
    """A document that `split` has found: a file inside the item's, a range of pages, or else the whole."""

    name: str = ""
    content: bytes | None = None  # of a file inside, such as an attachment; it is read and split in turn
    first_page: int = 1  # it runs up to the next piece's
    facts: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # added to its `Item.facts`
    optional: bool = False  # the file is left out if it cannot be read, or `split` finds nothing in it
    spare: bool = False  # it counts only if the pieces before it came to nothing
    question: Question | None = None  # a doubt on where it ends; `split` runs again with the answer


class Memory(Protocol):
    """JSON values that a job keeps across items and batches."""

    def get(self, key: str) -> Any:
        """The value that was set for `key`, or None."""

    def set(self, key: str, value: Any) -> None: ...

    def setdefault(self, key: str, value: Any) -> Any:
        """Atomically set `key` unless it is set, and return the stored value."""

    def claim(self, slot: str, key: str, value: Any) -> Any:
        """Hold `key` for this item and return None, or return the value of the item that holds it.

        An item holds one key in each slot: a new claim gives up its earlier one. Claims lapse when their
        item fails, is superseded or is deleted.
        """


class Services(Protocol):
    """What an item's worker does for a job's code."""

    def content(self) -> bytes:
        """The item's file."""

    def add_child(self, job: str, name: str, content: bytes, facts: Mapping[str, Any] | None = None) -> str:
        """Add a file to the batch for one of the job's `children`; returns its id. Equal files are one."""


@dataclass(frozen=True)
class Item:
    """One file or row, as a job's functions see it through a parameter named `item`."""

    id: str
    batch: str
    source: str
    digest: str  # SHA-256 of the content
    options: Mapping[str, Any]
    memory: Memory
    on_progress: OnProgress
    row: Mapping[str, Any] | None = None
    document: Document | None = None
    answers: Sequence[Answer] = ()  # oldest first
    proposal: Proposal | None = None
    author: Literal["proposal", "local model", "model"] = "proposal"  # of the result being judged
    facts: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # from its source, such as a mailbox
    services: Services | None = None
    parts: Sequence[Part] = ()  # for `plan`
    gathered: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # findings, or sub-tasks' results

    def answer(self, key: str) -> str | None:
        """The latest answer to a question with this key or about this field."""
        for answer in reversed(self.answers):
            if key in (answer.question.key, answer.question.field):
                return answer.text
        return None


@dataclass(frozen=True)
class Outcome:
    """What a job's `act` is given. It returns the result, with what it did added."""

    result: dict[str, Any]
    completed: bool  # else the item is going to review
    earlier: dict[str, Any] | None = None  # what `act` returned when the item last ended
    undo: bool = False  # the user wants what was done taken back
