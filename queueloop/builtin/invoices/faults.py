"""What can be wrong with each main field of a result, or too doubtful to pass."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.arithmetic import close, sum_of
from queueloop.builtin.invoices.figures import TOTALS, Figure, has_money
from queueloop.builtin.invoices.names import is_address, is_all_labels, related, resembles, same_name
from queueloop.builtin.invoices.reading import Reading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.builtin.invoices.sheet import Spot
from queueloop.builtin.invoices.survey import Survey
from queueloop.builtin.invoices.totals import Total
from queueloop.builtin.invoices.wording import fold, is_prose, lexicon

_NO_SUM = "The amounts do not add up:"


@dataclass(frozen=True)
class Fault:
    reason: str  # one sentence, for the model and for the person
    options: tuple[str, ...] = ()  # where they differ from the guess's
    for_a_person: bool = False  # no model can mend it


def _doubt(reading: Reading, field: str, value: object, reason: str) -> Fault | None:
    """A doubt of the rules ends when a named model has read the page, or the local one agrees with them."""
    guess, item = reading.guess(field), reading.item
    if item.author == "model" and not reading.page.sheet.instructions:
        return None
    was_offered = (
        item.author == "local model" and item.proposal is not None and field in item.proposal.choices
    )
    return None if value == guess.value and (guess.sure or was_offered) else Fault(reason)


def _document_type(result: Invoice, reading: Reading) -> Fault | None:
    guess, kind = reading.guess("document_type"), result.document_type
    # Only the sign and whether it is booked matter. An invoice and a receipt are booked alike.
    alike = all((kind in group) == (guess.value in group) for group in (BOOKED_TYPES, ("credit_note",)))
    if guess.sure and not alike:
        return Fault(f"The document reads as {guess.value}, not {kind}.", (str(guess.value), kind))
    return _doubt(reading, "document_type", guess.value if alike else kind, "Its title is not clear.")


def _vendor(result: Invoice, reading: Reading) -> Fault | None:
    name, guess, page = result.vendor, reading.guess("vendor"), reading.page
    if not name:
        return Fault("No vendor's name was found.")
    if reading.is_own_company(name):
        return Fault(f"{name} is your own company.")
    customer = result.customer if reading.exact else page.parties.customer
    # Without a label the customer is only the other name on the page, and the two may be swapped.
    if customer and same_name(name, customer) and (guess.sure or name not in guess.values):
        return Fault(f"{name} is the customer, not the vendor.")
    is_misread = resembles if guess.spot and guess.spot.ocr else same_name
    if not any(related(name, printed) or is_misread(name, printed) for printed in guess.values):
        spot = page.sheet.locate(name)
        if spot is None:
            return Fault(f"The name {name} is not on the page.")
        if is_all_labels(name):
            return Fault(f"{name} is a label, not a name.")
        if guess.sure and _is_mention(name, spot, page):
            return Fault(f"The document is from {guess.value}, and only mentions {name}.")
    return _doubt(reading, "vendor", name, "The vendor's name is not clear.")


def _is_mention(name: str, spot: Spot, page: Survey) -> bool:
    """Whether a name stands where no vendor's does: in a sentence, an item, or another's address."""
    is_imprint = fold(spot.text).startswith(fold(name)) and is_address(spot.text)
    return (
        (is_prose(spot.text) and not is_imprint)
        or spot in page.parties.customer_spots
        or has_money(page.sheet.rows[spot.row])
        or "bank" in lexicon("parties").tags(f"{name} {spot.text.partition(':')[0]}")
    )


def _invoice_number(result: Invoice, reading: Reading) -> Fault | None:
    number, guess = result.invoice_number, reading.guess("invoice_number")
    if not number:
        is_optional = result.document_type == "receipt" or (reading.item.author == "model" and not guess.sure)
        return None if is_optional else Fault("No number was found.", ("none",))
    if not any(fold(number) == fold(printed) for printed in guess.values):
        if reading.page.sheet.locate(number) is None:
            return Fault(f"The number {number} is not on the page.")
        is_typed_invoice = result.document_type != "receipt" and not (guess.spot and guess.spot.ocr)
        is_labelled = guess.sure and (reading.page.is_numbered or is_typed_invoice)
        if is_labelled and not _is_same_number(number, guess.value or ""):
            return Fault(f"The page labels {guess.value} as its number, not {number}.")
    return _doubt(reading, "invoice_number", number, "The number is not clear.")


def _is_same_number(given: str, read: str) -> bool:
    """The rules may have read too little of a number, a word too much, or a prefix that can be left out."""
    parts = [fold(part) for part in read.split() if any(map(str.isdigit, part))]
    unprefixed = fold(read).lstrip(string.ascii_lowercase)
    return unprefixed in fold(given) or fold(given) in parts


def _issue_date(result: Invoice, reading: Reading) -> Fault | None:
    day, guess = result.issue_date, reading.guess("issue_date")
    if day is None:
        return Fault("No date of issue was found.")
    if reading.exact:
        return None
    readings = reading.readings_of(day)
    if not readings:
        return Fault(f"The date {day} is not on the page, as this document writes its dates.")
    if len(readings) > 1:
        spelled = " or ".join(f"{one.day} {one:%B %Y}" for one in readings)
        return Fault(f"The date can be read as {spelled}.", tuple(map(str, readings)), for_a_person=True)
    score = next(candidate.score for candidate in guess.candidates if candidate.value == day)
    is_of_an_item = score < 1 and not (guess.spot and guess.spot.ocr)
    if guess.sure and (guess.candidates[0].score - score >= 3 or is_of_an_item):
        return Fault(f"The page gives {guess.value} as its date of issue, and {day} for something else.")
    return _doubt(reading, "issue_date", day, "The date is not clear.")


def _total(result: Invoice, reading: Reading) -> Fault | None:
    if result.total is None:
        return Fault("No total was found.")
    if reading.exact:
        return _exact_sums(result, result.total)
    total, guess = abs(result.total), reading.guess("total")
    if total != guess.value and (fault := _other_total(total, reading)):
        return fault
    if reading.page.sheet.cut_off and not (guess.sure and total == guess.value):
        return Fault("Part of the document was not read, and the total may be there.", for_a_person=True)
    fault = _printed_subtotal(total, reading) or _printed_lines(total, reading)
    return fault or _doubt(reading, "total", total, "No other amount confirms the total.")


def _other_total(total: Decimal, reading: Reading) -> Fault | None:
    """Why a model's total cannot replace the one that the rules read."""
    guess, page = reading.guess("total"), reading.page
    printed = [figure for figure in page.ledger.figures if figure.size == total]
    is_misread = total in guess.values and not printed
    if not (printed or is_misread or page.sheet.holds_number(total)):
        return Fault(f"The amount {total} is not on the page.")
    has_own_row = any(t.figure.role in TOTALS and not t.figure.spot.is_sentence for t in page.totals[:1])
    if printed and all(f.spot.is_sentence and (f.role is None or has_own_row) for f in printed):
        return Fault(f"The amount {total} stands only in a sentence, and not as the total.")
    if not page.totals:
        return None
    best, evidence = page.totals[0], reading.evidence_for(total)
    is_named = evidence is not None and evidence.figure.role is not None
    is_net = evidence is not None and (evidence.interim or evidence.figure.role == "net")
    is_outweighed = guess.sure and (best.proven or not is_named or not best.figure.spot.ocr)
    if is_outweighed or (is_net and not best.interim) or _is_part(printed, best):
        return Fault(f"The amounts on the page lead to a total of {guess.value}, not {total}.")
    return None


