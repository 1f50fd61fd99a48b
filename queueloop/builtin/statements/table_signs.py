"""Deciding which of a table's amounts are money out."""

from collections import Counter
from collections.abc import Sequence

from stdnum import iban

from queueloop.builtin.statements.table_amounts import Entry, amount_at
from queueloop.builtin.statements.table_balances import Balances, as_read, negated
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_words import direction, phrases_in

MAX_WORDED_ROWS = 2000


def apply_signs(table: Table, entries: Sequence[Entry], balances: Balances, option: str | None) -> None:
    """Makes the amounts of money out negative."""
    moving = [entry for entry in entries if entry.amount]
    if not moving or (table.columns.has("debit", "credit") and not table.columns.is_inferred):
        return
    if _apply_marks(table, moving) or _apply_balances(table, moving, balances):
        return
    factor = _convention(table, moving, balances) or {"negative": 1, "positive": -1}.get(option or "")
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
    owed = -1 if table.columns.has("card") or any(_is_repayment(table, each) for each in entries) else 1
    for entry in entries:
        if not (sign := signs.get(entry.row.number, 0) * owed or _worded_direction(table, entry)):
            raise table.sheet.error(
                entry.row,
                f"the amounts have no signs, and no earlier balance shows whether {entry.amount} is money in "
                "or money out. Add a row with the opening balance.",
            )
        entry.amount *= sign
    return True


def _convention(table: Table, entries: Sequence[Entry], balances: Balances) -> int:
    """1 if negative amounts are money out, -1 if positive ones are, and 0 if that is open."""
    sample = entries[:MAX_WORDED_ROWS]
    negative = sum(entry.amount < 0 for entry in sample)
    positive = len(sample) - negative
    votes = Counter(_worded_direction(table, entry) * (1 if entry.amount > 0 else -1) for entry in sample)
    repayments = {entry.amount > 0 for entry in sample if _is_repayment(table, entry)}
    is_card = table.columns.has("card")
    rising, falling = balances.agreeing(as_read), balances.agreeing(negated)
    if table.columns.has("debit"):  # two unnamed columns, of which the first was taken for the debits
        return _sides_convention(sample, votes, rising - falling)
    if repayments == {False} and positive >= negative - 1 and votes[-1] > 2 * votes[1]:
        return 0 if _is_account(table, sample) and not is_card and votes[-1] < 2 else -1
    if not negative:
        return _unsigned_convention(table, votes, rising - falling)
    if rising > falling and not is_card and not (votes[-1] > max(1, 2 * votes[1]) and positive > negative):
        return 1
    if votes[1] > 2 * votes[-1] and (negative >= positive or votes[1] > 1 or not is_card):
        return 1
    if positive > negative and votes[-1] > 2 * votes[1] and (votes[-1] > 1 or is_card or falling > rising):
        return 0 if _is_account(table, sample) and not (is_card or falling > rising) else -1
    if is_card and positive > 2 * negative and not votes[1]:
        return -1
    if falling > rising and positive >= negative:
        return 0
    if negative > positive or (negative == positive and not is_card):
        return 1 if votes[-1] <= max(votes[1], negative // 4) or _is_account(table, sample) else 0
    return 1 if _is_account(table, sample) and not is_card else 0


def _unsigned_convention(table: Table, votes: Counter[int], rise: int) -> int:
    """With no negative amount, the rows may go both ways, so most evidence is not enough."""
    if votes[1] and votes[-1]:
        return 0
    if rise < 0 or (votes[-1] and (rise > 0 or not votes[0])) or (table.columns.has("card") and not votes[1]):
        return 0 if votes[1] else -1
    is_income = rise > 0 and (votes[1] or table.columns.has("party_account", "value_date", "bank"))
    return 1 if is_income or not votes[0] else 0


def _sides_convention(entries: Sequence[Entry], votes: Counter[int], rise: int) -> int:
    """Debits usually come first, but some banks put credits first, and either may be printed negative."""
    in_first = sum(entry.amount < 0 for entry in entries)
    for factor, out in ((1, in_first), (-1, len(entries) - in_first)):
        is_backed = rise * factor > 0 or out * 2 >= len(entries)
        if votes[factor] > 2 * votes[-factor] and (votes[factor] > 2 or is_backed):
            return factor
    return 1 if rise > 0 else 0


def _is_account(table: Table, entries: Sequence[Entry]) -> bool:
    """Whether it is a bank account or a payment service, which never print money out as positive."""
    has_iban = any(iban.is_valid(entry.account) for entry in entries[:1])
    return has_iban or table.columns.has("party_account", "value_date", "bank", "fee", "payer")


def _is_repayment(table: Table, entry: Entry) -> bool:
    return any("card_repayment" in phrases_in("wording", text) for text in table.texts(entry.row))


def _worded_direction(table: Table, entry: Entry) -> int:
    found = {each for text in table.texts(entry.row) for each in phrases_in("wording", text)}
    return bool(found & {"in", "card_repayment"}) - ("out" in found)
