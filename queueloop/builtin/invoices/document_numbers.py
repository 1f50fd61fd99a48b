"""Finding the invoice, credit note or order number by its label."""

import functools
import itertools
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

import regex

from queueloop.builtin.invoices.amount_roles import has_money, is_item_heading
from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.company_names import is_address
from queueloop.builtin.invoices.contacts import has_phone
from queueloop.builtin.invoices.dates import find_dates, without_dates
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.guess import Guess, Mention
from queueloop.builtin.invoices.layout import TIME, Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold, is_prose, lexicon, words
from queueloop.builtin.invoices.ranking import DOUBTED, bucket, features, rank_mentions
from queueloop.builtin.invoices.schema import BOOKED_TYPES

_CODE = r"[\p{Latin}\d](?:[\p{Latin}\d_./\\-]*[\p{Latin}\d])?"
# "INV 2024 / 17" is one number, and so is "2024 0017" where nothing follows it.
_NUMBER = regex.compile(
    rf"(?:[A-Z]{{1,4}} (?=\d))?{_CODE}(?: [/-] (?=\S*\d){_CODE})*(?:(?<!\p{{L}}{{5}})(?: \d+)+$)?"
)
_SEPARATORS = " :;,#.-–=|["
_UNLABELLED = regex.compile(
    r"(?P<label>(?:\p{L}[\p{L}.'’-]*:? ){0,3}?)"
    r"(?P<code>#?(?:[A-Z]{1,3} )?(?=\S*\d{3})[A-Z\d][A-Z\d/_.-]{2,24})(?: \p{Ll}{2,3})?"
)
_MISREAD_NO = regex.compile(r"\b(?:N0|H[or°])(?=[.: ])")
_OWN = ("invoice", "credit", "document")
_MAX_MENTIONS = 80


def guess_number(
    layout: Layout, *, is_credit_note: bool = False, cited: Container[tuple[PageCell, str]] = ()
) -> Guess[str]:
    """The document's own number. On a credit note, "invoice" labels that of the one that it corrects.

    `cited` holds the places of numbers that are known to be those of other documents.
    """
    titles = [title.cell for title in find_titles(layout) if title.cell and title.score >= 1]
    found = [one for one in _numbers(layout)[:_MAX_MENTIONS] if (one.cell, one.number) not in cited]
    places = Counter(number for number, _ in {(one.number, one.cell) for one in found})
    subjects = {one.subject for one in found}
    order = ("credit", "document", "bare", "invoice") if is_credit_note else ("invoice", "document", "credit")
    best = next((subject for subject in (*order, "bare") if subject in subjects), None)
    # A receipt's number gives way to its invoice's, and on a credit note the invoice is the one corrected.
    outranked = (
        order[order.index(best) + 1 :] if best in order and (is_credit_note or best == "invoice") else ()
    )
    is_titled = any(
        one.subject == best and ("number" in one.tags or one.label_cell in titles) for one in found
    )
    found = [one for one in found if not (is_titled and one.subject in outranked and one.subject != "credit")]
    has_unread_label = any(one.subject == "unknown" and "number" in one.tags for one in found)
    if any(one.is_explicit for one in found):
        found = [one for one in found if one.label_cell]
    labelled = {one.number for one in found if one.subject in (*_OWN, "bare")}
    mentions = [
        Mention(
            one.number,
            one.cell,
            _features(layout, one, titles)
            | features(
                repeated=places[one.number] > 1,
                best_label=one.subject == best,
                only_labelled=labelled == {one.number},
                corrected=is_credit_note and one.subject == "invoice" and best != "invoice",
                also_other=any(o.number == one.number and o.subject in ("order", "other") for o in found),
            ),
        )
        for one in found
    ]
    absent = features(scan=layout.is_scan)
    guess = rank_mentions(
        "invoice_number", layout, mentions, absent, agree=lambda one, other: fold(one) == fold(other)
    )
    return replace(guess, sure=False) if is_credit_note and best == "invoice" and has_unread_label else guess


def labelled_number(layout: Layout, subject: str) -> str | None:
    """The one number that is plainly labelled as an order's, an invoice's, a credit's or a document's."""
    plain = [one for one in _numbers(layout) if one.subject == subject and one.unknown_words < 2]
    plain = [one for one in plain if not is_prose(one.cell.text)]
    if subject == "order":
        plain = [one for one in plain if one.tags <= {"order", "number"}]
    numbers = {one.number for one in plain if "number" in one.tags} or {one.number for one in plain}
    return numbers.pop() if len(numbers) == 1 else None


