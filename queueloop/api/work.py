"""Supervises workers: for one batch until it ends or stops (`run`), or for all batches (`worker`)."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import structlog

from queueloop.api.books import reconcile
from queueloop.api.configure import warn_of_data_loss
from queueloop.api.expiry import cleaning_up
from queueloop.api.scans import SourceScanner
from queueloop.core.progress import Watcher
from queueloop.core.results import Summary
from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop
from queueloop.export.webhook import sending_events
from queueloop.jobs.versions import JobVersions
from queueloop.runtime.script_code import NEEDS_SCRIPT, held_script
from queueloop.runtime.worker_pool import WorkerPool
from queueloop.runtime.worker_process import ALL_BATCHES_PREFIX
from queueloop.tracker.session import Session

# The pool's workers say when they run out of work or exit. Polls are for the progress, and for others' work.
_FIRST_POLL_SECONDS, _POLL_SECONDS = 0.01, 0.25
_BOOKS_SECONDS = 2

log = structlog.get_logger()


@dataclass(frozen=True)
class WorkOutcome:
    summary: Summary
    failed: int  # during this run
    interrupted: bool
    left_to_provider: bool = False  # all that is left, and the command was not to wait for it


def work_until_done(
    session: Session,
    batch: str,
    watcher: Watcher,
    *,
    scanner: SourceScanner | None = None,
    failures_before: int,
    when_idle: Callable[[], Any] | None = None,
    is_served: bool = False,
    waits_out_pause: bool = False,
    waits_for_provider: bool = True,
) -> WorkOutcome:
    """With `when_idle`, runs until interrupted, and calls it each time that the work runs out.

    `is_served` means that a standing worker does the work, so none is started. `waits_out_pause` keeps a run
    that serves the dashboard alive during a pause, so that its Resume button stays.
    """
    interrupted, failure, was_paused = False, None, False
    pool = WorkerPool(session.settings, session.fleet, batch, standing=when_idle is not None)
    state = session.batches.state(batch)
    if state.script:
        specs = JobVersions(session, batch).all.values()
        pool.scripts = list(filter(None, map(held_script, {spec.script for spec in specs})))
    lacks_script = bool(state.script and not held_script(state.script))
    watcher.wakes(pool.changed.set)
    handled: Summary | None = None
    has_ended = False
    pause = _FIRST_POLL_SECONDS  # the first items are about to be queued
    if scanner:
        scanner.outcome.add_done_callback(lambda _: pool.changed.set())
    try:
        while True:
            # Read before the counts, or the scan could end between the two with its last items unseen.
            scan_ended = scanner is None or scanner.outcome.done()
            if scanner and scan_ended:
                scanner.outcome.result()
            state = session.batches.state(batch)
            summary = state.summary
            watcher.counts(summary)
            is_idle = summary.left == 0 or (summary.stopped_by is not None and summary.running == 0)
            if waits_for_provider:
                is_idle = is_idle and not state.has_cancelled_provider_batches
            else:
                is_idle = is_idle or state.waits_only_for_provider
            is_paused = waits_out_pause and summary.stopped_by == "user" and summary.left > 0
            if is_paused and not was_paused:
                log.warning("paused", advice="Resume it in the dashboard, or press Ctrl-C to leave.")
            was_paused = is_paused
            if is_idle and when_idle and (summary.stopped_by is None or state.resumes_by_itself):
                if summary != handled and not summary.enqueuing and not reconcile(session, batch):
                    handled = summary
                    when_idle()
            elif is_idle and (scan_ended or when_idle) and not is_paused and not reconcile(session, batch):
                # Another process may have reconciled the books, and reopened an item, since the count.
                if has_ended := session.batches.state(batch).summary.left <= summary.left:
                    break
            elif lacks_script and not session.fleet.serves(batch):
                log.warning("work_left", batch=batch, advice=NEEDS_SCRIPT)
                break
            # `answer` and `retry` leave the work to a standing worker, which may be the one with the keys.
            is_left_to_others = (
                is_served or lacks_script or (not scanner and has_standing_worker(session, batch))
            )
            if pool.workers or not (is_idle or is_left_to_others):
                pool.supervise()
                watcher.progress(session.fleet.progress_of(pool.workers[0].name))
            session.fleet.check_writable()
            pool.wait(pause)
            pause = min(1.5 * pause, _POLL_SECONDS)
    except KeyboardInterrupt:
        interrupted = True
        watcher.stopping()
    except BatchStop as stop:
        failure = session.with_outage_reason(stop)
        session.connection.retry_seconds = 0
        with contextlib.suppress(BatchStop):
            session.batches.stop(batch, failure.cause, failure.message)
    finally:
        if scanner:
            scanner.cancel()
        pool.stop(is_idle=has_ended)
    with contextlib.suppress(BatchStop), session.connection.short_retries():
        state = session.batches.state(batch)
    summary = state.summary
    if failure:
        summary = replace(summary, stopped_by=failure.cause, stop_message=failure.message)
    watcher.counts(summary)
    left_to_provider = not waits_for_provider and state.waits_only_for_provider
    return WorkOutcome(summary, state.failures_ever - failures_before, interrupted, left_to_provider)


def serve(session: Session, alongside: contextlib.AbstractContextManager[None]) -> None:
    """Serves every batch until KeyboardInterrupt. `alongside` is exited before the workers are stopped."""
    session.blobs("")  # refuses a URL that cannot be used
    warn_of_data_loss(session)
    pool = WorkerPool(session.settings, session.fleet, None, standing=True)
    books_due = time.monotonic()
    reconciled: dict[str, Summary] = {}
    session.connection.retry_seconds = 1  # so that a worker that dies in an outage is still restarted
    with contextlib.ExitStack() as stack:
        stack.enter_context(sending_events(session))
        stack.enter_context(cleaning_up(lambda: session))
        stack.callback(pool.stop)
        stack.enter_context(alongside)
        while True:
            with contextlib.suppress(BatchStop):  # the worker itself logs the outage
                pool.supervise()
                if time.monotonic() >= books_due:
                    books_due = time.monotonic() + _BOOKS_SECONDS
                    _reconcile_changed(session, reconciled)
            pool.wait(_POLL_SECONDS)


def _reconcile_changed(session: Session, reconciled: dict[str, Summary]) -> None:
    """For batches that no command attends, as after `enqueue`. `reconciled` has their last counts."""
    for summary in (state.summary for state in session.batches.states()):
        if summary == reconciled.get(summary.batch) or summary.enqueuing:
            continue
        try:
            if reconcile(session, summary.batch):
                continue
        except BatchStop:
            raise
        except Exception as error:  # one batch must not end the service of all
            log.error("upkeep_failed", batch=summary.batch, cause=explain(error))
        reconciled[summary.batch] = summary


def has_standing_worker(session: Session, batch: str) -> bool:
    return not session.batches.state(batch).script and any(
        name.startswith(ALL_BATCHES_PREFIX) and seconds < 2
        for name, seconds in session.fleet.seconds_since_tick().items()
    )
