"""Deciding which of a table's amounts are money out."""

from collections import Counter
from collections.abc import Sequence

from queueloop.builtin.statements.table_amounts import Entry, amount_at
from queueloop.builtin.statements.table_balances import Balances, as_read, negated
from queueloop.builtin.statements.table_convention import is_repayment, sign_convention, worded_direction
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_words import direction


def apply_signs(table: Table, entries: Sequence[Entry], balances: Balances, option: str | None) -> None:
    """Makes the amounts of money out negative."""
    moving = [entry for entry in entries if entry.amount]
    if not moving or (table.columns.has("debit", "credit") and not table.columns.is_inferred):
        return
    if _apply_marks(table, moving) or _apply_balances(table, moving, balances) or _apply_words(table, moving):
        return
    factor = sign_convention(table, moving, balances) or {"negative": 1, "positive": -1}.get(option or "")
    if not factor:
        entry = next((entry for entry in moving if entry.amount > 0), moving[0])
        cell = max((entry.row.cell(column) for column in table.columns.money), key=len)
        raise table.sheet.error(
            entry.row,
            f"the amount {cell} could be money in or money out. If amounts like it are money out, as on "
            "many card statements, give --money-out positive. If not, give --money-out negative.",
        )
    for entry in moving:
        entry.amount *= factor


def _apply_marks(table: Table, entries: Sequence[Entry]) -> bool:
    """Uses a direction column, or marks such as CR and + beside the amounts."""
    column = table.columns.first("direction")
    amounts = [amount_at(table, entry.row, table.columns.first("amount")) for entry in entries]
    marks = [
        direction(entry.row.cell(column)) or (amount.direction if amount else 0)
        for entry, amount in zip(entries, amounts, strict=True)
    ]
    if any(entry.amount < 0 for entry in entries):
        return _apply_marks_to_signed(entries, marks)
    if not any(marks):
        marks = [amount.sign if amount else 0 for amount in amounts]
    if not any(marks):
        return False
    # Where only one direction is marked, the unmarked amounts go the other way.
    unmarked = -max(marks, key=abs) if len(set(marks) - {0}) == 1 else 0
    for entry, mark in zip(entries, marks, strict=True):
        cell = entry.row.cell(column)
        if not mark and (cell or not unmarked):
            raise table.sheet.error(
                entry.row,
                f"{cell or 'the row'} does not say whether {entry.amount} is money in or money out.",
            )
        entry.amount *= mark or unmarked
    return True


def _apply_marks_to_signed(entries: Sequence[Entry], marks: Sequence[int]) -> bool:
    """The marks show what the signs mean, or else the few negative amounts are reversals."""
    pairs = Counter((mark, entry.amount > 0) for entry, mark in zip(entries, marks, strict=True) if mark)
    if not pairs:
        return False
    usual = {mark: 1 if pairs[mark, True] > pairs[mark, False] else -1 for mark, _ in pairs}
    factors = {mark: mark * sign for mark, sign in usual.items()}
    for entry, mark in zip(entries, marks, strict=True):
        entry.amount *= factors.get(mark) or max(factors.values())
    return True


def _apply_words(table: Table, entries: Sequence[Entry]) -> bool:
    """For unsigned amounts that go both ways, if every row says which."""
    if table.columns.has("balance") or any(entry.amount < 0 for entry in entries):
        return False
    signs = [worded_direction(table, entry) for entry in entries]
    if set(signs) != {-1, 1}:
        return False
    for entry, sign in zip(entries, signs, strict=True):
        entry.amount *= sign
    table.warnings.append(f"{table.sheet.source}: the amounts have no signs, so each row's wording gave one.")
    return True


def _apply_balances(table: Table, entries: Sequence[Entry], balances: Balances) -> bool:
    """Takes the sign of unsigned amounts from a balance that both rises and falls."""
    if any(entry.amount < 0 for entry in entries):
        return False
    if not balances.breaks(as_read) or not balances.breaks(negated):
        return False
    signs = max(
        (
            {
                step.entries[0].row.number: 1 if step.after > step.before else -1
                for step in steps
                if len(step.entries) == 1 and abs(step.after - step.before) == step.entries[0].amount != 0
            }
            for steps in balances.orders
        ),
        key=len,
    )
    if len(set(signs.values())) < 2:
        return False
    owed = -1 if table.columns.has("card") or any(is_repayment(table, each) for each in entries) else 1
    for entry in entries:
        if not (sign := signs.get(entry.row.number, 0) * owed or worded_direction(table, entry)):
            raise table.sheet.error(
                entry.row,
                f"the amounts have no signs, and no earlier balance shows whether {entry.amount} is money in "
                "or money out. Add a row with the opening balance.",
            )
        entry.amount *= sign
    return True
