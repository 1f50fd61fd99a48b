"""Answering an item's open questions, and correcting its result. Either reopens the item."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from queueloop.api.accepting import answered_fields, open_questions
from queueloop.api.change_log import log_change
from queueloop.api.configure import adjust_batch
from queueloop.api.manage import find_item
from queueloop.api.option_numbers import meant_by
from queueloop.core.formatting import as_text, counted
from queueloop.core.job_api import Answer, Question
from queueloop.core.validation import did_you_mean
from queueloop.core.verdict import CORRECTION
from queueloop.errors import ItemError, UsageError
from queueloop.ingest.originals import has_input, why_missing
from queueloop.ingest.python_values import json_row
from queueloop.jobs.hooks import answer_mistakes
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

MAX_ANSWER_LENGTH = 20_000  # characters


def answer(session: Session, batch: str, item: str, text: str, seen: float | None = None) -> ItemRecord:
    """Answers the item's first question."""
    return answer_each(session, batch, item, [text], seen)


def answer_each(
    session: Session, batch: str, item: str, texts: Sequence[str | None], seen: float | None = None
) -> ItemRecord:
    """`texts` follow the order of the item's questions, and None leaves one open."""
    record = find_item(session, batch, item)
    if record.status != "needs_review":
        raise UsageError(f"{record.source} has no open question: it is {record.status}.")
    _refuse_if_changed(record, seen)
    asked = open_questions(record)
    if len(texts) > len(asked):
        raise UsageError(f"{record.source} has {counted(len(asked), 'question')}, not {len(texts)}.")
    answers = []
    for number, (question, text) in enumerate(zip(asked, texts, strict=False), 1):
        try:
            answers += [] if text is None else [answer_to(question, text)]
        except UsageError as error:
            raise UsageError(f"Question {number}: {error}" if len(texts) > 1 else str(error)) from None
    if not answers:
        raise UsageError("Answer at least one question.")
    give(session, batch, record, answers)
    return record


def correct(
    session: Session, batch: str, item: str, values: Mapping[str, Any], seen: float | None = None
) -> ItemRecord:
    record = find_item(session, batch, item)
    if record.is_given:
        raise UsageError(f"{record.source} is a payment. Say what it is for with `queueloop payment`.")
    if not values:
        raise UsageError("Give at least one field and its value.")
    if record.status in ("pending", "running"):
        raise UsageError(f"{record.source} has not ended yet. Correct it when it has.")
    _refuse_if_changed(record, seen)
    give(session, batch, record, [], values)
    return record


def answer_to(question: Question, text: str) -> Answer:
    """Every answer is made here, so that an option's number means the same wherever it is typed."""
    return Answer(question, meant_by(text, question))


def check(
    session: Session, batch: str, record: ItemRecord, answers: Sequence[Answer], values: Mapping[str, Any]
) -> bool:
    """Raises UsageError if `give` would refuse them. Returns whether only the edited job accepts them."""
    given = [*answers, *_corrections(values)]
    check_lengths(given)
    if not has_input(session, batch, record):
        raise UsageError(why_missing(record))
    return _needs_present_job(JobVersions(session, batch), record, given)


def check_lengths(answers: Sequence[Answer]) -> None:
    if any(not each.text or len(each.text) > MAX_ANSWER_LENGTH for each in answers):
        raise UsageError(f"An answer must have 1 to {MAX_ANSWER_LENGTH:,} characters.")


def give(
    session: Session,
    batch: str,
    record: ItemRecord,
    answers: Sequence[Answer],
    values: Mapping[str, Any] | None = None,
) -> None:
    """Reopens the item with answers and corrected `values`, unless it has changed since it was read."""
    values = values or {}
    is_for_present_job = check(session, batch, record, answers, values)
    given = sorted([*answers, *_corrections(values)], key=_precedence)
    fields = answered_fields(record, *given) | ({"pinned": None} if is_for_present_job else {})
    if not session.batches.reopen(batch, [record], fields):
        raise changed_meanwhile(record)
    adjust_batch(session, batch)
    if answers:
        about = ", ".join(each.question.field for each in answers if each.question.field)
        log_change(session, batch, "answer", about, record.id)
    if values:
        log_change(session, batch, "correct", ", ".join(values), record.id)


def _corrections(values: Mapping[str, Any]) -> list[Answer]:
    """Python gives values of any type. As text, None or a list could pass for a string."""
    corrections = []
    for field, given in values.items():
        value = json_value(given, field)
        question = Question(f"What is the right {field}?", field=field, key=CORRECTION)
        is_json = isinstance(value, list | dict | None)
        corrections.append(
            Answer(question, json.dumps(value) if is_json else as_text(value).strip(), is_json)
        )
    return corrections


def json_value(given: Any, field: str) -> Any:
    try:
        return next(iter(json_row({field: given}).values()))
    except ItemError as error:
        raise UsageError(error.message) from None


def _precedence(given: Answer) -> tuple[bool, bool]:
    """The loop goes by the last answer: free words need the model, and a correction settles doubts."""
    return not (given.question.field or given.question.key), given.question.key == CORRECTION


def _refuse_if_changed(record: ItemRecord, seen: float | None) -> None:
    """`seen` is the item's `ended` as the user saw it, so that a stale page cannot answer a new question."""
    if seen not in (None, record.json("ended")):
        raise changed_meanwhile(record)


def changed_meanwhile(record: ItemRecord) -> UsageError:
    return UsageError(f"{record.source} has just been changed by someone else. Look at it again.")


def _needs_present_job(versions: JobVersions, record: ItemRecord, answers: list[Answer]) -> bool:
    """Whether only the edited job accepts these answers. Raises UsageError if no version does."""
    own, present = versions.spec_of(record), versions.present.children.get(record.job or "", versions.present)
    error = answer_error(own, answers)
    if own is not present and not versions.is_of_another_job(record) and not answer_error(present, answers):
        added = _words_in(present.job.options) - _words_in(own.job.options)  # such as a new category
        if error or any(given.text.casefold() in added for given in answers):
            return True
    if error:
        raise UsageError(error)
    return False


def answer_error(spec: Spec, answers: list[Answer]) -> str | None:
    fields = spec.writable_fields
    for given in answers:
        field = given.question.field
        if given.question.key == CORRECTION and field and fields and field not in fields:
            return f"The result has no field {field!r}{did_you_mean(field, fields)}."
        # A job with `refine` may know other spellings, so its own code judges the answer.
        if field and not spec.job.refine and (wrong := answer_mistakes(given, field, spec.result_schema)):
            return f"That cannot be used. {'; '.join(wrong)}"
    return None


def _words_in(options: object) -> set[str]:
    if isinstance(options, dict):
        return _words_in([*options, *options.values()])
    if isinstance(options, list):
        return set().union(*map(_words_in, options))
    return {str(options).casefold()}
