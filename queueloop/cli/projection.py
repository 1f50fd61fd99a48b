"""Estimates a whole batch's cost and time from a sample (--sample)."""

from dataclasses import dataclass
from itertools import islice

from queueloop.core.money import NANO
from queueloop.core.results import Summary
from queueloop.jobs.versions import stored_spec
from queueloop.tracker.session import Session

_MAX_TIMED_ITEMS = 1000


@dataclass(frozen=True)
class Projection:
    items: int
    cost: float | None
    tokens: int
    seconds: float
    concurrency: int
    max_cost: float


def project(session: Session, sample: Summary, population: int) -> Projection:
    batch = sample.batch
    # A child's cost counts towards its parent's, so children are not counted as sampled items.
    sampled = sum(not record.is_child for record in session.batches.items(batch))
    scale = population / sampled
    fields = session.batches.state(batch).fields
    timed = list(islice(session.batches.items(batch), _MAX_TIMED_ITEMS))
    total_items = population * sample.total / sampled
    # Use the items' own durations, since a small sample's wall time is mostly start-up.
    seconds_each = sum(float(record.fields.get("seconds", 0)) for record in timed) / len(timed)
    one_slot = stored_spec(session, batch).model.provider in ("local", "ollama")
    concurrency = 1 if one_slot else min(round(total_items), int(fields["concurrency"]))
    times = [seconds_each * total_items / concurrency]
    for rate, used in (
        ("requests_per_minute", total_items * sum(r.count("steps") for r in timed) / len(timed)),
        ("tokens_per_minute", sample.tokens * scale),
    ):
        if rate in fields:
            times.append(60 * used / float(fields[rate]))
    return Projection(
        items=population,
        cost=sample.cost and sample.cost * scale,
        tokens=round(sample.tokens * scale),
        seconds=max(times),
        concurrency=concurrency,
        max_cost=float(fields["max_cost"]) / NANO,
    )
