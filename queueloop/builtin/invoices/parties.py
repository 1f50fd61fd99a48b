"""Who issued a document, and to whom."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.blocks import Block, find_blocks, paragraph
from queueloop.builtin.invoices.figures import has_money, is_item_heading
from queueloop.builtin.invoices.guess import Candidate, Guess, rank
from queueloop.builtin.invoices.names import (
    PARTS,
    as_name,
    is_address,
    legal_form,
    name_key,
    related,
    resembles,
    same_name,
)
from queueloop.builtin.invoices.sheet import Sheet, Spot
from queueloop.builtin.invoices.wording import fold, lexicon, words

_DOMAIN = regex.compile(
    r"(?:@|www\.|//|(?<![\w.-])(?=[\w-]+\.(?:com|net|io)/))"
    r"(?:[\w-]+\.)*?([\w-]{3,})\.(?:com?\.|org\.)?[a-z]{2,8}(?![\w.]*\w)"
)
_TITLE_FROM = regex.compile(r"^.{0,30}\d (?:from|von) (?=\p{Lu})")  # "Invoice 17 from Acme Ltd"
_HEAD_ROWS = 16
_MOST_NAMES = 60

# What each sign adds to a name's claim to be the vendor's. A sign counts once, wherever it is seen.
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
    vendor_spots: frozenset[Spot]
    customer_spots: frozenset[Spot]


def find_parties(sheet: Sheet, company: str) -> Parties:
    """`company` is the user's own name, if they gave it."""
    blocks = find_blocks(sheet)
    theirs = sorted((block for block in blocks if block.side != "vendor"), key=lambda block: block.side)
    customer_spots = {spot for block in theirs for spot in block.spots}
    customers = [block.name for block in theirs if block.name]
    mentions = [(block.name, block.spots[0]) for block in blocks if block.side == "vendor" and block.name]
    mentions += [(name, s) for s in sheet.spots if s not in customer_spots for name in _names(sheet, s)]
    scored = _score(sheet, blocks, mentions, customer_spots)
    scored = [one for one in scored if not any(same_name(one.value, name) for name in customers)]

    addressee = None
    if company and not customers:
        addressee = next((one for one in scored if same_name(one.value, company)), None)
        # With a letterhead of its own, the user's company is the issuer.
        addressee = addressee if addressee and (addressee is not scored[0] or addressee.score < 9) else None
    vendor = _choose(sheet, [one for one in scored if one is not addressee])
    if not customers and (addressee := addressee or _addressee(sheet, scored, vendor)) and addressee.spot:
        customers.append(addressee.value)
        customer_spots.update(paragraph(sheet, addressee.spot) if vendor.sure else ())
    own = [spot for name, spot in mentions if vendor.value and same_name(name, vendor.value)][:4]
    vendor_spots = frozenset(line for spot in own for line in paragraph(sheet, spot))
    return Parties(
        vendor, next(iter(customers), None), vendor_spots, frozenset(customer_spots - vendor_spots)
    )


def _names(sheet: Sheet, spot: Spot) -> Iterator[str]:
    """The names in a cell. In the body of a page, one needs a legal form or an address."""
    lead_in = next((p for p in lexicon("parties").find(spot.text) if "lead_in" in p.tags), None)
    text = spot.text[lead_in.end :].strip(" :!") if lead_in else spot.text
    text = _TITLE_FROM.sub("", text)
    over = next(sheet.above(spot, within=0.8), None)
    if over and _continues(over.text, text):
        text = f"{over.text} {text}"
    is_value = any(left.text.endswith(":") for left in sheet.left(spot)[:1]) or has_money(
        sheet.rows[spot.row]
    )
    # A street or a district stands under a name or another line of the address.
    in_address = over is not None and (is_address(over.text) or (text[:1].isdigit() and as_name(over.text)))
    in_head = spot.row < _HEAD_ROWS and spot.page == 1
    stands_out = (in_head or _in_foot(sheet, spot) or _has_address(sheet, spot)) and not (
        is_value or in_address
    )
    for index, part in enumerate(
        PARTS.split(text.partition(": ")[2] if ": " in text and legal_form(text) else text)
    ):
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


def _end_of_head(sheet: Sheet) -> int:
    """The first row with an item or an amount."""
    for row in range(min(len(sheet.rows), 2 * _HEAD_ROWS)):
        if is_item_heading(sheet, row) or has_money(sheet.rows[row]):
            return row
    return 2 * _HEAD_ROWS


def _in_foot(sheet: Sheet, spot: Spot) -> bool:
    return spot.box[1] > 0.85 and spot.row >= 8 and not sheet.narrow


def _has_address(sheet: Sheet, spot: Spot) -> bool:
    """Whether an address follows, with no other name between."""
    for line in paragraph(sheet, spot)[1:4]:
        if ":" not in line.text and is_address(line.text):
            return True
        if as_name(line.text) and not regex.search(r"\d", line.text) and not legal_form(spot.text):
            return False
    return False


