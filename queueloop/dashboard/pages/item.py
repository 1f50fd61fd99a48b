"""The Item page: its result, its tree, its trace, and a tool's full output."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from queueloop.api.item_tree import tree_of
from queueloop.api.listing import item_by_id
from queueloop.api.traces import full_output, trace_of
from queueloop.dashboard.dependencies import OpenSession
from queueloop.dashboard.pages.input_diff import diff_inputs
from queueloop.dashboard.pages.item_layout import MAX_SHOWN_CHARACTERS, ItemDetail, lay_out_item
from queueloop.dashboard.pages.rendering import render
from queueloop.dashboard.views.review import stored_document
from queueloop.jobs.versions import JobVersions
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

router = APIRouter(prefix="/batches/{batch}/items/{item}")


@router.get("")
def item_page(request: Request, session: OpenSession, batch: str, item: str) -> HTMLResponse:
    record = item_by_id(session, batch, item)
    detail = item_detail(session, batch, record)
    return render(request, "item", detail=detail, **_heading(session, batch, record, "result"))


@router.get("/tree")
def tree_page(request: Request, session: OpenSession, batch: str, item: str) -> HTMLResponse:
    record = item_by_id(session, batch, item)
    return render(
        request, "tree", tree=tree_of(session, batch, record), **_heading(session, batch, record, "tree")
    )


@router.get("/trace")
def trace_page(request: Request, session: OpenSession, batch: str, item: str, step: str = "") -> HTMLResponse:
    record = item_by_id(session, batch, item)
    trace = trace_of(session, batch, item)
    inputs = diff_inputs(trace["trace"])
    picked = next((given for given in inputs if given.label == step), None)
    return render(
        request,
        "trace",
        trace=trace,
        inputs=inputs,
        picked=picked,
        **_heading(session, batch, record, "trace"),
    )


@router.get("/outputs/{ref}")
def output_page(
    request: Request,
    session: OpenSession,
    batch: str,
    item: str,
    ref: str,
    start: Annotated[int, Query(ge=0)] = 0,
) -> HTMLResponse:
    record = item_by_id(session, batch, item)
    text, _ = full_output(session, batch, item, ref)
    steps = trace_of(session, batch, item)["trace"]
    return render(
        request,
        "output",
        action=next(action for step in steps for action in step["actions"] if action["ref"] == ref),
        text=text[start : start + MAX_SHOWN_CHARACTERS],
        start=start,
        stride=MAX_SHOWN_CHARACTERS,
        length=len(text),
        **_heading(session, batch, record, "output"),
    )


def item_detail(session: Session, batch: str, record: ItemRecord) -> ItemDetail:
    spec = JobVersions(session, batch).spec_of(record)
    return lay_out_item(record, spec, stored_document(session, batch, record))


def _heading(session: Session, batch: str, record: ItemRecord, tab: str) -> dict[str, Any]:
    versions = JobVersions(session, batch)
    return {
        "has_tree": versions.spec_of(record).job.loop != "task",
        "batch": batch,
        "row": versions.row(record),
        "superseded": record.superseded,
        "stopped_by": versions.state.summary.stopped_by,
        "tab": tab,
    }
