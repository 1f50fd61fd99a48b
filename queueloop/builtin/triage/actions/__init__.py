"""What the triage job does in a mailbox: it moves, flags, drafts and sends."""

from typing import Any

from queueloop.core.job_api import Item, Outcome, Question


def apply(outcome: Outcome, item: Item) -> dict[str, Any] | tuple[dict[str, Any], Question]:
    """The job's `act`: brings the mailbox in line with the result, and fills in its `actions`."""
    if "mailbox" not in item.facts:
        return outcome.result
    # Imported here, since the job's options import this package.
    from queueloop.builtin.triage.actions.sequence import carry_out

    return carry_out(outcome, item)
