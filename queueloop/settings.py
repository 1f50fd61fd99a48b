"""Settings: a flag beats the environment, which beats queueloop.toml, which beats the job."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict, SettingsError

from queueloop.core.encoding import AUTO, codec_named, decode
from queueloop.core.limits import Concurrency, Count, Pack, Seconds, Share, Usd
from queueloop.core.signing import keys_in
from queueloop.core.validation import explain_invalid, is_web_url
from queueloop.errors import UsageError

_OF_ESCALATION = ("escalate_to", "escalate_price", "agreement", "agree_on")
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
WebhookEvent = Literal["ended", "paused", "item.ended"]
LogLevel = Annotated[
    Literal["debug", "info", "warning", "error"], BeforeValidator(lambda level: str(level).lower())
]


def _check_web_url(url: str) -> str:
    if not is_web_url(url.strip()):
        raise ValueError("give a URL such as https://HOST/PATH")
    return url.strip()


def _check_secret(secret: str) -> str:
    keys_in(secret)
    return secret


def _check_encoding(name: str) -> str:
    return AUTO if name.strip().lower() == AUTO else codec_named(name)


def _as_names(given: Any) -> Any:
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else given


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="QUEUELOOP_", env_ignore_empty=True, extra="forbid", frozen=True, hide_input_in_errors=True
    )

    home: Folder = Field(default_factory=lambda: platformdirs.user_data_path("queueloop"))
    redis_url: str | None = Field(default=None, repr=False)
    blob_url: str | None = None

    model: str | None = None
    base_url: str | None = None
    price: str | None = None
    context_tokens: Count | None = None
    vision: bool | None = None
    batch_api: bool | None = None
    pack: Pack | None = None
    escalate_to: str | None = None
    escalate_price: str | None = None
    agreement: Annotated[float, Field(gt=0, lt=1)] | None = None
    agree_on: Annotated[tuple[str, ...] | None, NoDecode, BeforeValidator(_as_names)] = None
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)  # by the job's name

    encoding: Annotated[str, AfterValidator(_check_encoding)] | None = None

    concurrency: Concurrency | None = None
    max_cost: Usd | None = None
    max_tokens: Count | None = None
    max_time: Seconds | None = None
    max_failures: Share | None = None
    max_item_cost: Usd | None = None
    max_monthly_cost: Usd | None = None
    requests_per_minute: Count | None = None
    tokens_per_minute: Count | None = None

    imap_password_command: str | None = Field(default=None, repr=False)
    imap_token_command: str | None = Field(default=None, repr=False)
    smtp_url: str | None = Field(default=None, repr=False)
    smtp_password_command: str | None = Field(default=None, repr=False)

    webhook_url: Annotated[str, AfterValidator(_check_web_url)] | None = Field(default=None, repr=False)
    webhook_events: Annotated[tuple[WebhookEvent, ...], NoDecode, BeforeValidator(_as_names)] = (
        "ended",
        "paused",
    )
    webhook_secret: Annotated[str, AfterValidator(_check_secret)] | None = Field(default=None, repr=False)
    allowed_hosts: str | None = None  # further names that the dashboard answers to, with commas between

    # Checked by `queueloop worker`, so that a mistake in one does not block the other commands.
    schedules: dict[str, Any] = Field(default_factory=dict, repr=False)

    retention_days: Annotated[float, Field(gt=0, le=100_000)] | None = None
    delete_after_days: Annotated[float, Field(gt=0, le=100_000)] | None = None
    lease_seconds: Annotated[Seconds, Field(ge=1)] = 8
    backoff_seconds: Seconds = 2
    shutdown_seconds: Seconds = 10
    redis_wait_seconds: Seconds = 30
    worker_concurrency: Concurrency = 2048
    processes: Count = 32
    process_memory_mb: Annotated[Count, Field(ge=64)] = 4096
    log_level: LogLevel | None = None

    @property
    def blob_location(self) -> str:
        return self.blob_url or str(self.home / "blobs")

    def overridden(self, values: Mapping[str, Any]) -> "Settings":
        """With these values on top, as flags would be."""
        return Settings(**_merge_layers(self.model_dump(exclude_unset=True), values))


def settings_file() -> Path | None:
    places = (Path.cwd(), platformdirs.user_config_path("queueloop"))
    return next((path for place in places if (path := place / "queueloop.toml").is_file()), None)


def load_settings(flags: Mapping[str, Any] | None = None) -> Settings:
    given = {name: value for name, value in (flags or {}).items() if value is not None}
    path = settings_file()
    from_file = _read_toml(path) if path else {}

    def origin(field: str) -> str:
        name = field.partition(".")[0]
        if name in given:
            return "--" + name.replace("_", "-")
        variable = f"QUEUELOOP_{name.upper()}"
        return variable if os.environ.get(variable) else f"{path}: {field}"

    try:
        environment = EnvSettingsSource(Settings)()
        return Settings(**_merge_layers(from_file, environment, given))
    except SettingsError as error:
        variable = "QUEUELOOP_SCHEDULES" if "schedules" in str(error) else "QUEUELOOP_OPTIONS"
        raise UsageError(f"{variable} must be a JSON object, shaped as in queueloop.toml.") from error
    except ValidationError as error:
        raise UsageError(explain_invalid(error, Settings.model_fields, origin)) from error


def _merge_layers(*layers: Mapping[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        # `base_url` and `price` belong to the model of their layer, so drop them when a later layer changes
        # the model. Otherwise `--model local` could send documents to the server in queueloop.toml.
        if "model" in layer and ("model" in merged or layer["model"] in ("local", "none")):
            replaced = merged.get("model") != layer["model"]
            merged |= dict.fromkeys(("base_url", "price", *_OF_ESCALATION) if replaced else ())
        if merged.get("escalate_to") and layer.get("escalate_to") not in (None, merged["escalate_to"]):
            merged["escalate_price"] = None
        merged |= layer
    return merged


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes()))
    except (OSError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from error
