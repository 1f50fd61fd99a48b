"""Address blocks: a party's name and address, under or beside a label such as "Bill to"."""

import itertools
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.amount_roles import has_money, is_item_heading
from queueloop.builtin.invoices.company_names import SEPARATORS, as_name, is_address
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold, lexicon, words

_PARTIES = frozenset({"vendor", "customer", "delivery"})
_MAX_LINES = 7
_SLIP_ROWS = 5
_HONORIFIC = regex.compile(r"(.+?) ?(?:御中|様|귀하)$")


@dataclass(frozen=True)
class AddressBlock:
    party: str
    name: str | None
    cells: tuple[PageCell, ...]


def find_address_blocks(layout: Layout) -> list[AddressBlock]:
    return [block for cell in layout.cells if cell.page <= 2 and (block := _block(layout, cell))]


def paragraph(layout: Layout, cell: PageCell) -> list[PageCell]:
    """A cell and the lines close under it, up to the next party's label."""
    under = itertools.takewhile(lambda line: not _party_label(line.text), layout.below(cell, within=1.2))
    return [cell, *itertools.islice(under, _MAX_LINES - 1)]


def _party_label(text: str) -> tuple[str, str] | None:
    """The party that a label stands for (vendor, customer or delivery), and the rest of the cell."""
    if addressed := _HONORIFIC.match(text):
        return "customer", addressed[1]
    known = lexicon("parties")
    head, colon, rest = text.partition(":")
    phrases = known.find(head)
    if not phrases or phrases[0].start > 0 or not (parties := phrases[0].tags & _PARTIES):
        return None
    if head[0].islower() and not colon:
        return None
    if all(phrase.tags & {*_PARTIES, "name"} for phrase in phrases) and not known.unknown_words(head):
        return None if regex.search(r"[\d#]", head) else (min(parties), rest.strip())
    # "Bill to Acme Ltd" needs no colon, but "To the Point Ltd" is a name.
    is_clear = not colon and len(words(head[: phrases[0].end])) > 1
    return (min(parties), head[phrases[0].end :].strip()) if is_clear else None


def _block(layout: Layout, label: PageCell) -> AddressBlock | None:
    if not (announced := _party_label(label.text)) or is_item_heading(layout, label.row):
        return None
    party, rest = announced
    if (
        len(words(label.text.partition(":")[0])) == 1
        and fold(label.text).startswith("to")
        and _is_on_a_slip(layout, label)
    ):
        party = "vendor"
    lines = _lines(layout, label, rest)
    for line in lines[:4]:
        text = rest if line is label else _value(layout, line)
        if name := as_name(SEPARATORS.split(text)[0]) or as_name(text.split(",")[0]):
            beside = layout.right(line)[:1] if line.text.endswith(":") else []
            return AddressBlock(party, name, (*lines, *beside))
        if is_address(text) and ":" not in text and not regex.search(r"\d{7}", text):
            break
    # A short label such as "To" or "An" counts only with a name.
    is_nameless = len(label.text) > 5 and any(is_address(line.text) for line in lines)
    return AddressBlock(party, None, tuple(lines)) if is_nameless else None


def _is_on_a_slip(layout: Layout, label: PageCell) -> bool:
    rows = range(max(label.row - _SLIP_ROWS, 1), label.row + 1)
    is_headed = any("slip" in lexicon("parties").tags(layout.row_text(row)) for row in rows)
    return is_headed and any(has_money(row) for row in layout.rows[: label.row])


def _lines(layout: Layout, label: PageCell, rest: str) -> list[PageCell]:
    if _HONORIFIC.match(label.text):
        return [label]  # the address, if any, stands over the name
    if rest:
        return paragraph(layout, label) if as_name(regex.split(rf"{SEPARATORS.pattern}|,", rest)[0]) else []
    under = next(layout.below(label, within=2.5), None)
    beside = next((cell for cell in layout.right(label) if cell.text != ":"), None)
    if beside and as_name(beside.text.lstrip(": ")) and not _party_label(beside.text):
        adjoins = label.overlap(beside) > (-0.2 if label.text.endswith(":") else -0.05)
        if adjoins or under is None or ":" in under.text:
            return paragraph(layout, beside)
    return paragraph(layout, under) if under and (":" in under.text or not _party_label(under.text)) else []


def _value(layout: Layout, line: PageCell) -> str:
    head, colon, tail = line.text.partition(":")
    if colon and lexicon("parties").tags(head) & {"name", "customer"}:
        return tail.strip() or "".join(cell.text for cell in layout.right(line)[:1])
    return line.text
