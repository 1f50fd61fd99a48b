"""Taking back an item's answers, corrections and dismissal, with what its job has learned from them."""

import json
from dataclasses import dataclass

from queueloop.api.change_log import log_change
from queueloop.api.configure import adjust_batch
from queueloop.api.manage import find_item
from queueloop.api.questions import changed_meanwhile
from queueloop.core.job_api import Answer
from queueloop.errors import UsageError
from queueloop.ingest.originals import has_input, why_missing
from queueloop.jobs.versions import JobVersions
from queueloop.loop.stored_endings import ANSWERS, answers_in
from queueloop.tracker.memory import forget_answers
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session


@dataclass(frozen=True)
class TakenBack:
    record: ItemRecord
    dismissal: bool
    answers: list[Answer]
    answers_left: int


def unanswer(session: Session, batch: str, item: str, *, everything: bool = False) -> TakenBack:
    """Takes back the latest decision: a dismissal, or the answers and corrections given together."""
    record = find_item(session, batch, item)
    if record.superseded or record.status in ("pending", "running"):
        state = "has been superseded" if record.superseded else "has not ended yet"
        raise UsageError(f"{record.source} {state}, so nothing can be taken back.")
    answers, is_dismissed = answers_in(record.fields), record.is_dismissed
    if not (answers or is_dismissed):
        raise UsageError(f"{record.source} has no answer, correction or dismissal to take back.")
    if not has_input(session, batch, record):
        raise UsageError(why_missing(record))
    keep = 0 if everything else len(answers) if is_dismissed else _start_of_latest(record, len(answers))
    fields: dict[str, str | None] = {"recheck": record.fields.get("dismissed", "{}")}
    taught_since = None
    if answers[keep:]:
        taught_since = forget_answers(session.connection, batch, record.id)
        kept = ANSWERS.dump_json(answers[:keep]).decode() if keep else None
        starts = [start for start in record.json("answer_starts") or [] if start < keep]
        fields = {"answers": kept, "answer_starts": json.dumps(starts), "recheck": "{}"}
        fields |= {"reviewed": None, "carried": None}
    if not session.batches.reopen(batch, [record], fields):
        raise changed_meanwhile(record)
    if taught_since:
        _recheck_related(session, batch, record, taught_since)
    adjust_batch(session, batch)
    log_change(session, batch, "unanswer", "", record.id)
    return TakenBack(record, is_dismissed, answers[keep:], keep)


def _start_of_latest(record: ItemRecord, count: int) -> int:
    starts = (start for start in record.json("answer_starts") or () if start < count)
    return int(max(starts, default=count - 1))


def _recheck_related(session: Session, batch: str, record: ItemRecord, since: float) -> None:
    """Items that have ended since the answers were given may rest on them."""
    field = JobVersions(session, batch).spec_of(record).job.related_by
    result = (record.json("dismissed") or record.json("outcome")).get("result") or {}
    if not (field and (value := result.get(field))):
        return
    for other in session.batches.items(batch):
        is_related = (other.to_row().result or {}).get(field) == value and other.job == record.job
        if is_related and (other.json("ended") or 0) > since and has_input(session, batch, other):
            session.batches.reopen(batch, [other], {"recheck": other.fields["outcome"], "carried": None})
