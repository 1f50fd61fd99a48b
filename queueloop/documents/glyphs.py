"""A PDF's single characters, joined into runs of words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from queueloop.documents.layout import COLUMN_GAP, DIGIT_GAP, WORD_GAP, TextRun, rotate

_CLEANUP = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {
    # A soft hyphen that takes up room was printed. PDFium reports one that ends a line as U+0002.
    **dict.fromkeys((0x02, 0xAD, 0x2010, 0x2011, 0xFFFE), "-"),
    **dict.fromkeys((*range(0x200B, 0x2010), *range(0x202A, 0x202F), 0x2060, 0xFEFF), ""),
}
SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ACCENTS = dict(zip("`´ˆ˜¨˚ˇ¸", "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", strict=True))
_LEADER = re.compile(r"(?:[._·…] ?){4,}")
_SPACED_WORD = re.compile(r"(?<!\S)(?:[^\W\d_] ){3,}[^\W\d_](?![^\s:.])")


@dataclass(frozen=True)
class Glyph:
    """A character in pixels, on axes that are turned by `angle` so that it reads left to right."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: float
    visible: bool = True


def join_glyphs(glyphs: Iterable[Glyph]) -> tuple[list[TextRun], list[TextRun]]:
    """The runs that a reader of the page sees, and the hidden ones. Glyphs come in the file's order."""
    visible: list[TextRun] = []
    hidden: list[TextRun] = []
    for group in _baseline_groups(_without_overprints(glyphs)):
        for part in _split_columns(_without_leaders(_unhide_single_glyphs(group))):
            printed = [glyph for glyph in part if not glyph.text.isspace()]
            if printed and (run := _to_run(part)).text:
                (visible if printed[0].visible else hidden).append(run)
    return visible, hidden


