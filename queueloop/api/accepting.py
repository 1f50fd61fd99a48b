"""Accepts the results of items in review as they are, in bulk and without a model."""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from queueloop.api.change_log import log_change
from queueloop.api.configure import adjust_batch
from queueloop.core.formatting import counted
from queueloop.core.job_api import Answer, Question
from queueloop.core.results import Incomplete
from queueloop.core.stored_questions import questions_in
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
    return record.status == "needs_review" and open_questions(record)[0].key == UNCHECKED


def accept_unchecked(session: Session, batch: str, records: Iterable[ItemRecord], detail: str = "") -> int:
    """Skips items with any other question. `detail` says how they were chosen, for the change log."""
    return _accept(session, batch, filter(is_unchecked, records), detail)


def accept_named(session: Session, batch: str, records: Iterable[ItemRecord], detail: str = "") -> int:
    """Accepts every value that their questions doubt. If one has nothing to accept, none is changed."""
    in_review = list({record.id: record for record in records if record.status == "needs_review"}.values())
    for record in in_review:
        _accepting_answers(record)  # raises before anything is changed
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
    outcome, (answer,) = record.json("outcome"), _accepting_answers(record)
    reviewed = stored_endings.candidate_in(outcome)
    assert reviewed
    incomplete = [Incomplete(**entry) for entry in outcome.get("incomplete", [])]
    ending = Completed(doubts.after_answer(reviewed, answer))
    return Acceptance(record, stored_endings.outcome_of(ending, incomplete), _answers_with(record, answer))


def _reopen(session: Session, batch: str, record: ItemRecord) -> int:
    return session.batches.reopen(batch, [record], answered_fields(record, *_accepting_answers(record)))


def _accepting_answers(record: ItemRecord) -> list[Answer]:
    """The answers that leave the result as it is. A question about no value of it stays open."""
    asked, result = open_questions(record), record.json("outcome").get("result") or {}
    if asked[0].key in (DOUBT, UNCHECKED):
        return [Answer(asked[0], ACCEPT)]
    answers = [
        Answer(replace(question, key=CORRECTION), value if isinstance(value, str) else json.dumps(value))
        for question in asked
        if (value := result.get(question.field)) is not None
    ]
    if not answers:
        raise UsageError(f"{record.source} has nothing to accept, and needs an answer: {asked[0].text}")
    return answers


def open_questions(record: ItemRecord) -> list[Question]:
    return questions_in(record.json("outcome"))


def answered_fields(record: ItemRecord, *answers: Answer) -> dict[str, str | None]:
    """The fields to reopen an item with, so that a worker judges its result with these answers."""
    starts = [*(record.json("answer_starts") or []), len(record.json("answers") or [])]  # for `unanswer`
    return {
        "answers": _answers_with(record, *answers),
        "answer_starts": json.dumps(starts),
        "reviewed": record.fields["outcome"],
        "unaided": record.unaided_outcome if "answers" in record.fields else None,  # `reviewed` had it so far
        "carried": None,
    }


def _answers_with(record: ItemRecord, *answers: Answer) -> str:
    added = stored_endings.ANSWERS.dump_python(list(answers), mode="json")
    return json.dumps([*(record.json("answers") or []), *added])
