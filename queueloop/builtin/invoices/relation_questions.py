"""The questions on whether two documents both count."""

from dataclasses import replace

from queueloop.builtin.invoices import entries
from queueloop.builtin.invoices.entries import Entry
from queueloop.core.job_api import Question


def about_copy(entry: Entry, original: Entry) -> Question:
    options = (entries.DUPLICATE, entries.NOT_A_DUPLICATE)
    return Question(f"Is this a duplicate of {original.describe(entry)}?", options, key=entries.COPY_OF)


def about_version(entry: Entry, other: Entry) -> Question:
    text = (
        f"This is {_facts(entry)}, and {other.describe(entry)} is {_facts(other)}. "
        "Does this one replace it, is it a duplicate, or do both count?"
    )
    if entry.values.invoice_kind == "corrected" and entry.number != other.number:
        text += " If it replaces another, correct it with replaces=NUMBER."
    options = (entries.REPLACES_IT, entries.DUPLICATE, entries.BOTH_COUNT)
    return Question(text, options, key=f"{entries.REPLACES}:{other.name}")


def about_receipt(receipt: Entry, invoice: Entry) -> Question:
    text = (
        f"This is {_facts(receipt)}, and {invoice.describe(receipt)} is {_facts(invoice)}. "
        "Is this the receipt for paying that invoice, or do both count?"
    )
    options = (entries.ITS_RECEIPT, entries.BOTH_COUNT)
    return Question(text, options, key=f"{entries.RECEIPT_OF}:{invoice.name}")


def again(question: Question) -> Question:
    *others, last = (f"“{option}”" for option in question.options)
    return replace(question, text=f"Answer {', '.join(others)} or {last}. {question.text}")


def _facts(entry: Entry) -> str:
    values = entry.values
    kind = values.document_type.replace("_", " ")
    name = (
        f"{kind} {values.invoice_number}"
        if values.invoice_number
        else f"{'an' if kind[0] == 'i' else 'a'} {kind}"
    )
    amount = f"for {values.total:f} {values.currency or ''}".rstrip() if values.total is not None else None
    return " ".join(filter(None, (name, f"of {values.issue_date}" if values.issue_date else None, amount)))
