"""Commands about single items."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from queueloop.cli.options import assignments_in, connected
from queueloop.cli.text import command
from queueloop.core.formatting import counted, printable
from queueloop.errors import UsageError

if TYPE_CHECKING:
    from queueloop.tracker.session import Session

commands = click.Group()


@commands.command()
@click.argument("batch")
@click.argument("item")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON, each step's input included.")
@click.option(
    "--step", metavar="[ATTEMPT.]N", help="Print that step's exact input. Default attempt: the last."
)
@click.option("--output", "ref", metavar="REF", help="Print all that is stored of one observation.")
def show(batch: str, item: str, as_json: bool, step: str | None, ref: str | None) -> None:
    """Show what an item did, what it saw, and why. ITEM is an id or a source."""
    from queueloop.api import item_tree, manage, traces
    from queueloop.cli import trace_view

    with connected() as session:
        if ref:
            trace_view.show_output(*traces.full_output(session, batch, item, ref))
            return
        trace = traces.trace_of(session, batch, item)
        tree = item_tree.tree_of(session, batch, manage.find_item(session, batch, trace["id"]))
    picked = traces.pick_step(trace, step) if step else None
    if as_json:
        click.echo(json.dumps(picked or trace | {"tree": asdict(tree)}, indent=2))
    elif picked:
        trace_view.show_input(picked)
    else:
        trace_view.show_trace(batch, trace, tree)


@commands.command(context_settings={"allow_interspersed_args": False})  # an answer may start with a minus
@click.argument("batch")
@click.argument("item")
@click.argument("text")
def answer(batch: str, item: str, text: str) -> int:
    """Answer an item's first question, and finish the item.

    TEXT is a value, an option or an option's number. `review` takes all of an item's questions at once.
    """
    from queueloop.api import questions

    return reopen_and_finish(batch, lambda session: questions.answer(session, batch, item, text).id)


@commands.command()
@click.argument("batch")
@click.argument("item")
@click.argument("values", nargs=-1, required=True, metavar="FIELD=VALUE...")
def correct(batch: str, item: str, values: tuple[str, ...]) -> int:
    """Correct fields of an item's result. The checks judge it again."""
    from queueloop.api import questions

    fields = assignments_in(values, "correction as FIELD=VALUE")
    return reopen_and_finish(batch, lambda session: questions.correct(session, batch, item, fields).id)


@commands.command()
@click.argument("batch")
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@click.option("--all", "takes_all", is_flag=True, help="Accept all of the local model's unchecked answers.")
def accept(batch: str, items: tuple[str, ...], takes_all: bool) -> int:
    """Accept results in review as they are. No model is asked.

    A named ITEM is accepted with every value in question. --all leaves every other question open.
    """
    from queueloop.api import accepting, bulk, manage
    from queueloop.api.listing import ItemFilter

    if bool(items) == takes_all:
        raise UsageError("Name the items to accept, or give --all.")

    def accept_items(session: "Session") -> None:
        if takes_all:
            count = bulk.accept(session, batch, ItemFilter())
        else:
            records = [manage.find_item(session, batch, item) for item in items]
            if other := next((r for r in records if r.status not in ("needs_review", "completed")), None):
                raise UsageError(f"{other.source} has no result to accept: it is {other.status}.")
            count = accepting.accept_named(session, batch, records)
        click.echo(f"Accepted {counted(count, 'item')}.")

    return reopen_and_finish(batch, accept_items)


@commands.command()
@click.argument("batch")
@click.argument("item")
def dismiss(batch: str, item: str) -> None:
    """Give up on an item, or take a document out of the books.

    It stays in the results, as failed with the kind `dismissed`.
    """
    from queueloop.api import exports, manage
    from queueloop.export.item_webhook import sending_item_events

    with connected() as session, sending_item_events(session, batch):
        record = manage.dismiss(session, batch, item)
        settle_copies(session, batch)
        exports.refresh(session, batch)
    click.echo(f"Dismissed {printable(record.source)}. To undo: {command('unanswer', batch, record.id)}")


@commands.command()
@click.argument("batch")
@click.argument("item")
@click.option("--all", "everything", is_flag=True, help="Take back all of the item's answers.")
def unanswer(batch: str, item: str, everything: bool) -> int:
    """Take back an item's latest answer, correction or dismissal, and what was learned from it."""
    from queueloop.api import unanswering

    def take_back(session: "Session") -> str:
        taken = unanswering.unanswer(session, batch, item, everything=everything)
        said = [
            f"{one.question.field}={one.text}" if one.question.field else f"“{one.text}”"
            for one in taken.answers
        ]
        click.echo(
            printable(f"Took back {', '.join(['the dismissal'] * taken.dismissal + said)}.", limit=600)
        )
        if taken.answers_left:
            click.echo(
                f"It keeps {counted(taken.answers_left, 'earlier answer')}; --all takes back every one."
            )
        return taken.record.id

    return reopen_and_finish(batch, take_back)


@commands.command()
@click.argument("batch")
@click.argument("item", required=False)
def undo(batch: str, item: str | None) -> int:
    """Take back a job's actions, such as moving mail, for one item or for all."""
    from queueloop.api import manage

    def reopen(session: "Session") -> str | None:
        if not manage.undo(session, batch, item):
            raise UsageError("There is nothing to undo. Filed documents are undone by `queueloop unfile`.")
        return manage.find_item(session, batch, item).id if item else None

    return reopen_and_finish(batch, reopen)


@commands.command()
@click.argument("batch", required=False)
def review(batch: str | None) -> int:
    """Go through the open questions of one batch, or of all."""
    from queueloop.cli.review import review_batches

    with connected() as session:
        return review_batches(session, [batch] if batch else session.batches.names())


def settle_copies(session: "Session", batch: str) -> bool:
    """A copy of a document that has left the books may count now. True if any item has changed."""
    from queueloop.api import books, settling
    from queueloop.api.progress import showing_progress

    if has_changed := books.reconcile(session, batch):
        with showing_progress() as watcher:
            settling.settle(session, batch, watcher)
    return has_changed


def reopen_and_finish(batch: str, reopen: Callable[["Session"], str | None]) -> int:
    """`reopen` returns the id of the item, if the command is about one."""
    from queueloop.api import runs
    from queueloop.api.progress import showing_progress
    from queueloop.cli.run_report import report_run, report_start
    from queueloop.export.item_webhook import listen_for_items
    from queueloop.jobs.versions import stored_spec

    with connected() as session:
        failures = session.batches.state(batch).failures_ever
        listen_for_items(session, batch)
        item = reopen(session)
        if session.batches.state(batch).summary.left:
            report_start(batch, stored_spec(session, batch))
        with showing_progress() as watcher:
            finished = runs.finish_work(session, batch, watcher, failures)
        report_run(session, finished, only=item)
    return finished.exit_status
