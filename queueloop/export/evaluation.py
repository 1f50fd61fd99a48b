"""Scoring a batch's results against known answers."""

import json
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from queueloop.core.significance import Interval, wilson_interval
from queueloop.errors import UsageError
from queueloop.export.matching import Rule, matches, normalized, number_in
from queueloop.export.result_files import format_of

SCORED_STATUSES = ("completed", "needs_review")
MISSING: dict[str, Any] = {"status": "missing"}  # stands for the result of an item that has none

_ORDER = "results.jsonl comes first, then the truth. A labelled table needs --label COLUMN."

JsonObject = dict[str, Any]


@dataclass(frozen=True)
class Score:
    right: int
    scored: int

    @property
    def accuracy(self) -> float:
        return _share(self.right, self.scored)

    @property
    def interval(self) -> Interval:
        return wilson_interval(self.right, self.scored)


@dataclass(frozen=True)
class Miss:
    source: str
    field: str
    expected: Any
    got: Any
    status: str  # the item's status, or "missing"


@dataclass(frozen=True)
class Figures:
    """Of some rows of the truth file. Shares are from 0 to 1, and of `items` unless said otherwise."""

    overall: Score
    items: int
    completed: int
    completed_wrong: int  # completed items with at least one wrong field
    asked_though_right: int  # items in review with no wrong field
    right_without_question: int  # completed items with no wrong field
    share_completed: float
    share_completed_wrong: float  # of `completed`
    share_asked_though_right: float
    share_right_without_question: float
    seconds_per_item: float | None  # the mean over the results that have `seconds`


@dataclass(frozen=True)
class Evaluation(Figures):
    fields: dict[str, Score]
    intervals: dict[str, Interval]  # of each field's accuracy
    interval_right_without_question: Interval
    notes: list[str]  # what a reader must know before trusting the figures
    misses: list[Miss]
    from_profile: Figures | None  # the items of which a supplier's profile settled a field
    later_documents: Figures | None  # those, and the items of a supplier that an earlier row has


@dataclass(frozen=True)
class ScoredItem:
    expected: JsonObject
    row: JsonObject
    misses: list[Miss]

    @property
    def is_from_profile(self) -> bool:
        return bool((self.row.get("result") or {}).get("from_profile"))

    @property
    def supplier(self) -> str:
        """By the truth where it says, so that a misread name does not make a supplier new."""
        named = self.expected.get("vendor") or self.expected.get("merchant")
        return normalized(named or (self.row.get("result") or {}).get("supplier") or "")


@dataclass(frozen=True)
class BatchResults:
    """Results that come from a batch, where they have their schema."""

    name: str
    lines: list[JsonObject]  # as in results.jsonl
    schema: JsonObject

    def __str__(self) -> str:
        return self.name


def evaluate(results: Path | BatchResults, truth: Path) -> Evaluation:
    rows = index_by_source(read_results(results))
    items = [
        score_item(answer["file"], answer["expect"], row_for(answer["file"], rows, where))
        for where, answer in _read_jsonl(truth, {"file": str, "expect": dict})
    ]
    if not any(item.expected for item in items):
        raise UsageError(f'{truth} has nothing to score. Give lines like {{"file": ..., "expect": {{...}}}}.')
    return evaluation_of(items)


def score_item(source: str, expected: JsonObject, row: JsonObject, rule: Rule = matches) -> ScoredItem:
    """`row` is a line of the results."""
    has_answer = row["status"] in SCORED_STATUSES
    result = row.get("result") or {}
    misses = [
        Miss(source, field, value, result.get(field), row["status"])
        for field, value in expected.items()
        if not (has_answer and rule(field, value, result.get(field)))
    ]
    return ScoredItem(expected, row, misses)


def evaluation_of(items: list[ScoredItem], notes: Sequence[str] = ()) -> Evaluation:
    scored = Counter(field for item in items for field in item.expected)
    misses = [miss for item in items for miss in item.misses]
    wrong = Counter(miss.field for miss in misses)
    from_profile, later = [item for item in items if item.is_from_profile], list(_later_documents(items))
    figures = _figures(items)
    fields = {field: Score(count - wrong[field], count) for field, count in scored.items()}
    return Evaluation(
        **vars(figures),
        fields=fields,
        intervals={field: score.interval for field, score in fields.items()},
        interval_right_without_question=wilson_interval(figures.right_without_question, figures.items),
        notes=list(notes),
        misses=misses,
        from_profile=_figures(from_profile) if from_profile else None,
        later_documents=_figures(later) if later else None,
    )


