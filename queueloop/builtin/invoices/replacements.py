"""Whether an invoice takes the place of another, or another has taken its place."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.amount_roles import has_money
from queueloop.builtin.invoices.citations import (
    Passage,
    find_headings,
    find_passages,
    invoices_cited,
    is_in_the_head,
    is_of_a_series,
    without,
)
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.link_words import Wording, link_lexicon, pattern, read_wording
from queueloop.builtin.invoices.sentences import split_sentences

_CUES = ("replaces", "replaced_by", "replaced", "instead", "corrects", "original_invoice")
_MARKS = ("corrected", "corrected_invoice")
_MAX_NOTE_LENGTH = 5000

_NAME = "(?:corrected|advance|final|invoice|document|version|correction_note|corrective)"
_THIS = f"(?:this {_NAME}* this?|{_NAME}+ this)"
# What may stand before the verb: this document, under its own number or none.
_SUBJECT = f"""(?:(?:^|comma|and) {_NAME}* | {_THIS} | this word {_NAME}+) (?P<own>code)? date? comma?
    (?:(?:corrects|cancelled|corrected) and)?"""
_OLD = "(?:earlier|original|cancelled|and|corrects)*"
_REPLACES = [
    pattern(f"{_SUBJECT} replaces {_OLD} invoice {_OLD} (?:date comma?)? bare_reference? CITED"),
    pattern(f"{_THIS} (?P<own>code)? (?:corrects and)? replaces {_OLD} (?:document|version)? CITED"),
    pattern(f"invoice CITED ANY{{0,4}}? (?:replaced_by {_THIS} | by {_THIS} replaces)"),
    pattern(f"invoice CITED ANY{{0,6}}? {_THIS} replaces $"),
    pattern("(?:invoice CITED | CITED invoice) instead"),
]
_BARE = pattern(f"^ {_NAME}* comma? (?:corrects and)? replaces {_OLD} CITED (?:comma? date comma?)? $")
_EARLIER_VERSION = pattern(f"{_SUBJECT} replaces {_OLD} version")
_NAMES_ORIGINAL = [
    pattern(f"{_SUBJECT} corrects {_OLD} invoice CITED"),
    pattern("^ (?:(?:original|replaced) invoice | invoice replaced) bare_reference? CITED"),
]
_UNCLEAR = [
    pattern(f"{_SUBJECT} replaces {_OLD} invoice"),
    pattern(f"{_THIS} (?:corrects and)? replaces (?:earlier|date|$)"),
    pattern(f"{_SUBJECT} (?:replaces|corrects) (?:word|advance|partly|code|earlier){{0,4}} invoice CITED"),
    pattern(f"(?<!(?:invoice|credit) code date?) (?:replaces|corrects) {_OLD} invoice CITED"),
    pattern("invoice CITED date? cancelled and replaced"),
    pattern("^ (?:replaced invoice | invoice replaced) CITED"),
]
_SUPERSEDED = [
    pattern(
        f"""(?:^|comma|this) {_NAME}+ (?P<own>code)? date? (?:cancelled and)?
        (?:replaced_by {_NAME}* CITED | by {_NAME}* CITED date? replaces)"""
    ),
    pattern(f"^ (?:cancelled (?:and|comma))? replaced_by {_NAME}+ CITED"),
]
_TITLE_END = "(?P<own>code)? date? (?:$|comma|replaces|corrects)"
_TITLE = pattern(
    f"""^ (?:corrected (?:comma|advance|final)* invoice
    | invoice (?P<own>code)? comma? corrected version? code?) {_TITLE_END}"""
)
_STAMP = pattern("^ comma? (?:corrected version? code? | version corrected) date? comma? $")
_SAYS_CORRECTED = pattern("^ (?:this (?:corrected invoice | invoice corrected (?!by)))")
_CORRECTIVE = pattern(f"^ corrective {_TITLE_END}")
_SUPERSEDED_STAMP = pattern("^ (?:invoice comma?)? replaced comma? $")
_IN_A_NOTE = pattern("corrected invoice | invoice code? comma? corrected | corrective")
_UNREAL = pattern("condition ANY* $ | (?:negation|general) (?:(?!comma|and) ANY)* $")


@dataclass(frozen=True)
class Correction:
    replaces: str | None = None  # None where the wording leaves it open


def find_correction(layout: Layout, own: str | None) -> Correction | None:
    """`own` is the document's number."""
    passages = find_passages(layout, *_CUES)
    replaced = replaced_numbers(layout, own)
    is_marked = _is_marked(layout) or any(_matches([_EARLIER_VERSION], passages, own))
    is_unclear = any(codes != [own] for _, codes in _matches(_UNCLEAR, passages, own))
    if not (replaced or is_marked or is_unclear or find_headings(layout, _CORRECTIVE, "corrective")):
        return None
    said = {tag for cell in layout.cells for tag in link_lexicon("words").tags(cell.text)}
    if replaced:
        # Where a credit note has undone the first invoice, all three count.
        is_partial = "only_difference" in said or any(one.wording.has("partly", "credit") for one in passages)
        return Correction(replaced[0] if len(replaced) == 1 and not is_partial else None)
    if "only_difference" in said:
        return None
    if not is_marked:
        return Correction()
    others = without(own, invoices_cited(layout))
    if not others:
        return Correction(own)
    originals = without(
        own, (code for _, codes in _matches(_NAMES_ORIGINAL, passages, own) for code in codes)
    )
    return Correction(originals[0] if len(originals) == 1 and "difference" not in said else None)


