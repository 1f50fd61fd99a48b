"""Parses the Redis hashes of an item and of a batch into `ItemRecord` and `Summary`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from queueloop.core.money import NANO
from queueloop.core.results import Escalated, Failure, Incomplete, OpenQuestion, Row, Status, Summary
from queueloop.core.stored_questions import questions_in

POSITIONS_PER_ORIGIN = (
    2**28
)  # an item's place is its origin's number times this, plus its position in that origin
SOURCE_MISSING = "source_missing"  # an item that failed with this cause is reopened by the next scan
PENDING_SETS = ("pending", "suspect", "waiting")
_CHECKED_AGAIN = {"reviewed", "recheck", "given_result"}


def cost_in_usd(fields: Mapping[str, str]) -> float | None:
    """None when any of the tokens were of unknown price."""
    return None if int(fields.get("unpriced_tokens", 0)) else int(fields.get("cost", 0)) / NANO


def parse_summary(batch: str, found: Mapping[str, Any]) -> Summary:
    """`found` is what summary.lua returns."""
    fields, counts = found["batch"], found["counts"]
    pending = counts["pending"] + counts["waiting"] + counts["suspect"]
    # A ceiling that was reached just as the last item ended does not count as a stop.
    stopped = pending + counts["running"] + found["scans"] > 0 or fields.get("stop") == "user"
    is_rate_limited = counts["running"] > 0 and found["now"] < float(fields.get("held_until", 0))
    return Summary(
        batch=batch,
        total=counts["order"],
        completed=counts["completed"],
        failed=counts["failed"],
        needs_review=counts["needs_review"],
        pending=pending,
        running=counts["running"],
        cost=cost_in_usd(fields),
        tokens=int(fields.get("tokens", 0)),
        stopped_by=fields.get("stop") if stopped else None,
        stop_message=fields.get("stop_message") if stopped else None,
        outdated=found["outdated"],
        enqueuing=found["scans"] > 0,
        held_to=fields["held_to"] if is_rate_limited else None,
        reused=int(fields.get("reused", 0)),
        provider_batches=found.get("provider_batches", 0),
        escalation=_escalated(found["escalation"]) if "escalation" in found else None,
    )


def _escalated(totals: Mapping[str, Any]) -> Escalated:
    return Escalated(
        agreement=totals["agreement"],
        waiting=totals["waiting"],
        kept=totals.get("kept", 0),
        sampled=totals.get("sample", 0),
        agreed=totals.get("agreed", 0),
        under_threshold=totals.get("threshold", 0),
        failed=totals.get("failed", 0),
        threshold=totals.get("confidence"),
    )


@dataclass(frozen=True)
class PieceFile:
    """The file of one document: an item's own, a file inside that, or pages that were cut from either."""

    blob: str
    name: str
    cut_from: str | None = None  # the blob that has these pages
    pages: tuple[int, int | None] | None = None  # the first and the last; None is the file's last

    @classmethod
    def parse(cls, stored: Mapping[str, Any]) -> "PieceFile":
        return cls(**{**stored, "pages": stored["pages"] and tuple(stored["pages"])})

    @property
    def identity(self) -> tuple[object, ...]:
        """Not the bytes of a cut, which another version of a library may write differently."""
        return self.cut_from or self.blob, self.pages


@dataclass(frozen=True)
class ItemRecord:
    id: str
    fields: Mapping[str, str]

    @property
    def source(self) -> str:
        return self.fields["source"]

    @property
    def given_id(self) -> str | None:
        """The user's own id for a row."""
        return self.fields.get("given_id")

    @property
    def blob(self) -> str:
        """The digest of the file's bytes. It equals `content`, the item's identity, except for a mail."""
        return self.fields.get("blob") or self.fields["content"]

    @property
    def given_file(self) -> PieceFile:
        """The file that the item was made for."""
        cut_out = self.json("cut_out")
        return PieceFile.parse(cut_out) if cut_out else PieceFile(self.blob, self.source)

    @property
    def piece(self) -> PieceFile | None:
        """The first document of that file, if the item stands for it alone."""
        return PieceFile.parse(self.json("piece")) if "piece" in self.fields else None

    @property
    def file(self) -> PieceFile:
        """The file that the item's result is about."""
        return self.piece or self.given_file

    @property
    def blobs(self) -> set[str]:
        """Those of its file, and of the document that was cut from it."""
        return set() if "row" in self.fields else {self.blob, self.file.blob}

    @property
    def is_split(self) -> bool:
        """Whether the item's file was found to hold other documents than itself."""
        return "piece" in self.fields or "pieces" in self.fields

    @property
    def is_child(self) -> bool:
        return "parent" in self.fields

    @property
    def job(self) -> str | None:
        """The name of a child's job."""
        return self.fields.get("job")

    @property
    def is_given(self) -> bool:
        """Whether the books have added it with its result, as they do a payment in doubt."""
        return "given_result" in self.fields

    @property
    def is_folder(self) -> bool:
        return "bundle" in (self.json("facts") or ())

    @property
    def cause(self) -> str | None:
        """The kind of a failed item's error."""
        return self.fields.get("cause")

    @property
    def is_dismissed(self) -> bool:
        return self.cause == "dismissed"

    @property
    def fingerprint(self) -> str | None:
        """Of the job and model that the item ended under. An unfinished item has one only if pinned."""
        return self.fields.get("pinned" if self.status in ("pending", "running") else "fingerprint") or None

    @property
    def origin(self) -> int:
        return self.count("place") // POSITIONS_PER_ORIGIN

    @property
    def position(self) -> int:
        return self.count("place") % POSITIONS_PER_ORIGIN

    @property
    def rank(self) -> int:
        """Items with a lower one run first; see priority.lua."""
        return self.count("rank" if "rank" in self.fields else "place")

    @property
    def superseded(self) -> bool:
        return self.fields["set"] == "superseded"

    @property
    def detached(self) -> bool:
        return "detached" in self.fields

    @property
    def status(self) -> Status:
        set_name = self.fields["was" if self.superseded else "set"]
        return cast(Status, "pending" if set_name in PENDING_SETS else set_name)

    @property
    def is_being_checked(self) -> bool:
        """Whether it has ended before, and waits to be judged again after a person's change."""
        return self.status in ("pending", "running") and bool(self.fields.keys() & _CHECKED_AGAIN)

    @property
    def unaided_outcome(self) -> str | None:
        """Its outcome before any person answered, accepted or corrected it."""
        if "answers" not in self.fields:
            return self.fields.get("outcome")
        return self.fields.get("unaided") or self.fields.get("reviewed")

    def count(self, field: str) -> int:
        return int(self.fields.get(field, 0))

    def json(self, field: str) -> Any:
        return json.loads(self.fields[field]) if field in self.fields else None

    def to_row(self) -> Row:
        outcome = self.json("outcome") or {}
        asked = [OpenQuestion(one.text, list(one.options), one.field) for one in questions_in(outcome)]
        return Row(
            id=self.id,
            source=self.source,
            status=self.status,
            result=outcome.get("result"),
            error=Failure(**outcome["error"]) if "error" in outcome else None,
            question=asked[0].text if asked else None,
            options=asked[0].options if asked else [],
            questions=asked,
            attempts=self.count("attempts"),
            steps=self.count("steps"),
            cost=cost_in_usd(self.fields),
            input=self.json("row"),
            incomplete=[Incomplete(**entry) for entry in outcome.get("incomplete", [])],
            parent=self.fields.get("parent"),
            job=self.job,
            ended=self.json("ended"),
            model=self.fields.get("model"),
            answered="answers" in self.fields,
        )
