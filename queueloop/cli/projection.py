"""What a whole batch would cost and take, going by a sample of it."""

from dataclasses import dataclass
from itertools import islice

from queueloop.core.money import NANO
from queueloop.core.results import Summary
from queueloop.jobs.versions import stored_spec
from queueloop.tracker.session import Session

_MOST_TIMED = 1000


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
    sampled = sum(
        not record.job for record in session.batches.items(batch)
    )  # children are part of their price
    scale = population / sampled
    fields = session.batches.state(batch).fields
    timed = list(islice(session.batches.items(batch), _MOST_TIMED))
    whole = population * sample.total / sampled
    # From each item's own time, since a small sample's wall time is mostly start-up.
    each = sum(float(record.fields.get("seconds", 0)) for record in timed) / len(timed)
    one_slot = stored_spec(session, batch).model.provider in ("local", "ollama")
    concurrency = 1 if one_slot else min(round(whole), int(fields["concurrency"]))
    times = [each * whole / concurrency]
    for rate, used in (
        ("requests_per_minute", whole * sum(r.count("steps") for r in timed) / len(timed)),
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
