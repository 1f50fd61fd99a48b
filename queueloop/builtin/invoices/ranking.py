"""Ranks a field's candidates by a fitted log-linear model, which gives each a probability.

The weights and the threshold are in config/invoices/weights.yaml. `python -m training.fit` writes them.
"""

import bisect
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from queueloop.builtin.invoices.guess import Guess, Mention, ValueCandidate
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import load_config

T = TypeVar("T")

DOUBTED = "doubted"  # a mention with this feature is never sure, however probable


def features(*always: str, **flags: object) -> frozenset[str]:
    """The names given, and those of the flags that are true."""
    return frozenset((*always, *(name for name, holds in flags.items() if holds)))


def bucket(name: str, number: float, *edges: float) -> str:
    """A number as a feature: the range between `edges` that it falls in."""
    index = bisect.bisect_right(edges, number)
    return f"{name}<{edges[index]}" if index < len(edges) else f"{name}>={edges[-1]}"


def rank_mentions(
    field: str,
    layout: Layout,
    mentions: Iterable[Mention[T]],
    absent: Iterable[str] = (),
    agree: Callable[[T, T], bool] = operator.eq,
) -> Guess[T]:
    """`absent` holds features of the case that no mention is right. Values that `agree` add up."""
    kind = "slip" if layout.is_slip else "sheet"
    nothing: Mention[T] = Mention(None, None, features("absent", *(f"absent, {name}" for name in absent)))
    # Each feature has a shared weight, and a correction for till slips or for sheets.
    crossed = tuple(
        Mention(one.value, one.cell, one.features | {f"{name} @{kind}" for name in one.features})
        for one in (*mentions, nothing)
    )
    fitted = load_config("weights")
    return weigh(crossed, fitted["fields"].get(field, {}), fitted["thresholds"][kind], agree)


def weigh(
    mentions: Sequence[Mention[T]],
    weights: Mapping[str, float],
    threshold: float,
    agree: Callable[[T, T], bool] = operator.eq,
) -> Guess[T]:
    scores = [math.fsum(weights.get(name, 0) for name in one.features) for one in mentions]
    top = max(scores)
    whole = sum(math.exp(score - top) for score in scores)
    order = sorted(range(len(mentions)), key=lambda index: -scores[index])
    merged: dict[T, ValueCandidate[T]] = {}
    for index in order:
        if (value := mentions[index].value) is not None:
            known = merged.get(value, ValueCandidate(value, 0, mentions[index].cell))
            merged[value] = ValueCandidate(
                value, known.score + math.exp(scores[index] - top) / whole, known.cell
            )
    ranked = sorted(merged.values(), key=lambda candidate: -candidate.score)
    probability = sum(one.score for one in ranked if agree(ranked[0].value, one.value))
    is_absent = sum(one.score for one in ranked) <= (1 - threshold) / 2  # a value left out goes unnoticed
    in_order = tuple(mentions[index] for index in order)
    best = next((one for one in in_order if ranked and one.value == ranked[0].value), None)
    is_sure = best is not None and probability >= threshold and DOUBTED not in best.features
    return Guess(tuple(ranked), is_sure, probability, is_absent, in_order)
