"""Line items, read from the rows over the totals."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.amounts import find_numbers, sign_pattern
from queueloop.builtin.invoices.arithmetic import Ledger, close, sum_of
from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.figures import SUMS, Figure, is_item_heading
from queueloop.builtin.invoices.schema import LineItem
from queueloop.builtin.invoices.sheet import Sheet, Spot
from queueloop.builtin.invoices.wording import lexicon, words


@dataclass(frozen=True)
class Table:
    read: tuple[LineItem, ...] = ()
    matches: Figure | None = None  # the printed sum that the lines add up to
    misses: Figure | None = None  # the printed sum under a plain table whose lines do not

    @property
    def lines(self) -> tuple[LineItem, ...]:
        """Lines that add up to nothing, in a table that is hard to read, were probably misread."""
        return self.read if self.matches or self.misses else ()

    @property
    def sum(self) -> Decimal:
        return sum_of(line.amount for line in self.read)

    @property
    def multiplies_out(self) -> bool:
        """Whether each line has a quantity and a price that give its amount, and so was read rightly."""
        return all(line.unit_price is not None for line in self.read)


def read_table(sheet: Sheet, ledger: Ledger, mark: str | None) -> Table:
    reader = _Reader(sheet, ledger, mark)
    sums = {figure.size: figure for figure in reversed(ledger.having(*SUMS)) if figure.size}
    lines: list[LineItem] = []
    running = Decimal(0)
    matched: tuple[int, Figure] | None = None
    plain = reader.is_plain
    for entry in reader.entries():
        if isinstance(entry, LineItem):
            lines.append(entry)
            running += entry.amount or 0
            plain = plain and entry.description is not None
        elif entry is None:
            plain = False
        elif lines:
            # After the subtotal of one section, more sections may follow.
            if (match := sums.get(abs(running))) and (matched is None or match.role == "net"):
                matched = (len(lines), match) if matched is None or matched[1] is not match else matched
            elif matched is None:
                return _unmatched(
                    ledger, Table(tuple(lines)), entry, plain=plain and not reader.may_list_prices
                )
            if entry.role != "net":
                break
    return Table(tuple(lines[: matched[0]]), matches=matched[1]) if matched else Table(tuple(lines))


def _unmatched(ledger: Ledger, table: Table, closing: Figure, *, plain: bool) -> Table:
    start = Figure(table.sum, closing.spot)
    if closing.rate and close(start.size * (1 + closing.rate / 100), closing.size):
        return Table(table.read, matches=closing)  # "Total with 19% VAT" under net prices
    if any(close(start.size, one.size, cents=len(table.read)) for one in ledger.in_row(closing.row)) or any(
        ledger.reach(start, total, ledger.near(total, "tax", "charge", "discount", "rounding"))
        for total in (closing, *ledger.near(closing, *SUMS)[:4])
    ):
        return Table(table.read, matches=closing)
    # Where a table lists parts under their sums, some of its lines add up and the others repeat them.
    is_nested = len(table.read) > 1 and abs(table.sum) >= 2 * closing.size
    is_nested = is_nested or _holds_subtotal(table, closing)
    return Table(table.read, misses=closing if plain and not is_nested else None)


def _holds_subtotal(table: Table, closing: Figure) -> bool:
    """Whether a line is the sum of those over it, under a label that is not known, and leads to the total."""
    amounts = [line.amount for line in table.read]
    return any(
        sum_of(amounts[:cut]) == amounts[cut] and close(abs(sum_of(amounts[cut:])), closing.size)
        for cut in range(max(len(amounts) - 4, 1), len(amounts) - 1)
    )


class _Reader:
    def __init__(self, sheet: Sheet, ledger: Ledger, mark: str | None) -> None:
        self._sheet, self._ledger, self._mark = sheet, ledger, mark
        self._heading = next((row for row in range(len(sheet.rows)) if is_item_heading(sheet, row)), -1)
        self._named_below: bool | None = None
        self.may_list_prices = False  # a row's last amount may be for one piece of several
        self.columns: dict[str, Spot] = {}
        for spot in sheet.rows[self._heading] if self._heading >= 0 else ():
            if lexicon("amounts").tags(spot.text) - {"filler"} != {"tax"}:
                self.columns |= dict.fromkeys(lexicon("columns").tags(spot.text), spot)
        if "amount" not in self.columns and "unit_price" in self.columns:
            self.columns["amount"] = self.columns["unit_price"]

    @property
    def is_plain(self) -> bool:
        """Whether the amounts are typed, and stand in a headed column or in one unbroken list."""
        if self._heading >= 0:
            return "amount" in self.columns and not self.columns["amount"].ocr
        listed = list(itertools.takewhile(lambda figure: figure.role not in SUMS, self._ledger.figures))
        rows = {figure.row for figure in listed}
        is_unbroken = len(rows) > 1 and max(rows) - min(rows) < len(rows)
        return is_unbroken and not any(
            one.spot.ocr or one.role or ":" in one.label or one.spot.is_sentence for one in listed
        )

    def entries(self) -> Iterator[LineItem | Figure | None]:
        """For each row with amounts a line item, a sum, or None if it is neither."""
        for row in range(self._heading + 1, len(self._sheet.rows)):
            figures = self._ledger.in_row(row)
            if (
                not figures
                or figures[-1].role in ("previous", "aside")
                or (figures[-1].role and not figures[-1].size)
            ):
                continue
            line = self._line(figures)
            is_priced = line is not None and line.unit_price is not None
            # "Total care plan" with a quantity and a price is an item.
            sums = [f for f in figures if f.role in SUMS and not (is_priced and _has_own_words(f))]
            if sums:
                yield sums[-1]
            else:
                yield line if is_priced or figures[-1].role not in ("tax", "paid", "change") else None

    def _under(self, column: str, spots: list[Spot]) -> list[Spot]:
        heading = self.columns.get(column)
        return [
            spot for spot in spots if heading and spot.overlap(heading) > (-0.03 if column == "amount" else 0)
        ]

    def _line(self, figures: list[Figure]) -> LineItem | None:
        if "amount" in self.columns:
            figures = [figure for figure in figures if self._under("amount", [figure.spot])]
        if not figures:
            return None
        amount = figures[-1]
        spots = [*reversed(self._sheet.left(amount.spot)), amount.spot]
        value = -amount.size if amount.role == "discount" else amount.value
        line = LineItem(description=self._description(spots), amount=value)
        numbers = [(abs(n.value), s) for s in spots for n in find_numbers(without_dates(s.text), self._mark)]
        # Nearest the amount first, since a row may open with its own number.
        for (price, at), (quantity, _) in itertools.combinations(reversed(numbers[-7:-1]), 2):
            if amount.size and close(price * quantity, amount.size):
                looks_like_a_count = price == price.to_integral_value() and _places(price) < _places(quantity)
                if self._under("quantity", [at]) or (
                    looks_like_a_count and not self._under("unit_price", [at])
                ):
                    price, quantity = quantity, price
                line.quantity, line.unit_price = quantity, price.copy_sign(value)
                break
        is_headed = self.columns.get("amount") is not self.columns.get("unit_price")
        self.may_list_prices |= len(numbers) > 1 and line.unit_price is None and not is_headed
        return line

    def _description(self, spots: list[Spot]) -> str | None:
        last = spots[-1].text
        start = next((number.start for number in find_numbers(last, self._mark) if number.money), len(last))
        others = [
            spot for spot in spots[:-1] if not self._under("quantity", [spot]) or _letters(spot.text) > 8
        ]
        text = max([*(spot.text for spot in others), last[:start].strip()], key=_letters)
        if _letters(text) >= 3:
            return text
        # An item's name may stand over its numbers or under them. The first item shows which.
        over, under = (self._wording(spots[0].row + step) for step in (-1, 1))
        if self._named_below is None:
            self._named_below = over is None or (self._heading < 0 and under is not None and ":" in over)
        return under if self._named_below else over

    def _wording(self, row: int) -> str | None:
        if not self._heading < row < len(self._sheet.rows) or self._ledger.in_row(row):
            return None
        text = max((spot.text for spot in self._sheet.rows[row]), key=_letters, default="")
        is_name = lexicon("columns").unknown_words(text) and "contact" not in lexicon("parties").tags(text)
        return text if is_name and _letters(text) >= 3 else None


def _has_own_words(figure: Figure) -> bool:
    return bool(lexicon("amounts").unknown_words(figure.label))


def _places(number: Decimal) -> int:
    return len(str(number).partition(".")[2])


def _letters(text: str) -> int:
    return sum(map(len, words(sign_pattern().sub("", text))))
