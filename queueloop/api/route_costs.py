"""What the calls of a sample would have cost by each route."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from queueloop.core.money import NANO
from queueloop.jobs.spec import Spec
from queueloop.loop.trace import read_trace
from queueloop.models.batch_api.types import batch_discount
from queueloop.models.choice import ModelChoice
from queueloop.models.prices import Pricing
from queueloop.routes.packing import MAX_ROW_BYTES
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_USUAL_PACK = 20
# The bytes that a pack adds: to what its rows share, around each row, and to each row's reply.
_PACK_BYTES, _ROW_BYTES, _REPLY_BYTES = 220, 22, 10


@dataclass(frozen=True)
class Route:
    pack: int = 1
    batch_api: bool = False

    @property
    def flags(self) -> str:
        return " ".join([*([f"--pack {self.pack}"] * (self.pack > 1)), *(["--batch-api"] * self.batch_api)])


def routes_for(spec: Spec) -> list[Route]:
    if spec.job.loop != "task":
        return [Route()]
    can_pack = not spec.job.has_tools and spec.model.provider not in ("none", "local")
    packs = [1, *([spec.pack if spec.pack > 1 else _USUAL_PACK] * can_pack)]
    has_discount = batch_discount(spec.model) < 1
    return [Route(pack, batch_api) for pack in packs for batch_api in (False, True)[: 1 + has_discount]]


def costs_by_route(
    session: Session, batch: str, spec: Spec, records: Iterable[ItemRecord]
) -> dict[Route, dict[str, float]]:
    """In USD, by the model's label."""
    models = {model.label: model for model in spec.models}
    pricing = cache(lambda label: Pricing(models[label].provider, models[label].name, models[label].price))
    costs: dict[Route, dict[str, float]] = {route: defaultdict(float) for route in routes_for(spec)}
    for step in _paid_steps(session, batch, records):
        if model := models.get(step["model"]):
            for route, by_model in costs.items():
                by_model[model.label] += _cost(step, route, model, pricing(model.label))
    return costs


def _paid_steps(session: Session, batch: str, records: Iterable[ItemRecord]) -> Iterator[dict[str, Any]]:
    shared = cache(partial(session.batches.shared_text, batch))
    for record in records:
        yield from (
            step for step in read_trace(session.batches.journal(batch, record.id), shared) if step["cost"]
        )


def _cost(step: Mapping[str, Any], route: Route, model: ModelChoice, pricing: Pricing) -> float:
    """The step's real cost, with its input and its output each scaled by their bytes on that route."""
    sent, was = step["input"], step["packed"] or 1
    own = sum(len(message["text"].encode(errors="replace")) for message in sent["messages"])
    may_pack = step["step"] == 1 and own <= MAX_ROW_BYTES and not (sent["tools"] or sent["images"])
    shared = len(sent["system"]) + len(json.dumps(sent["reply_schema"], separators=(",", ":")))
    written = len(json.dumps(step["reply"]["text"] or step["reply"]["calls"]))

    def sizes(pack: int) -> tuple[float, float]:
        if pack == 1:
            return shared + own, written
        return (shared + _PACK_BYTES) / pack + own + _ROW_BYTES, written + _REPLY_BYTES

    (input_was, output_was), (input_now, output_now) = sizes(was), sizes(route.pack if may_pack else was)
    output_cost = min(step["cost"], pricing.spend(0, step["output_tokens"]).cost / NANO)
    cost = (step["cost"] - output_cost) * input_now / input_was + output_cost * output_now / output_was
    return float(cost * batch_discount(model) ** (route.batch_api - bool(step["provider_batch"])))
