"""A batch's ceilings: what counts against each, and changing them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import ValidationError

from queueloop.api.change_log import log_change
from queueloop.api.configure import LIMITS, adjust_batch, describe_limits
from queueloop.core.limits import DEFAULT_MAX_TOKENS
from queueloop.core.money import NANO
from queueloop.core.validation import did_you_mean, explain_invalid
from queueloop.errors import UsageError
from queueloop.jobs.versions import stored_spec
from queueloop.models.availability import check_priced
from queueloop.models.choice import ModelChoice
from queueloop.tracker.activity import Activity
from queueloop.tracker.batches import BatchState
from queueloop.tracker.records import cost_in_usd
from queueloop.tracker.session import Session

Period = Literal["batch", "day", "firing", "month", "run"]
_DAY = 86400
_RUN_FIELDS = ("started", "run_ended", "run_failed")


@dataclass(frozen=True)
class Ceiling:
    setting: str  # such as max_cost
    unit: Literal["usd", "tokens", "seconds", "share"]
    limit: float
    used: float | None  # what counts against it; None when the price is unknown
    per: Period


def set_ceilings(session: Session, batch: str, values: Mapping[str, float | str]) -> None:
    """Like the flags of `queueloop resume`, except that a paused batch stays paused."""
    if not values or None in values.values():
        raise UsageError("Give a value for at least one ceiling, such as max_cost.")
    for name in values:
        if name not in LIMITS:
            raise UsageError(f"There is no ceiling named {name[:100]!r}{did_you_mean(name, LIMITS)}.")
    try:
        session = replace(session, settings=session.settings.overridden(values))
    except ValidationError as error:
        raise UsageError(explain_invalid(error)) from error
    check_priced(values, *stored_spec(session, batch).models, stored=True)
    adjust_batch(session, batch, values)
    log_change(session, batch, "ceilings", describe_limits(session, values))


def limits_of(state: BatchState) -> dict[str, float]:
    stored = {name: (state.number(field), unit) for name, (_, field, unit) in LIMITS.items()}
    return {name: value / unit for name, (value, unit) in stored.items() if value is not None}


def ceilings_of(session: Session, state: BatchState, activity: Activity, model: ModelChoice) -> list[Ceiling]:
    """Must count usage as ceilings.lua and stops.lua do."""
    limits, fields = limits_of(state), state.fields
    if "max_tokens" not in limits and model.pricing != "priced" and model.provider != "none":
        limits["max_tokens"] = DEFAULT_MAX_TOKENS
    if (monthly := session.settings.max_monthly_cost) is not None:
        limits["max_monthly_cost"] = min(monthly, limits.get("max_monthly_cost", monthly))
    per: Period = "batch" if fields.get("per") != "day" else "firing" if "firing" in fields else "day"
    spend = fields if per == "batch" else activity.period
    run: Period = "day" if state.is_standing and per == "day" else "run"
    is_current = run == "run" or state.number("day") == state.now // _DAY
    started, ended, failed = (state.number(name) if is_current else None for name in _RUN_FIELDS)
    sample_size = max(1, ended or 0, 20 if state.is_standing else min(20, state.summary.total))
    usage = [
        Ceiling("max_cost", "usd", 0, cost_in_usd(spend), per),
        Ceiling("max_tokens", "tokens", 0, int(spend.get("tokens", 0)), per),
        Ceiling("max_monthly_cost", "usd", 0, int(activity.month.get("cost", 0)) / NANO, "month"),
        Ceiling("max_time", "seconds", 0, _run_time(state, started, limits.get("max_time", 0)), "run"),
        Ceiling("max_failures", "share", 0, (failed or 0) / sample_size, run),
    ]
    return [replace(each, limit=limits[each.setting]) for each in usage if each.setting in limits]


def _run_time(state: BatchState, started: float | None, limit: float) -> float:
    return 0 if started is None else max(0, min(state.now - started, limit))
