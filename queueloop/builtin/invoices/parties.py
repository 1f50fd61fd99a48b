"""Finding the vendor and the customer."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.address_blocks import AddressBlock, find_address_blocks, paragraph
from queueloop.builtin.invoices.amount_roles import has_money, is_item_heading
from queueloop.builtin.invoices.company_names import (
    SEPARATORS,
    as_name,
    is_address,
    legal_form,
    name_key,
    names_related,
    names_resemble,
    same_name,
)
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, rank
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold, lexicon, words

_DOMAIN = regex.compile(
    r"(?:@|www\.|//|(?<![\w.-])(?=[\w-]+\.(?:com|net|io)/))"
    r"(?:[\w-]+\.)*?([\w-]{3,})\.(?:com?\.|org\.)?[a-z]{2,8}(?![\w.]*\w)"
)
_TITLE_FROM = regex.compile(r"^.{0,30}\d (?:from|von) (?=\p{Lu})")  # "Invoice 17 from Acme Ltd"
_HEADER_ROWS = 16
_MAX_NAMES = 60

# Weights of the signals that a name is the vendor's. Each counts once, however often it is seen.
_WEIGHTS = {
    "labelled": 6,
    "sender line": 3,
    "domain": 3,
    "legal form": 2.5,
    "first": 2.5,
    "lead-in": 2,
    "large": 1.5,
    "contact": 1.5,
    "footer": 1.5,
    "address": 1.5,
    "tax id": 1,
    "trade": 1,
    "repeated": 0.5,
    "logo": -1,
    "lower case": -2,
    "second line": -2,
    "under a sender line": -4,
    "bank": -5,
}


@dataclass(frozen=True)
class Parties:
    vendor: Guess[str]
    customer: str | None
    vendor_cells: frozenset[PageCell]
    customer_cells: frozenset[PageCell]


def find_parties(layout: Layout, company: str) -> Parties:
    """`company` is the user's own name, if they gave it."""
    blocks = find_address_blocks(layout)
    theirs = sorted((block for block in blocks if block.party != "vendor"), key=lambda block: block.party)
    customer_cells = {cell for block in theirs for cell in block.cells}
    customers = [block.name for block in theirs if block.name]
    mentions = [(block.name, block.cells[0]) for block in blocks if block.party == "vendor" and block.name]
    mentions += [(name, c) for c in layout.cells if c not in customer_cells for name in _names(layout, c)]
    scored = _score(layout, blocks, mentions, customer_cells)
    scored = [one for one in scored if not any(same_name(one.value, name) for name in customers)]

    addressee = None
    if company and not customers:
        addressee = next((one for one in scored if same_name(one.value, company)), None)
        # With a letterhead of its own, the user's company is the issuer.
        addressee = addressee if addressee and (addressee is not scored[0] or addressee.score < 9) else None
    vendor = _choose(layout, [one for one in scored if one is not addressee])
    if not customers and (addressee := addressee or _addressee(layout, scored, vendor)) and addressee.cell:
        customers.append(addressee.value)
        customer_cells.update(paragraph(layout, addressee.cell) if vendor.sure else ())
    own = [cell for name, cell in mentions if vendor.value and same_name(name, vendor.value)][:4]
    vendor_cells = frozenset(line for cell in own for line in paragraph(layout, cell))
    customer = next(iter(customers), None)
    return Parties(vendor, customer, vendor_cells, frozenset(customer_cells - vendor_cells))


def _names(layout: Layout, cell: PageCell) -> Iterator[str]:
    """The names in a cell. In the body of a page, one needs a legal form or an address."""
    lead_in = next((p for p in lexicon("parties").find(cell.text) if "lead_in" in p.tags), None)
    text = cell.text[lead_in.end :].strip(" :!") if lead_in else cell.text
    text = _TITLE_FROM.sub("", text)
    over = next(layout.above(cell, within=0.8), None)
    if over and _continues(over.text, text):
        text = f"{over.text} {text}"
    is_value = any(c.text.endswith(":") for c in layout.left(cell)[:1]) or has_money(layout.rows[cell.row])
    # A street or a district stands under a name or another line of the address.
    in_address = over is not None and (is_address(over.text) or (text[:1].isdigit() and as_name(over.text)))
    in_header = cell.row < _HEADER_ROWS and cell.page == 1
    is_prominent = in_header or _in_footer(layout, cell) or _has_address(layout, cell)
    stands_out = is_prominent and not (is_value or in_address)
    unlabelled = text.partition(": ")[2] if ": " in text and legal_form(text) else text
    for index, part in enumerate(SEPARATORS.split(unlabelled)):
        first, _, rest = part.partition(", ")
        name = as_name(first if is_address(rest) and len(words(rest)) > 0 and not legal_form(part) else part)
        name = name or as_name(_without_title(part))
        if name and (legal_form(name) or (index == 0 and (lead_in or stands_out or _is_sender_line(text)))):
            yield name


