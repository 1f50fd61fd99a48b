"""Creates or updates a batch: stores its spec and ceilings in the tracker."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import structlog

from queueloop.api.change_log import log_change
from queueloop.api.job_change import origins_outside, refuse_other_job, refuse_while_running
from queueloop.api.plan import BatchPlan
from queueloop.api.selection import WHERE_FIELD
from queueloop.api.selection_checks import check_selection
from queueloop.core.limits import DEFAULT_MAX_TOKENS
from queueloop.core.money import NANO
from queueloop.errors import UsageError
from queueloop.ingest.originals import blob_store_id
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.batches import BatchState
from queueloop.tracker.provider_batches import ProviderBatches
from queueloop.tracker.schedules import DueRun
from queueloop.tracker.session import Session

# Setting -> (the job's limit that it overrides, the Redis field, the factor to that field's unit).
LIMITS: dict[str, tuple[str | None, str, int]] = {
    "max_cost": ("cost", "max_cost", NANO),
    "max_tokens": ("tokens", "max_tokens", 1),
    "max_item_cost": ("item_cost", "max_item_cost", NANO),
    "max_monthly_cost": (None, "max_monthly_cost", NANO),
    "max_time": ("time", "max_seconds", 1),
    "max_failures": ("failures", "max_failures", 1),
    "concurrency": ("concurrency", "concurrency", 1),
    "requests_per_minute": (None, "requests_per_minute", 1),
    "tokens_per_minute": (None, "tokens_per_minute", 1),
}

log = structlog.get_logger()


def refuse_partly_deleted(state: BatchState) -> None:
    if state.is_partly_deleted:
        batch = state.summary.batch
        raise UsageError(f"The batch {batch} is partly deleted. Finish that with `queueloop delete` first.")


def warn_of_data_loss(session: Session) -> None:
    for warning in session.connection.durability_warnings():
        log.warning("redis_can_lose_work", advice=warning)


def set_up_batch(
    session: Session,
    plan: BatchPlan,
    *,
    daily: bool = False,
    due_run: DueRun | None = None,
    heartbeat: bool = False,
) -> None:
    """Creates or continues a batch. A command that stays to work on it passes `heartbeat`."""
    batch, spec = plan.batch, plan.spec
    check_selection(session, plan, is_scheduled=due_run is not None)
    warn_of_data_loss(session)
    if spec.model.pricing == "unknown":
        tokens = session.settings.max_tokens or spec.job.limits.tokens or DEFAULT_MAX_TOKENS
        advice = "Only the token ceiling holds. Give --price IN,OUT to count and cap the cost."
        log.warning("price_unknown", model=spec.model.label, max_tokens=tokens, advice=advice)
    while not _try_set_up(session, plan, daily, due_run, heartbeat):
        pass
    session.batches.move_origins(batch, plan.moves)
    actor_session = session.acting_as("its schedule") if due_run else session
    log_change(actor_session, batch, "run", describe_limits(session, LIMITS))


def _try_set_up(
    session: Session, plan: BatchPlan, daily: bool, due_run: DueRun | None, heartbeat: bool
) -> bool:
    before = JobVersions(session, plan.batch) if session.batches.find(plan.batch) else None
    state = before.state if before else None
    spec = _successor_spec(session, before, plan, is_scheduled=due_run is not None) if before else plan.spec
    # Each scheduled run starts from the job's limits, even if a user raised them for the previous run.
    is_new_run = due_run and state and state.fields.get("firing") != due_run.id
    limits = _changed_limits(before.present if before and not is_new_run else None, spec)
    limits |= _given_limits(session)
    fields = {"home": _home_digest(session), WHERE_FIELD: plan.selection.stored_where} | (
        {"default_name": plan.default_name} if plan.default_name else {}
    )
    period: dict[str, str | None] = {}
    if due_run:
        period = {"per": "day", "firing": due_run.id, "next_firing": str(due_run.following)}
    elif not (state and state.is_between_scheduled_runs):
        period = {"per": "day" if daily else spec.job.limits.per, "firing": None, "next_firing": None}
    return _store(session, plan.batch, before, spec, limits, fields | period, heartbeat)


def _successor_spec(session: Session, before: JobVersions, plan: BatchPlan, *, is_scheduled: bool) -> Spec:
    """The plan's spec, with the lineage and memory that it inherits. Raises UsageError if not allowed."""
    state, stored, spec = before.state, before.present, plan.spec
    if not is_scheduled:  # a scheduled run holds the batch lock
        refuse_while_running(session, state, stored, spec)
    if not (is_scheduled or is_same_job(session, state, stored, spec)):
        refuse_other_job(session, state, stored, plan)
    versions = [
        each for each in (stored, *before.earlier.values()) if is_same_job(session, state, each, spec)
    ]
    if versions:
        job = spec.job.model_copy(update={"memory": spec.memory_after(versions[0])})
        return spec.model_copy(update={"job": job, "lineage": versions[0].lineage})
    # Another job file that is run on all of the batch's sources counts as an edit of the stored job.
    lineage = spec.job_version if origins_outside(session, plan) else stored.lineage
    return spec.model_copy(update={"lineage": lineage})


