"""Waiting for corrections that are being checked, so that an export does not leave their items out."""

import time

from queueloop.api.books import keeps_books, reconcile
from queueloop.api.work import work_until_done
from queueloop.core.formatting import counted
from queueloop.core.progress import Watcher
from queueloop.errors import UsageError
from queueloop.runtime.script_code import held_script
from queueloop.tracker.records import PENDING_SETS
from queueloop.tracker.session import Session

_POLL_SECONDS = 0.2


def settle(session: Session, batch: str, watcher: Watcher) -> None:
    """Starts a worker only if these checks are all that is left, since other work would cost money.

    Raises UsageError if they cannot be finished and the batch's books would lack a bill.
    """
    while True:
        # The count comes last, since another process may be reconciling too.
        has_changed, waiting = reconcile(session, batch), _count_being_checked(session, batch)
        if not (has_changed or waiting):
            return
        state = session.batches.state(batch)
        is_served, summary = session.fleet.serves(batch), state.summary
        can_start = summary.left <= waiting and (not state.script or held_script(state.script))
        if waiting and (summary.stopped_by or not (is_served or can_start)):
            _refuse_incomplete_books(session, batch, waiting)
            return
        if is_served:
            time.sleep(_POLL_SECONDS)
        elif waiting:
            outcome = work_until_done(session, batch, watcher, failures_before=state.failures_ever)
            if outcome.interrupted:
                raise KeyboardInterrupt


def _count_being_checked(session: Session, batch: str) -> int:
    if not session.batches.state(batch).summary.left:
        return 0
    # A set, since an item may move from one state to the next meanwhile.
    unfinished = (r for name in (*PENDING_SETS, "running") for r in session.batches.items(batch, name))
    return len({record.id for record in unfinished if record.is_being_checked})


def _refuse_incomplete_books(session: Session, batch: str, count: int) -> None:
    if keeps_books(session, batch):
        why = session.batches.state(batch).summary.stop_message or "No worker is at it."
        raise UsageError(
            f"{counted(count, 'changed document')} of {batch} must be checked first. {why} "
            "Resume the batch or run it again, and then export it."
        )
