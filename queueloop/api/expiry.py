"""`delete_after_days`: deleting the items that ended that long ago, and the timer of all clean-up."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from itertools import islice

import structlog

from queueloop.api.change_log import log_change
from queueloop.api.deleting import refresh_results, remove_families
from queueloop.api.item_families import Families
from queueloop.api.retention import apply_retention, finish_erasing, replaced_homes
from queueloop.core.formatting import counted
from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop, NotFound, QueueloopError
from queueloop.tracker.item_lists import ItemLists
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_DAY = 86400
_PASS_SECONDS = 3600
_POLL_SECONDS, _AFTER_FAILURE_SECONDS = 1.0, 60.0
_REST_FACTOR = 9  # clean-up takes a tenth of the time at most, however often items are deleted
_ITEMS_AT_ONCE = 2000

log = structlog.get_logger()


def delete_expired(session: Session) -> None:
    """In every batch. Items in review wait for a person, and stay."""
    if not (days := session.settings.delete_after_days):
        return
    due, changed = session.connection.now() - days * _DAY, []
    for batch in session.batches.names():
        with _logging_failure(batch):
            if count := _delete_ended_before(session, batch, due):
                log_change(session, batch, "delete", f"{counted(count, 'item')}, by delete_after_days")
                log.info("items_expired", batch=batch, items=count)
                changed.append(batch)
    for batch in changed:
        with _logging_failure(batch):
            refresh_results(session, batch)
    with _logging_failure(None):
        finish_erasing(session, waits=False)
        for earlier in replaced_homes(session):
            for batch in earlier.batches.names():
                _delete_ended_before(earlier, batch, due)
            finish_erasing(earlier)


@contextlib.contextmanager
def cleaning_up(session_of: Callable[[], Session]) -> Iterator[None]:
    """For a command that stays: applies both settings, and erases deleted items from the files soon."""
    exiting = threading.Event()

    def keep_cleaning() -> None:
        pass_due, rest = 0.0, 0.0
        while not exiting.wait(rest):
            started, rest = time.monotonic(), _AFTER_FAILURE_SECONDS
            try:
                with _logging_failure(None):
                    session = session_of()
                    if started >= pass_due:
                        delete_expired(session)
                        apply_retention(session)
                        days = session.settings.delete_after_days or 1
                        pass_due = started + min(_PASS_SECONDS, days * _DAY / 10)
                    finish_erasing(session, waits=False)
                    rest = max(_POLL_SECONDS, _REST_FACTOR * (time.monotonic() - started))
            except BatchStop:  # Redis is away, which others log
                rest = _POLL_SECONDS

    thread = threading.Thread(target=keep_cleaning, name="clean-up", daemon=True)
    thread.start()
    try:
        yield
    finally:
        exiting.set()
        thread.join(2)  # the next command finishes a pass that is cut short


@contextlib.contextmanager
def _logging_failure(batch: str | None) -> Iterator[None]:
    """One batch must not keep the others from being cleaned."""
    try:
        yield
    except NotFound:
        pass  # it has just been deleted
    except Exception as error:
        if isinstance(error, BatchStop) and error.cause == "outage":
            raise
        cause = str(error) if isinstance(error, QueueloopError) else explain(error)
        log.error("upkeep_failed", batch=batch, cause=cause)


def _delete_ended_before(session: Session, batch: str, due: float) -> int:
    tops = (one for one in _ended_before(session, batch, due) if not (one.is_child or one.is_given))
    count, families = 0, None
    while part := list(islice(tops, _ITEMS_AT_ONCE)):
        families = families or Families(session, batch)
        doomed = {top.id: top for top in part if all(_is_due(one, due) for one in families.of(top).members)}
        count += remove_families(session, batch, [families.of(top, doomed) for top in doomed.values()], due)
    return count


def _ended_before(session: Session, batch: str, due: float) -> Iterator[ItemRecord]:
    for set_name in ("completed", "failed"):
        for page in ItemLists(session.connection).slices(batch, set_name, count=200):
            yield from (record for record, position in page.items if float(position.score) <= due)
            if float(page.last.score) > due:
                break
    yield from (record for record in session.batches.items(batch, "superseded") if _is_due(record, due))


def _is_due(record: ItemRecord, due: float) -> bool:
    since = float(record.fields.get("ended") or record.fields.get("unended_since") or 0)
    return since <= due and (record.superseded or record.status in ("completed", "failed"))
