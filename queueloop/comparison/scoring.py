"""Scoring the candidates' items against the labels, and against each other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median

from queueloop.comparison.labelled_table import LabelledRow, LabelledTable
from queueloop.comparison.scores import (
    AgainstBest,
    CandidateAnswer,
    CandidateScore,
    ComparedRow,
    FieldScore,
    Verdict,
)
from queueloop.core.significance import SIGNIFICANCE, mcnemar_p, wilson_interval
from queueloop.export.evaluation import JsonObject, ScoredItem, evaluation_of


@dataclass(frozen=True)
class RowOutcome:
    """How one row went for one candidate, before any person helped."""

    status: str
    result: JsonObject | None = None
    item: str | None = None
    reason: str | None = None
    cost: float | None = 0.0
    seconds: float = 0.0
    has_asked: bool = False  # a model
    is_reused: bool = False
    is_answered: bool = False


@dataclass(frozen=True)
class CandidateRun:
    name: str
    job: str
    model: str
    batch: str
    table: LabelledTable  # with the fields as this job spells them
    outcomes: list[RowOutcome]  # one for each compared row
    earlier: Sequence[RowOutcome] = ()  # of the batch's other rows, whose replies these may have reused
    stopped_by: str | None = None
    stop_message: str | None = None


def score_runs(
    rows: list[LabelledRow], runs: Sequence[CandidateRun]
) -> tuple[list[CandidateScore], list[ComparedRow]]:
    scores, answers = [], {}
    for run in runs:
        lines = ({"status": each.status, "result": each.result} for each in run.outcomes)
        items = list(map(run.table.score, rows, lines))
        answers[run.name] = [_answer(run.table, *pair) for pair in zip(run.outcomes, items, strict=True)]
        scores.append(_score(run, items, Counter(answer.verdict for answer in answers[run.name])))
    compared = [
        ComparedRow(row.number, row.input, row.labels, {name: each[index] for name, each in answers.items()})
        for index, row in enumerate(rows)
    ]
    return _ranked(scores, compared), compared


def differs(table: LabelledTable, row: ComparedRow) -> bool:
    """Whether the candidates that have ended the row disagree. A lone candidate is held to the labels."""
    ended = [answer for answer in row.answers.values() if answer.verdict != "unfinished"]
    if len(row.answers) == 1:
        return any(answer.verdict != "right" for answer in ended)
    return any(not _agree(table, row, ended[0], other) for other in ended[1:])


def _agree(table: LabelledTable, row: ComparedRow, one: CandidateAnswer, other: CandidateAnswer) -> bool:
    if one.verdict != other.verdict or one.verdict == "right":
        return one.verdict == other.verdict
    pairs = ((column, one.values.get(column), other.values.get(column)) for column in row.labels)
    return all(a == b or table.matches(column, a, b) for column, a, b in pairs)


def _answer(table: LabelledTable, outcome: RowOutcome, item: ScoredItem) -> CandidateAnswer:
    verdicts: dict[str, Verdict] = {
        "completed": "wrong" if item.misses else "right",
        "needs_review": "needs_review",
        "failed": "failed",
    }
    result = outcome.result
    values = {column: result.get(field) for column, field in table.fields.items()} if result else {}
    verdict, wrong = verdicts.get(outcome.status, "unfinished"), {miss.field for miss in item.misses}
    missed = [column for column in values if table.fields[column] in wrong]
    return CandidateAnswer(verdict, values, missed, outcome.item, outcome.reason)


def _score(run: CandidateRun, items: list[ScoredItem], counts: Counter[Verdict]) -> CandidateScore:
    is_whole, rows = not counts["unfinished"], len(items)
    costs = [outcome.cost for outcome in run.outcomes]
    cost_per_row, seconds_per_row = _per_row(run)
    return CandidateScore(
        name=run.name,
        job=run.job,
        model=run.model,
        batch=run.batch,
        rows=rows,
        right=counts["right"],
        wrong=counts["wrong"],
        needs_review=counts["needs_review"],
        failed=counts["failed"],
        unfinished=counts["unfinished"],
        right_in_review=evaluation_of(items).asked_though_right,
        accuracy=counts["right"] / rows if is_whole else None,
        interval=wilson_interval(counts["right"], rows) if is_whole else None,
        fields=_field_scores(run.table, items) if is_whole else {},
        is_best=False,
        against_best=None,
        cost=None if None in costs else round(sum(filter(None, costs)), 9),
        seconds=round(sum(outcome.seconds for outcome in run.outcomes), 3),
        cost_per_row=cost_per_row,
        seconds_per_row=seconds_per_row,
        reused=sum(outcome.is_reused for outcome in run.outcomes),
        answered=sum(outcome.is_answered for outcome in run.outcomes),
        stopped_by=None if is_whole else run.stopped_by,
        stop_message=None if is_whole else run.stop_message,
    )


def _field_scores(table: LabelledTable, items: list[ScoredItem]) -> dict[str, FieldScore]:
    scores = {}
    for column, field in table.fields.items():
        if labelled := [item for item in items if field in item.expected]:
            completed = (item for item in labelled if item.row["status"] == "completed")
            right, rows = (
                sum(all(miss.field != field for miss in item.misses) for item in completed),
                len(labelled),
            )
            scores[column] = FieldScore(right, rows, right / rows, wilson_interval(right, rows))
    return scores


def _per_row(run: CandidateRun) -> tuple[float | None, float | None]:
    """The mean cost and the median time. A mean time would hold the start of the job's own processes."""
    ended = [outcome for outcome in run.outcomes if outcome.status != "pending"]
    # A reused reply is free and instant, which says nothing about the rows that the job will meet later.
    if paid := _asked_alone(ended) or _asked_alone(run.earlier):
        typical = RowOutcome(
            "completed", cost=_mean_cost(paid), seconds=median(each.seconds for each in paid)
        )
        ended = [typical if outcome.is_reused else outcome for outcome in ended]
    return (_mean_cost(ended), median(each.seconds for each in ended)) if ended else (None, None)


def _mean_cost(outcomes: Sequence[RowOutcome]) -> float | None:
    costs = [outcome.cost for outcome in outcomes if outcome.cost is not None]
    return fmean(costs) if len(costs) == len(outcomes) else None


def _asked_alone(outcomes: Sequence[RowOutcome]) -> list[RowOutcome]:
    return [each for each in outcomes if each.has_asked and not each.is_reused and each.status != "pending"]


def _ranked(scores: list[CandidateScore], rows: list[ComparedRow]) -> list[CandidateScore]:
    """The best has the most rows right. Of equals it is the cheapest, and then the first."""
    whole = [score for score in scores if not score.unfinished]
    if len(whole) < 2:
        return scores
    best = min(whole, key=lambda score: (-score.right, score.cost_per_row is None, score.cost_per_row or 0))
    against = {score.name: _against(best.name, score.name, rows) for score in whole if score is not best}
    return [replace(score, is_best=score is best, against_best=against.get(score.name)) for score in scores]


def _against(best: str, other: str, rows: list[ComparedRow]) -> AgainstBest:
    pairs = Counter(
        (row.answers[best].verdict == "right", row.answers[other].verdict == "right") for row in rows
    )
    p_value = mcnemar_p(pairs[True, False], pairs[False, True])
    return AgainstBest(pairs[True, False], pairs[False, True], p_value, p_value < SIGNIFICANCE)
