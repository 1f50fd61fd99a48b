"""Accepts the results of items in review as they are, in bulk and without a model."""

import json
from collections.abc import Iterable
from itertools import islice

from queueloop.api.change_log import log_change
from queueloop.api.configure import adjust_batch
from queueloop.core.formatting import counted
from queueloop.core.job_api import Answer, Question
from queueloop.core.results import Incomplete
from queueloop.core.verdict import CORRECTION, DOUBT, UNCHECKED
from queueloop.errors import UsageError
from queueloop.jobs.versions import JobVersions
from queueloop.loop import doubts, stored_endings
from queueloop.loop.endings import ACCEPT
from queueloop.loop.task import Completed
from queueloop.tracker.acceptance import Acceptance, complete_accepted
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_CHUNK_SIZE = 200


def is_unchecked(record: ItemRecord) -> bool:
    """Whether it is in review only because no check has verified the local model's answer."""
    return record.status == "needs_review" and open_question(record).key == UNCHECKED


def accept_unchecked(session: Session, batch: str, records: Iterable[ItemRecord], detail: str = "") -> int:
    """Skips items with any other question. `detail` says how they were chosen, for the change log."""
    return _accept(session, batch, filter(is_unchecked, records), detail)


def accept_named(session: Session, batch: str, records: Iterable[ItemRecord], detail: str = "") -> int:
    """Accepts them whatever their questions. If one has nothing to accept, none is changed."""
    in_review = list({record.id: record for record in records if record.status == "needs_review"}.values())
    for record in in_review:
        _accepting_answer(record)  # raises before anything is changed
    return _accept(session, batch, in_review, detail)


def _accept(session: Session, batch: str, records: Iterable[ItemRecord], detail: str) -> int:
    versions, remaining = JobVersions(session, batch), iter(records)
    completed = 0
    for_worker: list[ItemRecord] = []
    while part := list(islice(remaining, _CHUNK_SIZE)):
        for_worker += [record for record in part if _needs_worker(versions, record)]
        direct = [_completion(record) for record in part if not _needs_worker(versions, record)]
        completed += complete_accepted(session.connection, batch, direct)
    # Parents go first: reopening a sub-task would rerun its parent before the parent is accepted.
    for_worker.sort(key=lambda record: record.count("depth"))
    reopened = sum(_reopen(session, batch, record) for record in for_worker)
    if reopened:
        adjust_batch(session, batch)
    if count := completed + reopened:
        log_change(session, batch, "accept", counted(count, "item") + detail)
    return count


def _needs_worker(versions: JobVersions, record: ItemRecord) -> bool:
    """The job's code must run if it has an action, or if its checks may raise a further question."""
    return not is_unchecked(record) or bool(versions.spec_of(record).job.act)


def _completion(record: ItemRecord) -> Acceptance:
    outcome, answer = record.json("outcome"), _accepting_answer(record)
    reviewed = stored_endings.candidate_in(outcome)
    assert reviewed
    incomplete = [Incomplete(**entry) for entry in outcome.get("incomplete", [])]
    ending = Completed(doubts.after_answer(reviewed, answer))
    return Acceptance(record, stored_endings.outcome_of(ending, incomplete), _answers_with(record, answer))


def _reopen(session: Session, batch: str, record: ItemRecord) -> int:
    return session.batches.reopen(batch, [record], answered_fields(record, _accepting_answer(record)))


def _accepting_answer(record: ItemRecord) -> Answer:
    """The answer that leaves the result as it is."""
    asked = open_question(record)
    if asked.key in (DOUBT, UNCHECKED):
        return Answer(asked, ACCEPT)
    value = (record.json("outcome").get("result") or {}).get(asked.field)
    if value is None:
        raise UsageError(f"{record.source} has nothing to accept, and needs an answer: {asked.text}")
    text = value if isinstance(value, str) else json.dumps(value)
    return Answer(Question(asked.text, asked.options, asked.field, CORRECTION), text)


def open_question(record: ItemRecord) -> Question:
    return Question(**record.json("outcome")["question"])


def answered_fields(record: ItemRecord, *answers: Answer) -> dict[str, str | None]:
    """The fields to reopen an item with, so that a worker judges its result with these answers."""
    return {"answers": _answers_with(record, *answers), "reviewed": record.fields["outcome"], "carried": None}


def _answers_with(record: ItemRecord, *answers: Answer) -> str:
    added = stored_endings.ANSWERS.dump_python(list(answers), mode="json")
    return json.dumps([*(record.json("answers") or []), *added])
