"""Whether a table prints money out as negative, as accounts do, or as positive, as many cards do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from stdnum import iban

from queueloop.builtin.statements.table_amounts import Entry
from queueloop.builtin.statements.table_balances import Balances, as_read, negated
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_words import phrases_in

KEEP, FLIP, OPEN = 1, -1, 0  # the factor for the printed amounts
MAX_SAMPLE = 2000

_ACCOUNT_ROLES = ("party_account", "bank", "net_amount", "fee", "payer")


@dataclass(frozen=True)
class _Evidence:
    negative: int  # rows
    positive: int
    votes: Counter[int]  # the rows whose wording asks for each factor
    repayments: set[int]  # the factors that make a card's repayments money in
    rise: int  # above zero if the balance rises with positive amounts, and below if it falls
    is_card: bool
    is_account: bool  # of a bank or a payment service

    def favours(self, factor: int) -> bool:
        return self.votes[factor] > 2 * self.votes[-factor]


def sign_convention(table: Table, entries: Sequence[Entry], balances: Balances) -> int:
    """KEEP, FLIP or OPEN, for entries that are not zero."""
    sample = entries[:MAX_SAMPLE]
    negative = sum(entry.amount < 0 for entry in sample)
    is_account = iban.is_valid(sample[0].account) or table.columns.has("value_date", *_ACCOUNT_ROLES)
    evidence = _Evidence(
        negative,
        len(sample) - negative,
        Counter(_vote(table, entry) for entry in sample),
        {_sign(entry) for entry in sample if is_repayment(table, entry)},
        balances.agreeing(as_read) - balances.agreeing(negated),
        table.columns.has("card") or _are_card_charges(table, sample),
        is_account,
    )
    if table.columns.has("debit"):
        return _of_unnamed_sides(evidence)
    if negative:
        return _of_signed(evidence)
    types = {entry.row.cell(table.columns.first("type")) for entry in sample}
    return _of_unsigned(evidence, has_several_types=len(types) > 1)


def is_repayment(table: Table, entry: Entry) -> bool:
    return any("repayment" in phrases_in("wording", text) for text in table.texts(entry.row))


def worded_direction(table: Table, entry: Entry) -> int:
    """-1 for money out, 1 for money in, and 0 if the row's words say neither or both."""
    found = _wording(table, entry)
    is_out = "out" in found and "income" not in found
    return bool(found & {"in", "repayment"}) - is_out


def _wording(table: Table, entry: Entry) -> set[str]:
    types = [
        entry.row.cell(column)
        for column in table.columns.all("type")
        if column not in table.columns.all("description")
    ]
    found = {each for text in table.texts(entry.row) for each in phrases_in("wording", text)}
    return found | {each.removeprefix("type_") for text in types for each in phrases_in("wording", text)}


def _sign(entry: Entry) -> int:
    return 1 if entry.amount > 0 else -1


def _vote(table: Table, entry: Entry) -> int:
    is_income = entry.amount > 0 and _wording(table, entry) & {"income", "out"} == {"income"}
    return KEEP if is_income else worded_direction(table, entry) * _sign(entry)


def _are_card_charges(table: Table, entries: Sequence[Entry]) -> bool:
    """On an account, a positive amount is seldom one that names a card."""
    positive = [entry.row for entry in entries if entry.amount > 0]
    if not positive or table.columns.has("balance", *_ACCOUNT_ROLES):
        return False
    columns = table.columns.all("card_number", "merchant" if len(positive) == len(entries) else "")
    return any(sum(bool(row.cell(each)) for row in positive) * 10 >= len(positive) * 8 for each in columns)


def _of_signed(seen: _Evidence) -> int:
    """A shop's account has mostly positive amounts too, so only what is peculiar to cards flips the signs."""
    is_mostly_positive = seen.positive > seen.negative
    if seen.repayments == {FLIP} and seen.positive >= seen.negative - 1 and seen.favours(FLIP):
        return OPEN if seen.is_account and not seen.is_card else FLIP
    if seen.is_card and is_mostly_positive:
        if seen.favours(FLIP) or (seen.positive > 2 * seen.negative and not seen.votes[KEEP]):
            return FLIP
        return KEEP if seen.repayments == {KEEP} and seen.favours(KEEP) else OPEN
    if seen.rise < 0 and seen.positive >= seen.negative:
        return FLIP if seen.favours(FLIP) else KEEP if seen.favours(KEEP) else OPEN
    if seen.is_account and not seen.is_card:
        return OPEN if is_mostly_positive and seen.favours(FLIP) and seen.votes[FLIP] > 2 else KEEP
    if seen.favours(FLIP) and seen.votes[FLIP] > seen.negative // 4:
        return OPEN
    if seen.rise > 0 or seen.negative > seen.positive:
        return KEEP
    if seen.favours(KEEP) and (seen.votes[KEEP] > 1 or seen.positive <= 2 * seen.negative):
        return KEEP
    return KEEP if seen.negative == seen.positive and not seen.is_card else OPEN


def _of_unsigned(seen: _Evidence, *, has_several_types: bool) -> int:
    """With no negative amount the rows may go both ways, so the evidence must cover them all."""
    votes = seen.votes
    if seen.rise < 0:
        return OPEN if seen.favours(KEEP) or (seen.is_account and not seen.favours(FLIP)) else FLIP
    if not votes[KEEP] and (not votes[OPEN] or (seen.is_card and not has_several_types)):
        return FLIP
    if votes[FLIP]:
        return OPEN
    return KEEP if not votes[OPEN] or (seen.rise > 0 and (votes[KEEP] or seen.is_account)) else OPEN


def _of_unnamed_sides(seen: _Evidence) -> int:
    """The first of two unnamed columns was taken for the debits, but some banks put credits first."""
    for factor in (KEEP, FLIP):
        if seen.favours(factor) and (seen.repayments == {factor} or seen.rise * factor > 0):
            return factor
    if seen.favours(FLIP):
        return OPEN
    return KEEP if seen.rise > 0 or (seen.favours(KEEP) and seen.negative >= seen.positive) else OPEN