def _is_part(printed: list[Figure], best: Total) -> bool:
    """Whether an amount is printed only as an item, a tax or the like of a larger sum."""
    if not printed or any(one.role in (*TOTALS, "paid") or one.size > best.figure.size for one in printed):
        return False
    return best.proven or all(one.role and not one.in_column and not one.spot.ocr for one in printed)


def _printed_subtotal(total: Decimal, reading: Reading) -> Fault | None:
    evidence = reading.evidence_for(total)
    if evidence is None or (net := evidence.unexplained_net) is None or (net.spot.ocr and evidence.proven):
        return None
    terms = [term for term in reading.page.ledger.between(net, evidence.figure) if term.role]
    # Only sums that were surely read rightly hold back a named model's total.
    is_plain = bool(terms) or (evidence.figure.row - net.row <= 2 and not net.spot.ocr)
    if reading.item.author == "model" and not is_plain:
        return None
    made = net.size + sum_of(-t.size if t.role in ("discount", "withheld") else t.size for t in terms)
    parts = "".join(f" with {term.role} {term.size}" for term in terms[:3])
    reason = f"{_NO_SUM} the subtotal {net.size}{parts} makes {made}, but the total says {total}."
    return Fault(reason, (str(total), str(made)), for_a_person=not net.spot.ocr)


def _printed_lines(total: Decimal, reading: Reading) -> Fault | None:
    table = reading.page.table
    if table.misses is None or (reading.item.author == "model" and not table.multiplies_out):
        return None
    reason = f"{_NO_SUM} the lines make {abs(table.sum)}, but the page says {table.misses.size}."
    return Fault(reason, (str(total),), for_a_person=table.multiplies_out)


def _exact_sums(result: Invoice, total: Decimal) -> Fault | None:
    if (net := result.net) is None:
        return None
    made, lines = net + (result.tax or 0), sum_of(line.amount for line in result.lines)
    if not close(made, total):
        reason = f"{_NO_SUM} net and tax make {made}, but the total says {total}."
        return Fault(reason, (str(abs(total)), str(abs(made))))
    if result.lines and not close(lines, net, cents=len(result.lines)):
        return Fault(f"{_NO_SUM} the lines make {lines}, but the net amount says {net}.")
    return None


def _currency(result: Invoice, reading: Reading) -> Fault | None:
    guess = reading.guess("currency")
    if result.currency is None:
        return Fault("The document names no currency.")
    is_printed = any(figure.sign for figure in reading.page.ledger.figures)
    if guess.values and result.currency not in guess.values and (is_printed or guess.sure):
        return Fault(f"The page points to {' or '.join(guess.options)}, not {result.currency}.")
    return _doubt(reading, "currency", result.currency, "The currency is not clear.")


def _category(result: Invoice, reading: Reading) -> Fault | None:
    names = tuple(reading.options.categories)
    if result.category not in names:
        return Fault(f"The categories are {', '.join(names)}.")
    doubt = _doubt(reading, "category", result.category, "No category fits clearly.")
    # As a Finding it would be asked before the other checks' questions.
    return doubt and Fault(doubt.reason, tuple(reading.guess("category").values[:6]), for_a_person=True)


FAULTS: dict[str, Callable[[Invoice, Reading], Fault | None]] = {
    "document_type": _document_type,
    "vendor": _vendor,
    "total": _total,
    "issue_date": _issue_date,
    "invoice_number": _invoice_number,
    "currency": _currency,
    "category": _category,
}
