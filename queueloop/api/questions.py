"""Answering an item's open question, and correcting its result. Either reopens the item."""

from collections.abc import Mapping

from queueloop.api.accepting import answered_fields, open_question
from queueloop.api.change_log import log_change
from queueloop.api.configure import adjust_batch
from queueloop.api.manage import find_item
from queueloop.core.job_api import Answer, Question
from queueloop.core.validation import did_you_mean
from queueloop.core.verdict import CORRECTION
from queueloop.errors import UsageError
from queueloop.ingest.originals import has_input, why_missing
from queueloop.jobs.hooks import answer_mistakes
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

MAX_ANSWER_LENGTH = 20_000  # characters


def answer(session: Session, batch: str, item: str, text: str, seen: float | None = None) -> ItemRecord:
    """`seen` is the item's `ended` as the user saw it, so that a stale page cannot answer a new question."""
    record = find_item(session, batch, item)
    if record.status != "needs_review":
        raise UsageError(f"{record.source} has no open question: it is {record.status}.")
    question = open_question(record)
    options = {option.casefold(): option for option in question.options}
    given = Answer(question, options.get(text.strip().casefold(), text.strip()))
    _reopen_with_answers(session, batch, record, [given], seen)
    log_change(session, batch, "answer", question.field or "", record.id)
    return record


def correct(
    session: Session, batch: str, item: str, values: Mapping[str, str], seen: float | None = None
) -> ItemRecord:
    record = find_item(session, batch, item)
    if not values:
        raise UsageError("Give at least one field and its value.")
    if record.status in ("pending", "running"):
        raise UsageError(f"{record.source} has not ended yet. Correct it when it has.")
    answers = [
        Answer(Question(f"What is the right {field}?", field=field, key=CORRECTION), text.strip())
        for field, text in values.items()
    ]
    _reopen_with_answers(session, batch, record, answers, seen)
    log_change(session, batch, "correct", ", ".join(values), record.id)
    return record


def _reopen_with_answers(
    session: Session, batch: str, record: ItemRecord, answers: list[Answer], seen: float | None
) -> None:
    for given in answers:
        if not given.text or len(given.text) > MAX_ANSWER_LENGTH:
            raise UsageError(f"An answer must have 1 to {MAX_ANSWER_LENGTH:,} characters.")
    if not has_input(session, batch, record):
        raise UsageError(why_missing(record))
    is_for_present_job = _needs_present_job(JobVersions(session, batch), record, answers)
    fields = answered_fields(record, *answers) | ({"pinned": None} if is_for_present_job else {})
    if seen not in (None, record.json("ended")) or not session.batches.reopen(batch, [record], fields):
        raise UsageError(f"{record.source} has just been changed by someone else. Look at it again.")
    adjust_batch(session, batch)


def _needs_present_job(versions: JobVersions, record: ItemRecord, answers: list[Answer]) -> bool:
    """Whether only the edited job accepts these answers. Raises UsageError if no version does."""
    own, present = versions.spec_of(record), versions.present.children.get(record.job or "", versions.present)
    error = _answer_error(own, answers)
    if own is not present and not versions.is_of_another_job(record) and not _answer_error(present, answers):
        added = _words_in(present.job.options) - _words_in(own.job.options)  # such as a new category
        if error or any(given.text.casefold() in added for given in answers):
            return True
    if error:
        raise UsageError(error)
    return False


def _answer_error(spec: Spec, answers: list[Answer]) -> str | None:
    fields = spec.writable_fields
    for given in answers:
        field = given.question.field
        if given.question.key == CORRECTION and field and fields and field not in fields:
            return f"The result has no field {field!r}{did_you_mean(field, fields)}."
        # A job with `refine` may know other spellings, so its own code judges the answer.
        if (
            field
            and not spec.job.refine
            and (wrong := answer_mistakes(given.text, field, spec.result_schema))
        ):
            return f"That cannot be used. {'; '.join(wrong)}"
    return None


def _words_in(options: object) -> set[str]:
    if isinstance(options, dict):
        return _words_in([*options, *options.values()])
    if isinstance(options, list):
        return set().union(*map(_words_in, options))
    return {str(options).casefold()}