def _without_overprints(glyphs: Iterable[Glyph]) -> Iterator[Glyph]:
    """Drops the second print of text that was made bold, or shadowed, by printing it twice."""
    printed: dict[tuple[str, int, int], list[Glyph]] = {}
    for glyph in glyphs:
        column, row = int(glyph.left // 4), int(glyph.baseline // 4)
        near = (
            other
            for across, down in product((-1, 0, 1), repeat=2)
            for other in printed.get((glyph.text, column + across, row + down), ())
        )
        if not any(
            abs(other.left - glyph.left) < 0.12 * glyph.size
            and abs(other.baseline - glyph.baseline) < 0.12 * glyph.size
            and (other.visible or not glyph.visible)
            for other in near
        ):
            printed.setdefault((glyph.text, column, row), []).append(glyph)
            yield glyph


def _gap(before: Glyph, after: Glyph) -> float:
    backwards = before.left - after.right if _right_to_left(before) or _right_to_left(after) else -1e9
    return max(after.left - before.right, backwards) / max(before.size, after.size)


def _right_to_left(glyph: Glyph) -> bool:
    return unicodedata.bidirectional(glyph.text[0]) in ("R", "AL")


def _baseline_groups(glyphs: Iterable[Glyph]) -> Iterator[list[Glyph]]:
    group: list[Glyph] = []
    for glyph in glyphs:
        if group and not _continues(group[-1], glyph):
            yield group
            group = []
        if group and (accented := _combine_accent(group[-1], glyph)):
            group[-1] = accented
        else:
            group.append(glyph)
    if group:
        yield group


def _continues(before: Glyph, after: Glyph) -> bool:
    small, large = sorted((before.size, after.size))
    shift = abs(after.baseline - before.baseline) / large
    return (
        abs(after.angle - before.angle) < 0.02
        and shift < (0.6 if small < 0.85 * large else 0.3)
        and -0.7 < _gap(before, after) < 1.5
    )


def _combine_accent(before: Glyph, after: Glyph) -> Glyph | None:
    """Combines an accent and a letter that are printed in the same place, as TeX does."""
    for accent, letter in (before, after), (after, before):
        middle = (accent.left + accent.right) / 2
        if accent.text in _ACCENTS and letter.text.isalpha() and letter.left < middle < letter.right:
            return replace(letter, text=letter.text.replace("ı", "i") + _ACCENTS[accent.text])
    return None


def _unhide_single_glyphs(group: Sequence[Glyph]) -> list[Glyph]:
    """Unhides a single character between two visible ones, such as a decimal point on a ruled line."""
    fixed = list(group)
    for index in range(1, len(group) - 1):
        before, glyph, after = group[index - 1 : index + 2]
        if not glyph.visible and all(other.visible and not other.text.isspace() for other in (before, after)):
            fixed[index] = replace(glyph, visible=True)
    return fixed


def _without_leaders(group: Sequence[Glyph]) -> list[Glyph]:
    """Drops the dots between a label and its value, so that they count as a column gap."""
    text = "".join(glyph.text[0] for glyph in group)
    dots = {index for leader in _LEADER.finditer(text) for index in range(*leader.span())}
    return [glyph for index, glyph in enumerate(group) if index not in dots]


def _letter_spacing(glyphs: Sequence[Glyph]) -> float:
    """The extra gap between all characters of letter-spaced text, or 0."""
    pairs = [(a, b) for a, b in pairwise(glyphs) if not a.text.isspace() and not b.text.isspace()]
    gaps = sorted(_gap(a, b) for a, b in pairs)
    if len(gaps) < 3:
        return 0.0
    # Single digits far apart are more likely a table's columns than one number.
    widest = 1.0 if any(glyph.text.isalpha() for glyph in glyphs) else 0.5
    usual = gaps[len(gaps) // 3]
    return usual if 0 < usual < widest else 0.0


def _split_columns(group: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    spacing = _letter_spacing(group)
    part: list[Glyph] = []
    last = None
    for glyph in group:
        if not glyph.text.isspace():
            digits = last and part[-1].text.isdigit() and glyph.text.isdigit()
            widest = (DIGIT_GAP if digits else COLUMN_GAP) + 2 * spacing
            if last and (last.visible != glyph.visible or _gap(last, glyph) > widest):
                yield part
                part = []
            last = glyph
        part.append(glyph)
    yield part


def _to_run(glyphs: Sequence[Glyph]) -> TextRun:
    printed = [glyph for glyph in glyphs if not glyph.text.isspace()]
    main = max(printed, key=lambda glyph: glyph.size)
    left, right = min(glyph.left for glyph in printed), max(glyph.right for glyph in printed)
    x, y = rotate((left + right) / 2, main.baseline - 0.3 * main.size, main.angle)
    return TextRun(_to_text(glyphs, main).strip(), x, y, right - left, main.size, main.angle)


def _to_text(glyphs: Sequence[Glyph], main: Glyph) -> str:
    widest = WORD_GAP + _letter_spacing(glyphs)
    text = ""
    for before, glyph in zip([None, *glyphs], glyphs, strict=False):
        if before and _gap(before, glyph) > widest and not (before.text.isspace() or glyph.text.isspace()):
            text += " "
        raised = glyph.size < 0.85 * main.size and main.baseline - glyph.baseline > 0.12 * main.size
        text += " " if glyph.text.isspace() else glyph.text.translate(SUPERSCRIPT if raised else _CLEANUP)
    text = _SPACED_WORD.sub(lambda word: word[0].replace(" ", ""), text)
    return unicodedata.normalize("NFC", join_superscript_cents(text.translate(_CLEANUP)))


def join_superscript_cents(text: str) -> str:
    """Turns 12⁹⁹ into 12.99. Other superscripts stay, so that a footnote mark never joins an amount."""

    def convert(price: re.Match[str]) -> str:
        whole, mark, cents = price.groups()
        if re.search(r"[.,][0-9]{1,2}$", whole):
            return price[0]
        return whole + (mark or ("," if "." in whole else ".")) + unicodedata.normalize("NFKC", cents)

    return re.sub(r"(?<![0-9.,])([0-9]+(?:[.,][0-9]+)*)([.,]?) ?([⁰¹²³⁴-⁹]{2})(?![⁰¹²³⁴-⁹])", convert, text)
