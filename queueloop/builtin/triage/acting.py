"""What the triage job does once a mail is judged."""

from dataclasses import replace
from typing import Any

from queueloop.builtin.triage.bills import find_bills
from queueloop.builtin.triage.reading import Reading
from queueloop.core.job_api import Item, Outcome, Question
from queueloop.documents.mail import attachment_contents


def act(outcome: Outcome, item: Item) -> dict[str, Any] | tuple[dict[str, Any], Question]:
    # An item that was added stays in the batch, whatever becomes of its mail.
    children = (outcome.earlier or {}).get("children") or _hand_on(outcome, item)
    return apply(replace(outcome, result=outcome.result | {"children": children}), item)


def apply(outcome: Outcome, item: Item) -> dict[str, Any] | tuple[dict[str, Any], Question]:
    """Brings the mailbox in line with the result, and fills in its `actions`."""
    if "mailbox" not in item.facts:
        return outcome.result
    from queueloop.builtin.triage.actions.sequence import carry_out  # mail in files needs no IMAP client

    return carry_out(outcome, item)


def _hand_on(outcome: Outcome, item: Item) -> list[dict[str, str]]:
    reading, services = Reading(item), item.services
    if outcome.undo or services is None or not reading.mail.attachments or reading.origin == "bounce":
        return []
    if outcome.result["spam"] or (not outcome.completed and reading.may_be_spam):
        return []
    bills = find_bills(reading.mail, attachment_contents(services.content()))
    return [{"name": name, "id": services.add_child("invoices", name, content)} for name, content in bills]
