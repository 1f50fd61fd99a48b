"""Projects the share of a batch's rows that the strong model will do (--escalate-to)."""

import random
from collections import defaultdict
from collections.abc import Sequence
from statistics import quantiles

from queueloop.core.threshold import Round, rounds_for
from queueloop.jobs.versions import stored_spec
from queueloop.tracker.session import Session

_DRAWS = 200
Compared = tuple[float | None, bool]  # the cheap model's confidence, and whether the two agreed


def projected_strong_share(session: Session, batch: str, rows: int) -> tuple[float, float] | None:
    """For `rows` rows, from those that the batch has sampled. None for a batch that does not escalate."""
    spec = stored_spec(session, batch)
    if spec.escalation is None:
        return None
    fingerprint = spec.fingerprint
    done = [r.fields for r in session.batches.items(batch) if r.fields.get("cheap_under") == fingerprint]
    compared = [
        (float(each["confidence"]) if each["confidence"] else None, each["agrees"] == "1")
        for each in done
        if each["route"] == "sample"
    ]
    failed = sum(each["route"] == "failed" for each in done) / max(len(done), 1)
    return strong_share(rows, spec.escalation.agreement, compared, failed)


def strong_share(
    rows: int, agreement: float, compared: Sequence[Compared] = (), failed: float = 0
) -> tuple[float, float]:
    """A low and a high estimate, between 0 and 1. `failed` is the share that the cheap model cannot do."""
    rest = max(1, round(rows * (1 - failed)))
    rounds = rounds_for(rest, agreement)
    low, high = rounds[0].size / rest, 1.0
    if compared:
        rng = random.Random(0)
        low, *_, high = quantiles((_drawn_share(rng, compared, rounds, rest) for _ in range(_DRAWS)), n=10)
    return failed + (1 - failed) * low, failed + (1 - failed) * high


def _drawn_share(rng: random.Random, compared: Sequence[Compared], rounds: list[Round], rows: int) -> float:
    """For one table that the sample could have come from, by a Bayesian bootstrap."""
    weights: dict[float, float] = defaultdict(float)
    differing: dict[float, float] = defaultdict(float)
    # Half a disagreement is spread over all rows, since a small sample may well show none.
    unseen = rng.gammavariate(0.5, 1) / (len(compared) + 1)
    for confidence, agrees in compared:
        level, weight = -1 if confidence is None else confidence, rng.expovariate(1)
        weights[level] += weight
        differing[level] += weight * (min(unseen, 1) if agrees else 1)
    total = sum(weights.values())
    levels = [(weights[level] / total, differing[level] / total) for level in sorted(weights, reverse=True)]
    return min(1 - _kept(levels, (each.allowed + 1) / each.size) * (1 - each.size / rows) for each in rounds)


def _kept(levels: list[tuple[float, float]], may_differ: float) -> float:
    kept = 0.0
    for share, differing in levels:
        if differing > may_differ:
            return kept + share * may_differ / differing
        kept, may_differ = kept + share, may_differ - differing
    return kept
