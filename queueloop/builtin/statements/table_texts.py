"""The party, reference and other particulars of a table's entry."""

import datetime
from decimal import Decimal

from queueloop.builtin.statements.schema import Transaction
from queueloop.builtin.statements.table_amounts import Entry
from queueloop.builtin.statements.table_cells import is_blank, parse_amount
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_words import currency_named, direction, key, words


def transaction_of(table: Table, entry: Entry, date: datetime.date, mark: str) -> Transaction:
    def filled(*roles: str) -> list[str]:
        cells = (entry.row.cell(column) for column in table.columns.all(*roles))
        return [cell for cell in cells if not is_blank(cell) and key(cell) != "notprovided"]

    side, other_side = ("payee", "payer") if entry.amount < 0 else ("payer", "payee")
    # Without a column for payers, the one for payees names both.
    names = filled("party", side) if table.columns.has(side) else filled("party", other_side)
    descriptions = [cell for cell in filled("description") if not _is_direction(cell)]
    candidates = [
        *filter(words, names),
        *descriptions,
        *names,
        *(each for each in filled("type") if not _is_direction(each)),
    ]
    party = next(iter(candidates), "")
    texts = [*filled("reference"), *(cell for cell in descriptions if cell not in filled("type"))]
    references = [cell for cell in dict.fromkeys(texts or descriptions) if cell != party]
    foreign_amount, foreign_currency = _foreign(table, entry, mark)
    return Transaction(
        date=date,
        amount=entry.amount + 0,  # turns -0 into 0
        currency=entry.currency,
        party=party,
        reference=" ".join(references),
        party_account=next((cell for cell in filled("party_account") if cell != entry.account), ""),
        bank_id=next(iter(filled("bank_id")), ""),
        foreign_amount=foreign_amount,
        foreign_currency=foreign_currency,
    )


def _is_direction(cell: str) -> bool:
    return len(cell) < 8 and direction(cell) != 0


def _foreign(table: Table, entry: Entry, mark: str) -> tuple[Decimal | None, str | None]:
    if not (amount := parse_amount(entry.row.cell(table.columns.first("foreign_amount")))):
        return None, None
    currency = amount.currency or currency_named(entry.row.cell(table.columns.first("foreign_currency")))
    if not currency or currency == entry.currency or amount.is_zero:
        return None, None
    return amount.value(mark).copy_sign(entry.amount), currency