def is_same_job(session: Session, state: BatchState, stored: Spec, spec: Spec) -> bool:
    """Whether `spec` is the stored job, perhaps edited or moved."""
    if stored.name != spec.name:
        return stored.job_version == spec.job_version
    if stored.folder == spec.folder or stored.job_version == spec.job_version:
        return True
    place = stored.file or stored.folder
    return bool(place and spec.folder and (has_home_moved(session, state) or not Path(place).exists()))


def has_home_moved(session: Session, state: BatchState) -> bool:
    return state.fields.get("home", _home_digest(session)) != _home_digest(session)


def _home_digest(session: Session) -> str:
    return digest_of(os.fsencode(home))[:12] if (home := session.own_home) else ""


def adjust_batch(
    session: Session,
    batch: str,
    flags: Collection[str] = (),
    *,
    new_code: bool = True,
    edit: Callable[[Spec], Spec] = lambda spec: spec,
) -> None:
    """Changes the limits that `flags` name, applies `edit` to the spec, and lifts any stop but a pause.

    Other limits in the settings are ignored, since they may be higher than the batch's own. `new_code` picks
    up edits to the job's modules, for items that will be worked on again.
    """
    given = {name: value for name, value in _given_limits(session).items() if name in flags}
    while True:
        before = JobVersions(session, batch)
        spec = edit(before.present)
        if before.state.summary.left and not before.state.summary.stopped_by:
            refuse_while_running(session, before.state, before.present, spec)
        if new_code:
            spec = spec.with_current_code()
            before.earlier = {name: each.with_current_code() for name, each in before.earlier.items()}
        if _store(session, batch, before, spec, _changed_limits(before.present, spec) | given, {}):
            return


def describe_limits(session: Session, flags: Collection[str]) -> str:
    """For the change log."""
    given = _given_limits(session).items()
    return ", ".join(f"{name} {value:.15g}" for name, value in given if name in flags)


def _given_limits(session: Session) -> dict[str, float]:
    return {name: value for name in LIMITS if (value := getattr(session.settings, name)) is not None}


def _changed_limits(stored: Spec | None, spec: Spec) -> dict[str, Any]:
    """The job's limits that differ from the stored spec's. The batch keeps all others as they are."""
    limits = {name: _limit_in(spec, name) for name in LIMITS}
    return {name: value for name, value in limits.items() if not stored or value != _limit_in(stored, name)}


def _limit_in(spec: Spec, setting: str) -> Any:
    limit = LIMITS[setting][0]
    return getattr(spec.job.limits, limit) if limit else None


def _store(
    session: Session,
    batch: str,
    before: JobVersions | None,
    spec: Spec,
    limits: Mapping[str, Any],
    extra_fields: Mapping[str, str | None],
    heartbeat: bool = False,
) -> bool:
    """False when another command has changed the batch since `before` was read."""
    if before:
        refuse_partly_deleted(before.state)
    text = spec.model_dump_json()
    earlier = {before.fingerprint: before.present} | before.earlier if before else {}
    specs = {name: each.model_dump_json() for name, each in earlier.items() if name != spec.fingerprint}
    fields: dict[str, str | None] = {
        "spec": text,
        "revision": digest_of("".join([text, *sorted(specs.values())]).encode())[:12],
        "fingerprint": spec.fingerprint,
        "script": spec.script,
        "one_slot": "1" if spec.model.provider in ("local", "ollama") else None,
        "agreement": str(spec.escalation.agreement) if spec.escalation else None,
        "samples_all": "1" if spec.escalation and spec.escalation.samples_all else None,
        "blob_store": blob_store_id(session),
        **extra_fields,
    }
    for name, value in limits.items():
        _, field, unit = LIMITS[name]
        fields[field] = None if value is None else f"{round(value * unit, 6 if unit == 1 else 0):.15g}"
    replaces = before.state.fields["revision"] if before else ""
    if not session.batches.configure(batch, fields, specs=specs, replaces=replaces, heartbeat=heartbeat):
        return False
    if before and before.state.summary.provider_batches and _prompt_of(before.present) != _prompt_of(spec):
        log.warning("provider_batches_obsolete", advice="The prompt has changed, so they are cancelled.")
        ProviderBatches(session.connection, batch).leave_all()
    return True


def _prompt_of(spec: Spec) -> tuple[Any, ...]:
    """With any of these changed, the replies that are awaited would answer no request."""
    return spec.instructions, spec.writable_schema, spec.job.input
