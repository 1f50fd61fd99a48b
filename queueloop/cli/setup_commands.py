"""Set-up and maintenance commands: init, doctor, backup, restore."""

import time
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from queueloop.cli.options import connected, model_flags, settings_from
from queueloop.cli.text import command
from queueloop.core.formatting import counted, printable
from queueloop.errors import UsageError

commands = click.Group()


class _InitCommand(click.Command):
    """Dispatches `init triage` by hand, since a click group would reject a PATH as an unknown command."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        if args[:1] != ["triage"]:
            return super().make_context(info_name, args, parent, **extra)
        from queueloop.cli import init_triage

        return init_triage.command.make_context(f"{info_name} triage", args[1:], parent, **extra)


@commands.command(cls=_InitCommand)
@click.argument("path", default="job.yaml", type=click.Path(path_type=Path))
def init(path: Path) -> None:
    """Write a job file to start from, or the settings for a mailbox.

    The job file is PATH, or job.yaml. `queueloop init triage` sets up a nightly triage instead.
    """
    path = path / "job.yaml" if path.is_dir() else path
    # Bare words are reserved for setting up built-in jobs, as in `init triage`.
    if path.suffix not in (".yaml", ".yml"):
        raise UsageError(f"PATH must end in .yaml, such as {path}.yaml.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write((files("queueloop.config") / "starter.yaml").read_bytes())
    except FileExistsError as error:
        raise UsageError(f"{path} exists already. Give another PATH.") from error
    click.echo(f"Wrote {path}. Edit it, then try it: {command('run', path)} ROWS.csv --sample 10")


@commands.command()
@model_flags
@click.option(
    "--repair", is_flag=True, help="Cut damage out of Redis's data even if much is lost. Keeps a copy."
)
def doctor(repair: bool, **flags: Any) -> int:
    """Check Redis, workers, the model and its key. A named model gets one tiny call."""
    from queueloop.api.doctor import diagnose
    from queueloop.api.progress import showing_progress

    with showing_progress() as watcher:
        found = list(diagnose(settings_from(flags), watcher.progress, repairs=repair))
    for diagnosis in found:
        click.echo(f"{diagnosis.level:8} {diagnosis.subject:9} {printable(diagnosis.message)}")
    return 1 if any(diagnosis.level == "problem" for diagnosis in found) else 0


@commands.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
def backup(file: Path) -> int:
    """Write every batch, with its files, to FILE. Workers may go on running."""
    from queueloop.api.backup import back_up
    from queueloop.api.progress import showing_progress

    with connected() as session, showing_progress() as watcher:
        made = back_up(session, file, watcher.progress)
    click.echo(printable(f"Wrote {file}: {_batches(made.batches)}, {counted(made.blobs, 'blob')}."))
    if made.lacking:
        click.echo(
            f"It lacks {counted(made.lacking, 'blob')}, missing or damaged in the blob store. "
            "Run the batches again, which stores their files afresh, and make another backup.",
            err=True,
        )
    return 1 if made.lacking else 0


@commands.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--replace", is_flag=True, help="Set aside what the home holds now, instead of refusing.")
def restore(file: Path, replace: bool) -> None:
    """Verify the backup FILE, and restore it into a home that has no batches."""
    from queueloop.api import backup as backups
    from queueloop.api.progress import showing_progress

    with showing_progress() as watcher:
        restored = backups.restore(settings_from(), file, watcher.progress, replace=replace)
    made = time.strftime("%Y-%m-%d %H:%M", time.localtime(restored.made))
    click.echo(printable(f"Restored {_batches(restored.batches)}, as of {made}."))
    if restored.unfinished:
        click.echo(
            f"Unfinished then: {counted(restored.unfinished, 'item')}. Run the batches again to continue."
        )
    if restored.earlier_home:
        click.echo(
            printable(f"What the home held is in {restored.earlier_home}, which QUEUELOOP_HOME can name.")
        )


def _batches(names: list[str]) -> str:
    return f"the batch {names[0]}" if len(names) == 1 else f"{len(names):,} batches"