def _later_documents(items: list[ScoredItem]) -> Iterator[ScoredItem]:
    seen: set[str] = set()
    for item in items:
        if item.is_from_profile or item.supplier in seen:
            yield item
        if item.supplier:
            seen.add(item.supplier)


def _figures(items: list[ScoredItem]) -> Figures:
    counts = Counter((item.row["status"], not item.misses) for item in items)
    right, wrong, asked = counts["completed", True], counts["completed", False], counts["needs_review", True]
    fields = sum(len(item.expected) for item in items)
    seconds = [float(time) for item in items if (time := number_in(item.row.get("seconds"))) is not None]
    return Figures(
        overall=Score(fields - sum(len(item.misses) for item in items), fields),
        items=len(items),
        completed=right + wrong,
        completed_wrong=wrong,
        asked_though_right=asked,
        right_without_question=right,
        share_completed=_share(right + wrong, len(items)),
        share_completed_wrong=_share(wrong, right + wrong),
        share_asked_though_right=_share(asked, len(items)),
        share_right_without_question=_share(right, len(items)),
        seconds_per_item=sum(seconds) / len(seconds) if seconds else None,
    )


def read_results(results: Path | BatchResults) -> Iterator[JsonObject]:
    if isinstance(results, BatchResults):
        yield from results.lines
        return
    if os.path.isdir(results):  # noqa: PTH112 (Path.is_dir raises where permission is missing)
        results /= "results.jsonl"
    elif (kind := format_of(results)) not in (None, "jsonl"):
        raise UsageError(
            f"{results}: results are not read from {kind}. Give the run's results.jsonl, its folder, or "
            f"batch:NAME. {_ORDER}"
        )
    for where, row in _read_jsonl(results, {"source": str, "status": str}):
        if not isinstance(row.get("result"), dict | None):
            raise UsageError(f"{where}: `result` must be an object or null.")
        yield row


def index_by_source(results: Iterable[JsonObject]) -> dict[str, list[JsonObject]]:
    """Each row under its source, and under `/` plus each shorter path that its source ends with."""
    rows = defaultdict(list)
    for row in results:
        row.pop("input", None)
        source = unicodedata.normalize("NFC", row["source"])
        for key in (source, *(source[slash.start() :] for slash in re.finditer("/", source))):
            rows[key].append(row)
    return rows


def row_for(file: str, rows: dict[str, list[JsonObject]], where: str) -> JsonObject:
    name = unicodedata.normalize("NFC", file).removeprefix("./")
    # A file of several mails is labelled by its first.
    for key in (name, f"/{name}", f"{name}:1", f"/{name}:1"):
        found = rows.get(key, [])
        if len(found) > 1:
            raise UsageError(
                f"{where}: {file} fits {len(found)} results ({found[0]['source']}, {found[1]['source']}). "
                "Give its path within the folder, and score one folder at a time."
            )
        if found:
            return found[0]
    return MISSING


def _read_jsonl(path: Path, required: dict[str, type]) -> Iterator[tuple[str, JsonObject]]:
    """Yields each line's location, for error messages, and its object."""
    try:
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    where = f"{path}, line {number}"
                    yield where, _parse(line, required, where)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def _parse(line: bytes, required: dict[str, type], where: str) -> JsonObject:
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UsageError(f"{where}: this is not UTF-8. Save the file as UTF-8. {_ORDER}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{where}: this is not JSON. Each line must hold one object. {_ORDER}") from error
    if not isinstance(record, dict):
        raise UsageError(f"{where}: each line must hold one JSON object.")
    for key, kind in required.items():
        if not isinstance(record.get(key), kind):
            raise UsageError(f"{where}: `{key}` must be {'an object' if kind is dict else 'text'}. {_ORDER}")
    return record


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
