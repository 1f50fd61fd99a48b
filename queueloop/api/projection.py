"""Estimates a whole batch's cost and time from a sample (--sample)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from queueloop.api.route_costs import Route, costs_by_route
from queueloop.api.strong_share import projected_strong_share
from queueloop.core.money import NANO
from queueloop.core.results import Summary
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import stored_spec
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_MAX_TIMED_ITEMS = 1000


@dataclass(frozen=True)
class RouteCost:
    """In USD. The last two are there only under --escalate-to."""

    alone: float  # with the batch's model
    escalated: tuple[float, float] | None = None  # a low and a high estimate
    strong: float | None = None  # with the strong model for every row


@dataclass(frozen=True)
class Projection:
    items: int
    cost: float | None
    tokens: int
    seconds: float
    concurrency: int
    max_cost: float
    routes: dict[Route, RouteCost]


def project(session: Session, sample: Summary, population: int, *, batch_api: bool = False) -> Projection:
    """`batch_api` is whether the rest will take that route, which the sample has not."""
    batch = sample.batch
    # A child's cost counts towards its parent's, so children are not counted as sampled items.
    sampled = sum(not record.is_child for record in session.batches.items(batch))
    scale = population / sampled
    fields = session.batches.state(batch).fields
    timed = list(islice(session.batches.items(batch), _MAX_TIMED_ITEMS))
    total_items = population * sample.total / sampled
    # Use the items' own durations, since a small sample's wall time is mostly start-up.
    seconds_each = sum(float(record.fields.get("seconds", 0)) for record in timed) / len(timed)
    spec = stored_spec(session, batch)
    one_slot = spec.model.provider in ("local", "ollama")
    concurrency = 1 if one_slot else min(round(total_items), int(fields["concurrency"]))
    times = [seconds_each * total_items / concurrency]
    for rate, used in (
        ("requests_per_minute", total_items * sum(r.count("steps") for r in timed) / len(timed)),
        ("tokens_per_minute", sample.tokens * scale),
    ):
        if rate in fields:
            times.append(60 * used / float(fields[rate]))
    share = projected_strong_share(session, batch, population)
    routes = _route_costs(session, batch, spec, timed, (sample.cost or 0) * scale, share)
    cost = sample.cost and sample.cost * scale
    if chosen := routes.get(Route(spec.pack, batch_api)) or routes.get(Route(spec.pack)):
        cost = chosen.escalated[1] if chosen.escalated else chosen.alone
    # Both models do every row of a sample, but the strong one only a share of the rest.
    work = (1 + share[1]) / 2 if share else 1
    return Projection(
        items=population,
        cost=cost,
        tokens=round(sample.tokens * scale * work),
        seconds=max(times) * work,
        concurrency=concurrency,
        max_cost=float(fields["max_cost"]) / NANO,
        routes=routes,
    )


def _route_costs(
    session: Session,
    batch: str,
    spec: Spec,
    records: Sequence[ItemRecord],
    whole_cost: float,
    strong_share: tuple[float, float] | None,
) -> dict[Route, RouteCost]:
    """`whole_cost` is that of all items, were they done as the sample was."""
    costs = costs_by_route(session, batch, spec, records)
    if not (whole_cost and (as_run := sum(costs[Route(spec.pack)].values()))):
        return {}
    routes = {}
    for route, by_model in costs.items():
        strong = (
            by_model.pop(spec.escalation.model.label, 0) * whole_cost / as_run if spec.escalation else None
        )
        cheap = sum(by_model.values()) * whole_cost / as_run
        low, high = (cheap + (strong or 0) * share for share in strong_share or (0, 0))
        routes[route] = RouteCost(cheap, strong_share and (low, high), strong)
    return routes
