"""A whole run: enqueue, work, export."""

import contextlib
from dataclasses import dataclass, field, replace

from queueloop.api.configure import set_up_batch
from queueloop.api.expiry import cleaning_up, delete_expired
from queueloop.api.exports import Exported, refresh, refresh_folders
from queueloop.api.plan import BatchPlan
from queueloop.api.retention import apply_retention
from queueloop.api.scans import ScanResult, SourceScanner
from queueloop.api.search_indexes import with_indexes
from queueloop.api.work import WorkOutcome, work_until_done
from queueloop.core.progress import Watcher
from queueloop.core.results import Summary
from queueloop.errors import BatchStop, UsageError
from queueloop.export.destinations import (
    Destination,
    check_unprotected,
    refreshed_destination,
    remember_destination,
)
from queueloop.export.digest_sender import DeliveryReport, DigestSender
from queueloop.export.webhook import sending_events
from queueloop.tracker.additions import make_standing
from queueloop.tracker.batch_lock import BatchLock
from queueloop.tracker.schedules import DueRun
from queueloop.tracker.session import Session


@dataclass(frozen=True)
class RunResult:
    outcome: WorkOutcome
    destination: Destination
    exported: Exported
    scanned: ScanResult | None = None
    delivered: DeliveryReport = field(default_factory=DeliveryReport)

    @property
    def summary(self) -> Summary:
        return self.outcome.summary

    @property
    def problem(self) -> str | None:
        """Any error in scanning or exporting, as opposed to failed items."""
        problems = (self.scanned.report.problem if self.scanned else None, self.exported.problem)
        return " ".join(filter(None, problems)) or None

    @property
    def exit_status(self) -> int:
        summary = self.summary
        if self.outcome.interrupted:
            return 130
        is_sample = self.scanned is not None and self.scanned.population is not None
        if (
            (summary.left and not self.outcome.left_to_provider)
            or summary.stopped_by not in (None, "user")
            or self.problem
            or self.delivered.problems
        ):
            return 3
        if self.scanned and summary.enqueuing and not is_sample:
            return 3
        return 1 if self.outcome.failed else 0


def enqueue(session: Session, plan: BatchPlan, *, redo: bool = False) -> ScanResult:
    """A plan without sources makes a standing batch."""
    plan = with_indexes(session, plan)
    set_up_batch(session, plan, daily=plan.has_mailbox)
    if not plan.origins:
        make_standing(session.connection, plan.batch)
    scanner = SourceScanner(session, plan, sample=None, redo=redo, watch=False)
    try:
        return scanner.outcome.result()
    finally:
        scanner.cancel()


def run(
    session: Session,
    plan: BatchPlan,
    destination: Destination,
    watcher: Watcher,
    *,
    sample: int | None = None,
    redo: bool = False,
    watch: bool = False,
    digest_sender: DigestSender | None = None,
    due_run: DueRun | None = None,
    waits_out_pause: bool = False,
) -> RunResult:
    """In a scheduled run, the worker that started it holds the batch lock and does the work."""
    batch = plan.batch
    digest_sender = digest_sender or DigestSender(batch, destination.out)
    digest_sender.use_plan(batch, plan.spec, plan.sources, destination.out)
    check_unprotected(session, batch, plan.spec, destination, plan.sources)
    digest_sender.check(session, plan.spec)
    delete_expired(session)  # not at its end, where it could take results that have just been written
    with (
        cleaning_up(lambda: session) if watch else contextlib.nullcontext(),
        sending_events(session, batch, holds_endings=not watch),
        BatchLock(session.connection, batch, session.settings.lease_seconds) as lock,
    ):
        # Two runs with rows from Python would each supersede the other's.
        if not (due_run or watch) and (plan.rows or digest_sender.is_wanted or session.schedules.find(batch)):
            lock.acquire(lambda: watcher.progress(None))
        before = session.batches.find(batch)
        if sample and before and before.summary.left > sample:
            raise UsageError(
                f"--sample: {batch} already has {before.summary.left} items queued. Use another --name."
            )
        plan = with_indexes(session, plan.as_sample() if sample else plan, watcher.progress)
        watcher.progress(None)
        set_up_batch(
            session, plan, daily=watch or plan.has_mailbox, due_run=due_run, heartbeat=due_run is None
        )
        remember_destination(session, batch, destination)
        scanner = SourceScanner(session, plan, sample=sample, redo=redo, watch=watch)

        def when_idle() -> None:
            refresh(session, batch)
            apply_retention(session)

        failures = before.failures_ever if before else 0
        outcome = work_until_done(
            session,
            batch,
            watcher,
            scanner=scanner,
            failures_before=failures,
            when_idle=when_idle if watch else None,
            is_served=due_run is not None,
            waits_out_pause=waits_out_pause,
        )
        finished = _export_and_clean_up(session, outcome, destination, scanner.latest)
        if finished.outcome.interrupted or not digest_sender.is_wanted:
            return finished
        return replace(finished, delivered=digest_sender.report(session, finished.summary, finished.problem))


def finish_work(
    session: Session, batch: str, watcher: Watcher, failures_before: int, *, waits_for_provider: bool = False
) -> RunResult:
    """After items were reopened: work on them, and refresh the exports of the batch's last run."""
    with sending_events(session, batch, holds_endings=True):
        outcome = work_until_done(
            session, batch, watcher, failures_before=failures_before, waits_for_provider=waits_for_provider
        )
        return _export_and_clean_up(session, outcome, refreshed_destination(session, batch), None)


def _export_and_clean_up(
    session: Session, outcome: WorkOutcome, destination: Destination, scanned: ScanResult | None
) -> RunResult:
    with contextlib.suppress(BatchStop), session.connection.short_retries():
        session.batches.clear_heartbeat(outcome.summary.batch)
    try:
        exported = refresh_folders(session, outcome.summary, destination)
    except BatchStop as stop:
        unwritten = Exported([], problem=session.with_outage_reason(stop).message)
        return RunResult(outcome, destination, unwritten, scanned)
    if not outcome.interrupted:
        with contextlib.suppress(BatchStop):  # the results are written; the next run catches up
            apply_retention(session)
    return RunResult(outcome, destination, exported, scanned)