def _score(
    sheet: Sheet, blocks: list[Block], mentions: list[tuple[str, Spot]], customer_spots: set[Spot]
) -> list[Candidate[str]]:
    domains = {
        fold(d) for s in sheet.spots if s not in customer_spots for d in _DOMAIN.findall(s.text.lower())
    }
    labelled = {name_key(block.name) for block in blocks if block.side == "vendor" and block.name}
    grouped: dict[str, list[tuple[str, Spot]]] = {}
    for name, spot in mentions:
        grouped.setdefault(name_key(name), []).append((name, spot))
    in_order = sorted(grouped, key=lambda key: min((spot.row, spot.column) for _, spot in grouped[key]))
    first = next((key for key in in_order if not _is_scribble(grouped[key][0][0])), None)
    scored = []
    for key in in_order[:_MOST_NAMES]:
        signs = {sign for name, spot in grouped[key][:6] for sign in _signs(sheet, name, spot)}
        seen = {
            "labelled": key in labelled,
            "domain": any(_is_domain_of(domain, key) for domain in domains),
            "first": key == first and min(spot.row for _, spot in grouped[key]) < 8,
            "repeated": len({spot for _, spot in grouped[key]}) > 1,
        }
        signs.update(sign for sign, holds in seen.items() if holds)
        name, spot = max(grouped[key], key=lambda one: (legal_form(one[0]) is not None, one[1].confidence))
        scored.append(Candidate(name, sum(_WEIGHTS[sign] for sign in signs), spot))
    return sorted(scored, key=lambda candidate: -candidate.score)


def _is_scribble(name: str) -> bool:
    return name.islower() and (" " in name or len(name) <= 3) and not legal_form(name)


def _is_domain_of(domain: str, key: str) -> bool:
    short, long = sorted((domain, key), key=len)
    is_most_of = 2 * len(short) > len(long) and short in long
    return short == long or (len(short) >= 4 and (long.startswith(short) or is_most_of))


def _is_sender_line(text: str) -> bool:
    """A name and a whole address in one line, as over an envelope's window or in a footer."""
    first, *rest = regex.split(rf"{PARTS.pattern}|, ", text)
    return len(rest) >= 2 and as_name(first) is not None and any(map(is_address, [" ".join(rest), *rest]))


def _signs(sheet: Sheet, name: str, spot: Spot) -> Iterator[str]:
    known = lexicon("parties")
    under = [line.text for line in paragraph(sheet, spot)[1:]]
    over = [line.text for line in itertools.islice(sheet.above(spot, within=3), 1) if spot.box[1] < 0.4]
    is_letter = not sheet.narrow
    seen = {
        "legal form": legal_form(name) is not None,
        "sender line": is_letter and spot.text.startswith(name) and _is_sender_line(spot.text),
        "large": spot.height > 1.25 * sheet.usual_height and spot.row < 10,
        "address": _has_address(sheet, spot),
        "contact": any("contact" in known.tags(text) or "@" in text for text in under),
        "tax id": any("tax_id" in lexicon("identifiers").tags(text) for text in under),
        "footer": _in_foot(sheet, spot),
        "trade": "trade" in known.tags(name),
        "lead-in": "lead_in" in known.tags(spot.text),
        "logo": spot.confidence < 1 and not spot.ocr,  # often a part of the name, or a brand
        "lower case": _is_scribble(name),
        "second line": not legal_form(name)
        and not _has_address(sheet, spot)
        and any(as_name(line.text) for line in itertools.islice(sheet.above(spot, within=0.8), 1)),
        "bank": "bank" in known.tags(name) and spot.row > 3,
        "under a sender line": is_letter and any(_is_sender_line(t) and not t.startswith(name) for t in over),
    }
    return (sign for sign, holds in seen.items() if holds)


def _choose(sheet: Sheet, scored: list[Candidate[str]]) -> Guess[str]:
    """Ranks the names. Those of one business count as one, under its fullest name."""
    merged: list[Candidate[str]] = []
    for one in scored:
        index = next((n for n, kept in enumerate(merged) if _are_one_business(sheet, kept, one)), None)
        if index is None:
            merged.append(one)
        elif not legal_form((kept := merged[index]).value):
            if legal_form(one.value):
                merged[index] = Candidate(one.value, kept.score + _WEIGHTS["legal form"], one.spot)
            elif related(kept.value, one.value):
                fuller = (
                    one
                    if one.spot and len(one.value) > len(kept.value) and _has_address(sheet, one.spot)
                    else kept
                )
                merged[index] = Candidate(fuller.value, kept.score + 1, fuller.spot)
    return rank((one for one in merged if one.score > 0), enough=3.5, lead=2)


def _are_one_business(sheet: Sheet, one: Candidate[str], other: Candidate[str]) -> bool:
    """A brand and its company: one name holds the other, or both head the same address."""
    if related(one.value, other.value):
        return True
    if one.spot is None or other.spot is None or bool(legal_form(one.value)) == bool(legal_form(other.value)):
        return False
    if one.spot.ocr and resembles(name_key(one.value), name_key(other.value)):
        return True  # a logo, misread
    upper, lower = sorted((one.spot, other.spot), key=lambda spot: spot.row)
    is_stacked = lower in paragraph(sheet, upper)[1:2] and not is_address(upper.text)
    return is_stacked and _has_address(sheet, lower)


def _addressee(sheet: Sheet, scored: list[Candidate[str]], vendor: Guess[str]) -> Candidate[str] | None:
    """On a letter without labels, the other name with an address under it."""
    if vendor.value is None or vendor.spot is None or sheet.narrow:
        return None
    end = _end_of_head(sheet)
    letterhead = [] if _is_sender_line(vendor.spot.text) else paragraph(sheet, vendor.spot)[:3]
    for one in sorted(scored, key=lambda one: (not legal_form(one.value), one.spot.row if one.spot else 0)):
        if one.spot and one.spot.row < end and one.spot not in letterhead and _has_address(sheet, one.spot):
            lines = paragraph(sheet, one.spot)
            if not related(one.value, vendor.value) and not any(vendor.value in line.text for line in lines):
                return one
    return None
