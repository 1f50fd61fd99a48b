"""The `dashboard` command, and what `run --dashboard` shares with it."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from queueloop.cli.options import combine_options, settings_from

if TYPE_CHECKING:
    from queueloop.dashboard.server import RunningServer
    from queueloop.settings import Settings

_HOST, _PORT = "127.0.0.1", 8765

commands = click.Group()


address_flags = combine_options(
    click.option("--host", metavar="H", help=f"The address that the dashboard binds. Default: {_HOST}."),
    click.option(
        "--port",
        type=click.IntRange(0, 65535),
        metavar="N",
        help=f"The dashboard's port; 0 takes any free one. Default: {_PORT}.",
    ),
)


@commands.command()
@address_flags
def dashboard(host: str | None, port: int | None) -> None:
    """Serve the dashboard, its JSON API and metrics until stopped."""
    with contextlib.suppress(KeyboardInterrupt), serving_dashboard(settings_from(), host, port) as running:
        running.wait()


@contextlib.contextmanager
def serving_dashboard(
    settings: "Settings", host: str | None, port: int | None, *, beside_run: bool = False
) -> Iterator["RunningServer"]:
    """Prints the dashboard's links. Beside a run, it takes any free port if the default one is in use."""
    from queueloop.api.progress import showing_progress
    from queueloop.dashboard.server import serving

    with contextlib.ExitStack() as stack:
        with showing_progress() as watcher:
            address = _HOST if host is None else host, _PORT if port is None else port
            running = stack.enter_context(
                serving(
                    settings,
                    *address,
                    watcher.progress,
                    or_any_port=beside_run and port is None,
                    beside_run=beside_run,
                )
            )
        for token in running.tokens.all:
            label = "Dashboard" if token.may_change else "Read-only"
            if token.generated:
                click.echo(f"{label}: {running.url}?token={token.secret}", err=beside_run)
            elif token.may_change:
                click.echo(f"{label}: {running.url} (sign in with QUEUELOOP_TOKEN)", err=beside_run)
        yield running
