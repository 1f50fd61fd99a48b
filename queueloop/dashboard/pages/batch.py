"""The Batch page."""

from functools import partial
from typing import Literal

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from queueloop.api.item_search import MAX_SEARCH_LENGTH
from queueloop.api.listing import ItemFilter, Order, list_items
from queueloop.core.results import Status
from queueloop.dashboard import downloads
from queueloop.dashboard.dependencies import OpenSession
from queueloop.dashboard.pages import links
from queueloop.dashboard.pages.charts import charts_of
from queueloop.dashboard.pages.rendering import render
from queueloop.dashboard.views.history import causes, history
from queueloop.dashboard.views.overview import batch_view

Span = Literal["", "10min", "hour", "day", "week"]
_SPANS: dict[Span, tuple[str, int | None]] = {
    "10min": ("10 min", 600),
    "hour": ("Hour", 3600),
    "day": ("Day", 86400),
    "week": ("Week", 7 * 86400),
    "": ("All", None),
}
_ROWS = 50

router = APIRouter()


@router.get("/batches/{batch}")
def batch_page(
    request: Request,
    session: OpenSession,
    batch: str,
    status: Status | Literal[""] = "",
    cause: str = "",
    search: str = "",
    order: Order = "oldest",
    after: str = "",
    span: Span = "",
    no_hit_yet: bool = False,  # set when the page continues a search automatically
) -> HTMLResponse:
    view = batch_view(session, batch)
    wanted = ItemFilter("failed" if cause else status or None, cause or None, search.strip(), order)
    chosen = {"status": wanted.status, "cause": wanted.cause, "search": wanted.search}
    return render(
        request,
        "batch",
        view=view,
        batch=batch,
        charts=charts_of(past := history(session, batch, _SPANS[span][1]), view.summary.cost is not None),
        history=past,
        spans={name: label for name, (label, _) in _SPANS.items()},
        span=span,
        causes=causes(session, batch),
        wanted=wanted,
        longest_search=MAX_SEARCH_LENGTH,
        chosen={name: value for name, value in chosen.items() if value},
        page=list_items(session, batch, wanted, after or None, _ROWS),
        from_start=not after or no_hit_yet,
        exports=downloads.names(session, batch),
        here=partial(links.batch, batch, **chosen, order=order == "newest" and order, span=span),
    )