def is_numbered(guess: Guess[str]) -> bool:
    """Whether a number is explicitly labelled as the invoice number."""
    return any({"label invoice", "says_number"} <= one.features for one in guess.mentions)


@dataclass(frozen=True)
class _Number:
    number: str
    cell: PageCell
    label: str = ""
    label_cell: PageCell | None = None
    is_by_title: bool = False
    is_own_title: bool = False  # "Quote no." is a quote's own number, and on an invoice another's

    @functools.cached_property
    def tags(self) -> frozenset[str]:
        tags = lexicon("references").tags(self.label) - {"of"}
        return tags - {"date"} if "/" in self.label and "number" in tags else tags  # "Number/Date"

    @property
    def is_explicit(self) -> bool:
        """Whether its label leaves no room for a code that has none."""
        is_own = self.subject in _OWN or (self.subject == "bare" and len(fold(self.label)) > 4)
        return is_own and "number" in self.tags and not self.unknown_words

    @property
    def unknown_words(self) -> int:
        return len([word for word in lexicon("references").unknown_words(self.label) if len(word) > 3])

    @functools.cached_property
    def subject(self) -> str:
        """What it is the number of."""
        if "order" in self.tags:
            return "order"
        if self.tags - {"number", *_OWN} - ({"other"} if self.is_own_title else set()):
            return "other"
        if "tax_id" in lexicon("identifiers").tags(self.label) and not self.tags & {*_OWN}:
            return "other"
        is_bare = "number" in self.tags and not self.unknown_words and fold(self.label) != "id"
        if is_bare and self.is_by_title and not self.tags & {*_OWN}:
            return "document"  # "No. 17" beside or under a title is that document's
        bare = "bare" if is_bare else "unknown" if self.label else "none"
        return next((subject for subject in ("credit", "invoice", "document") if subject in self.tags), bare)


@functools.lru_cache(maxsize=8)
def _numbers(layout: Layout) -> list[_Number]:
    found: list[_Number] = []
    title_rows = {title.cell.row for title in find_titles(layout) if title.cell and title.score >= 2}
    kinds = {*BOOKED_TYPES, *(title.value for title in find_titles(layout) if title.score >= 3)}
    for cell in (cell for cell in layout.cells if not is_item_heading(layout, cell.row)):
        text = lexicon("references").respell(_MISREAD_NO.sub("No", cell.text)) if cell.ocr else cell.text
        for label, rest in itertools.islice(_labels(text), 12):
            is_explicit = {"invoice", "number"} <= lexicon("references").tags(label)
            rest = cell.text[-len(rest) :] if rest else ""
            if value := _number_after(layout, cell, rest, may_be_a_date=is_explicit):
                is_by_title = any(0 <= cell.row - row <= 1 for row in title_rows)
                found.append(_Number(*value, label, cell, is_by_title, _is_title(label, kinds)))
    taken = {one.cell for one in found}
    return found + [
        one for cell in layout.cells[:80] if cell not in taken for one in _unlabelled(layout, cell)
    ]


def _unlabelled(layout: Layout, cell: PageCell) -> Iterator[_Number]:
    """A code in the header whose label, if it has one, is not known."""
    found = _UNLABELLED.fullmatch(without_dates(cell.text).strip())
    if not found or has_phone(cell.text) or is_address(cell.text) or has_money(layout.rows[cell.row]):
        return
    if number := leading_number(found["code"].lstrip(_SEPARATORS)):
        beside = (other.text for other in layout.left(cell)[:1] if other.text.endswith(":"))
        yield _Number(number, cell, found["label"] or next(beside, ""))