def _continues(over: str, text: str) -> bool:
    """Whether a cell is the second line of a name, such as "Pty Ltd" or "& Sons"."""
    known = lexicon("parties")
    is_form = "legal_form" in known.tags(text) and all(len(word) < 2 for word in known.unknown_words(text))
    return (is_form or text.startswith("&") or over.endswith("&")) and as_name(over.rstrip("& ")) is not None


def _without_title(text: str) -> str:
    titles = [phrase for phrase in lexicon("titles").find(text) if phrase.tags != {"beside"}]
    return text[: titles[-1].start] if titles and titles[-1].end == len(text) else ""


def _end_of_header(layout: Layout) -> int:
    """The first row with an item or an amount."""
    for row in range(min(len(layout.rows), 2 * _HEADER_ROWS)):
        if is_item_heading(layout, row) or has_money(layout.rows[row]):
            return row
    return 2 * _HEADER_ROWS


def _in_footer(layout: Layout, cell: PageCell) -> bool:
    return cell.box[1] > 0.85 and cell.row >= 8 and not layout.is_narrow


def _has_address(layout: Layout, cell: PageCell) -> bool:
    """Whether an address follows, with no other name between."""
    for line in paragraph(layout, cell)[1:4]:
        if ":" not in line.text and is_address(line.text):
            return True
        if as_name(line.text) and not regex.search(r"\d", line.text) and not legal_form(cell.text):
            return False
    return False


def _score(
    layout: Layout,
    blocks: list[AddressBlock],
    mentions: list[tuple[str, PageCell]],
    customer_cells: set[PageCell],
) -> list[ValueCandidate[str]]:
    texts = (cell.text.lower() for cell in layout.cells if cell not in customer_cells)
    domains = {fold(domain) for text in texts for domain in _DOMAIN.findall(text)}
    labelled = {name_key(block.name) for block in blocks if block.party == "vendor" and block.name}
    grouped: dict[str, list[tuple[str, PageCell]]] = {}
    for name, cell in mentions:
        grouped.setdefault(name_key(name), []).append((name, cell))
    in_order = sorted(grouped, key=lambda key: min((cell.row, cell.column) for _, cell in grouped[key]))
    first = next((key for key in in_order if not _is_lower_case_noise(grouped[key][0][0])), None)
    scored = []
    for key in in_order[:_MAX_NAMES]:
        signals = {signal for name, cell in grouped[key][:6] for signal in _signals(layout, name, cell)}
        seen = {
            "labelled": key in labelled,
            "domain": any(_is_domain_of(domain, key) for domain in domains),
            "first": key == first and min(cell.row for _, cell in grouped[key]) < 8,
            "repeated": len({cell for _, cell in grouped[key]}) > 1,
        }
        signals.update(signal for signal, holds in seen.items() if holds)
        name, cell = max(grouped[key], key=lambda one: (legal_form(one[0]) is not None, one[1].confidence))
        scored.append(ValueCandidate(name, sum(_WEIGHTS[signal] for signal in signals), cell))
    return sorted(scored, key=lambda candidate: -candidate.score)


def _is_lower_case_noise(name: str) -> bool:
    return name.islower() and (" " in name or len(name) <= 3) and not legal_form(name)


def _is_domain_of(domain: str, key: str) -> bool:
    short, long = sorted((domain, key), key=len)
    is_most_of = 2 * len(short) > len(long) and short in long
    return short == long or (len(short) >= 4 and (long.startswith(short) or is_most_of))


