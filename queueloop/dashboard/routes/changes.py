"""JSON API routes that change a batch or its items. The work that follows runs in the background."""

from fastapi import APIRouter, UploadFile

from queueloop.api import adding, bulk, ceilings, deleting, listing, manage, questions, uploads
from queueloop.api.uploads import Added
from queueloop.core.results import Summary
from queueloop.dashboard.dependencies import Background, UserSession, Workers
from queueloop.dashboard.routes.items import ItemId
from queueloop.dashboard.routes.schemas import (
    AddedItem,
    AddedItems,
    Answer,
    Ceilings,
    Changed,
    Choice,
    Correction,
    ItemsToAdd,
    Problem,
)
from queueloop.dashboard.views.overview import BatchView, batch_view

router = APIRouter(prefix="/batches/{batch}")


@router.post("/pause")
def pause(session: UserSession, batch: str) -> Summary:
    """Stop the batch at each item's next step."""
    manage.pause(session, batch)
    return session.batches.state(batch).summary


@router.post("/resume")
def resume(session: UserSession, background: Background, batch: str) -> Summary:
    manage.resume(session, batch)
    background.finish(batch)
    return session.batches.state(batch).summary


@router.post("/cancel")
def cancel(session: UserSession, background: Background, batch: str) -> Changed:
    """End the unfinished items as cancelled. A retry undoes it."""
    count = manage.cancel(session, batch)
    background.refresh(batch)
    return Changed(count)


@router.post("/ceilings")
def set_ceilings(session: UserSession, background: Background, batch: str, given: Ceilings) -> BatchView:
    """Change ceilings and rates. A stopped batch goes on, unless it was paused."""
    was_stopped = session.batches.state(batch).summary.stopped_by
    ceilings.set_ceilings(session, batch, given.model_dump(exclude_none=True))
    if was_stopped:
        background.finish(batch)
    return batch_view(session, batch)


@router.post("/retry")
def retry(session: UserSession, background: Background, batch: str, choice: Choice | None = None) -> Changed:
    """Give items fresh attempts. With no body: every failed item that was not dismissed."""
    if count := bulk.retry(session, batch, (choice or Choice.model_validate({})).selection):
        background.finish(batch)
    return Changed(count)


@router.post("/accept")
def accept(session: UserSession, background: Background, batch: str, choice: Choice | None = None) -> Changed:
    """Accept results in review as they are. Without ids: only the local model's unchecked answers."""
    count = bulk.accept(session, batch, (choice or Choice.model_validate({})).selection)
    background.finish(batch)
    return Changed(count)


@router.post("/dismiss")
def dismiss(session: UserSession, background: Background, batch: str, choice: Choice) -> Changed:
    """Give up on items that are not completed. They stay in the results, as failed."""
    if count := bulk.dismiss(session, batch, choice.selection):
        background.refresh(batch)
    return Changed(count)


@router.post("/files")
def add_files(session: UserSession, background: Background, batch: str, files: list[UploadFile]) -> Added:
    added = uploads.add_files(session, batch, [(file.filename or "", file.file) for file in files])
    if added.added:
        background.finish(batch)
    return added


@router.post("/items", responses={409: {"model": Problem, "description": "An id is known with other input."}})
def add_items(session: UserSession, workers: Workers, batch: str, given: ItemsToAdd) -> AddedItems:
    """Add all of these rows, or none. The same `id` and `input` again is the same item.

    The batch becomes a standing one, whose ceilings renew each day (UTC) unless its job sets `limits.per`.
    That begins once the items that it had before have ended. A stopped batch keeps the rows until it goes on.
    """
    items = [adding.NewItem(each.input, each.id, each.priority or 0) for each in given.items]
    if ids := adding.add_items(session, batch, items):
        workers.serve(batch)
    return AddedItems([AddedItem(each) for each in ids])


@router.delete("/items/{item}")
def delete_item(session: UserSession, background: Background, batch: str, item_id: ItemId) -> Changed:
    """Delete the item for good, with its earlier versions and children. The files follow within seconds."""
    deleting.drop_items(session, batch, [listing.item_by_id(session, batch, item_id)])
    background.refresh(batch)
    return Changed(1)


@router.post("/items/{item}/answer")
def answer(
    session: UserSession, background: Background, batch: str, item_id: ItemId, given: Answer
) -> Changed:
    """Answer the item's questions. It is pending until the answers have been judged."""
    questions.answer_each(session, batch, item_id, given.texts or [given.text], given.seen)
    background.finish(batch)
    return Changed(1)


@router.post("/items/{item}/correct")
def correct(
    session: UserSession, background: Background, batch: str, item_id: ItemId, given: Correction
) -> Changed:
    """Change fields of the item's result. It is pending until the checks have judged it again."""
    questions.correct(session, batch, item_id, given.values, given.seen)
    background.finish(batch)
    return Changed(1)
