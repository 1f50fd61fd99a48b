"""View models of the current state: each batch's rate and delays, the workers and the schedules."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from queueloop.api.ceilings import Ceiling, ceilings_of, limits_of
from queueloop.core.formatting import counted
from queueloop.core.results import Summary
from queueloop.models.choice import ModelChoice
from queueloop.runtime.script_code import NEEDS_SCRIPT
from queueloop.tracker.activity import Activity, read_activity
from queueloop.tracker.batches import BatchState
from queueloop.tracker.session import Session

_RATE_SECONDS = 60
_RATE_SNAPSHOTS = 20  # the window covers at least this many, so that slow items get a rate too
_HIDE_WORKER_SECONDS = 600  # a worker that is silent for longer is not shown
_MAX_COLUMNS = 4  # of a job that names none
_WAIT_MESSAGES = {
    "cool_down": "The provider asked for a wait, so all workers hold their calls.",
    "provider": "Calls to the model are failing, and are being tried again.",
    "near_ceiling": "The spend is close to a ceiling, so calls wait for those in flight.",
    "rate_limit": "Calls are spaced out to keep to requests_per_minute or tokens_per_minute.",
    "pace": "The provider has refused calls for coming too fast, so they are spaced out.",
    "model_busy": "The model is busy, so calls wait their turn.",
}


Phase = Literal["running", "waiting", "stopped", "ended"]  # waiting: work is left, and none of it runs


@dataclass(frozen=True)
class Reason:
    """Why a batch is stopped or slow."""

    # A value of `stopped_by`, or no_workers, cool_down, provider, rate_limit, pace, near_ceiling,
    # model_busy, preparing, waiting or enqueuing.
    cause: str
    message: str
    stops: bool
    until: float | None = None  # when it passes by itself, if that is known


@dataclass(frozen=True)
class BatchView:
    summary: Summary
    job: str
    model: str
    phase: Phase
    standing: bool  # it takes items from a program; each ceiling's `per` says whether it renews
    ceilings: list[Ceiling]  # the cost ceiling first
    limits: dict[str, float]  # every ceiling and rate that is set, by the name of its setting
    rate: float | None  # items a second, recently
    seconds_left: float | None
    reasons: list[Reason]  # the most important first
    columns: list[str]  # the fields of a result that a list should show
    created: float
    last_active: float | None
    now: float


@dataclass(frozen=True)
class WorkerView:
    name: str
    batch: str | None  # None: it serves every batch
    items: int  # that it holds
    last_tick: float
    silent_seconds: float
    alive: bool
    preparing: str | None  # such as a model's download


@dataclass(frozen=True)
class ScheduleView:
    name: str  # also its batch's
    cron: str
    timezone: str
    next_run: float
    overdue: bool
    running_since: float | None
    last_started: float | None
    last_ended: float | None
    last_exit_status: int | None  # as that of `queueloop run`
    last_message: str | None


@dataclass(frozen=True)
class FleetOverview:
    batches: list[BatchView]  # those with work left first, then the latest
    workers: list[WorkerView]
    schedules: list[ScheduleView]
    now: float


def overview(session: Session) -> FleetOverview:
    fleet = workers(session)
    views = [_view(session, state, fleet) for state in session.batches.states()]
    views.sort(key=_sort_key)
    return FleetOverview(views, fleet, schedules(session), session.connection.now())


def batch_view(session: Session, batch: str) -> BatchView:
    return _view(session, session.batches.state(batch), workers(session))


def workers(session: Session) -> list[WorkerView]:
    now, views = session.connection.now(), []
    for name, silence in sorted(session.fleet.seconds_since_tick().items()):
        if silence < _HIDE_WORKER_SECONDS:
            batch, items = session.fleet.batch_and_load(name)
            progress = session.fleet.progress_of(name)
            alive = silence < session.settings.lease_seconds
            preparing = progress.label if progress and alive else None
            views.append(WorkerView(name, batch, items, now - silence, max(0, silence), alive, preparing))
    return views


def schedules(session: Session) -> list[ScheduleView]:
    return [
        ScheduleView(
            name=state.name,
            cron=state.cron,
            timezone=state.timezone,
            next_run=state.due,
            overdue=state.is_overdue,
            running_since=state.running_since,
            last_started=state.last.started if state.last else None,
            last_ended=state.last.ended if state.last else None,
            last_exit_status=state.last.exit_status if state.last else None,
            last_message=state.last.message if state.last else None,
        )
        for state in session.schedules.all()
    ]


def _view(session: Session, state: BatchState, fleet: Sequence[WorkerView]) -> BatchView:
    summary = state.summary
    spec = json.loads(state.fields["spec"])  # validating all of it would take longer than the rest
    model = ModelChoice.model_validate(spec["model"])
    activity = read_activity(session.connection, summary.batch, 1, _RATE_SECONDS + 1 if summary.left else 1)
    served = (summary.batch,) if state.script else (None, summary.batch)
    serving = [worker for worker in fleet if worker.alive and worker.batch in served]
    rate = _rate(state, activity) if summary.left and serving and not summary.stopped_by else None
    shown = spec["job"]["overview"]
    return BatchView(
        summary=summary,
        job=spec["name"],
        model=model.label,
        phase=_phase(summary),
        standing=state.is_standing,
        ceilings=ceilings_of(session, state, activity, model),
        limits=limits_of(state),
        rate=rate,
        seconds_left=summary.left / rate if rate else None,
        reasons=list(_reasons(state, serving)),
        columns=shown["columns"]
        if shown
        else list(spec["result_schema"].get("properties", {}))[:_MAX_COLUMNS],
        created=float(state.fields["created"]),
        last_active=state.number("last_active"),
        now=state.now,
    )


def _sort_key(view: BatchView) -> tuple[bool, float]:
    """Unfinished batches sort by creation time, so that they do not jump around on a live page."""
    has_ended = view.phase == "ended"
    return has_ended, -((has_ended and view.last_active) or view.created)


def _phase(summary: Summary) -> Phase:
    if not (summary.left or summary.enqueuing):
        return "ended"
    return "stopped" if summary.stopped_by else "running" if summary.running else "waiting"


def _rate(state: BatchState, activity: Activity) -> float | None:
    """Counts only the current run, so that an earlier pause does not lower the rate."""
    started = state.number("started")
    if started is None or not activity.times:
        return None
    since = int(max(started, min(state.now - _RATE_SECONDS, activity.times[-_RATE_SNAPSHOTS:][0])))
    ended = activity.totals[-1].ended - activity.at(since).ended
    return ended / max(1, state.now - max(since, started)) if ended else None


def _reasons(state: BatchState, serving: Sequence[WorkerView]) -> Iterator[Reason]:
    summary = state.summary
    if summary.stopped_by:
        yield Reason(summary.stopped_by, summary.stop_message or "", stops=True, until=state.resumes_at)
    # If a person must resume the batch, a missing worker is no problem: resuming starts one.
    if summary.left and not serving and (state.resumes_by_itself or not summary.stopped_by):
        advice = "No worker is running. Run the batch again, or start `queueloop worker`."
        yield Reason("no_workers", NEEDS_SCRIPT if state.script else advice, stops=True)
    elif summary.left and not summary.stopped_by:
        yield from _waits(state)
        if label := next((worker.preparing for worker in serving if worker.preparing), None):
            yield Reason("preparing", f"A worker is getting ready: {label}", stops=False)
        if summary.provider_batches:
            yield Reason(
                "waiting", "It waits for the provider's Batch API, which can take a day.", stops=False
            )
        elif state.waiting and state.waiting == summary.pending:
            yield Reason("waiting", f"{counted(state.waiting, 'item')} will go on after a wait.", stops=False)
    if summary.enqueuing:
        yield Reason("enqueuing", "Its sources are not fully enqueued yet.", stops=False)


def _waits(state: BatchState) -> Iterator[Reason]:
    held_to = state.summary.held_to
    for cause, message in _WAIT_MESSAGES.items():
        until = state.number(f"wait:{cause}") or 0
        # Calls that stay within the learnt rate limit never record a wait, so check `held_to` too.
        if cause == "pace" and held_to:
            yield Reason(cause, f"The provider's rate limit holds it to about {held_to}.", stops=False)
        elif until > state.now:
            yield Reason(cause, message, stops=False, until=until if cause == "cool_down" else None)
