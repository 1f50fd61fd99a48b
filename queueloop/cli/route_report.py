"""What `status` and `run` say about escalation, reused replies and provider batches."""

from collections.abc import Iterator

from queueloop.api.provider_batches import overview_of
from queueloop.cli.escalation_view import escalation_lines
from queueloop.cli.text import command
from queueloop.core.formatting import counted, duration, printable
from queueloop.core.results import Summary
from queueloop.tracker.provider_batches import ProviderBatch
from queueloop.tracker.session import Session


def route_lines(session: Session, summary: Summary) -> Iterator[str]:
    yield from escalation_lines(summary.escalation)
    if summary.reused:
        yield f"{counted(summary.reused, 'request')} had an equal one's reply, and cost nothing."
    if not (summary.left or summary.provider_batches):
        return
    overview, now = overview_of(session, summary.batch), session.connection.now()
    yield from (printable(_describe(record, now)) for record in overview.records)
    if overview.queued:
        waiting = f"Waiting for the next provider batch: {counted(overview.queued, 'item')}."
        if overview.records and overview.notes.at_ceiling:
            waiting += (
                " Each request reserves its worst case, and no more fit under the ceiling. "
                "A higher --max-cost or a lower limits.output_tokens saves rounds."
            )
        elif overview.records and overview.notes.most_lines:
            waiting += " The provider's queue takes no more at once."
        yield waiting
    if any(record.items for record in overview.records):
        yield (
            "The provider goes on without this machine. Run the batch again to collect the results, or end "
            f"it with: {command('cancel', summary.batch)}"
        )


def _describe(record: ProviderBatch, now: float) -> str:
    requests = counted(record.lines, "request")
    if not (record.id or record.items):
        return (
            f"A provider batch of {requests} may exist, but its id is not known yet. So it is not cancelled, "
            "and may be billed: look in the provider's console. The next run or worker books its cost."
        )
    if not record.id:
        return f"A provider batch of {requests} is being submitted."
    if not record.items:
        return (
            f"Provider batch {record.id} is being cancelled. The next run or worker books what it has cost."
        )
    done = f", {record.done:,} done" if record.done else ""
    return (
        f"Waiting for provider batch {record.id}: {requests} for {counted(record.items, 'item')}{done}, "
        f"submitted {duration(max(0, now - record.since))} ago."
    )
