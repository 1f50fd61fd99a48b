"""A document's summary of its tax: rows that each give a rate with its net or gross amount and its tax."""

import functools
import itertools
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from queueloop.builtin.invoices.amounts import find_numbers, find_rates
from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.lexicon import lexicon
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.party_countries import find_party_countries
from queueloop.builtin.invoices.schema import Tax
from queueloop.builtin.invoices.tax_countries import implied_rate
from queueloop.builtin.invoices.tax_parts import MAX_ROUNDING, gross_of

MAX_RATE = 40
_MAX_ROWS = 10  # the last ones, since a summary follows the lines
_MAX_RATES = 5
_MAX_AMOUNTS_IN_A_ROW = 6
_HEADING_ROWS = 6


@functools.lru_cache(maxsize=8)
def stated_rates(page: PageAnalysis) -> Sequence[Decimal]:
    """The percentages in rows that name a tax."""
    texts = (text for text in page.layout.row_texts if "%" in text and "tax" in lexicon("amounts").tags(text))
    return list(dict.fromkeys(rate for text in texts for rate in find_rates(text) if rate <= MAX_RATE))


def possible_rates(page: PageAnalysis) -> list[Decimal]:
    """The positive rates that a document may charge, the likeliest first."""
    return list(dict.fromkeys([*filter(None, stated_rates(page)), *find_party_countries(page).rates]))


def find_rate_table(page: PageAnalysis, total: Decimal, tax: Decimal | None) -> list[Tax]:
    """The rows at positive rates that give the tax, or where that is not known, the total."""
    rows, rates = sorted({amount.row for amount in page.amounts.all}, reverse=True), possible_rates(page)
    found = (part for row in rows for part in _parts_in_row(page, row, rates))
    parts = list({(p.rate, p.base, p.amount): p for p in itertools.islice(found, _MAX_ROWS)}.values())
    untaxed = _zero_rate_amounts(page) if parts else set()
    choices = [
        (total - gross_of(chosen), chosen)
        for count in range(1, _MAX_RATES + 1)
        for chosen in itertools.combinations(reversed(parts), count)
        if len({part.rate for part in chosen}) == count
        if tax is None or is_close(sum_of(part.amount for part in chosen), tax)
    ]
    for rest, chosen in sorted(choices, key=lambda choice: abs(choice[0])):
        if abs(rest) <= MAX_ROUNDING or (rest > 0 and tax) or any(is_close(rest, one, 5) for one in untaxed):
            return list(chosen)
    return []


def _parts_in_row(page: PageAnalysis, row: int, known: Collection[Decimal]) -> Iterator[Tax]:
    values = [amount.abs for amount in page.amounts.in_row(row)[-_MAX_AMOUNTS_IN_A_ROW:] if amount.abs]
    if len(values) < 2 or not _is_about_tax(page, row, values):
        return
    text = page.layout.row_text(row)
    bare = {number.value for number in find_numbers(text, page.decimal_mark)} & {*known}
    printed = {rate for rate in find_rates(text) if 0 < rate <= MAX_RATE} or bare
    for tax, other in itertools.combinations(sorted(values), 2):
        # With all three amounts in the row, the rate may be given by a code.
        if other + tax in values and (rate := implied_rate(other, tax, printed or known)):
            yield Tax(rate=rate, base=other, amount=tax)
            return
    for tax, other in itertools.combinations(sorted(values), 2):
        for base in (other, other - tax):
            if rate := implied_rate(base, tax, printed - {tax}):
                yield Tax(rate=rate, base=base, amount=tax)


def _is_about_tax(page: PageAnalysis, row: int, values: Sequence[Decimal]) -> bool:
    """A discount is a percentage too. A scan may lose the heading, so a full row does without one."""
    texts = page.layout.row_texts
    if "discount" in lexicon("amounts").tags(texts[row]):
        return False
    is_full = any(one + other in values for one, other in itertools.combinations(values, 2))
    above = texts[max(row - _HEADING_ROWS, 0) : row + 1]
    return (is_full and "%" in texts[row]) or any("tax" in lexicon("amounts").tags(text) for text in above)


def _zero_rate_amounts(page: PageAnalysis) -> set[Decimal]:
    """The amounts that share a row with a rate or a tax of zero."""
    rows = {amount.row for amount in page.amounts.all if amount.rate == 0 or not amount.abs}
    return {amount.abs for row in rows for amount in page.amounts.in_row(row) if amount.abs}
