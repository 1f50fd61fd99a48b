"""A party's name and address, under or beside a label such as "Bill to"."""

import itertools
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.figures import is_item_heading
from queueloop.builtin.invoices.names import PARTS, as_name, is_address
from queueloop.builtin.invoices.sheet import Sheet, Spot
from queueloop.builtin.invoices.wording import lexicon, words

_SIDES = frozenset({"vendor", "customer", "delivery"})
_MOST_LINES = 7
_HONORIFIC = regex.compile(r"(.+?) ?(?:御中|様|귀하)$")


@dataclass(frozen=True)
class Block:
    side: str
    name: str | None
    spots: tuple[Spot, ...]


def find_blocks(sheet: Sheet) -> list[Block]:
    return [block for spot in sheet.spots if spot.page <= 2 and (block := _block(sheet, spot))]


def paragraph(sheet: Sheet, spot: Spot) -> list[Spot]:
    """A cell and the lines close under it, up to the next party's label."""
    under = itertools.takewhile(lambda line: not _side(line.text), sheet.below(spot, within=1.2))
    return [spot, *itertools.islice(under, _MOST_LINES - 1)]


def _side(text: str) -> tuple[str, str] | None:
    """The party that a cell's label announces, and the rest of the cell."""
    if addressed := _HONORIFIC.match(text):
        return "customer", addressed[1]
    known = lexicon("parties")
    head, colon, rest = text.partition(":")
    phrases = known.find(head)
    if not phrases or phrases[0].start > 0 or not (sides := phrases[0].tags & _SIDES):
        return None
    if head[0].islower() and not colon:
        return None
    if all(phrase.tags & {*_SIDES, "name"} for phrase in phrases) and not known.unknown_words(head):
        return None if regex.search(r"[\d#]", head) else (min(sides), rest.strip())
    # "Bill to Acme Ltd" needs no colon, but "To the Point Ltd" is a name.
    is_clear = not colon and len(words(head[: phrases[0].end])) > 1
    return (min(sides), head[phrases[0].end :].strip()) if is_clear else None


def _block(sheet: Sheet, label: Spot) -> Block | None:
    if not (announced := _side(label.text)) or is_item_heading(sheet, label.row):
        return None
    side, rest = announced
    lines = _lines(sheet, label, rest)
    for line in lines[:4]:
        text = rest if line is label else _value(sheet, line)
        if name := as_name(PARTS.split(text)[0]) or as_name(text.split(",")[0]):
            return Block(side, name, (*lines, *(sheet.right(line)[:1] if line.text.endswith(":") else ())))
        if is_address(text) and ":" not in text and not regex.search(r"\d{7}", text):
            break
    # A short label such as "To" or "An" counts only with a name.
    is_nameless = len(label.text) > 5 and any(is_address(line.text) for line in lines)
    return Block(side, None, tuple(lines)) if is_nameless else None


def _lines(sheet: Sheet, label: Spot, rest: str) -> list[Spot]:
    if rest:
        return paragraph(sheet, label) if as_name(regex.split(rf"{PARTS.pattern}|,", rest)[0]) else []
    under = next(sheet.below(label, within=2.5), None)
    beside = next((spot for spot in sheet.right(label) if spot.text != ":"), None)
    if beside and as_name(beside.text.lstrip(": ")) and not _side(beside.text):
        adjoins = label.overlap(beside) > (-0.2 if label.text.endswith(":") else -0.05)
        if adjoins or under is None or ":" in under.text:
            return paragraph(sheet, beside)
    return paragraph(sheet, under) if under and (":" in under.text or not _side(under.text)) else []


def _value(sheet: Sheet, line: Spot) -> str:
    head, colon, tail = line.text.partition(":")
    if colon and lexicon("parties").tags(head) & {"name", "customer"}:
        return tail.strip() or "".join(spot.text for spot in sheet.right(line)[:1])
    return line.text
