"""The items that a request is for, and what its reply or failure means for each of them."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate
from typing import Any

from pydantic import TypeAdapter

from queueloop.loop import trace
from queueloop.loop.retries import ITEM_ERRORS, REJECTIONS
from queueloop.models.chat import CallFailed, Reply, Request, Spend
from queueloop.routes import packing
from queueloop.routes.queued import QueuedRequest, Recipient


@dataclass(frozen=True)
class Delivery:
    """What is written to one item's journal. See `deliver` in replies.lua."""

    item: str
    facts: Mapping[str, Any]
    notes: Mapping[str, Any]
    replies: Mapping[str, str]

    @property
    def stored(self) -> dict[str, Any]:
        facts, notes = (
            {name: json.dumps(v) for name, v in part.items()} for part in (self.facts, self.notes)
        )
        return {"item": self.item, "facts": facts, "notes": notes, "replies": self.replies}


@dataclass(frozen=True)
class Recipients:
    all: Sequence[Recipient]
    id_field: str | None = None  # of the rows, if the request is a pack

    @property
    def shares(self) -> str:
        """See `book_to_items` in money.lua."""
        return json.dumps([[to.item, end] for to, end in zip(self.all, self._fractions, strict=True)])

    def answered(self, reply: Reply, errors: Sequence[str] = (), **about: Any) -> list[Delivery]:
        """`about` goes into each reply's entry."""
        if not self.id_field:
            return [_with_reply(self.all[0], reply, errors, about)]
        rows, about = packing.unpacked(reply, self.id_field), about | {"packed": len(self.all)}
        totals = (reply.spend.cost, reply.spend.tokens, reply.output_tokens)
        deliveries = []
        for to, cost, tokens, output in zip(self.all, *map(self._parts, totals), strict=True):
            if to.row in rows:
                own = Reply(rows[to.row], (), "done", Spend(cost, tokens), reply.seconds, output)
                deliveries.append(_with_reply(to, own, errors, about))
            else:
                deliveries.append(_with_setback(to, "Its pack's reply had no single row for it.", alone=True))
        return deliveries

    def failed(self, failure: CallFailed) -> list[Delivery]:
        if self.id_field:
            return self.sent_back_alone(str(failure))
        (to,) = self.all
        kind = failure.kind if failure.kind in (*ITEM_ERRORS, *REJECTIONS) else None
        return [_with_setback(to, str(failure), kind=kind, tries=to.setback.tries + 1)]

    def sent_back_alone(self, why: str) -> list[Delivery]:
        """Any one row may be the cause of a pack's failure."""
        return [_with_setback(to, f"Its pack failed: {why}", alone=True) for to in self.all]

    @property
    def _fractions(self) -> list[float]:
        sums = list(accumulate(to.weight for to in self.all))
        return [each / sums[-1] for each in sums]

    def _parts(self, total: int) -> Iterator[int]:
        before = 0
        for fraction in self._fractions:
            yield (reached := math.floor(total * fraction)) - before
            before = reached


RECIPIENTS = TypeAdapter(Recipients)


def pack_of(prefix: Request, queued: Sequence[QueuedRequest]) -> tuple[Request, Recipients]:
    texts = [each.messages[0].text for each in queued]
    ids = packing.row_ids(texts)
    request = packing.packed(prefix, dict(zip(ids, texts, strict=True)))
    recipients = [replace(each.to, row=row) for each, row in zip(queued, ids, strict=True)]
    return request, Recipients(recipients, packing.id_field_of(request))


def _with_reply(to: Recipient, reply: Reply, errors: Sequence[str], about: Mapping[str, Any]) -> Delivery:
    entry = trace.reply_entry({**to.entry, **about}, reply, [*to.setback.errors, *errors])
    return Delivery(
        to.item, {to.name: entry}, {}, {to.key: trace.reply_pointer(to.name, reply, to.output_tokens)}
    )


def _with_setback(to: Recipient, error: str, **changes: Any) -> Delivery:
    setback = replace(to.setback, errors=[*to.setback.errors, error], **changes)
    return Delivery(to.item, {}, {to.setback_name: asdict(setback)}, {})
