"""What speaks against a total: sums that do not hold, and amounts that have no role."""

import itertools
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from queueloop.builtin.invoices.amount_roles import PageAmount
from queueloop.builtin.invoices.amounts import find_rates
from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.layout import CLEAR_PRINT
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.totals import TotalCandidate

BAD_SUM = "The amounts do not add up:"
_MAX_LINES_SEARCHED = 12


@dataclass(frozen=True)
class TotalDoubt:
    kind: Literal["subtotal", "lines", "line", "rate", "role", "witness", "misread"]
    reason: str
    options: tuple[Decimal, ...]  # the likeliest first
    is_fact: bool  # the page contradicts itself. Otherwise it may be misread, which a model can settle


def find_total_doubt(page: PageAnalysis, total: Decimal) -> TotalDoubt | None:
    if (evidence := page.evidence_for(total)) is None:
        return None
    checks = (_subtotal_doubt, _role_doubt, _lines_doubt, _line_doubt, _rate_doubt, _witness_doubt)
    return next(filter(None, (check(page, evidence) for check in checks)), None)


def _subtotal_doubt(page: PageAnalysis, total: TotalCandidate) -> TotalDoubt | None:
    net = total.unexplained_net
    is_borne_out = total.is_summed or total.is_paid
    if net is None or (is_borne_out and (net.cell.ocr or total.charges.carried)):
        return None
    terms = [term for term in page.amounts.between(net, total.amount) if term.role]
    lowering = ("discount", "withheld", "paid")
    computed = net.abs + sum_of(-term.abs if term.role in lowering else term.abs for term in terms)
    charged = net.abs + sum_of(
        -term.abs if term.role in lowering else term.abs
        for term in terms
        if term.role not in ("paid", "previous")
    )
    parts = "".join(f" with {term.role} {term.abs}" for term in terms[:3])
    reason = (
        f"{BAD_SUM} the subtotal {net.abs}{parts} makes {computed}, but the total says {total.amount.abs}."
    )
    is_plain = bool(terms) or total.amount.row - net.row <= 2
    return TotalDoubt("subtotal", reason, (total.value, charged), is_fact=is_plain and not net.cell.ocr)


def _role_doubt(page: PageAnalysis, total: TotalCandidate) -> TotalDoubt | None:
    if not total.charges.unclear:
        return None
    term = total.charges.unclear[0]
    amount, other = term.amount, total.value + term.value
    named = f"“{amount.label[:60]}” of {amount.abs}" if amount.label else f"The amount {amount.abs}"
    options = (total.value, other)
    return TotalDoubt("role", f"{named} may or may not be a charge of this document.", options, is_fact=False)


def _lines_doubt(page: PageAnalysis, total: TotalCandidate) -> TotalDoubt | None:
    table = page.table
    if table.mismatched_sum is None or total.charges.carried:
        return None
    reason = f"{BAD_SUM} the lines make {abs(table.sum)}, but the page says {table.mismatched_sum.abs}."
    return TotalDoubt("lines", reason, (total.value,), is_fact=table.multiplies_out)


def _line_doubt(page: PageAnalysis, total: TotalCandidate) -> TotalDoubt | None:
    if not page.table.miscalculated or not page.table.matched_sum:
        return None
    line = page.table.miscalculated[0]
    assert line.quantity is not None and line.unit_price is not None
    product = round(line.quantity * line.unit_price, 2)
    reason = (
        f"{BAD_SUM} {line.quantity} times {line.unit_price} is {product}, but the line says {line.amount}."
    )
    return TotalDoubt("line", reason, (total.value,), is_fact=True)


def _rate_doubt(page: PageAnalysis, total: TotalCandidate) -> TotalDoubt | None:
    addition = next((one for one in page.amounts.additions_to(total.amount) if one.taxes), None)
    if addition is None or (total.is_paid and total.amount.cell.ocr):
        return None
    for tax in addition.taxes:
        is_its_rate = not tax.in_column and len(find_rates(page.layout.row_text(tax.row))) == 1
        if (
            tax.rate
            and is_its_rate
            and not _has_base(page, tax, [*addition.running_sums, total.value - tax.abs])
        ):
            base = addition.start.abs + sum_of(t.value for t in addition.terms if t.amount.role == "discount")
            due = round(base * tax.rate / 100, 2)
            reason = f"{BAD_SUM} {tax.rate}% of {base} is {due}, but the tax says {tax.abs}."
            options = (
                (total.value, total.value - tax.abs + due) if len(addition.taxes) == 1 else (total.value,)
            )
            return TotalDoubt("rate", reason, options, is_fact=not tax.cell.ocr)
    return None


def _witness_doubt(page: PageAnalysis, total: TotalCandidate) -> TotalDoubt | None:
    """A total completes on agreement: the page must not point elsewhere, and a scan must bear it out."""
    seen, others = total.features, [one.value for one in page.totals if one.value != total.value]
    is_borne_out = total.is_summed or total.is_paid
    rivals = [one for one in page.totals if "tendered" in one.features and one.value not in (0, total.value)]
    is_carried_on = any(one.value == total.value and one.charges.carried for one in page.totals)
    if seen & {"computed", "one_digit_off"}:
        reason = "The printed total is one digit off what its net amount and tax make."
        return TotalDoubt("misread", reason, (total.value, *others[:1]), is_fact=False)
    if "tendered" not in seen and (
        rivals or ("added_to" in seen and not total.is_paid and not is_carried_on)
    ):
        reason = "The amounts under it lead to another total."
    elif not is_borne_out and seen & {"under_net", "shared_label", "subtotal"}:
        reason = "A larger amount may be the total."
    elif not is_borne_out and total.amount.cell.ocr and "rows<2" in seen and not _is_plain_slip(total):
        reason = "It was read once from a scan, and no other amount confirms it."
    else:
        return None
    return TotalDoubt("witness", reason, (total.value, *others[:1]), is_fact=False)


def _is_plain_slip(total: TotalCandidate) -> bool:
    """A card slip or a ticket prints one amount, so clear print has to do."""
    return "only_amount" in total.features and total.amount.cell.confidence >= CLEAR_PRINT


def _has_base(page: PageAnalysis, tax: PageAmount, sums: list[Decimal]) -> bool:
    """Whether a tax is its rate of a sum, of a printed amount, or of some of the lines and charges."""
    assert tax.rate
    lines = [abs(line.amount) for line in page.table.parsed if line.amount]
    slack = max(len(lines), 2)  # cents, as each line's tax may be rounded
    charges = [one.abs for one in page.amounts.near(tax, "charge", "discount")[:3]]
    parts = [*lines, *charges]
    if len(parts) > _MAX_LINES_SEARCHED or not page.table.matched_sum:
        # Some of the lines may be exempt, and which ones cannot be worked out.
        return tax.abs <= max(sums) * tax.rate / 100 + Decimal(slack) / 100
    some = (
        sum_of(chosen) for size in range(len(parts)) for chosen in itertools.combinations(parts, size + 1)
    )
    # A discount on the whole bill is shared among its taxed and untaxed lines.
    share = min(sums) / sums[0] if sums[0] else 1
    bases = itertools.chain(sums, (one.abs for one in page.amounts.all), some)
    return any(
        is_close(round(base * factor * tax.rate / 100, 2 if "." in str(tax.abs) else 0), tax.abs, cents=slack)
        for base in bases
        for factor in (1, share, 100 / (100 + tax.rate))
    )
