"""Storing a batch's spec and ceilings in the tracker."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import structlog

from queueloop.api.change_log import note_change
from queueloop.api.job_change import origins_outside, refuse_other_job, refuse_while_running
from queueloop.api.plan import Plan
from queueloop.core.limits import DEFAULT_MAX_TOKENS
from queueloop.core.money import NANO
from queueloop.errors import UsageError
from queueloop.ingest.originals import store_name
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.batches import BatchState
from queueloop.tracker.schedules import DueRun
from queueloop.tracker.session import Session

# Setting: the job's limit that it replaces, the tracker's field, and the tracker's unit.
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


def set_up_batch(
    session: Session, plan: Plan, *, daily: bool = False, firing: DueRun | None = None, attends: bool = False
) -> None:
    """Create a batch or continue it under this plan. `attends` is for a command that stays to work on it."""
    batch, spec = plan.batch, plan.spec
    for weakness in session.connection.weaknesses():
        log.warning("redis_can_lose_work", advice=weakness)
    if spec.model.pricing == "unknown":
        tokens = session.settings.max_tokens or spec.job.limits.tokens or DEFAULT_MAX_TOKENS
        advice = "Only the token ceiling holds. Give --price IN,OUT to count and cap the cost."
        log.warning("price_unknown", model=spec.model.label, max_tokens=tokens, advice=advice)
    while not _try_set_up(session, plan, daily, firing, attends):
        pass
    session.batches.move_origins(batch, plan.moves)
    starter = session.acting_as("its schedule") if firing else session
    note_change(starter, batch, "run", limits_named(session, LIMITS))


def _try_set_up(session: Session, plan: Plan, daily: bool, firing: DueRun | None, attends: bool) -> bool:
    before = JobVersions(session, plan.batch) if session.batches.find(plan.batch) else None
    state = before.state if before else None
    spec = _in_succession(session, before, plan, is_firing=firing is not None) if before else plan.spec
    # A ceiling that was raised by hand for one night is not the next night's.
    is_new_firing = firing and state and state.fields.get("firing") != firing.id
    limits = _changed_limits(before.present if before and not is_new_firing else None, spec)
    fields = {"home": _home_name(session)} | (
        {"default_name": plan.default_name} if plan.default_name else {}
    )
    period: dict[str, str | None] = {}
    if firing:
        period = {"per": "day", "firing": firing.id, "next_firing": str(firing.following)}
    elif not (state and state.is_between_scheduled_runs):
        period = {"per": "day" if daily else spec.job.limits.per, "firing": None, "next_firing": None}
    return _store(session, plan.batch, before, spec, limits | _given_now(session), fields | period, attends)


def _in_succession(session: Session, before: JobVersions, plan: Plan, *, is_firing: bool) -> Spec:
    """The plan's spec as the next one of its batch. Raises UsageError if it may not be."""
    state, stored, spec = before.state, before.present, plan.spec
    if not is_firing:  # a firing has the batch to itself
        refuse_while_running(session, state, stored, spec)
    if not (is_firing or is_same_job(session, state, stored, spec)):
        refuse_other_job(session, state, stored, plan)
    kin = [each for each in (stored, *before.earlier.values()) if is_same_job(session, state, each, spec)]
    if kin:
        job = spec.job.model_copy(update={"memory": spec.memory_after(kin[0])})
        return spec.model_copy(update={"job": job, "lineage": kin[0].lineage})
    # Another file that is run on all the same sources takes the job's place, as an edit would.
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
    return state.fields.get("home", _home_name(session)) != _home_name(session)


def _home_name(session: Session) -> str:
    return digest_of(os.fsencode(home))[:12] if (home := session.own_home) else ""


def adjust_batch(
    session: Session,
    batch: str,
    flags: Collection[str] = (),
    *,
    new_code: bool = True,
    edit: Callable[[Spec], Spec] = lambda spec: spec,
) -> None:
    """Change the limits that `flags` name, apply `edit` to the spec, and lift any stop but a user's.

    The settings' other limits are not applied: they may be higher than those that the batch was given.
    `new_code` takes up edits to the job's modules, for items that are to be worked on again.
    """
    given = {name: value for name, value in _given_now(session).items() if name in flags}
    while True:
        before = JobVersions(session, batch)
        spec = edit(before.present)
        if before.state.summary.left and not before.state.summary.stopped_by:
            refuse_while_running(session, before.state, before.present, spec)
        if new_code:
            spec = spec.with_code_as_it_is()
            before.earlier = {name: each.with_code_as_it_is() for name, each in before.earlier.items()}
        if _store(session, batch, before, spec, _changed_limits(before.present, spec) | given, {}):
            return


def limits_named(session: Session, flags: Collection[str]) -> str:
    """For the log of changes."""
    return ", ".join(f"{name} {value:.15g}" for name, value in _given_now(session).items() if name in flags)


def _given_now(session: Session) -> dict[str, float]:
    return {name: value for name in LIMITS if (value := getattr(session.settings, name)) is not None}


def _changed_limits(stored: Spec | None, spec: Spec) -> dict[str, Any]:
    """The job's own limits, where they are new. The batch keeps the others, whoever gave them."""
    return {name: _own(spec, name) for name in LIMITS if not stored or _own(stored, name) != _own(spec, name)}


def _own(spec: Spec, setting: str) -> Any:
    limit = LIMITS[setting][0]
    return getattr(spec.job.limits, limit) if limit else None


def _store(
    session: Session,
    batch: str,
    before: JobVersions | None,
    spec: Spec,
    limits: Mapping[str, Any],
    more: Mapping[str, str | None],
    attends: bool = False,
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
        "one_slot": "1" if spec.model.provider in ("local", "ollama") else None,
        "blob_store": store_name(session),
        **more,
    }
    for name, value in limits.items():
        _, field, unit = LIMITS[name]
        fields[field] = None if value is None else f"{round(value * unit, 6 if unit == 1 else 0):.15g}"
    replaces = before.state.fields["revision"] if before else ""
    return session.batches.configure(batch, fields, specs=specs, replaces=replaces, attends=attends)
