"""A whole run: enqueue, work, export."""

import contextlib
from dataclasses import dataclass, field, replace

from queueloop.api.configure import set_up_batch
from queueloop.api.destinations import Destination, refreshed_destination, remember_destination
from queueloop.api.digests import Courier, Delivered
from queueloop.api.drive import Driven, drive
from queueloop.api.exports import Exported, export, refresh
from queueloop.api.out_folder import check_out
from queueloop.api.plan import Plan
from queueloop.api.retention import apply_retention
from queueloop.api.scans import Feed, Scanned
from queueloop.api.session import Session
from queueloop.api.shelving import with_indexes
from queueloop.api.webhook import notifying
from queueloop.errors import BatchStop, UsageError
from queueloop.progress import Watcher
from queueloop.results import Summary
from queueloop.tracker.schedules import Firing
from queueloop.tracker.turns import Turn


@dataclass(frozen=True)
class Run:
    driven: Driven
    destination: Destination
    exported: Exported
    scanned: Scanned | None = None
    export_problem: str | None = None
    delivered: Delivered = field(default_factory=Delivered)

    @property
    def summary(self) -> Summary:
        return self.driven.summary

    @property
    def problem(self) -> str | None:
        """What went wrong beside the items."""
        problems = (self.scanned.report.problem if self.scanned else None, self.export_problem)
        return " ".join(filter(None, problems)) or None

    @property
    def exit_status(self) -> int:
        summary = self.summary
        if self.driven.interrupted:
            return 130
        is_sample = self.scanned is not None and self.scanned.population is not None
        if (
            summary.left
            or summary.stopped_by not in (None, "user")
            or self.problem
            or self.delivered.problems
        ):
            return 3
        if self.scanned and summary.enqueuing and not is_sample:
            return 3
        return 1 if self.driven.failed else 0


def enqueue(session: Session, plan: Plan, *, redo: bool = False) -> Scanned:
    plan = with_indexes(session, plan)
    set_up_batch(session, plan, daily=plan.has_mailbox)
    feed = Feed(session, plan, sample=None, redo=redo, watch=False)
    try:
        return feed.outcome.result()
    finally:
        feed.cancel()


def run(
    session: Session,
    plan: Plan,
    destination: Destination,
    watcher: Watcher,
    *,
    sample: int | None = None,
    redo: bool = False,
    watch: bool = False,
    courier: Courier | None = None,
    firing: Firing | None = None,
    waits_out_pause: bool = False,
) -> Run:
    """For a `firing`, the worker that started it holds the batch's turn and does the work."""
    courier = courier or Courier(plan.batch, destination.out)
    courier.use_plan(plan.batch, plan.spec, plan.sources, destination.out)
    check_out(session, plan.batch, plan.spec, destination.out, plan.sources)
    courier.check(session, plan.spec)
    with (
        notifying(session, plan.batch, holds_endings=not watch),
        Turn(session.connection, plan.batch, session.settings.lease_seconds) as turn,
    ):
        if not (firing or watch) and (courier.is_wanted or session.schedules.find(plan.batch)):
            turn.wait()
        finished = _work(session, plan, destination, watcher, sample, redo, watch, firing, waits_out_pause)
        if finished.driven.interrupted or not courier.is_wanted:
            return finished
        return replace(finished, delivered=courier.report(session, finished.summary, finished.problem))


def _work(
    session: Session,
    plan: Plan,
    destination: Destination,
    watcher: Watcher,
    sample: int | None,
    redo: bool,
    watch: bool,
    firing: Firing | None,
    waits_out_pause: bool,
) -> Run:
    batch = plan.batch
    before = session.batches.find(batch)
    if sample and before and before.summary.left > sample:
        raise UsageError(
            f"--sample: {batch} already has {before.summary.left} items queued. Use another --name."
        )
    plan = with_indexes(session, plan, watcher.progress)
    watcher.progress(None)
    set_up_batch(session, plan, daily=watch or plan.has_mailbox, firing=firing, attends=firing is None)
    remember_destination(session, batch, destination)
    feed = Feed(session, plan, sample=sample, redo=redo, watch=watch)

    def when_idle() -> None:
        refresh(session, batch)
        apply_retention(session)

    failures = before.failures_ever if before else 0
    driven = drive(
        session,
        batch,
        watcher,
        feed=feed,
        failures_before=failures,
        when_idle=when_idle if watch else None,
        is_served=firing is not None,
        waits_out_pause=waits_out_pause,
    )
    return _conclude(session, driven, destination, feed.latest)


def finish_work(session: Session, batch: str, watcher: Watcher, failures_before: int) -> Run:
    """After items were reopened: work on them, and refresh the exports of the batch's last run."""
    with notifying(session, batch, holds_endings=True):
        driven = drive(session, batch, watcher, failures_before=failures_before)
        return _conclude(session, driven, refreshed_destination(session, batch), None)


def _conclude(session: Session, driven: Driven, destination: Destination, scanned: Scanned | None) -> Run:
    with contextlib.suppress(BatchStop), session.connection.impatient():
        session.batches.leave(driven.summary.batch)
    try:
        exported = export(session, driven.summary, destination)
    except BatchStop as stop:
        return Run(driven, destination, Exported([]), scanned, session.cause_of(stop).message)
    if not driven.interrupted:
        with contextlib.suppress(BatchStop):  # the results are written; the next run catches up
            apply_retention(session)
    return Run(driven, destination, exported, scanned, exported.problem)
