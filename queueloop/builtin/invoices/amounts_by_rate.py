"""A total that holds tax, as one part for each rate, zero included."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from queueloop.builtin.invoices.amounts import find_rates
from queueloop.builtin.invoices.arithmetic import sum_of
from queueloop.builtin.invoices.lexicon import lexicon
from queueloop.builtin.invoices.line_rates import rates_of_lines
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.party_countries import find_party_countries
from queueloop.builtin.invoices.rate_table import MAX_RATE, find_rate_table, possible_rates, stated_rates
from queueloop.builtin.invoices.schema import Tax
from queueloop.builtin.invoices.tax_countries import implied_rate
from queueloop.builtin.invoices.tax_parts import (
    MAX_ROUNDING,
    by_rate,
    gross_of,
    rounding_slack,
    untaxed_part,
    with_rounding,
)
from queueloop.builtin.invoices.untaxed_parts import (
    MAX_LINES,
    MAX_UNTAXED_LINES,
    untaxed_rest,
    with_noted_reason,
)

Readings = Iterator[list[Tax]]  # the surest first


def amounts_by_rate(
    page: PageAnalysis, total: Decimal, tax: Decimal | None, printed: Sequence[Tax]
) -> list[Tax]:
    """The parts that add up to a positive total, or none. `printed` are the taxes that give `tax`."""
    reader = _RateReader(page, total)
    readings = reader.without_tax() if tax is None else reader.with_tax(tax, printed)
    return next(filter(None, (reader.completed(parts) for parts in readings if parts)), [])


class _RateReader:
    def __init__(self, page: PageAnalysis, total: Decimal) -> None:
        self._page, self._total, self._rates = page, total, possible_rates(page)
        evidence = page.evidence_for(total)
        tips = {*(evidence.charges.added if evidence else ()), *page.amounts.with_role("tip")[-1:]}
        self._tip = sum_of(one.abs for one in tips)

    def with_tax(self, tax: Decimal, printed: Sequence[Tax]) -> Readings:
        page, total = self._page, self._total
        given = by_rate(printed, total, ()) if all(part.rate for part in printed) else []
        if all(part.base for part in printed) and abs(total - gross_of(given)) <= MAX_ROUNDING:
            yield given
        yield rates_of_lines(page, total, tax, self._rates)
        yield find_rate_table(page, total, tax)
        if len(given) > 1 or any(part.base for part in printed):
            yield self._with_printed_bases(given, printed)
        yield from self._at_one_rate(tax, [part.rate for part in given if part.rate][:1])
        if not self._has_other_rates(given):
            yield self._with_printed_bases(given, printed)

    def without_tax(self) -> Readings:
        """Where no sum on the page confirms a tax, the rates may."""
        for total in dict.fromkeys((self._total, self._total - self._tip)):
            yield find_rate_table(self._page, total, None)
        found = [one for one in self._page.amounts.with_role("tax") if 0 < 2 * one.abs < self._total]
        values = list(dict.fromkeys(one.abs for one in found))
        rated = list(dict.fromkeys((one.rate, one.abs) for one in found if one.rate))
        for tax in values[-2:]:
            yield rates_of_lines(self._page, self._total, tax, self._rates)
        if len(rated) > 1:
            yield self._at_several_rates([Tax(rate=rate, amount=tax) for rate, tax in rated])
        elif len(values) == 1:
            yield from self._at_one_rate(values[0], [rate for rate, _ in rated])
        elif not values and not self._tip:
            yield self._included()

    def _at_several_rates(self, printed: Sequence[Tax]) -> list[Tax]:
        """Taxes that a total contains, if they leave nothing of it but a line or two."""
        if len({part.rate for part in printed}) < len(printed):
            return []
        parts = self._with_printed_bases(by_rate(printed, self._total, ()), printed)
        left = self._total - gross_of(parts)
        rest = min({0 * left, *self._possible_rests()}, key=lambda rest: abs(left - rest))
        return with_rounding(parts, left - rest) if abs(left - rest) <= MAX_ROUNDING else []

    def completed(self, parts: list[Tax]) -> list[Tax]:
        """With what is left of the total as rounding, or as parts without tax."""
        rest = self._total - gross_of(parts)
        if rest < -MAX_ROUNDING:
            return []
        if rest <= MAX_ROUNDING:
            parts = with_rounding(parts, rest)
        elif abs(rest - self._tip) <= MAX_ROUNDING:
            parts = [*with_rounding(parts, rest - self._tip), untaxed_part(self._tip, "outside_scope")]
        else:
            tip = self._tip if self._tip < rest else 0 * rest
            parts = [*parts, *untaxed_rest(self._page, rest - tip), untaxed_part(tip, "outside_scope")]
        return by_rate(with_noted_reason(self._page, [part for part in parts if part.base]), self._total, ())

    def _at_one_rate(self, tax: Decimal, labelled: Sequence[Decimal]) -> Readings:
        """The tax as that of all the net amount, or of all but a tip or a few lines."""
        net, amounts = self._total - tax, self._page.amounts.all
        on_page = {
            one.rate for one in amounts if one.rate and one.rate <= MAX_RATE and one.role != "discount"
        }
        # A label may give the rate of each of two taxes, and so less than their sum.
        higher = [rate for rate in self._rates if rate >= max(labelled, default=0)]
        tables = (labelled, higher) if labelled else (stated_rates(self._page), self._rates, on_page)
        for base in (net, net - self._tip):
            if rate := next(filter(None, (implied_rate(base, tax, rates) for rates in tables)), None):
                yield [Tax(rate=rate, base=base, amount=tax)]
        rates = labelled or self._rates[:1]
        bases = {net - rest for rest in self._possible_rests() if implied_rate(net - rest, tax, rates)}
        if len(bases) == 1 or (bases and labelled):
            yield [Tax(rate=rates[0], base=_nearest(bases, rates[0], tax), amount=tax)]

    def _possible_rests(self) -> set[Decimal]:
        lines = [abs(line.amount) for line in self._page.table.lines if line.amount]
        lines += {one.abs for one in self._page.amounts.with_role("charge", "tip")} - {*lines}
        counts = range(1, MAX_UNTAXED_LINES + 1) if len(lines) <= MAX_LINES else ()
        return {sum_of(chosen) for count in counts for chosen in itertools.combinations(lines, count)}

    def _has_other_rates(self, given: Sequence[Tax]) -> bool:
        """Whether lines are at a rate that the tax's label leaves out, so that the rest is not untaxed."""
        on_lines = {one.rate for one in self._page.amounts.all if one.role is None}
        return bool(on_lines & {*find_party_countries(self._page).rates} - {part.rate for part in given})

    def _with_printed_bases(self, given: Sequence[Tax], printed: Sequence[Tax]) -> list[Tax]:
        """A base that is worked out from a rounded tax may be off by some cents."""
        values, known = {one.abs for one in self._page.amounts.all}, {part.base for part in printed}
        slack = rounding_slack(len(self._page.table.lines))
        parts = [part.model_copy() for part in given]
        for part in parts:
            if part.base not in known and part.rate and part.amount:
                fitting = [one for one in values if implied_rate(one, part.amount, [part.rate])]
                part.base = _nearest(fitting, part.rate, part.amount) if fitting else part.base
        for part in parts:
            rest = self._total - gross_of(parts)
            if part.base and part.base not in values and part.rate and abs(rest) * part.rate / 100 <= slack:
                part.base += rest
        return parts

    def _included(self) -> list[Tax]:
        """A small bill may say only that its total includes tax, and give one rate."""
        texts, total = self._page.layout.row_texts, self._total
        rated = {rate: row for row, text in enumerate(texts) for rate in find_rates(text)}
        if len(rated) != 1 or not any(0 < rate <= MAX_RATE for rate in rated):
            return []
        ((rate, row),) = rated.items()
        amounts = {one.abs for one in self._page.amounts.in_row(row)}
        is_on_total = amounts == {total} and rate in find_party_countries(self._page).rates
        if amounts - {total} or not any(map(_says_included, texts if is_on_total else [texts[row]])):
            return []
        tax = (total * rate / (100 + rate)).quantize(total)
        return [Tax(rate=rate, base=total - tax, amount=tax)] if tax else []


def _nearest(bases: Iterable[Decimal], rate: Decimal, tax: Decimal) -> Decimal:
    return min(bases, key=lambda base: (abs(base * rate / 100 - tax), base))


def _says_included(text: str) -> bool:
    """In a few words, since a longer sentence may be about a fee."""
    tags = lexicon("amounts").tags(text) | lexicon("untaxed").tags(text)
    is_short = len(lexicon("amounts").unknown_words(text)) <= 3
    return "tax" in tags and is_short and bool(tags & {"including", "contained", "included"})
