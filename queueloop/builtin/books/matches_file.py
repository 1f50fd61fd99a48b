"""matches.jsonl: a row for each transaction of the statements that `match` was last given."""

from pathlib import Path
from typing import Any

from queueloop.builtin.books.bank import Bank
from queueloop.builtin.books.matching.schema import Match
from queueloop.builtin.books.period import Period
from queueloop.builtin.books.sums import plain_amount
from queueloop.core.atomic import replacing
from queueloop.export.result_files import json_line


def write_matches(out: Path, period: Period) -> Path:
    with replacing(path := out / "matches.jsonl") as file:
        for match, statement in period.bank.matches_of(period.batch, only_latest=True):
            file.write(json_line(_row(match, statement, period.bank)))
    return path


def _row(match: Match, statement: str, bank: Bank) -> dict[str, Any]:
    transaction = match.transaction
    parts = [(bank.documents[part.document], part) for part in match.allocations]
    return {
        "id": match.id,
        "date": transaction.date.isoformat(),
        "amount": plain_amount(transaction.amount),
        "currency": transaction.currency,
        "party": transaction.party,
        "reference": transaction.reference,
        "statement": statement,
        "status": match.status,
        "documents": [document.row.source for document in dict.fromkeys(document for document, _ in parts)],
        "reason": match.reason,
        "parts": [
            document.entry.item.model_dump()
            | {
                "amount": plain_amount(part.amount),
                "currency": document.values.currency,
                "bank_amount": plain_amount(part.bank_amount),
            }
            for document, part in parts
        ],
    }
