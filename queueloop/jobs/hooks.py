"""Calling a job's `split`, `propose`, `plan`, `refine`, checks and `act`. Its own code runs in isolation."""

import contextlib
import copy
import inspect
import json
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from queueloop.core.job_api import Answer, Finding, Item, Outcome, Piece, Proposal, Question
from queueloop.core.json_schema import schema_errors, string_format_errors
from queueloop.core.masking import describe_error, masked
from queueloop.core.verdict import Verdict
from queueloop.errors import BatchStop, QueueloopError
from queueloop.jobs.job import Job
from queueloop.jobs.lost_values import lost_values
from queueloop.runtime.isolation import await_if_needed, cached_by_reference, log_in_parent, resolve

_MAX_FINDING_LENGTH = 2000
_MAX_FINDINGS = 20


def split(job: Job, item: Item) -> list[Piece]:
    assert job.split
    returned = _call(job.split, item)
    pieces = [Piece()] if returned is None else list(returned)
    if wrong := [piece for piece in pieces if not isinstance(piece, Piece)]:
        raise TypeError(f"`split` must return Pieces, not {type(wrong[0]).__name__}")
    return [
        replace(piece, facts=_to_dict(piece.facts), question=piece.question and _stringify(piece.question))
        for piece in pieces
    ]


def propose(job: Job, item: Item) -> Proposal | None:
    proposed = _call(job.propose, item) if job.propose else None
    if proposed is None:
        return None
    proposal = proposed if isinstance(proposed, Proposal) else Proposal(proposed)
    return replace(proposal, result=_to_dict(proposal.result), choices=_to_dict(proposal.choices))


def plan(job: Job, item: Item) -> Any:
    assert job.plan
    return to_jsonable_python(_call(job.plan, item))


def warm_up() -> None:
    """To call it, a process imports this module and all that judging needs."""


def load_checks(job: Job) -> None:
    """Imports what `judge` will need."""
    for reference in (job.output, job.refine, *job.checks):
        if isinstance(reference, str):
            _load(reference)


def judge(job: Job, schema: Mapping[str, Any], submitted: Mapping[str, Any], item: Item) -> Verdict:
    """Judge the proposal, overlaid with what the model submitted and then with the user's answers."""
    result = {**(item.proposal.result if item.proposal else {}), **submitted}
    for answer in item.answers:
        if field := answer.question.field:
            result[field] = _parse_answer(answer, field, schema)
    lost: list[Finding] = []
    parsed: BaseModel | None = None
    try:
        if job.refine:
            result = _to_dict(_call(job.refine, item, result))
        if item.proposal:
            result = _without_cleared(result, submitted, schema)
        if isinstance(job.output, str):
            parsed = _load(job.output).model_validate_json(json.dumps(result))
            lost += lost_values({name: result[name] for name in submitted if name in result}, parsed)
            result = parsed.model_dump(mode="json", by_alias=True)
            wrong = string_format_errors(parsed.model_dump(by_alias=True), schema)
        else:
            wrong = schema_errors(result, schema)
        if wrong := wrong + [finding.message for finding in lost if not finding.once]:
            return Verdict(None, [Finding(mistake) for mistake in wrong])
    except ValidationError as error:
        wrong = [f"{'.'.join(map(str, mistake['loc']))}: {mistake['msg']}" for mistake in error.errors()]
        return Verdict(None, [Finding(mistake.removeprefix(": ")) for mistake in wrong[:_MAX_FINDINGS]])

    remarks = [*lost, *(remark for check in job.checks for remark in _run_check(check, result, parsed, item))]
    # A check cannot look up the answer to a question without a field or key, so drop such a question here
    # once it is answered. Compare by suffix, since the loop may have prefixed its own doubts.
    answered = [f" {answer.question.text}" for answer in item.answers]
    questions = [remark for remark in remarks if isinstance(remark, Question)]
    return Verdict(
        result,
        [remark for remark in remarks if isinstance(remark, Finding)][:_MAX_FINDINGS],
        [
            ask
            for ask in questions
            if ask.field or ask.key or not any(text.endswith(f" {ask.text}") for text in answered)
        ],
    )


def _without_cleared(
    result: dict[str, Any], submitted: Mapping[str, Any], schema: Mapping[str, Any]
) -> dict[str, Any]:
    """Null clears a proposed value. An optional field that cannot be null is then left out."""
    nulls = {name for name, value in submitted.items() if value is None} - set(schema.get("required", ()))
    cleared = {name for name in nulls if result.get(name) is None and _field_mistakes(None, name, schema)}
    return {name: value for name, value in result.items() if name not in cleared}


def act(job: Job, outcome: Outcome, item: Item) -> tuple[dict[str, Any], Question | None]:
    assert job.act
    returned = _call(job.act, item, outcome)
    result, question = returned if isinstance(returned, tuple) else (returned, None)
    return outcome.result if result is None else _to_dict(result), question and _stringify(question)


