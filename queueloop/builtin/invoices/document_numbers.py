"""Finding the invoice, credit note or order number by its label."""

import itertools
from collections import Counter
from collections.abc import Iterator

import regex

from queueloop.builtin.invoices.amount_roles import is_item_heading
from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.dates import find_dates, without_dates
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, rank
from queueloop.builtin.invoices.issue_dates import TIME
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold, is_prose, lexicon, words

_CODE = r"[\p{Latin}\d](?:[\p{Latin}\d_./\\-]*[\p{Latin}\d])?"
# "INV 2024 / 17" is one number, and so is "2024 0017" where nothing follows it.
_NUMBER = regex.compile(rf"(?:[A-Z]{{1,4}} (?=\d))?{_CODE}(?: [/-] (?=\S*\d){_CODE})*(?:(?: \d+)+$)?")
_SEPARATORS = " :#.-–=|["
_BARE_LABEL_SCORE = 1  # the score of a label that says only "No."


def guess_number(layout: Layout, *subjects: str) -> Guess[str]:
    """The number labelled as one of `subjects`. Earlier subjects count for more."""
    title_rows = {title.cell.row for title in find_titles(layout) if title.cell and title.score >= 1}
    found: list[ValueCandidate[str]] = []
    for cell in layout.cells:
        for label, rest in itertools.islice(_labels(cell.text), 12):
            score = _label_score(label, subjects)
            is_under_title = any(0 <= cell.row - row <= 3 for row in title_rows)
            if score == _BARE_LABEL_SCORE and not cell.text[0].isdigit() and is_under_title:
                score += 2  # "No. 17" under a title is that document's
            before = cell.text[: len(cell.text) - len(rest)]
            score -= 2 * is_prose(before) + is_prose(cell.text) + 0.5 * (cell.page > 1)
            is_label = score > 0 and not is_item_heading(layout, cell.row)
            if is_label and (value := _number_after(layout, cell, rest)):
                found.append(ValueCandidate(value[0], score, value[1]))
    places = Counter(value for value, _ in {(candidate.value, candidate.cell) for candidate in found})
    repeated = (
        ValueCandidate(one.value, one.score + 0.5 * (places[one.value] > 1), one.cell) for one in found
    )
    return rank(repeated, min_score=2, margin=1)


def _labels(text: str) -> Iterator[tuple[str, str]]:
    """Each run of words that ends on a known phrase, with the text after it."""
    phrases = lexicon("references").find(text)
    start = 0
    for phrase in phrases:
        if regex.search(r"\d", text[start : phrase.start]):
            start = phrase.start
        # The INV of INV-0042 is part of the number.
        if not regex.match(r"[-/_]?\d|[/_]\w|-[A-Z]+[-/\d]", text[phrase.end :]) or "number" in phrase.tags:
            yield text[start : phrase.end], text[phrase.end :]


def _label_score(label: str, subjects: tuple[str, ...]) -> float:
    known = lexicon("references")
    tags = known.tags(label) - {"of"}
    unknown = len([word for word in known.unknown_words(label) if len(word) > 3])
    subject = next((subject for subject in subjects if subject in tags), None)
    if tags - {"number", *subjects} - ({"other"} if "invoice" in tags and _is_title(label) else set()):
        return 0
    if subject is None:
        return 0 if unknown or fold(label) == "id" or "document" not in subjects else _BARE_LABEL_SCORE
    return max(3 + 2 * ("number" in tags) - subjects.index(subject) - min(unknown, 2) * 0.75, 0.5)


def _is_title(label: str) -> bool:
    return not lexicon("titles").unknown_words(label)


def _number_after(layout: Layout, label: PageCell, rest: str) -> tuple[str, PageCell] | None:
    if rest.strip(_SEPARATORS):
        places = [(rest, label)]
    else:
        beside = [cell for cell in layout.right(label) if cell.text.strip(_SEPARATORS)][:1]
        under = [cell for cell in list(layout.below(label))[:1] if len(cell.text.split()) <= 3]
        # Beside a heading there may be another column, with words of its own.
        places = [(cell.text, cell) for cell in (*beside, *under)]
        places.sort(key=lambda place: " " in place[0].strip(_SEPARATORS))
    for text, cell in places:
        number = _leading_number(text.lstrip(_SEPARATORS))
        # Under a title there may as well be a street.
        if number and (cell.row == label.row or not words(text.partition(number)[2])):
            return number, cell
    return None


def _leading_number(text: str) -> str | None:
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
    if any(date.start == 0 and date.end >= match.end() for date in find_dates(text)):
        return None
    if any(
        number.is_money and number.start == 0 and number.end >= match.end() for number in find_numbers(text)
    ) and not regex.fullmatch(r"[A-Z]*\d+|20\d\d\.\d+", match[0]):
        return None
    return (without_dates(text)[: match.end()].rstrip(" -/") if " " in match[0] else None) or match[0]
