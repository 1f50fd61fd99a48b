"""JSON API routes that read batches, workers and schedules."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from queueloop.api import change_log
from queueloop.api.change_log import Change
from queueloop.core.results import Summary
from queueloop.dashboard import downloads
from queueloop.dashboard.dependencies import OpenSession
from queueloop.dashboard.middleware import SANDBOX_HEADERS
from queueloop.dashboard.views import history, overview
from queueloop.dashboard.views.history import Cause, History
from queueloop.dashboard.views.overview import BatchView, ScheduleView, WorkerView

router = APIRouter()


@router.get("/batches")
def list_batches(session: OpenSession) -> list[Summary]:
    return [state.summary for state in session.batches.states()]


@router.get("/batches/{batch}")
def get_summary(session: OpenSession, batch: str) -> Summary:
    """The same as `queueloop status BATCH --json`."""
    return session.batches.state(batch).summary


@router.get("/batches/{batch}/overview")
def get_overview(session: OpenSession, batch: str) -> BatchView:
    """Ceilings, rate, time left, and why the batch is stopped or slow."""
    return overview.batch_view(session, batch)


@router.get("/batches/{batch}/history")
def get_history(
    session: OpenSession, batch: str, seconds: Annotated[float | None, Query(gt=0, le=10**9)] = None
) -> History:
    """Endings and spend over the last `seconds`, or over the batch's whole life."""
    return history.history(session, batch, seconds)


@router.get("/batches/{batch}/causes")
def list_causes(session: OpenSession, batch: str) -> list[Cause]:
    """The failed items by their kind of error, the largest group first."""
    return history.causes(session, batch)


@router.get("/batches/{batch}/exports")
def list_exports(session: OpenSession, batch: str) -> list[str]:
    return downloads.names(session, batch)


@router.get(
    "/batches/{batch}/exports/{name:path}",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def download_export(session: OpenSession, batch: str, name: str) -> StreamingResponse:
    """One of the listed exports, written as the batch is now."""
    download = downloads.download(session, batch, name)

    def chunks() -> Iterator[bytes]:
        with download.file:
            while chunk := download.file.read(1 << 18):
                yield chunk

    file_name = quote(PurePosixPath(download.name).name, safe="")
    is_markup = download.media_type.partition(";")[0].endswith(("html", "xml"))
    return StreamingResponse(
        chunks(),
        media_type="application/octet-stream" if is_markup else download.media_type,
        headers=SANDBOX_HEADERS
        | {
            "Content-Disposition": f'attachment; filename="{file_name}"',
            "Content-Length": str(download.size),
        },
    )


@router.get("/workers")
def list_workers(session: OpenSession) -> list[WorkerView]:
    return overview.workers(session)


@router.get("/schedules")
def list_schedules(session: OpenSession) -> list[ScheduleView]:
    return overview.schedules(session)


@router.get("/changes")
def list_changes(
    session: OpenSession, batch: str | None = None, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> list[Change]:
    """Who changed what, here or on the command line, the newest first."""
    return change_log.changes(session, batch, limit)