def _is_sender_line(text: str) -> bool:
    """A name and a whole address in one line, as over an envelope's window or in a footer."""
    first, *rest = regex.split(rf"{SEPARATORS.pattern}|, ", text)
    return len(rest) >= 2 and as_name(first) is not None and any(map(is_address, [" ".join(rest), *rest]))


def _signals(layout: Layout, name: str, cell: PageCell) -> Iterator[str]:
    known = lexicon("parties")
    under = [line.text for line in paragraph(layout, cell)[1:]]
    over = [line.text for line in itertools.islice(layout.above(cell, within=3), 1) if cell.box[1] < 0.4]
    is_letter = not layout.is_narrow
    seen = {
        "legal form": legal_form(name) is not None,
        "sender line": is_letter and cell.text.startswith(name) and _is_sender_line(cell.text),
        "large": cell.height > 1.25 * layout.median_height and cell.row < 10,
        "address": _has_address(layout, cell),
        "contact": any("contact" in known.tags(text) or "@" in text for text in under),
        "tax id": any("tax_id" in lexicon("identifiers").tags(text) for text in under),
        "footer": _in_footer(layout, cell),
        "trade": "trade" in known.tags(name),
        "lead-in": "lead_in" in known.tags(cell.text),
        "logo": cell.confidence < 1 and not cell.ocr,  # often a part of the name, or a brand
        "lower case": _is_lower_case_noise(name),
        "second line": not legal_form(name)
        and not _has_address(layout, cell)
        and any(as_name(line.text) for line in itertools.islice(layout.above(cell, within=0.8), 1)),
        "bank": "bank" in known.tags(name) and cell.row > 3,
        "under a sender line": is_letter and any(_is_sender_line(t) and not t.startswith(name) for t in over),
    }
    return (signal for signal, holds in seen.items() if holds)


def _choose(layout: Layout, scored: list[ValueCandidate[str]]) -> Guess[str]:
    """Ranks the names. Those of one business count as one, under its fullest name."""
    merged: list[ValueCandidate[str]] = []
    for one in scored:
        index = next((n for n, kept in enumerate(merged) if _are_one_business(layout, kept, one)), None)
        if index is None:
            merged.append(one)
        elif not legal_form((kept := merged[index]).value):
            if legal_form(one.value):
                merged[index] = ValueCandidate(one.value, kept.score + _WEIGHTS["legal form"], one.cell)
            elif names_related(kept.value, one.value):
                is_longer = len(one.value) > len(kept.value)
                fuller = one if one.cell and is_longer and _has_address(layout, one.cell) else kept
                merged[index] = ValueCandidate(fuller.value, kept.score + 1, fuller.cell)
    return rank((one for one in merged if one.score > 0), min_score=3.5, margin=2)


def _are_one_business(layout: Layout, one: ValueCandidate[str], other: ValueCandidate[str]) -> bool:
    """A brand and its company: one name holds the other, or both head the same address."""
    if names_related(one.value, other.value):
        return True
    if one.cell is None or other.cell is None or bool(legal_form(one.value)) == bool(legal_form(other.value)):
        return False
    if one.cell.ocr and names_resemble(name_key(one.value), name_key(other.value)):
        return True  # a logo, misread
    upper, lower = sorted((one.cell, other.cell), key=lambda cell: cell.row)
    is_stacked = lower in paragraph(layout, upper)[1:2] and not is_address(upper.text)
    return is_stacked and _has_address(layout, lower)


def _addressee(
    layout: Layout, scored: list[ValueCandidate[str]], vendor: Guess[str]
) -> ValueCandidate[str] | None:
    """On a letter without labels, the other name with an address under it."""
    if vendor.value is None or vendor.cell is None or layout.is_narrow:
        return None
    end = _end_of_header(layout)
    letterhead = [] if _is_sender_line(vendor.cell.text) else paragraph(layout, vendor.cell)[:3]
    for one in sorted(scored, key=lambda one: (not legal_form(one.value), one.cell.row if one.cell else 0)):
        if one.cell and one.cell.row < end and one.cell not in letterhead and _has_address(layout, one.cell):
            lines = paragraph(layout, one.cell)
            if not names_related(one.value, vendor.value) and not any(vendor.value in c.text for c in lines):
                return one
    return None
