"""The questions that a bank statement raises, and what their answers decide."""

import json
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

from queueloop.builtin.books.documents import BookDocument
from queueloop.builtin.books.matching.schema import Decision, Match
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.statements.schema import Transaction
from queueloop.core.formatting import shortened
from queueloop.core.job_api import Answer, Question

NEAR_MISS = "near_miss"
NONE_OF_THESE = "none of these"
PAYMENT_NEEDS_NONE = "this payment needs no document"
PAYEE_NEEDS_NONE = "this payee needs no document"
_PAYS = "pays:"  # a question's key goes on with the names of the documents of each option, as JSON
_FIXED = {
    **dict.fromkeys(map(fold, (NONE_OF_THESE, "none", "no", "no document")), Decision()),
    **dict.fromkeys(
        map(fold, (PAYMENT_NEEDS_NONE, "needs no document", "ignore")), Decision(ignores="payment")
    ),
    fold(PAYEE_NEEDS_NONE): Decision(ignores="payee"),
}


def describe(transaction: Transaction) -> str:
    amount = f"{abs(transaction.amount):f} {transaction.currency or ''}".rstrip()
    way = "to" if transaction.amount < 0 else "from"
    party = shortened(" ".join(transaction.party.split()), 80)
    reference = shortened(" ".join(transaction.reference.split()), 140)
    return f"{amount}{party and f' {way} {party}'} on {transaction.date}{reference and f' (“{reference}”)'}"


def payment_question(match: Match, documents: Mapping[str, BookDocument], unclear: str | None) -> Question:
    """`unclear` is an earlier answer that could not be used."""
    options = [" + ".join(_named(documents[name]) for name in names) for names in match.candidates]
    before = f"“{shortened(unclear, 60)}” is no option, and names no one document. " if unclear else ""
    text = f"{before}The bank shows {describe(match.transaction)}. {match.reason} What is it for?"
    fixed = (NONE_OF_THESE, PAYMENT_NEEDS_NONE, PAYEE_NEEDS_NONE)
    return Question(text, (*options, *fixed), key=_PAYS + json.dumps(match.candidates))


def answer_of(text: str, decision: Decision) -> Answer:
    """An answer that stays with its documents, whatever their files are called later."""
    options = [text] if decision.documents else []
    key = _PAYS + json.dumps([decision.documents] if options else [])
    return Answer(Question("What is this payment for?", options, key=key), text)


def decision_in(answer: Answer, heads: Mapping[str, BookDocument]) -> Decision | None:
    """`heads` has the document that counts for each name. None if the answer cannot be used."""
    key = answer.question.key or "[]"
    offered = dict(zip(answer.question.options, json.loads(key.removeprefix(_PAYS)), strict=False))
    if len(offered) == 1 and fold(answer.text) == "yes":
        return _paying(next(iter(offered.values())), heads)
    if answer.text in offered:
        return _paying(offered[answer.text], heads)
    if fixed := _FIXED.get(fold(answer.text)):
        return fixed
    parts = [answer.text] if _found(answer.text, heads) else answer.text.split(" + ")
    found = [_found(part.strip(), heads) for part in parts]
    return (
        _paying([min(names) for names in found], heads) if all(len(names) == 1 for names in found) else None
    )


def near_miss_question(document: BookDocument, transaction: Transaction, total: Decimal) -> Question:
    own = abs(document.entry.total)
    why = f"The total was read as {own:f}, but the bank shows {describe(transaction)} for it."
    return Question(
        f"{why} What is the total?", (f"{own:f}", f"{abs(total):f}"), field="total", key=NEAR_MISS
    )


def _paying(names: Sequence[str], heads: Mapping[str, BookDocument]) -> Decision:
    return Decision(tuple(dict.fromkeys(heads[name].entry.name if name in heads else name for name in names)))


def _found(text: str, heads: Mapping[str, BookDocument]) -> Collection[str]:
    """The documents that have this item id or file name, or else this number."""
    members = [(head, one.entry) for head in dict.fromkeys(heads.values()) for one in (head, *head.members)]
    named = {head.entry.name for head, entry in members if text in (entry.item.id, entry.item.source)}
    return named or {
        head.entry.name for head, entry in members if entry.number and entry.number == fold(text)
    }


def _named(document: BookDocument) -> str:
    values = document.values
    facts = (values.invoice_number, values.issue_date, f"{values.total:f} {values.currency or ''}".rstrip())
    return f"{document.row.source} ({', '.join(str(fact) for fact in facts if fact)})"
