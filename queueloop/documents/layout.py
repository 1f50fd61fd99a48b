"""Page layout: deskewing runs of text, and grouping them into lines and cells."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from queueloop.core.document import Cell, Deskew, Line, Page

# Gaps, in heights of the text beside them.
WORD_GAP = 0.13
COLUMN_GAP = 0.75
DIGIT_GAP = 0.45  # or a quantity of 1 and a price of 250 in narrow columns would read as 1 250

_QUARTER = math.pi / 2


@dataclass(frozen=True)
class TextRun:
    """Text along one baseline, in pixels from the top left of the page as it is stored."""

    text: str
    x: float  # of the centre
    y: float
    length: float
    height: float
    angle: float = 0.0  # of the reading direction, in radians, clockwise
    confidence: float = 1.0

    @property
    def left(self) -> float:
        return self.x - self.length / 2

    @property
    def right(self) -> float:
        return self.x + self.length / 2

    @property
    def top(self) -> float:
        return self.y - self.height / 2

    @property
    def bottom(self) -> float:
        return self.y + self.height / 2

    def moved(self, across: float, down: float) -> "TextRun":
        return replace(self, x=self.x + across, y=self.y + down)


def rotate(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


def count_characters(runs: Iterable[TextRun]) -> int:
    return sum(len(run.text) for run in runs)


def quarter_turns(runs: Iterable[TextRun]) -> int:
    """How many quarters of a circle, clockwise, most of the text is turned by."""
    votes = Counter({0: 0})
    for run in runs:
        votes[round(run.angle / _QUARTER) % 4] += len(run.text)
    return votes.most_common(1)[0][0]


def arrange(runs: Sequence[TextRun], size: tuple[float, float], number: int, ocr: bool = False) -> Page:
    """Turns the page so that most of its text is level, and groups the runs into rows and cells."""
    angle = _main_angle(runs)
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    width, height = size[0] * cos + size[1] * sin, size[0] * sin + size[1] * cos
    level: list[TextRun] = []
    slanted: list[TextRun] = []
    for run in (run for run in runs if run.text.strip()):
        x, y = rotate(run.x - size[0] / 2, run.y - size[1] / 2, -angle)
        turned = replace(run, x=x + width / 2, y=y + height / 2, angle=_wrap_angle(run.angle - angle))
        (level if abs(turned.angle) < 0.3 else slanted).append(turned)
    levelling = _fit_deskew(level, angle)
    level = [run.moved(0, -drop) if (drop := levelling.y_offset(run.x, run.y)) else run for run in level]
    # Margin notes and watermarks get lines of their own, so that they never join a table's row.
    rows = _group_rows(level) + [[run] for run in slanted]
    rows.sort(key=lambda row: sum(run.y for run in row) / len(row))
    lines = (Line(tuple(_cell(run, width, height) for run in _merge_into_cells(row))) for row in rows)
    return Page(number, tuple(lines), round(width / height, 3), ocr, levelling=levelling)


def _wrap_angle(angle: float) -> float:
    return math.remainder(angle, math.tau)


def _main_angle(runs: Sequence[TextRun]) -> float:
    turn = quarter_turns(runs) * _QUARTER
    skews = [(_wrap_angle(run.angle - turn), run.length) for run in runs]
    return turn + _weighted_median([(skew, length) for skew, length in skews if abs(skew) <= _QUARTER / 2])


def _weighted_median(values: list[tuple[float, float]]) -> float:
    remaining = sum(weight for _, weight in values) / 2
    for value, weight in sorted(values):
        remaining -= weight
        if remaining <= 0:
            return value
    return 0.0


def _fit_deskew(runs: Sequence[TextRun], angle: float) -> Deskew:
    """Levels the rows of a photo taken at an angle, whose slope changes from its top to its bottom."""
    long = [run for run in runs if run.length > 5 * run.height]
    if len(long) < 4 or not any(run.angle for run in long):
        return Deskew(angle)
    weights = [run.length**2 for run in long]
    x = fmean([run.x for run in long], weights)
    y = fmean([run.y for run in long], weights)
    slope = fmean([run.angle for run in long], weights)
    spread = fmean([(run.y - y) ** 2 + run.height**2 for run in long], weights)
    change = fmean([(run.y - y) * (run.angle - slope) for run in long], weights) / spread
    return Deskew(angle, x, y, slope, change)


def _group_rows(runs: Sequence[TextRun]) -> list[list[TextRun]]:
    rows: list[list[TextRun]] = []
    for run in sorted(runs, key=lambda run: run.y):
        best = max(rows[-3:], key=lambda row: _row_overlap(run, row), default=None)
        if best is not None and _row_overlap(run, best) >= 0.5:
            best.append(run)
        else:
            rows.append([run])
    return rows


def _row_overlap(run: TextRun, row: Sequence[TextRun]) -> float:
    """The share of its height that a run overlaps a row, or 0 if it is above or below a run of that row."""
    # Compare with the row's smallest text, or a tall title would merge two rows.
    smallest = min(row, key=lambda other: other.height)
    height = min(run.height, smallest.height)
    shared = (min(run.bottom, smallest.bottom) - max(run.top, smallest.top)) / height
    if shared >= 0.5 and any(_stacked(run, other) for other in row):
        return 0.0
    return shared


def _stacked(one: TextRun, other: TextRun) -> bool:
    height = min(one.height, other.height)
    overlap = min(one.right, other.right) - max(one.left, other.left)
    return overlap > min(height, one.length / 2, other.length / 2) and abs(one.y - other.y) > height / 4


def _merge_into_cells(row: Sequence[TextRun]) -> list[TextRun]:
    first, *others = sorted(row, key=lambda run: run.left)
    cells = [first]
    for run in others:
        last = cells[-1]
        gap = (run.left - last.right) / min(run.height, last.height)
        widest = DIGIT_GAP if last.text[-1].isdigit() and run.text[0].isdigit() else COLUMN_GAP
        if not -0.5 < gap < widest or max(run.height, last.height) > 1.7 * min(run.height, last.height):
            cells.append(run)
            continue
        confidence = min(run.confidence, last.confidence)
        # OCR's boxes are too rough to show that two of them are halves of one word.
        space = " " if gap > WORD_GAP or confidence < 1 else ""
        right = max(run.right, last.right)
        cells[-1] = replace(
            last,
            text=last.text + space + run.text,
            x=(last.left + right) / 2,
            length=right - last.left,
            confidence=confidence,
        )
    return cells


def _cell(run: TextRun, width: float, height: float) -> Cell:
    cos, sin = abs(math.cos(run.angle)), abs(math.sin(run.angle))
    if abs(run.angle) < 0.3:
        cos, sin = 1.0, 0.0
    across, down = (run.length * cos + run.height * sin) / 2, (run.length * sin + run.height * cos) / 2
    edges = (
        (run.x - across) / width,
        (run.y - down) / height,
        (run.x + across) / width,
        (run.y + down) / height,
    )
    left, top, right, bottom = (round(min(max(edge, 0.0), 1.0), 5) for edge in edges)
    return Cell(" ".join(run.text.split()), (left, top, right, bottom), run.confidence)
