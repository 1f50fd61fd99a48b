"""JSON API routes that read items: the list, a trace, a step's input, a full output, a page's image."""

import asyncio
from collections.abc import Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from queueloop.api import item_tree, listing, traces, waiting
from queueloop.api.item_search import MAX_SEARCH_LENGTH
from queueloop.api.listing import ItemFilter, ItemPage, Order
from queueloop.core.results import Status
from queueloop.dashboard.dependencies import OpenSession, ParserPool
from queueloop.dashboard.middleware import SANDBOX_HEADERS
from queueloop.dashboard.routes.schemas import Item, WholeStep
from queueloop.dashboard.views import review

router = APIRouter(prefix="/batches/{batch}/items")
_MAX_WAIT_SECONDS = 3600


def _exact_id(session: OpenSession, batch: str, item: str) -> str:
    """Its id or the given one. `find_item` also takes a source or a prefix, but scans the batch for those."""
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
async def get_item(
    request: Request,
    session: OpenSession,
    batch: str,
    item_id: ItemId,
    wait: Annotated[float, Query(ge=0, le=_MAX_WAIT_SECONDS, description="Seconds to wait for its end.")] = 0,
) -> dict[str, Any]:
    """Its row of the results, and its steps across attempts. `item` may be the id that you gave it.

    With `wait`, it answers as soon as the item is completed, failed or in review. It gives the item as it is
    when the time is up, the server shuts down, or anything but a pause has stopped the batch for longer.
    """
    if wait:
        await _first_of(
            waiting.await_item(session, batch, item_id, wait),
            request.app.state.closing.wait(),
            _disconnection(request),
        )
    return await run_in_threadpool(traces.trace_of, session, batch, item_id)


async def _first_of(*coroutines: Coroutine[Any, Any, object]) -> None:
    tasks = [asyncio.create_task(each) for each in coroutines]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*done)
    finally:
        for task in tasks:
            task.cancel()


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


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
