"""Reading a bank's CSV or xlsx statement as it was saved."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from queueloop.builtin.statements.schema import Statement, StatementOptions, Transaction
from queueloop.builtin.statements.table_amounts import decimal_mark
from queueloop.builtin.statements.table_booking import booked_entries
from queueloop.builtin.statements.table_dates import read_dates
from queueloop.builtin.statements.table_entries import sort_rows
from queueloop.builtin.statements.table_headerless import looks_like_entry
from queueloop.builtin.statements.table_layout import Table, inferred_tables, named_tables
from queueloop.builtin.statements.table_notes import account_in, label_of
from queueloop.builtin.statements.table_rows import MAX_COLUMNS, Sheet, numbered_rows, sheet_readings
from queueloop.builtin.statements.table_texts import transaction_of
from queueloop.builtin.statements.table_words import words
from queueloop.errors import UsageError

FIRST_ROWS = 80


def read_table(content: bytes, name: str, options: StatementOptions) -> list[Statement]:
    """One statement for each account or sheet. The options settle only what the file leaves open."""
    return [
        each
        for table in _find_tables(content, name, options.encoding)
        for each in _statements(table, name, options)
    ]


def is_statement_table(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first rows are those of a bank's or a card's list of transactions."""
    lines = (list(row[:MAX_COLUMNS]) for row in islice(rows, FIRST_ROWS))
    sheet = Sheet("", numbered_rows(lines, is_text=False))
    if tables := named_tables(sheet):
        return not _lists_bills(tables[0])
    return any(map(_is_headerless_statement, inferred_tables(sheet)))


def _find_tables(content: bytes, name: str, encoding: str | None) -> list[Table]:
    inferred: list[Table] = []
    for sheets in sheet_readings(content, name, encoding):
        found = [(sheet, named_tables(sheet)) for sheet in sheets]
        if tables := [table for _, named in found for table in named]:
            for sheet in (sheet for sheet, named in found if not named):
                if inferred_tables(sheet):
                    tables[0].warnings.append(f"{sheet.source} has no header that is known, and is left out.")
            return tables
        inferred = inferred or [table for sheet in sheets for table in inferred_tables(sheet)]
    if not inferred:
        raise UsageError(
            f"{name}: it is not clear which columns hold the date and the amount. "
            "If it is a bank statement, give it a header with names such as Date, Description and Amount, "
            "and dates with their year."
        )
    return inferred


def _statements(table: Table, name: str, options: StatementOptions) -> list[Statement]:
    sort_rows(table)
    mark = decimal_mark(table, table.entries, options.decimal_mark)
    entries = booked_entries(table, mark, options.money_out)
    currencies = {entry.currency for entry in entries}
    currency = currencies.pop() if len(currencies) == 1 else None
    dates = read_dates(table, [entry.row for entry in entries], currency, options.date_order)
    accounts: dict[str, list[Transaction]] = defaultdict(list)
    for entry, date in zip(entries, dates, strict=True):
        transaction = transaction_of(table, entry, date, mark)
        accounts[entry.account].append(replace(transaction, currency=entry.currency or options.currency))
    return [
        Statement(name, account, tuple(transactions), () if index else tuple(table.warnings))
        for index, (account, transactions) in enumerate((accounts or {account_in(table.notes): []}).items())
    ]


def _lists_bills(table: Table) -> bool:
    columns = table.columns
    of_bank = sum(
        map(columns.has, ("value_date", "party_account", "bank", "card", "bank_id", "fee", "effect"))
    )
    of_bank += columns.has("booking_date") + columns.has("balance")
    is_invoice = any(
        label_of(row) == "invoice" for row in table.notes + table.body if not looks_like_entry(row)
    )
    return (is_invoice or columns.has("bill")) and of_bank < 2


def _is_headerless_statement(table: Table) -> bool:
    """Without a known header, only signs or a balance tell a statement from any list of dated amounts."""
    rows = [row for row in table.body if looks_like_entry(row)]
    if any(label_of(row) == "invoice" for row in table.body) or len(rows) * 2 < len(table.body):
        return False
    has_signs = any("-" in row.cell(column) for row in rows for column in table.columns.money)
    has_text = any(words(text) for row in rows for text in table.texts(row))
    return has_text and (has_signs or table.columns.has("balance", "bank", "debit", "direction", "account"))
