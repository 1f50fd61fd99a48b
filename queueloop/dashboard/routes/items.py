"""JSON API routes that read items: the list, a trace, a step's input, a full output, a page's image."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.responses import PlainTextResponse

from queueloop.api import item_tree, listing, traces
from queueloop.api.item_search import MAX_SEARCH_LENGTH
from queueloop.api.listing import ItemFilter, ItemPage, Order
from queueloop.core.results import Status
from queueloop.dashboard.dependencies import OpenSession, ParserPool
from queueloop.dashboard.middleware import SANDBOX_HEADERS
from queueloop.dashboard.routes.schemas import Item, WholeStep
from queueloop.dashboard.views import review

router = APIRouter(prefix="/batches/{batch}/items")


def _exact_id(session: OpenSession, batch: str, item: str) -> str:
    """Only an id: `find_item` also takes a source or a prefix, but scans the whole batch for those."""
    return listing.item_by_id(session, batch, item).id


ItemId = Annotated[str, Depends(_exact_id)]


@router.get("")
def list_items(
    session: OpenSession,
    batch: str,
    status: Status | None = None,
    cause: str = "",
    search: Annotated[str, Query(max_length=MAX_SEARCH_LENGTH)] = "",
    order: Order = "oldest",
    after: str = "",
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> ItemPage:
    """Pass `next` as `after` until it is null. A search may give a short or empty page before that."""
    wanted = ItemFilter(status, cause or None, search, order)
    return listing.list_items(session, batch, wanted, after or None, limit)


@router.get("/{item}", response_model=Item)
def get_item(session: OpenSession, batch: str, item_id: ItemId) -> dict[str, Any]:
    """Its row of the results, and its steps across attempts."""
    return traces.trace_of(session, batch, item_id)


@router.get("/{item}/tree")
def get_tree(session: OpenSession, batch: str, item: str) -> item_tree.Node:
    """Its plans, sub-tasks, rounds and findings, with their costs."""
    return item_tree.tree_of(session, batch, listing.item_by_id(session, batch, item))


@router.get("/{item}/steps/{step}", response_model=WholeStep)
def get_step(session: OpenSession, batch: str, item_id: ItemId, step: str) -> dict[str, Any]:
    """With its exact input and reply. `step` is ATTEMPT.STEP, such as 1.2."""
    return traces.pick_step(traces.trace_of(session, batch, item_id), step)


@router.get("/{item}/outputs/{ref}", response_class=PlainTextResponse)
def get_output(session: OpenSession, batch: str, item_id: ItemId, ref: str) -> PlainTextResponse:
    """All that is stored of one observation. Its action in the trace says whether that is incomplete."""
    text, _ = traces.full_output(session, batch, item_id, ref)
    return PlainTextResponse(text.encode(errors="replace"), headers=SANDBOX_HEADERS)


@router.get(
    "/{item}/pages/{number}", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
)
async def get_page_image(
    session: OpenSession,
    parsers: ParserPool,
    batch: str,
    item_id: ItemId,
    number: Annotated[int, Path(ge=1, le=100_000)],
) -> Response:
    image = await review.page_image(session, parsers, batch, item_id, number)
    return Response(image, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=600"})
