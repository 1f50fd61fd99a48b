"""The geometry of the page's plot. Positions are per cent of its width and height, so text keeps its size."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from queueloop.comparison.scores import CandidateScore

_LOG_SCALE_FROM = 10  # the dearest candidate's cost over the cheapest's
_LEAST_GAP = 4  # between two points' bars, in per cent
_DODGE_PIXELS = 16


@dataclass(frozen=True)
class Point:
    number: int
    score: CandidateScore
    x: float
    y: float
    top: float
    bottom: float
    dodge: float  # pixels to the right, so that it covers no other point or bar


@dataclass(frozen=True)
class Plot:
    is_by_cost: bool
    x_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    points: list[Point]


def plot_of(scores: Sequence[CandidateScore]) -> Plot | None:
    """Against cost, or against time where no cost tells the candidates apart."""
    shown = {number: (score, score.interval) for number, score in enumerate(scores, 1) if score.interval}
    if not shown:
        return None
    costs = [score.cost_per_row for score, _ in shown.values()]
    is_by_cost = None not in costs and any(costs)
    seconds = [score.seconds_per_row or 0 for score, _ in shown.values()]
    values = [1000 * (cost or 0) for cost in costs] if is_by_cost else seconds
    is_log = 0 < min(values) < max(values) / _LOG_SCALE_FROM
    x_ticks = _powers_of_ten(values) if is_log else _round_steps(0, 1.05 * max(values) or 1, 4)
    y_ticks = _round_steps(min(interval.low for _, interval in shown.values()), 1, 5)
    x_of, y_of = _scale(x_ticks, math.log if is_log else float), _scale(y_ticks[::-1], float)
    points: list[Point] = []
    for (number, (score, interval)), value in zip(shown.items(), values, strict=True):
        x, y = x_of(value), y_of(score.accuracy or 0)
        top, bottom = y_of(interval.high), y_of(interval.low)
        points.append(Point(number, score, x, y, top, bottom, _dodge(points, x, top, bottom)))
    title = "Cost of 1,000 rows" if is_by_cost else "Seconds a row"
    return Plot(
        is_by_cost,
        title + (" (log scale)" if is_log else ""),
        [(x_of(tick), _dollars(tick) if is_by_cost else _plain(tick)) for tick in x_ticks],
        [(y_of(tick), f"{_plain(100 * tick)}%") for tick in y_ticks],
        points,
    )


def _dodge(points: Sequence[Point], x: float, top: float, bottom: float) -> float:
    beside = (each for each in points if each.top - _LEAST_GAP < bottom and top < each.bottom + _LEAST_GAP)
    taken = {each.dodge for each in beside if abs(each.x - x) < _LEAST_GAP}
    step = _DODGE_PIXELS if x < 50 else -_DODGE_PIXELS
    return next(step * count for count in range(len(taken) + 1) if step * count not in taken)


def _scale(ticks: Sequence[float], transform: Callable[[float], float]) -> Callable[[float], float]:
    start, end = transform(ticks[0]), transform(ticks[-1])
    return lambda value: round(100 * (transform(value) - start) / (end - start), 2) + 0.0


def _round_steps(low: float, high: float, most: int) -> list[float]:
    least = (high - low) / most
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least * (1 - 1e-9))
    return [step * count for count in range(math.floor(low / step), math.ceil(round(high / step, 9)) + 1)]


def _powers_of_ten(values: Sequence[float]) -> list[float]:
    return [
        10.0**n for n in range(math.floor(math.log10(min(values))), math.ceil(math.log10(max(values))) + 1)
    ]


def _dollars(number: float) -> str:
    return "$" + re.sub(r"\.\d$", r"\g<0>0", _plain(number))


def _plain(number: float) -> str:
    return f"{number:,.9f}".rstrip("0").rstrip(".")
