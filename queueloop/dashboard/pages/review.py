"""The Review page: one open question after another."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from queueloop.api.listing import item_by_id, next_to_review
from queueloop.dashboard.dependencies import OpenSession
from queueloop.dashboard.pages import links
from queueloop.dashboard.pages.item import item_detail
from queueloop.dashboard.pages.rendering import render
from queueloop.dashboard.views.overview import batch_view, overview

_MAX_ANSWERS_SHOWN = 8

router = APIRouter()


@router.get("/review")
def choice_page(request: Request, session: OpenSession) -> Response:
    asking = [view.summary for view in overview(session).batches if view.summary.needs_review]
    if len(asking) == 1:
        return RedirectResponse(links.batch(asking[0].batch, "review"))
    return render(request, "review_choice", section="Review", asking=asking)


@router.get("/batches/{batch}/review")
def review_page(
    request: Request,
    session: OpenSession,
    batch: str,
    item: str = "",
    start: str = "",
    sent: Annotated[list[str] | None, Query()] = None,
) -> Response:
    """`item` fixes which item is shown. `start` is shown only if it is still in review.

    A worker checks an answer later, so `sent` lists the answered items whose outcomes the page shows.
    """
    view = batch_view(session, batch)
    ids = list(dict.fromkeys(sent or ()))[:_MAX_ANSWERS_SHOWN]
    answered = [record.to_row() for each in ids if (record := session.batches.item(batch, each))]
    if not item:
        preferred = session.batches.item(batch, start) if start else None
        first = start if preferred and preferred.status == "needs_review" else next_to_review(session, batch)
        if first:
            return RedirectResponse(links.batch(batch, "review", item=first, sent=ids))
    detail = item_detail(session, batch, item_by_id(session, batch, item)) if item else None
    following = next_to_review(session, batch, item) if item else None
    # Keep the two latest answers, and older ones only until they complete.
    unsettled = [row.id for row in answered[2:] if row.status != "completed"]
    followed = [item, *(row.id for row in answered[:2]), *unsettled]
    return render(
        request,
        "review",
        section="Review",
        batch=batch,
        view=view,
        detail=detail,
        answered=answered,
        skip=following and links.batch(batch, "review", start=following, sent=ids),
        next_url=links.batch(batch, "review", start=following, sent=followed),
        sent=ids,
    )
