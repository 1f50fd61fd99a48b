"""The entry point of the `queueloop` command. It turns every error into a message and an exit status."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

import click

from queueloop.cli import (
    bank_commands,
    batch_commands,
    dashboard_command,
    export_commands,
    item_commands,
    scoring_commands,
    setup_commands,
    supplier_commands,
    work_commands,
)
from queueloop.core.formatting import printable
from queueloop.errors import BatchStop, QueueloopError, UsageError, is_disk_full


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="queueloop")
def cli() -> None:
    """Run a language-model agent over a pile of work.

    Start with: queueloop run invoices FOLDER
    """


for _module in (
    work_commands,
    batch_commands,
    item_commands,
    export_commands,
    scoring_commands,
    bank_commands,
    supplier_commands,
    dashboard_command,
    setup_commands,
):
    for _command in _module.commands.commands.values():
        cli.add_command(_command)


def main() -> NoReturn:
    gc.set_threshold(20_000)  # imports make many objects, and frequent collection finds none to free
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A shell starts background commands with SIGINT ignored, and a service manager stops them with SIGTERM.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    status = _run_command()
    gc.freeze()  # skips a slow garbage collection at exit
    sys.exit(status)


def _run_command() -> int:
    try:
        status = cli.main(prog_name="queueloop", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted. Nothing is lost: run the same command again to continue.", err=True)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        return _report_error(error)
    return int(status or 0)


def _report_error(error: Exception) -> int:
    if is_disk_full(error):
        message = f"The disk is full: {error}. Free some space and run the command again."
    elif isinstance(error, QueueloopError | OSError):
        message = str(error)
    else:
        from queueloop.core.logs import configure_logs
        from queueloop.core.tracebacks import fault_message

        configure_logs("error", terminal=sys.stderr.isatty())  # the command may have failed before it did so
        message = fault_message(error, "Your batch is kept; please report this.")
    click.echo("Error: " + printable(message, lines=True), err=True)
    if isinstance(error, UsageError):
        return 2
    return 3 if isinstance(error, BatchStop) or is_disk_full(error) else 1