def check_parameters(function: Callable[..., Any], *, takes_result: bool) -> None:
    """Raises TypeError for a function that could not be called."""
    signature = inspect.signature(function)
    try:
        signature.bind(*[None] * takes_result, **({"item": None} if "item" in signature.parameters else {}))
    except TypeError:
        wanted = "(result) or (result, item)" if takes_result else "(item)"
        raise TypeError(f"{getattr(function, '__name__', function)} must take {wanted}") from None


def _run_check(
    check: str, result: dict[str, Any], parsed: BaseModel | None, item: Item
) -> Iterator[Finding | Question]:
    name = check.rpartition(":")[2].rpartition(".")[2]
    try:
        returned = _call(check, item, result, parsed)
        is_many = isinstance(returned, Iterable) and not isinstance(returned, str | Mapping)
        remarks = list(returned) if is_many else [returned]
    except QueueloopError:
        raise
    except (ValueError, AssertionError) as error:
        remarks = [masked(str(error)) or False]
    except Exception as error:  # a check that crashes counts as failed
        log_in_parent(error)
        remarks = [f"The check {name} raised {describe_error(error)}"]
    for remark in remarks:
        if isinstance(remark, Question):
            yield _stringify(remark)
        elif isinstance(remark, Finding):
            question = remark.question and _stringify(remark.question)
            yield Finding(str(remark.message)[:_MAX_FINDING_LENGTH], question, bool(remark.once and question))
        elif remark is False:
            yield Finding(f"The check {name} failed.")
        elif isinstance(remark, str):
            if remark:
                yield Finding(remark[:_MAX_FINDING_LENGTH])
        elif remark is not None and remark is not True:
            yield Finding(
                f"The check {name} returned {remark!r:.200}, which is neither a pass nor a finding."
            )


def _stringify(question: Question) -> Question:
    return Question(
        str(question.text), [str(option) for option in question.options], question.field, question.key
    )


class _Result(dict[str, Any]):
    """For a check with no annotation, such as a lambda: `result["team"]` and `result.team` both work."""

    parsed: BaseModel

    def __getattr__(self, name: str) -> Any:
        if name == "parsed" or name.startswith("__"):
            raise AttributeError(name)
        return copy.deepcopy(getattr(self.parsed, name))


def _argument(
    result: dict[str, Any] | Outcome, model: type[BaseModel] | None, parsed: BaseModel | None
) -> Any:
    if model:
        # Parsing a dump would run its validators a second time.
        return parsed.model_copy(deep=True) if isinstance(parsed, model) else model.model_validate(result)
    if parsed is None or isinstance(result, Outcome):
        return copy.deepcopy(result)
    both = _Result(copy.deepcopy(result))
    both.parsed = parsed
    return both


def _call(
    reference: str,
    item: Item,
    result: dict[str, Any] | Outcome | None = None,
    parsed: BaseModel | None = None,
) -> Any:
    function = _load(reference)
    wants_item, model = _parameters(function)
    positional = [] if result is None else [_argument(result, model, parsed)]
    returned = function(*positional, **({"item": item} if wants_item else {}))
    return await_if_needed(returned)


@cached_by_reference
def _load(reference: str) -> Any:
    try:
        return resolve(reference)
    except Exception as error:  # importing runs the user's code
        raise BatchStop("job", f"A worker cannot load the job's code: {error}") from error


@cache
def _parameters(function: Callable[..., Any]) -> tuple[bool, type[BaseModel] | None]:
    parameters = inspect.signature(function).parameters
    names = list(parameters)
    hint: Any = parameters[names[0]].annotation if names else None
    if isinstance(hint, str):
        with contextlib.suppress(NameError, TypeError):
            hint = typing.get_type_hints(function).get(names[0])
    is_model = isinstance(hint, type) and issubclass(hint, BaseModel)
    return "item" in names, hint if is_model else None


def _to_dict(value: Any) -> dict[str, Any]:
    plain = to_jsonable_python(dict(value) if isinstance(value, Mapping) else value, inf_nan_mode="null")
    if not isinstance(plain, dict):
        raise TypeError(f"a result must be a mapping or a pydantic model, not {type(value).__name__}")
    return plain


def answer_mistakes(answer: Answer, field: str, schema: Mapping[str, Any]) -> list[str]:
    return _field_mistakes(_parse_answer(answer, field, schema), field, schema)


def _field_mistakes(value: Any, field: str, schema: Mapping[str, Any]) -> list[str]:
    return schema_errors(
        {field: value}, {key: schema[key] for key in ("$defs", "definitions", "properties") if key in schema}
    )


def _parse_answer(answer: Answer, field: str, schema: Mapping[str, Any]) -> Any:
    """Parses an answer as JSON only if the field rejects it as text and accepts the parsed value."""
    text = answer.text
    if answer.is_json:
        return json.loads(text)
    try:
        parsed = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        parsed = {"yes": True, "no": False}.get(text.lower(), text)
    return (
        parsed
        if _field_mistakes(text, field, schema) and not _field_mistakes(parsed, field, schema)
        else text
    )
