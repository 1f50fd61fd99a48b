"""The triage job's `act` hook: enqueues attached invoices, then runs the mailbox actions."""

from dataclasses import replace
from typing import Any

from queueloop.builtin.triage.analysis import MailAnalysis
from queueloop.builtin.triage.bills import find_bills
from queueloop.core.job_api import Item, Outcome, Question
from queueloop.documents.mail import attachment_contents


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
    if outcome.undo or services is None or not analysis.mail.attachments or analysis.sender_type == "bounce":
        return []
    if outcome.result["spam"] or (not outcome.completed and analysis.may_be_spam):
        return []
    bills = find_bills(analysis.mail, attachment_contents(services.content()))
    return [{"name": name, "id": services.add_child("invoices", name, content)} for name, content in bills]
