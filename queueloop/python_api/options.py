"""The keywords of a run, and the settings that they give."""

import contextlib
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TypedDict

import structlog

from queueloop.core.formatting import as_text
from queueloop.core.logs import configure_logs
from queueloop.core.validation import did_you_mean
from queueloop.errors import UsageError
from queueloop.runtime.script_code import with_plain_names
from queueloop.settings import Settings, load_settings

PathLike = str | os.PathLike[str]
Price = tuple[float, float] | tuple[float, float, float] | str  # in, out and cached: USD a million tokens


class LimitOptions(TypedDict, total=False):
    max_cost: float | None
    max_tokens: int | None
    max_time: float | str | None
    max_item_cost: float | None
    max_failures: float | None
    concurrency: int | None
    requests_per_minute: int | None
    tokens_per_minute: int | None


class RetryOptions(LimitOptions, total=False):
    model: str | None
    base_url: str | None
    price: Price | None
    progress: bool


class RunOptions(RetryOptions, total=False):
    id: str | None
    name: str | None
    options: Mapping[str, Any] | None
    sample: int | None
    batch_api: bool | None
    pack: int | None
    escalate_to: str | None
    escalate_price: Price | None
    agreement: float | None
    agree_on: Sequence[str] | None
    context_tokens: int | None
    vision: bool | None
    redo_outdated: bool
    encoding: str | None
    where: str | Sequence[str] | Mapping[str, Any] | None
    since: str | None
    watch: bool
    out: PathLike | None
    format: str | Sequence[str] | None
    file_to: PathLike | None
    move: bool
    digest_to: Sequence[str] | None


_FLAG = re.compile(r"(?<![\w-])--([a-z]+(?:-[a-z]+)*)")


def settings_for(
    options: Mapping[str, Any], known: Collection[str] = (), place: Settings | None = None
) -> Settings:
    """Raises TypeError for a keyword that is not `known`: a misspelled ceiling must not go unnoticed.

    `place` has the Redis and the blob store of a batch that is open already.
    """
    for name in options:
        if name not in known:
            raise TypeError(f"There is no keyword {name!r}{did_you_mean(name, known)}.")
    flags = {
        name: value for name, value in options.items() if name in Settings.model_fields.keys() - {"options"}
    }
    for name in ("price", "escalate_price"):
        if isinstance(price := flags.get(name), list | tuple):
            flags[name] = ",".join(map(str, price))
    with naming_keywords():
        settings = load_settings(flags)
    level = settings.log_level or "warning"
    if not structlog.is_configured():
        configure_logs(level, terminal=True, capture_libraries=False)
    kept = {name: getattr(place, name) for name in ("home", "redis_url", "blob_url") if place}
    return settings.model_copy(update={"log_level": level, **kept})


def listed(given: Any) -> list[str]:
    """For a keyword whose flag may repeat. A mapping gives FIELD=VALUE, where a text must be equal."""
    if isinstance(given, Mapping):
        values = {
            name: f'"{each}"' if isinstance(each, str) else as_text(each) for name, each in given.items()
        }
        return [f"{name}={value}" for name, value in values.items()]
    return [os.fspath(given)] if isinstance(given, str | os.PathLike) else list(map(str, given or ()))


@contextlib.contextmanager
def naming_keywords() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        error.args = (with_keywords(str(error)),)
        raise


def with_keywords(message: str) -> str:
    """Where the command line has `--max-cost`, Python has `max_cost`."""

    def keyword(flag: re.Match[str]) -> str:
        name = flag[1].replace("-", "_")
        return name if name in RunOptions.__annotations__ else flag[0]

    return _FLAG.sub(keyword, with_plain_names(message))
