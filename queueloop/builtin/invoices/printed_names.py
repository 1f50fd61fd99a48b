"""Cuts the names out of a page's cells: from a sentence, an address line, or two lines that hold one name."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.amount_roles import has_money
from queueloop.builtin.invoices.company_names import (
    SEPARATORS,
    as_name,
    is_address,
    is_all_labels,
    legal_form,
)
from queueloop.builtin.invoices.dates import find_dates
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.letterheads import (
    HEADER_ROWS,
    has_address,
    in_footer,
    is_large,
    is_sender_line,
)
from queueloop.builtin.invoices.lexicon import fold, is_prose, lexicon, words
from queueloop.builtin.invoices.name_spelling import mend_name

_TITLE_FROM = regex.compile(r"^.{0,30}\d (?:from|von) (?=\p{Lu})")  # "Invoice 17 from Acme Ltd"
_IMPRINT_GOES_ON = regex.compile(r"\. (?=\p{Lu}\p{Ll}{3})| (?i:is|ist|est) | \p{Lu}{3,5}:? (?=\d)")


@dataclass(frozen=True)
class PrintedName:
    text: str
    cell: PageCell
    how: str = "whole"  # how it was cut from its cell, or joined from several
    last: PageCell | None = None  # of a name that runs over several cells


def names_in(layout: Layout, cell: PageCell) -> Iterator[PrintedName]:
    """In the body of a page, a name needs a legal form, an address or words that introduce it."""
    for phrase in lexicon("parties").find(cell.text):
        if how := min(phrase.tags & {"lead_in", "operator", "payee"}, default=None):
            yield from _introduced(layout, cell, cell.text[phrase.end :].strip(" :!-"), how)
            return
    if _is_ending(cell.text) and cell.row and not cell.text.startswith("&"):
        return
    text = _TITLE_FROM.sub("", cell.text)
    in_header = cell.row < HEADER_ROWS and cell.page == 1
    is_prominent = in_header or in_footer(layout, cell) or has_address(layout, cell)
    stands_out = is_sender_line(text) or (is_prominent and (cell.row < 6 or not has_money([cell])))
    unlabelled = text.partition(": ")[2] if legal_form(text.partition(": ")[2]) else text
    found = False
    for index, part in enumerate(SEPARATORS.split(unlabelled)):
        first, _, rest = part.partition(", ")
        opening = _IMPRINT_GOES_ON.split(part)[0]
        part = opening if legal_form(opening) and not legal_form(part) else part
        name = as_name(first if is_address(rest) and words(rest) and not legal_form(part) else part)
        name = name or as_name(_without_title(part)) or as_name(mend_name(part) if cell.ocr else "")
        if name and (legal_form(name) or (stands_out and index == 0) or (index and is_large(layout, cell))):
            found = True
            yield PrintedName(name, cell, "whole" if fold(name) == fold(cell.text) else "part")
    parts = text.split(", ")
    for before, after in itertools.pairwise(parts[1:]):  # "With thanks, Acme, 3 Mill Row, Otley"
        if not found and is_address(after) and not is_address(parts[0]) and (name := as_name(before)):
            found = True
            yield PrintedName(name, cell, "part")
    if not found and cell.row < 4 and _may_be_a_name(text):
        yield PrintedName(text.strip(" *=_~-"), cell, "unlikely")
    if is_prominent:
        yield from _joined(layout, cell)


def _introduced(layout: Layout, cell: PageCell, rest: str, how: str) -> Iterator[PrintedName]:
    after = [*layout.right(cell)[:1], *itertools.islice(layout.below(cell, within=1.2), 1)]
    for text, at in [(rest, cell)] if rest else [(other.text, other) for other in after]:
        if name := as_name(regex.split(rf"{SEPARATORS.pattern}|!", text)[0]) or as_name(text.split(",")[0]):
            yield PrintedName(name.removesuffix(".") if not legal_form(name) else name, at, how)
            return


def _joined(layout: Layout, cell: PageCell) -> Iterator[PrintedName]:
    """A name that runs on into the next line, or into the next cell."""
    beside = [other for other in layout.right(cell)[:1] if _is_ending(other.text)]
    for other in (*beside, *itertools.islice(layout.below(cell, within=0.8), 1)):
        must_join = _is_ending(other.text) or regex.search(r"(?:&|\b(?:of|and|de|und|et))$", cell.text)
        is_alike = 0.7 < other.height / max(cell.height, 1e-4) < 1.4 and as_name(other.text)
        is_company = legal_form(other.text) or any(_is_ending(one.text) for one in layout.right(other)[:1])
        may_join = (
            is_alike
            and cell.row < 6
            and not other.text[0].isdigit()
            and not (legal_form(cell.text) or is_company)
        )
        if (must_join or may_join) and as_name(cell.text.rstrip("& ")):
            text = f"{cell.text} {other.text}"
            if name := as_name(mend_name(text) if cell.ocr else text):
                yield PrintedName(name, cell, "continued" if must_join else "joined", other)


def _is_ending(text: str) -> bool:
    """Whether a text can only be the end of a name, such as "Pty Ltd", "(Leeds) Ltd" or "& Sons"."""
    known, unbracketed = lexicon("parties"), regex.sub(r"\([^()]*\)", "", text)
    is_form = (
        "legal_form" in known.tags(text)
        and "person" not in known.tags(text)
        and len("".join(known.unknown_words(unbracketed))) < 2
    )
    return (is_form and not regex.search(r"\d|:", unbracketed)) or text.startswith("&")


def _may_be_a_name(text: str) -> bool:
    """For the top of a page, where a name may hold a year, a street word or a label, as "Total Wine" does."""
    is_worded = 2 * sum(map(len, words(text))) > len(text) > 2 and not is_prose(text)
    return is_worded and not (
        regex.search(r"(?i)[:@#]|www\.", text) or find_dates(text) or is_all_labels(text)
    )


def _without_title(text: str) -> str:
    titles = [phrase for phrase in lexicon("titles").find(text) if phrase.tags != {"beside"}]
    return text[: titles[-1].start] if titles and titles[-1].end == len(text) else ""