def _features(layout: Layout, one: _Number, titles: list[PageCell]) -> frozenset[str]:
    cell, label = one.cell, one.label_cell or one.cell
    rows = range(cell.row - 1, cell.row + 2)
    return features(
        f"label {one.subject}",
        *([DOUBTED] if one.subject == "other" else []),
        bucket("unknown words", one.unknown_words, 1, 2),
        bucket("length", len(one.number), 3, 5, 16),
        bucket("row", cell.row, 4, 10, 20, 35),
        says_number="number" in one.tags,
        typed_label=one.subject in (*_OWN, "bare") and not cell.ocr,
        spelled_out=one.subject == "bare" and len(fold(one.label)) > 4,
        by_date=any(find_dates(layout.row_text(row)) for row in rows if 0 <= row < len(layout.rows)),
        under_label=cell.row != label.row,
        far_from_label=cell.overlap(label) < -0.25,
        in_title=label in titles,
        beside_title=one.subject != "other"
        and any(title.row == label.row and title.column == label.column - 1 for title in titles),
        near_title=any(0 <= label.row - title.row <= 3 for title in titles),
        bare_near_title=one.subject in ("bare", "none") and any(0 <= label.row - t.row <= 3 for t in titles),
        prose=is_prose(label.text),
        address=is_address(cell.text),
        in_address=not one.label_cell
        and any(is_address(over.text) for over in list(layout.above(cell, 1))[:2]),
        phone=has_phone(one.number),
        beside_money=has_money(layout.rows[cell.row]),
        later_page=cell.page > 1,
        prefix=lexicon("references").tags(regex.split(r"[^\p{L}]", one.number)[0]) & {*_OWN},
        blurred=cell.confidence < 0.85,
    )


def _labels(text: str) -> Iterator[tuple[str, str]]:
    """Each run of words that ends on a known phrase, with the text after it."""
    phrases = lexicon("references").find(text)
    start = 0
    for phrase in phrases:
        if regex.search(r"\d", regex.sub(r"\(\d+\)", "", text[start : phrase.start])):
            start = phrase.start
        is_in_a_code = text[: phrase.start][-1:].isdigit() or regex.match(r"-?\d", text[phrase.end :])
        if is_in_a_code and regex.fullmatch(r"[A-Za-z]", text[phrase.start : phrase.end]):
            continue
        # The INV of INV-0042 is part of the number.
        if not regex.match(r"[-/_]?\d|[/_]\w|-[A-Z]+[-/\d]", text[phrase.end :]) or "number" in phrase.tags:
            yield text[start : phrase.end], text[phrase.end :]


def _is_title(label: str, kinds: set[str]) -> bool:
    known = lexicon("titles")
    return bool(known.tags(label) & kinds) and not known.unknown_words(label)


def _number_after(
    layout: Layout, label: PageCell, rest: str, *, may_be_a_date: bool
) -> tuple[str, PageCell] | None:
    if rest.strip(_SEPARATORS):
        places = [(rest, label)]
    else:
        beside = [cell for cell in layout.right(label) if cell.text.strip(_SEPARATORS)][:1]
        # A label in large or small type may stand half a line off its value.
        beside = beside or [c for c in layout.rows[label.row - 1][-1:] if _is_offset(label, c)]
        under = [cell for cell in list(layout.below(label, within=3))[:1] if len(cell.text.split()) <= 3]
        # Beside a heading there may be another column, with words of its own.
        places = [(cell.text, cell) for cell in (*beside, *under)]
        places.sort(key=lambda place: " " in place[0].strip(_SEPARATORS))
    for text, cell in places:
        number = leading_number(text.lstrip(_SEPARATORS))
        # A serial number, a month and a year make a usual number in some countries.
        if may_be_a_date and regex.fullmatch(r"\d\d?/\d\d/20\d\d", text := text.lstrip(_SEPARATORS)):
            number = text
        # Under a title there may as well be a street.
        if number and (cell.row == label.row or not words(text.partition(number)[2])):
            return number, cell
    return None


def _is_offset(label: PageCell, cell: PageCell) -> bool:
    return cell.page == label.page and cell.gap(label) < 0 and cell.box[0] > label.box[2]


def leading_number(text: str) -> str | None:
    match = _NUMBER.match(text)
    if (
        not match
        or not regex.search(r"\d", match[0])
        or TIME.match(text)
        or text.startswith("%", match.end())
    ):
        return None
    first = regex.split(r"[ .]", match[0])[0]
    if first.isalpha() and lexicon("references").tags(first) - {"invoice", "credit"}:
        return None  # the rest of the label, as in "NO 17"
    is_timed = regex.match(r"\S+T\d\d:", text) is not None
    if any(date.start == 0 and (date.end >= match.end() or is_timed) for date in find_dates(text)):
        return None
    if any(
        number.is_money and number.start == 0 and number.end >= match.end() for number in find_numbers(text)
    ) and not regex.fullmatch(r"[A-Z]*\d+|20\d\d\.\d+", match[0]):
        return None
    return (without_dates(text)[: match.end()].rstrip(" -/") if " " in match[0] else None) or match[0]
