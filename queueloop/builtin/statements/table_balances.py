"""Comparing amounts with the running balance, and with the opening and closing balances."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.statements.table_amounts import Entry, balance_value
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_notes import stated_balances
from queueloop.builtin.statements.table_rows import Row

MAX_WARNINGS = 10

AmountOf = Callable[[Entry], Decimal]


@dataclass(frozen=True)
class Step:
    """Two balances, and the entries that lead from one to the other."""

    row: Row  # where the second is printed
    before: Decimal
    after: Decimal
    entries: Sequence[Entry]

    def total(self, amount_of: AmountOf) -> Decimal:
        return sum(map(amount_of, self.entries), Decimal(0))

    def holds(self, amount_of: AmountOf) -> bool:
        return self.before + self.total(amount_of) == self.after


class Balances:
    """A table may run oldest or newest first, so each question is put to the order that fits it best."""

    def __init__(self, table: Table, entries: Sequence[Entry], mark: str) -> None:
        self._table = table
        chains: dict[object, list[Entry]] = defaultdict(list)
        for entry in entries:
            chains[entry.chain].append(entry)
        opening, closing = (
            [(row, balance_value(amount, mark)) for row, amount in stated_balances(table.notes, label)]
            for label in ("opening", "closing")
        )
        is_single = len(chains) == 1
        start = opening[0][1] if is_single and len({value for _, value in opening}) == 1 else None
        end = closing[0] if is_single and len({value for _, value in closing}) == 1 else None
        self._chains, self._has_ends = list(chains.values()), start is not None or end is not None
        self.orders = [
            [step for chain in chains.values() for step in _steps(chain[::way], start, end)]
            for way in (1, -1)
        ]

    def steps(self, amount_of: AmountOf) -> list[Step]:
        return max(self.orders, key=lambda steps: sum(step.holds(amount_of) for step in steps))

    def agreeing(self, amount_of: AmountOf) -> int:
        """How many balances move, and by just these amounts."""
        return sum(step.holds(amount_of) and step.before != step.after for step in self.steps(amount_of))

    def breaks(self, amount_of: AmountOf) -> list[Step]:
        return [step for step in self.steps(amount_of) if not step.holds(amount_of)]

    def warnings(self) -> list[str]:
        # A card's balance is what is owed, so it rises with money out.
        amount_of = min((as_read, negated), key=lambda each: len(self.breaks(each)))
        breaks = sorted(self.breaks(amount_of), key=lambda step: step.row.number)
        if not self._has_ends and all(_is_shuffled(chain, amount_of) for chain in self._chains):
            return []
        found = [
            f"{self._table.sheet.place(step.row)}: the balance is {step.after}, but {step.before} and "
            f"transactions of {step.total(amount_of)} make {step.before + step.total(amount_of)}."
            for step in breaks[:MAX_WARNINGS]
        ]
        if len(breaks) > MAX_WARNINGS:
            found.append(f"{self._table.sheet.source}: {len(breaks):,} balances in all do not agree.")
        return found


def as_read(entry: Entry) -> Decimal:
    return entry.amount


def negated(entry: Entry) -> Decimal:
    return -entry.amount


def _steps(chain: Sequence[Entry], start: Decimal | None, end: tuple[Row, Decimal] | None) -> list[Step]:
    steps, before = [], start
    between: list[Entry] = []
    for entry in chain:
        between.append(entry)
        if entry.balance is not None:
            if before is not None:
                steps.append(Step(entry.row, before, entry.balance, between))
            before, between = entry.balance, []
    if end and before is not None:
        steps.append(Step(end[0], before, end[1], between))
    return steps


def _is_shuffled(chain: Sequence[Entry], amount_of: AmountOf) -> bool:
    """Whether the balances agree in some other order, as when a day's rows are sorted by amount."""
    moves = [(each.balance - amount_of(each), each.balance) for each in chain if each.balance is not None]
    unreached = Counter(before for before, _ in moves) - Counter(after for _, after in moves)
    return len(moves) == len(chain) and unreached.total() <= 1