def replaced_numbers(layout: Layout, own: str | None) -> list[str]:
    passages = find_passages(layout, *_CUES)
    found = [code for _, codes in _matches(_REPLACES, passages, own) for code in codes]
    # A spare part also "replaces 4711", so a bare number must be like the invoice's, and outside the items.
    for passage, codes in _matches([_BARE], passages, own):
        is_in_the_foot = not any(map(has_money, layout.rows[passage.cell.row :]))
        if is_in_the_foot or is_in_the_head(layout, passage.cell):
            found += [code for code in codes if is_of_a_series(code, own or "")]
    return list({fold(code): code for code in found}.values())


def _matches(
    forms: list[regex.Pattern[str]], passages: list[Passage], own: str | None
) -> Iterator[tuple[Passage, list[str]]]:
    """Where one of these is stated as a fact about this document, with the numbers that it cites."""
    for passage in passages:
        wording = passage.wording
        for match in filter(None, (form.search(wording.shape) for form in forms)):
            if _is_stated(wording, match) and not (own and without(own, wording.codes(match, "own"))):
                yield passage, wording.codes(match)


def _is_stated(wording: Wording, match: regex.Match[str]) -> bool:
    verb = regex.search(r"\b(?:replace|instead|correct)", match[0])
    before = wording.shape[: match.start() + (verb.start() if verb else 0)]
    return not (_UNREAL.search(before) or wording.shape.startswith("condition", match.end()))


def _is_marked(layout: Layout) -> bool:
    stamps = (passage.cell for passage, _ in find_headings(layout, _STAMP, *_MARKS))
    return bool(
        find_headings(layout, _TITLE, *_MARKS)
        or any(not _runs_on(layout, cell) for cell in stamps)
        or any(_matches([_SAYS_CORRECTED], find_passages(layout, *_MARKS), None))
    )


def _runs_on(layout: Layout, cell: PageCell) -> bool:
    """As "Revised" does over "due date"."""
    return any(under.text[:1].islower() for under in list(layout.below(cell, within=0.8))[:1])


def citing_passages(layout: Layout) -> list[tuple[Passage, list[str]]]:
    """The places that name an earlier invoice, whose number and date are not this one's."""
    forms = [*_REPLACES, _BARE, *_NAMES_ORIGINAL, *_UNCLEAR]
    return list(_matches(forms, find_passages(layout, *_CUES), None))


def numbers_in_titles(layout: Layout) -> list[tuple[Passage, list[str]]]:
    return [*find_headings(layout, _TITLE, *_MARKS), *find_headings(layout, _CORRECTIVE, "corrective")]


def find_superseded(layout: Layout, own: str | None) -> tuple[PageCell, bool] | None:
    """Where an invoice says that another has replaced it, and whether that is plain."""
    passages = find_passages(layout, *_CUES)
    for passage, codes in _matches(_SUPERSEDED, passages, own):
        if without(own, codes):
            return passage.cell, own is not None
    stamps = find_headings(layout, _SUPERSEDED_STAMP, "replaced")
    return (stamps[0][0].cell, False) if stamps else None


def note_says_corrected(note: str) -> bool:
    """Whether a covering mail, whose first line is its subject, speaks of a corrected invoice."""
    subject, _, body = note[:_MAX_NOTE_LENGTH].partition("\n")
    text = " ".join(body.split())
    for sentence in (subject, *(text[start:end] for start, end in split_sentences(text))):
        if link_lexicon("cues").tags(sentence) & {*_CUES, *_MARKS, "corrective"}:
            wording = read_wording(sentence)
            matches = (form.search(wording.shape) for form in (_IN_A_NOTE, *_REPLACES, *_UNCLEAR))
            if any(_is_stated(wording, match) for match in matches if match):
                return True
    return False
