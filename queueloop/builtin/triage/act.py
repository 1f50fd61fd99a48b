"""The triage job's `act` hook: enqueues the mail's invoices, then runs the mailbox actions."""

from dataclasses import replace
from typing import Any

from queueloop.builtin.invoices.mail_pieces import bills_to_hand_on
from queueloop.builtin.triage.analysis import MailAnalysis
from queueloop.core.job_api import Item, Outcome, Question


def act(outcome: Outcome, item: Item) -> dict[str, Any] | tuple[dict[str, Any], Question]:
    # Enqueue only once: child items stay in the batch even if the mail's result changes.
    children = (outcome.earlier or {}).get("children") or _enqueue_bills(outcome, item)
    return apply_mailbox_actions(replace(outcome, result=outcome.result | {"children": children}), item)


def apply_mailbox_actions(outcome: Outcome, item: Item) -> dict[str, Any] | tuple[dict[str, Any], Question]:
    """Brings the mailbox in line with the result, and fills in its `actions`."""
    if "mailbox" not in item.facts:
        return outcome.result
    from queueloop.builtin.triage.actions.runner import run_actions  # mail in files needs no IMAP client

    return run_actions(outcome, item)


def _enqueue_bills(outcome: Outcome, item: Item) -> list[dict[str, str]]:
    analysis, services = MailAnalysis(item), item.services
    if outcome.undo or services is None or item.document is None or analysis.sender_type == "bounce":
        return []
    if outcome.result["spam"] or (not outcome.completed and analysis.may_be_spam):
        return []
    return [
        {"name": bill.name, "id": services.add_child("invoices", bill.name, bill.content or b"", bill.facts)}
        for bill in bills_to_hand_on(item.document, services.content)
    ]
