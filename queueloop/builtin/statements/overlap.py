"""The transactions of several statements, each counted once however the statements overlap."""

import datetime
import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from queueloop.builtin.statements.collective import itemised
from queueloop.builtin.statements.likeness import ALIKE, same_account
from queueloop.builtin.statements.pairing import Days, Pairs, Row, repeated_rows, weight
from queueloop.builtin.statements.schema import Statement, Transaction

_LONGEST_PAUSE = 400  # days between two rows; after a longer one, a date is more likely mistyped


@dataclass(frozen=True)
class Listed:
    id: str
    statements: tuple[str, ...]  # the names of those that list it
    transaction: Transaction


@dataclass(eq=False)
class _Account(Days):
    """Statements that are known to be of one account."""

    names: set[str] = field(default_factory=set)


def distinct_transactions(statements: Sequence[Statement]) -> list[Listed]:
    """In date order. `statements` are in the order in which they were added.

    An id stands for a day, an amount, and a place among that day's equal amounts. It holds nothing that
    differs between formats, so it lasts when another statement comes to list the transaction first.
    """
    accounts = _Accounts()
    rows = [row for statement in statements for row in accounts.add(statement)]
    places: Counter[str] = Counter()
    listed = []
    for row in rows:
        first = row.records[0]
        key = f"{first.date} {(first.amount + 0).normalize():f}"
        places[key] += 1
        digest = hashlib.sha256(f"{key} {places[key]}".encode()).hexdigest()
        listed.append(Listed(digest[:12], tuple(dict.fromkeys(row.statements)), row.transaction))
    return sorted(listed, key=lambda each: each.transaction.date)


class _Accounts:
    def __init__(self) -> None:
        self._named: dict[str, _Account] = {}
        self._on_day: dict[datetime.date, dict[_Account, None]] = defaultdict(dict)

    def add(self, statement: Statement) -> list[Row]:
        """Returns the rows that no earlier statement had."""
        new = _days_of(statement)
        home = self._named.get(statement.account)
        days = sorted({*new.rows, *new.whole})
        others = dict.fromkeys(account for day in days for account in self._on_day[day])
        for known in dict.fromkeys([*filter(None, [home]), *others]):
            is_same = known is home or _named_alike(new.names | (home.names if home else set()), known.names)
            if is_same is False:
                continue
            pairs = repeated_rows(new, known)
            if is_same or _agree(new, known, pairs):
                _take_repeats(new, known, pairs)
                home = known if home is None or home is known else self._join(home, known)
        rows = [row for day_rows in new.rows.values() for row in day_rows]
        self._join(home or _Account(), new)
        return rows

    def _join(self, home: _Account, other: _Account) -> _Account:
        for day, rows in other.rows.items():
            home.rows.setdefault(day, []).extend(rows)
            self._on_day[day].pop(other, None)
            self._on_day[day][home] = None
        home.whole |= other.whole
        home.names |= other.names
        self._named |= dict.fromkeys(other.names, home)
        return home


def _days_of(statement: Statement) -> _Account:
    transactions = statement.transactions
    steps = [(b.date > a.date) - (b.date < a.date) for a, b in pairwise(transactions)]
    days = _Account(names={statement.account} - {""})
    for each in reversed(transactions) if sum(steps) < 0 else transactions:
        days.rows.setdefault(each.date, []).append(Row(each, [statement.name], [each]))
    dates = sorted(days.rows)
    for earlier, later in pairwise(dates):
        pause = min((later - earlier).days, _LONGEST_PAUSE)
        days.whole.update(earlier + datetime.timedelta(n) for n in range(pause))
    days.whole.difference_update(dates[:1])
    return days


def _named_alike(names: set[str], other_names: set[str]) -> bool | None:
    verdicts = {same_account(one, other) for one in names for other in other_names}
    return True if True in verdicts else False if False in verdicts else None


def _agree(new: Days, known: Days, pairs: Pairs) -> bool:
    """Whether the rows show one account: on the days that both cover, each has most of the other's."""
    taken = set(pairs.values())
    unknown = sum(row not in pairs for day in new.rows if day in known.whole for row in new.rows[day])
    absent = sum(old not in taken for day in new.whole for old in known.rows.get(day, ()))
    evidence = sum(weight(row, old) for row, old in pairs.items())
    # A download may be filtered, and a notification lists only some entries.
    is_part = min(unknown, absent) == 0 and len({row.transaction.amount for row in pairs}) >= 3
    return evidence >= ALIKE and (len(pairs) >= 2 * (unknown + absent) or (is_part and evidence >= 2))


def _take_repeats(new: Days, known: Days, pairs: Pairs) -> None:
    """Moves what `new` says about known transactions into `known`, and leaves it the rest."""
    for row, old in pairs.items():
        if row.transaction not in old.records:
            old.records.append(row.transaction)
        old.statements += row.statements
        old.transaction = max(old.transaction, row.transaction, key=_richness)
    taken = set(pairs.values())
    for day, rows in new.rows.items():
        left = dict.fromkeys(row for row in rows if row not in pairs)
        unpaired = [old for old in known.rows.get(day, ()) if old not in taken] if left else []
        is_whole = day in new.whole or day in known.whole
        for old, parts in itemised(unpaired, list(left), is_whole) if unpaired else ():
            details = old.transaction.details or tuple(part.transaction for part in parts)
            old.transaction = replace(old.transaction, details=details)
            old.statements += parts[0].statements
            taken.add(old)
            for part in parts:
                del left[part]
        # Payments that were listed first stay as they are, since decisions may be stored under their ids.
        for row, parts in itemised(list(left), [old for old in unpaired if old not in taken], is_whole):
            for part in parts:
                part.statements += row.statements
            del left[row]
        new.rows[day] = list(left)


def _richness(each: Transaction) -> tuple[int, int, int]:
    fields = (each.party, each.reference, each.party_account, each.foreign_amount, each.currency)
    return len(each.details), sum(map(bool, fields)), len(each.party) + len(each.reference)
