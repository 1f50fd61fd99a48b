"""The `dashboard` command, and what `run --dashboard` shares with it."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from queueloop.cli.options import Command, settings_from, together

if TYPE_CHECKING:
    from queueloop.dashboard.server import Served
    from queueloop.settings import Settings

_HOST, _PORT = "127.0.0.1", 8765

commands = click.Group()


def address_flags(function: Command) -> Command:
    return together(
        click.option("--host", metavar="H", help=f"The address that the dashboard binds. Default: {_HOST}."),
        click.option(
            "--port",
            type=click.IntRange(0, 65535),
            metavar="N",
            help=f"The dashboard's port; 0 takes any free one. Default: {_PORT}.",
        ),
    )(function)


@commands.command()
@address_flags
def dashboard(host: str | None, port: int | None) -> None:
    """Serve the dashboard, its JSON API and metrics until stopped."""
    with contextlib.suppress(KeyboardInterrupt), announced(settings_from(), host, port) as served:
        served.wait()


@contextlib.contextmanager
def announced(
    settings: "Settings", host: str | None, port: int | None, *, beside_run: bool = False
) -> Iterator["Served"]:
    """Serves the dashboard and prints its links. Beside a run, it makes way for one on the default port."""
    from queueloop.cli.progress import watching
    from queueloop.dashboard.server import serving

    with contextlib.ExitStack() as stack:
        with watching() as watcher:
            address = _HOST if host is None else host, _PORT if port is None else port
            served = stack.enter_context(
                serving(
                    settings,
                    *address,
                    watcher.progress,
                    or_any_port=beside_run and port is None,
                    notifies=not beside_run,
                )
            )
        for token in served.tokens.all:
            label = "Dashboard" if token.may_change else "Read-only"
            if token.generated:
                click.echo(f"{label}: {served.url}?token={token.secret}", err=beside_run)
            elif token.may_change:
                click.echo(f"{label}: {served.url} (sign in with QUEUELOOP_TOKEN)", err=beside_run)
        yield served
