"""Parsing line items from the rows above the totals."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import SUM_ROLES, PageAmount, is_item_heading
from queueloop.builtin.invoices.amounts import currency_pattern, find_numbers, find_rates, parse_amount
from queueloop.builtin.invoices.arithmetic import CENT, AmountIndex, is_close, sum_of
from queueloop.builtin.invoices.dates import find_dates, without_dates
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import lexicon, words
from queueloop.builtin.invoices.schema import LineItem

# A price may be for one piece, a year, an hour, or a hundred or thousand pieces.
_PER_UNITS = tuple(map(Decimal, (1, 12, 60, 100, 1000)))


@dataclass(frozen=True)
class LineItemTable:
    parsed: tuple[LineItem, ...] = ()
    matched_sum: PageAmount | None = None  # the printed sum that the lines add up to
    mismatched_sum: PageAmount | None = None  # the printed sum, if cleanly read lines contradict it
    miscalculated: tuple[LineItem, ...] = ()  # lines whose quantity times price is not their amount

    @property
    def lines(self) -> tuple[LineItem, ...]:
        """Empty if the table is hard to read and its lines match no printed sum: they are likely misread."""
        return self.parsed if self.matched_sum or self.mismatched_sum else ()

    @property
    def sum(self) -> Decimal:
        return sum_of(line.amount for line in self.parsed)

    @property
    def multiplies_out(self) -> bool:
        """Whether each line has a quantity and a price that give its amount, and so was read rightly."""
        return all(line.unit_price is not None for line in self.parsed)


def read_line_items(layout: Layout, amounts: AmountIndex, mark: str | None) -> LineItemTable:
    reader = _LineItemReader(layout, amounts, mark)
    sums = {amount.abs: amount for amount in reversed(amounts.with_role(*SUM_ROLES)) if amount.abs}
    lines: list[LineItem] = []
    running = Decimal(0)
    matched: tuple[int, PageAmount] | None = None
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
                plain = plain and not reader.may_list_prices
                return _unmatched(amounts, LineItemTable(tuple(lines)), entry, plain=plain)
            if entry.role != "net":
                break
    count, matched_sum = matched or (len(lines), None)
    return LineItemTable(tuple(lines[:count]), matched_sum, miscalculated=reader.miscalculated(count))


def _unmatched(
    amounts: AmountIndex, table: LineItemTable, closing: PageAmount, *, plain: bool
) -> LineItemTable:
    start = PageAmount(table.sum, closing.cell)
    if closing.rate and is_close(start.abs * (1 + closing.rate / 100), closing.abs):
        return LineItemTable(table.parsed, matched_sum=closing)  # "Total with 19% VAT" under net prices
    if any(
        is_close(start.abs, one.abs, cents=len(table.parsed)) for one in amounts.in_row(closing.row)
    ) or any(
        amounts.find_addition(
            start, total, amounts.near(total, "tax", "charge", "tip", "discount", "rounding")
        )
        for total in (closing, *amounts.near(closing, *SUM_ROLES)[:4])
    ):
        return LineItemTable(table.parsed, matched_sum=closing)
    # Where a table lists parts under their sums, some of its lines add up and the others repeat them.
    is_nested = len(table.parsed) > 1 and abs(table.sum) >= 2 * closing.abs
    is_nested = is_nested or _holds_subtotal(table, closing)
    return LineItemTable(table.parsed, mismatched_sum=closing if plain and not is_nested else None)


def _holds_subtotal(table: LineItemTable, closing: PageAmount) -> bool:
    """Whether a line is really a subtotal with an unknown label, and the total follows from it."""
    amounts = [line.amount for line in table.parsed]
    return any(
        sum_of(amounts[:cut]) == amounts[cut] and is_close(abs(sum_of(amounts[cut:])), closing.abs)
        for cut in range(max(len(amounts) - 4, 1), len(amounts) - 1)
    )


class _LineItemReader:
    def __init__(self, layout: Layout, amounts: AmountIndex, mark: str | None) -> None:
        self._sheet, self._amounts, self._mark = layout, amounts, mark
        self._heading = next((row for row in range(len(layout.rows)) if is_item_heading(layout, row)), -1)
        self._miscalculated: list[LineItem | None] = []  # for each line
        self._named_below: bool | None = None
        self.may_list_prices = False  # a row's last amount may be a unit price, not the line's total
        self.columns: dict[str, PageCell] = {}
        for cell in layout.rows[self._heading] if self._heading >= 0 else ():
            if lexicon("amounts").tags(cell.text) - {"filler"} != {"tax"}:
                self.columns |= dict.fromkeys(lexicon("columns").tags(cell.text), cell)
        if "amount" not in self.columns and "unit_price" in self.columns:
            self.columns["amount"] = self.columns["unit_price"]

    @property
    def is_plain(self) -> bool:
        """Whether the amounts are not from OCR, and form a column with a heading or one unbroken list."""
        if self._heading >= 0:
            return "amount" in self.columns and not self.columns["amount"].ocr
        listed = list(itertools.takewhile(lambda amount: amount.role not in SUM_ROLES, self._amounts.all))
        rows = {amount.row for amount in listed}
        is_unbroken = len(rows) > 1 and max(rows) - min(rows) < len(rows)
        return is_unbroken and not any(
            one.cell.ocr or one.role or ":" in one.label or one.cell.is_sentence for one in listed
        )

    def entries(self) -> Iterator[LineItem | PageAmount | None]:
        """For each row with amounts a line item, a sum, or None if it is neither."""
        is_in_table = self._heading >= 0 and "amount" in self.columns
        for row in range(self._heading + 1, len(self._sheet.rows)):
            in_row = self._amounts.in_row(row)
            last = in_row[-1] if in_row else None
            if last is None or last.role == "previous" or (last.role and not last.abs):
                continue
            # "Labour, 6 hours" is an item, though "Hours" alone labels a count.
            if last.role == "aside" and not (is_in_table and _has_own_words(last) and _counts_units(last)):
                continue
            line = self._line(in_row)
            is_priced = line is not None and line.unit_price is not None
            # "Total care plan" with a quantity and a price is an item.
            sums = [a for a in in_row if a.role in SUM_ROLES and not (is_priced and _has_own_words(a))]
            if sums:
                is_in_table = False
                yield sums[-1]
            elif line and (is_priced or last.role not in ("tax", "paid", "change")):
                self._miscalculated.append(None if is_priced else self._as_printed(line, row))
                yield line
            else:
                yield None

    def miscalculated(self, count: int) -> tuple[LineItem, ...]:
        """Where most lines do not multiply out, the columns mean something else."""
        found = tuple(filter(None, self._miscalculated[:count]))
        return found if 2 * len(found) <= count + 1 else ()

    def _as_printed(self, line: LineItem, row: int) -> LineItem | None:
        """The line with its quantity and price, if nothing else in its row explains its amount."""
        cells = self._sheet.rows[row]
        factors = [self._under(column, cells[:-1]) for column in ("quantity", "unit_price")]
        if not (line.amount and self.is_plain) or [len(under) for under in factors] != [1, 1]:
            return None
        at = [under[0] for under in factors]
        rest = [c for c in cells[min(c.column for c in at) : -1] if c not in at and not find_rates(c.text)]
        quantity, price = (parse_amount(cell.text, self._mark) for cell in at)
        headings = lexicon("amounts").tags(self._sheet.row_text(self._heading))
        if not quantity or not price or at[0] is at[1] or rest or "discount" in headings:
            return None
        rates = {rate for cell in self._sheet.cells for rate in find_rates(cell.text)}
        factors_allowed = {*_PER_UNITS, *(1 + sign * rate / 100 for rate in rates for sign in (1, -1))}
        slack = (abs(quantity) + abs(price) * (quantity % 1 != 0)) * CENT / 2 + CENT  # both may be rounded
        product, amount = abs(quantity * price), abs(line.amount)
        if any(
            min(abs(product * f - amount), abs(product / f - amount)) <= slack for f in factors_allowed if f
        ):
            return None
        if find_dates(" ".join(map(self._sheet.row_text, range(row, min(row + 2, len(self._sheet.rows)))))):
            return None  # a price for a month may be charged for part of one
        return line.model_copy(update={"quantity": quantity, "unit_price": price})

    def _under(self, column: str, cells: list[PageCell]) -> list[PageCell]:
        heading = self.columns.get(column)
        min_overlap = -0.03 if column == "amount" else 0
        return [cell for cell in cells if heading and cell.overlap(heading) > min_overlap]

    def _line(self, in_row: list[PageAmount]) -> LineItem | None:
        if "amount" in self.columns:
            in_row = [one for one in in_row if self._under("amount", [one.cell])]
        if not in_row:
            return None
        amount = in_row[-1]
        cells = [*reversed(self._sheet.left(amount.cell)), amount.cell]
        value = -amount.abs if amount.role == "discount" else amount.value
        line = LineItem(description=self._description(cells), amount=value)
        numbers = [(abs(n.value), c) for c in cells for n in find_numbers(without_dates(c.text), self._mark)]
        # Nearest the amount first, since a row may open with its own number.
        for (price, at), (quantity, _) in itertools.combinations(reversed(numbers[-7:-1]), 2):
            if amount.abs and is_close(price * quantity, amount.abs):
                is_count = price == price.to_integral_value() and _decimals(price) < _decimals(quantity)
                if self._under("quantity", [at]) or (is_count and not self._under("unit_price", [at])):
                    price, quantity = quantity, price
                line.quantity, line.unit_price = quantity, price.copy_sign(value)
                break
        is_headed = self.columns.get("amount") is not self.columns.get("unit_price")
        self.may_list_prices |= len(numbers) > 1 and line.unit_price is None and not is_headed
        return line

    def _description(self, cells: list[PageCell]) -> str | None:
        last = cells[-1].text
        start = next((n.start for n in find_numbers(last, self._mark) if n.is_money), len(last))
        others = [c for c in cells[:-1] if not self._under("quantity", [c]) or _letter_count(c.text) > 8]
        text = max([*(cell.text for cell in others), last[:start].strip()], key=_letter_count)
        if _letter_count(text) >= 3:
            return text
        # An item's name may stand over its numbers or under them. The first item shows which.
        over, under = (self._description_in(cells[0].row + step) for step in (-1, 1))
        if self._named_below is None:
            self._named_below = over is None or (self._heading < 0 and under is not None and ":" in over)
        return under if self._named_below else over

    def _description_in(self, row: int) -> str | None:
        if not self._heading < row < len(self._sheet.rows) or self._amounts.in_row(row):
            return None
        text = max((cell.text for cell in self._sheet.rows[row]), key=_letter_count, default="")
        is_name = lexicon("columns").unknown_words(text) and "contact" not in lexicon("parties").tags(text)
        return text if is_name and _letter_count(text) >= 3 else None


def _has_own_words(amount: PageAmount) -> bool:
    return bool(lexicon("amounts").unknown_words(amount.label))


def _counts_units(amount: PageAmount) -> bool:
    return "quantity" in lexicon("columns").tags(amount.label)


def _decimals(number: Decimal) -> int:
    return len(str(number).partition(".")[2])


def _letter_count(text: str) -> int:
    return sum(map(len, words(currency_pattern().sub("", text))))
