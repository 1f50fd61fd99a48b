"""A schedule: the keys of its table in the settings, and the times at which it fires."""

from datetime import UTC, datetime
from typing import Annotated, Any
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from queueloop.core.limits import Concurrency, Count, Pack, Seconds, Share, Usd
from queueloop.core.validation import did_you_mean, explain_invalid
from queueloop.errors import UsageError

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def _checked_cron(text: str) -> str:
    cron = _SHORTHANDS.get(text.strip().lower(), " ".join(text.split()))
    if len(cron.split()) != 5:
        raise ValueError('give minute, hour, day, month and weekday, such as "30 5 * * *" for 05:30')
    try:
        next(CronSim(cron, datetime.now(UTC)))
    except CronSimError as error:
        raise ValueError(f"{str(error).lower()} in {cron!r}") from None
    except StopIteration:
        raise ValueError(f"no date matches {cron!r}") from None
    return cron


def _checked_zone(name: str) -> str:
    if name not in (known := available_timezones()):
        raise ValueError(f'give a zone such as "Europe/Berlin" or "UTC"{did_you_mean(name, known)}')
    return name


Text = Annotated[str, StringConstraints(min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class _SettingOverrides(BaseModel):
    """The settings that a schedule may replace for its own runs."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    model: Text | None = None
    base_url: Text | None = None
    price: Text | None = None
    batch_api: bool | None = None
    pack: Pack | None = None
    max_cost: Usd | None = None
    max_tokens: Count | None = None
    max_time: Seconds | None = None
    max_failures: Share | None = None
    max_item_cost: Usd | None = None
    concurrency: Concurrency | None = None
    requests_per_minute: Count | None = None
    tokens_per_minute: Count | None = None


class Schedule(_SettingOverrides):
    cron: Annotated[str, AfterValidator(_checked_cron)]
    timezone: Annotated[str, AfterValidator(_checked_zone)]
    job: Text
    sources: Annotated[Texts, Field(min_length=1)]
    out: Text | None = None
    file_to: Text | None = None
    digest_to: Texts = Field(default_factory=list, repr=False)
    since: Annotated[str, BeforeValidator(str)] | None = None  # TOML reads a bare date as a date
    where: Texts = Field(default_factory=list)
    options: dict[str, Any] = Field(default_factory=dict)

    @property
    def flags(self) -> dict[str, Any]:
        return self.model_dump(include=set(_SettingOverrides.model_fields), exclude_none=True)


def read_schedule(name: str, table: Any) -> Schedule:
    if not isinstance(table, dict):
        raise UsageError(f"schedules.{name}: put a schedule's keys under a heading, [schedules.NAME].")
    try:
        return Schedule.model_validate(table)
    except ValidationError as error:
        message = explain_invalid(error, Schedule.model_fields, lambda field: f"schedules.{name}.{field}")
        raise UsageError(message) from None
