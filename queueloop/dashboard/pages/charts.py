"""Computes the SVG paths of a batch's three charts, in a view box of 100 by 100 units."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from queueloop.core.formatting import counted, duration
from queueloop.core.money import usd
from queueloop.dashboard.pages.formats import measure, number
from queueloop.dashboard.views.history import History, Point

_BAR_SHARE = 0.8  # of its slot
_MIN_Y_AXIS = 4  # items; keeps a single failure from filling its chart
_MAX_BAR_WIDTH = 6  # keeps a batch's first seconds from being one huge bar


@dataclass(frozen=True)
class Slot:
    left: float
    width: float
    start: float
    tooltip: str


@dataclass(frozen=True)
class Chart:
    title: str
    figure: str  # the total over the whole chart
    scale: str
    paths: dict[str, str]  # by CSS class
    slots: Sequence[Slot]


def charts_of(history: History, priced: bool) -> list[Chart]:
    if not history.points:
        return []
    each = f"per {duration(history.seconds)}"
    return [
        _bars("Throughput", history.points, each, ("completed", "needs_review", "failed")),
        _bars("Failures", history.points, each, ("failed",)),
        _spend(history.points, priced),
    ]


def _bars(title: str, points: Sequence[Point], each: str, statuses: Sequence[str]) -> Chart:
    def total(point: Point) -> int:
        return sum(getattr(point, status) for status in statuses)

    top = _round_up(max(_MIN_Y_AXIS, *map(total, points)))
    slots = _slots(points, lambda point: counted(total(point), "item"))
    paths = dict.fromkeys(statuses, "")
    for point, slot in zip(points, slots, strict=True):
        floor, width = 100.0, min(slot.width * _BAR_SHARE, _MAX_BAR_WIDTH)
        left = slot.left + (slot.width - width) / 2
        for status in statuses:
            if height := 100 * getattr(point, status) / top:
                height = max(height, 1.5)  # one failure among thousands still shows
                paths[status] += f"M{left:.2f} {floor:.2f}v{-height:.2f}h{width:.2f}v{height:.2f}z"
                floor -= height
    return Chart(title, counted(sum(map(total, points)), "item"), f"0 to {number(top)} {each}", paths, slots)


def _spend(points: Sequence[Point], priced: bool) -> Chart:
    """A running total: of money, or of tokens where the price is unknown."""
    format_value: Callable[[float], str] = usd if priced else lambda tokens: counted(round(tokens), "token")
    levels = [points[0].spent - points[0].cost if priced else 0]
    for point in points:
        levels.append(point.spent if priced else levels[-1] + point.tokens)
    top = _round_up(levels[-1]) if levels[-1] > 0 else 1
    slots = _slots(points, lambda point: format_value(point.cost if priced else point.tokens))
    line = "M" + "L".join(
        f"{n * slots[0].width:.2f} {100 - 100 * level / top:.2f}" for n, level in enumerate(levels)
    )
    paths = {"area": f"{line}V100H0z", "line": line}
    return Chart(
        "Spend",
        format_value(max(levels[-1] - levels[0], 0)),
        f"0 to {measure(top, 'usd') if priced else format_value(top)}",
        paths,
        slots,
    )


def _slots(points: Sequence[Point], tooltip: Callable[[Point], str]) -> list[Slot]:
    width = 100 / len(points)
    return [Slot(index * width, width, point.start, tooltip(point)) for index, point in enumerate(points)]


def _round_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value))
    return next((step * power for step in (1, 2, 3, 4, 5, 6, 8) if step * power >= value), 10 * power)
