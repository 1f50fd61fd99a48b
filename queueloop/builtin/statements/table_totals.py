"""Comparing a table's amounts with the total at its foot."""

from collections.abc import Sequence
from decimal import Decimal

from queueloop.builtin.statements.table_amounts import Entry
from queueloop.builtin.statements.table_cells import parse_amount
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_notes import label_of
from queueloop.builtin.statements.table_rows import Row

MIN_SUMMED = 3  # fewer amounts add up to the next one by chance


def total_warnings(table: Table, entries: Sequence[Entry], mark: str) -> list[str]:
    totals = [row for row in table.notes if label_of(row) == "total"]
    if len(totals) == 1 and entries and totals[0].number > entries[-1].row.number:
        # Beside a previous balance, the total may be what is owed.
        has_opening = any(label_of(row) == "opening" for row in table.notes)
        return [] if has_opening else _disagreements(table, entries, totals[0], mark)
    if len(entries) > MIN_SUMMED and not table.columns.has("balance"):
        *others, last = (entry.amount for entry in entries)
        if last == sum(others) != 0 and last not in others:
            return [
                f"{table.sheet.place(entries[-1].row)}: {last} is the sum of the rows above, but is read as "
                "a transaction. If it is a total or a balance, delete the row."
            ]
    return []


def _disagreements(table: Table, entries: Sequence[Entry], total: Row, mark: str) -> list[str]:
    """A total may be of a column as printed, of all that was booked, or of one direction."""
    amounts = [entry.amount for entry in entries]
    booked = [amounts, [each for each in amounts if each < 0], [each for each in amounts if each > 0]]
    warnings = []
    for column in table.columns.money:
        printed = [each.value(mark) for row in table.entries if (each := parse_amount(row.cell(column)))]
        sums = [abs(sum(each, Decimal(0))) for each in (printed, *booked)]
        if (stated := parse_amount(total.cell(column))) and abs(stated.value(mark)) not in sums:
            warnings.append(
                f"{table.sheet.place(total)}: the total is {total.cell(column)}, but the rows make {sums[0]}."
            )
    return warnings
