"""Flags that several commands share, and helpers that load the settings and open a session."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from queueloop.errors import UsageError

if TYPE_CHECKING:
    from queueloop.settings import Settings
    from queueloop.tracker.session import Session

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
FOLDER = click.Path(path_type=Path, readable=False)


def combine_options(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


encoding_flag = click.option(
    "--encoding", metavar="NAME", help="Of text that is not Unicode, such as windows-1250. Default: auto."
)


model_flags = combine_options(
    click.option(
        "--model",
        metavar="NAME",
        help="openai:NAME, anthropic:NAME, google:NAME, ollama:NAME, a .gguf file, or none for "
        "proposals only. Default: the local model.",
    ),
    click.option("--base-url", metavar="URL", help="An OpenAI-compatible server."),
    click.option("--price", metavar="IN,OUT[,CACHED]", help="The model's price, in USD per million tokens."),
)


route_flags = combine_options(
    click.option(
        "--batch-api",
        is_flag=True,
        default=None,
        help="Send the requests through the provider's Batch API: half the price, and up to a day's wait.",
    ),
    click.option("--pack", metavar="N", help="Put up to N short rows in one call. They see each other."),
    click.option(
        "--escalate-to",
        metavar="MODEL",
        help="A stronger model, for a sample and for the rows that --model is unsure of. none ends that.",
    ),
    click.option("--escalate-price", metavar="IN,OUT[,CACHED]", help="That model's price."),
    click.option(
        "--agreement", metavar="SHARE", help="Of the results, with the stronger model's. Default: 0.95."
    ),
    click.option(
        "--agree-on",
        multiple=True,
        metavar="FIELD",
        callback=lambda _context, _option, fields: fields or None,
        help="A field that must agree. Default: all but free text.",
    ),
)


limit_flags = combine_options(
    click.option("--max-cost", metavar="USD", help="The batch's cost ceiling, across restarts. Default: 5."),
    click.option("--max-tokens", metavar="N", help="The batch's token ceiling."),
    click.option("--max-time", metavar="TIME", help="This run's time ceiling, such as 90s, 30m or 2h."),
    click.option("--max-item-cost", metavar="USD", help="The cost ceiling of one item."),
    click.option("--max-failures", metavar="SHARE", help="Stop when more than this share (0 to 1) fails."),
    click.option("--concurrency", metavar="N", help="Items at once, over all workers. Default: 8."),
    click.option("--requests-per-minute", metavar="N", help="Over all workers."),
    click.option("--tokens-per-minute", metavar="N", help="Over all workers."),
)


format_flag = click.option(
    "--format",
    "formats",
    type=click.Choice(["parquet", "xlsx", "csv", "jsonl"], case_sensitive=False),
    multiple=True,
    help="Also write the results in this format. CSV, JSONL and that of the source are written anyway.",
)


filing_flags = combine_options(
    click.option(
        "--file-to", type=FOLDER, metavar="DIR", help="File a copy of each completed document here."
    ),
    click.option("--move", is_flag=True, help="With --file-to: move the originals instead."),
)


def assignments_in(values: Sequence[str], form: str) -> dict[str, str]:
    if (wrong := next((value for value in values if "=" not in value), None)) is not None:
        raise UsageError(f"Give each {form}, not {wrong!r}.")
    return dict(value.split("=", 1) for value in values)


def given_flags(flags: dict[str, Any]) -> set[str]:
    return {name for name, value in flags.items() if value is not None}


def settings_from(flags: dict[str, Any] | None = None) -> "Settings":
    from queueloop.core.logs import configure_logs
    from queueloop.settings import load_settings

    settings = load_settings(flags)
    terminal = sys.stderr.isatty()
    configure_logs(settings.log_level or ("warning" if terminal else "info"), terminal=terminal)
    return settings


@contextlib.contextmanager
def connected(settings: "Settings | None" = None, *, waits: bool = False) -> Iterator["Session"]:
    from queueloop.api.progress import showing_progress
    from queueloop.tracker.session import open_session

    with contextlib.ExitStack() as stack:
        with showing_progress() as watcher:
            session = stack.enter_context(
                open_session(settings or settings_from(), watcher.progress, waits=waits)
            )
        yield session
