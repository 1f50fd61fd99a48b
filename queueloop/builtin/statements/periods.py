"""The periods that a bank reports on, joined into statements, with their balances checked."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from queueloop.builtin.statements.schema import Statement, Transaction


@dataclass(frozen=True)
class Balance:
    amount: Decimal
    date: datetime.date | None


@dataclass(frozen=True)
class Period:
    """One numbered statement of one account. A file often holds one for each day."""

    file: str
    account: str
    currency: str | None
    number: str
    transactions: tuple[Transaction, ...]
    opening: Balance | None = None
    closing: Balance | None = None
    warnings: tuple[str, ...] = ()
    kind: str = ""  # a notification repeats a statement's entries, so the two are kept apart


def statements_of(periods: Iterable[Period]) -> list[Statement]:
    """A statement for each account of each file. A period that a file repeats counts once."""
    periods = _without_repeats(periods)
    gaps = _gaps(periods)
    grouped: dict[tuple[str, str, str], list[Period]] = {}
    for period in periods:
        grouped.setdefault((period.file, period.account, period.kind), []).append(period)
    return [
        Statement(
            file,
            account,
            tuple(transaction for period in group for transaction in period.transactions),
            tuple(
                f"{file}: {warning}"
                for period in group
                for warning in (*period.warnings, *_wrong_sum(period), *gaps.get(id(period), ()))
            ),
        )
        for (file, account, _), group in grouped.items()
    ]


def _without_repeats(periods: Iterable[Period]) -> list[Period]:
    """Without balances or the bank's ids, equal periods may be equal payments."""
    seen: set[Period] = set()
    kept = []
    for period in periods:
        is_identified = period.closing or all(each.bank_id for each in period.transactions)
        if not (is_identified and period in seen):
            kept.append(period)
        seen.add(period)
    return kept


def _wrong_sum(period: Period) -> list[str]:
    if period.opening is None or period.closing is None:
        return []
    entries = sum((each.amount for each in period.transactions), Decimal(0))
    expected = period.opening.amount + entries
    if expected == period.closing.amount:
        return []
    return [
        f"The balances of {_title(period)} do not agree: the opening balance {period.opening.amount:f} and "
        f"entries of {entries:f} make {expected:f}, but the closing balance is {period.closing.amount:f}, "
        f"a difference of {period.closing.amount - expected:f}. Download the statement again."
    ]


def _gaps(periods: Sequence[Period]) -> dict[int, list[str]]:
    """Warnings, by the `id` of each period that does not open with the balance that the last closed with."""
    accounts: dict[tuple[str, str | None], list[tuple[Balance, Balance, Period]]] = {}
    for period in periods:
        if period.account and period.opening and period.closing:
            key = (period.account, period.currency)
            accounts.setdefault(key, []).append((period.opening, period.closing, period))
    gaps = {}
    for run in accounts.values():
        run.sort(key=lambda each: each[1].date or datetime.date.min)
        # The pages of one day may come in any order, and downloads may start at the same point.
        closings = {(closing.amount, closing.date) for _, closing, _ in run}
        reached = {run[0][0].amount}
        for (_, closed, earlier), (opened, closing, later) in pairwise(run):
            reached.add(closed.amount)
            follows = opened.amount in reached or (opened.amount, closed.date) in closings
            follows |= opened.amount != closing.amount and (opened.amount, closing.date) in closings
            if not follows and not _overlap(earlier, later, closed):
                gaps[id(later)] = [
                    f"The balances do not agree: {_title(earlier)} closes with {closed.amount:f}, but the "
                    f"next, {_title(later)}, opens with {opened.amount:f}, a difference of "
                    f"{opened.amount - closed.amount:f}. A statement between them may be missing."
                ]
            if closing.date != closed.date:
                reached = {opened.amount}
    return gaps


def _overlap(earlier: Period, later: Period, closed: Balance) -> bool:
    """Whether two downloads cover some of the same days, so that neither continues the other."""
    if earlier.file == later.file or closed.date is None:
        return False
    return any(each.date <= closed.date for each in later.transactions)


def _title(period: Period) -> str:
    day = period.closing.date if period.closing else None
    parts = ("statement", period.number, period.account and f"of {period.account}", day and f"to {day}")
    return " ".join(part for part in parts if part)
