"""The Overview page and the Changes page."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from queueloop.api.change_log import changes
from queueloop.dashboard.dependencies import OpenSession
from queueloop.dashboard.pages.rendering import render
from queueloop.dashboard.views.overview import overview

_CHANGES_SHOWN = 200

router = APIRouter()


@router.get("/")
def overview_page(request: Request, session: OpenSession) -> HTMLResponse:
    return render(request, "overview", section="Overview", overview=overview(session))


@router.get("/changes")
def changes_page(request: Request, session: OpenSession, batch: str = "") -> HTMLResponse:
    log = changes(session, batch or None, _CHANGES_SHOWN)
    return render(request, "changes", section="Changes", changes=log, batch=batch, limit=_CHANGES_SHOWN)
