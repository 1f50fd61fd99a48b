"""Text as sentences, and as passages of a size that suits both a search and a prompt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from queueloop.tools.search.unwrap_lines import unwrap

TARGET_CHARACTERS = 500
MAX_CHARACTERS = 900
_MIN_CHARACTERS = 250

_LINE = re.compile(r"[^\n]+")
_SENTENCE_END = re.compile(r"""(?<![.!?…])[.!?…]++["'”’»)\]]*+(?=\s++(\S))|[。！？।؟]++[」』”）]*+""")
_LAST_WORD = re.compile(r"[\w.]*$")
_NAME_ABBREVIATION = re.compile(
    r"(?i:mrs?|ms|dr|prof|st|mt|messrs|mme|sra?|hr|vs|cf|bzw|ggf|inkl|incl|excl)"
    r"|[^\W\d_]|(?:[^\W\d_]{1,2}\.)+[^\W\d_]"
)
_NUMBER_ABBREVIATION = re.compile(
    r"nos?|nr|art|sec|para|fig|vol|pp|ch|abs|ref|tel|ca|approx|est|rs|inv"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec",
    re.I,
)
_ITEM_NUMBER = re.compile(r"\s*\d{1,3}(?:\.\d{1,3})*")
_DAY_AND_MONTH = re.compile(r"\b\d\d?\. (?:Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez)")
_COLUMN_GAP = re.compile(r"""[^\s.!?:"”)](?: {2}|\t)\s*+\S|\|""")

_Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    id: int
    source: str  # a file's path within its folder, `table.csv:12` for a row, `BATCH/source` for a result
    page: int | None  # only in a document of several pages
    title: str
    text: str


def sentences(text: str) -> list[str]:
    """Sentences and the lines of tables, each a slice of `text`. A line's end always ends one."""
    return [text[start:end] for start, end in _sentence_spans(text)]


def split_passages(text: str, *, rejoin: bool = True) -> list[str]:
    """Only white space is lost. `rejoin` undoes hard wrapping first."""
    text = unwrap(text) if rejoin else text
    spans: list[_Span] = []
    for start, end in (part for span in _sentence_spans(text) for part in _short_parts(text, *span)):
        if spans and not _begins_passage(text, spans[-1], (start, end)):
            start = spans.pop()[0]
        spans.append((start, end))
    if len(spans) > 1:
        (start, _), (last_start, end) = spans[-2:]
        if end - last_start < _MIN_CHARACTERS and end - start <= MAX_CHARACTERS:
            spans[-2:] = [(start, end)]  # a short tail, such as a signature, is useless alone
    return [text[start:end] for start, end in spans]


def _begins_passage(text: str, passage: _Span, sentence: _Span) -> bool:
    line_ends = text.count("\n", passage[1], sentence[0])
    enough = _MIN_CHARACTERS if line_ends > 1 else TARGET_CHARACTERS
    return passage[1] - passage[0] >= enough or sentence[1] - passage[0] > MAX_CHARACTERS


def _short_parts(text: str, start: int, end: int) -> Iterator[_Span]:
    while end - start > MAX_CHARACTERS:
        window = start + _MIN_CHARACTERS, start + MAX_CHARACTERS
        cuts = (text.rfind(mark, *window) + 1 for mark in ("; ", ", ", " ", "，"))
        cut = next(filter(None, cuts), window[1])
        yield from _trimmed(text, start, cut)
        start = cut
    yield from _trimmed(text, start, end)


def _sentence_spans(text: str) -> Iterator[_Span]:
    for line in _LINE.finditer(text):
        start = line.start()
        is_table_line = len(line[0]) <= TARGET_CHARACTERS and _COLUMN_GAP.search(line[0])
        for mark in () if is_table_line else _SENTENCE_END.finditer(text, *line.span()):
            if _ends_sentence(text, start, mark):
                yield from _trimmed(text, start, mark.end())
                start = mark.end()
        yield from _trimmed(text, start, line.end())


def _ends_sentence(text: str, start: int, mark: re.Match[str]) -> bool:
    following, at = mark[1] or "", mark.start()
    if following.islower():
        return False
    if mark[0] != ".":
        return True
    word = _LAST_WORD.findall(text[max(start, at - 12) : at])[0]
    if word[-1:].isdigit():
        is_item_number = at - start < 20 and _ITEM_NUMBER.fullmatch(text, start, at)
        return not (is_item_number or _DAY_AND_MONTH.match(text, at - len(word)))
    return not (
        _NAME_ABBREVIATION.fullmatch(word) or (following.isdigit() and _NUMBER_ABBREVIATION.fullmatch(word))
    )


def _trimmed(text: str, start: int, end: int) -> Iterator[_Span]:
    part = text[start:end]
    if kept := len(part.strip()):
        start += len(part) - len(part.lstrip())
        yield start, start + kept
