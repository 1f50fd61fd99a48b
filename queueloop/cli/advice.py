"""The messages that tell a user what to do about a stopped batch or a failed item."""

from typing import TYPE_CHECKING

from queueloop.cli.text import command
from queueloop.core.formatting import printable
from queueloop.core.money import usd
from queueloop.core.results import Summary

if TYPE_CHECKING:
    from queueloop.tracker.batches import BatchState

_AGAIN = "run the same command again"
_ON_STOP = {
    "cost": f"To continue, {_AGAIN} with a higher --max-cost.",
    "tokens": f"To continue, {_AGAIN} with a higher --max-tokens.",
    "time": f"To continue, {_AGAIN}.",
    "failures": f"Look at the failures, then {_AGAIN} to continue.",
    "quota": f"When there is quota again, {_AGAIN} to continue.",
    "auth": f"Mend the key, then {_AGAIN} to continue.",
    "outage": f"When it is back, {_AGAIN} to continue.",
}
_ON_FILE_ERROR = {
    "unreadable": "Replace it with a good copy and run again.",
    "needs_password": "Save it without its password and run again.",
    "source_missing": "Put the file back among the sources and run again.",
    "unsupported": "Save it in a supported format and run again, or leave it.",
}


def counts_line(summary: Summary) -> str:
    spend = (
        f"spent {usd(summary.cost)}"
        if summary.cost is not None
        else f"cost unknown ({summary.tokens:,} tokens)"
    )
    running = f", {summary.running:,} running" if summary.running else ""
    return (
        f"{summary.completed:,} completed, {summary.failed:,} failed, {summary.needs_review:,} to review, "
        f"{summary.pending:,} pending{running}; {spend}."
    )


def standing_line(state: "BatchState") -> str:
    if state.has_earlier_items:
        ceilings = "will renew each day once the items that it had before have ended"
    elif state.fields["per"] == "batch":
        ceilings = "hold for its whole life"
    else:
        ceilings = "renew with each scheduled run" if "firing" in state.fields else "renew each day (UTC)"
    return f"It is a standing batch, and its ceilings {ceilings}."


def advice_on_stop(summary: Summary) -> str:
    cause, message = summary.stopped_by or "", printable(summary.stop_message).rstrip(".")
    return f"Stopped by {cause}: {message}. {how_to_continue(summary.batch, cause, message)}"


def how_to_continue(batch: str, cause: str, message: str) -> str:
    if cause == "user":
        return f"To go on: {command('retry' if 'cancelled' in message else 'resume', batch)}"
    if "monthly" in message and cause == "cost":
        return f"To continue, raise max_monthly_cost in the settings and {_AGAIN}."
    return _ON_STOP.get(cause, f"Once that is mended, {_AGAIN} to continue.")


def advice_on_failure(batch: str, item: str, kind: str) -> str:
    if kind in _ON_FILE_ERROR:
        return _ON_FILE_ERROR[kind]
    retry = command("retry", batch, "--kind", kind)
    if kind == "item_cost":
        return f"Raise that ceiling: {retry} --max-item-cost USD"
    if kind == "truncated":
        return f"Raise limits.output_tokens in the job, then: {retry}"
    if kind == "too_large":
        return f"Split it and run again, or try another model: {retry} --model NAME"
    return f"See why: {command('show', batch, item)}   Try again: {retry} [--model NAME]"
