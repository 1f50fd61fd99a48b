"""Which of a PDF page's text can be trusted, and which parts of the page need OCR."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from PIL import Image

from queueloop.core.document import Page
from queueloop.documents.layout import Run, arrange, characters, rotate
from queueloop.documents.limits import NeedsOcr
from queueloop.documents.ocr import recognise, reread
from queueloop.documents.pdf_page import Area, DrawnPage

_STAMP = 200  # characters: what a scanner, a signature or a print header adds to a scan
_FULL_PAGE = 800
_OUTLINED_WORDS = 100  # pieces of artwork
_LETTERHEAD = 0.25  # of the first page's height
_FOOTER = 0.12
_SCRIPTS_OF_OCR = ("LATIN", "CJK", "HIRAGANA", "KATAKANA", "FULLWIDTH")


def read_pdf_page(page: DrawnPage, number: int, ocr: bool, letterhead: bool) -> Page:
    seen, hidden = page.runs()
    if _is_garbled(seen) or (not seen and _has_ink(page.picture)):
        _require(ocr)
        return arrange(_best_reading(recognise(page.picture), hidden), page.size, number, ocr=True)
    seen = [_repaired(page, run, ocr) for run in seen if not all(map(_is_meaningless, run.text))]
    artwork, written = page.artwork(), characters(seen)
    coverage = _coverage(artwork, page.size)
    mostly_drawn = coverage > 0.4 or len(artwork) > _OUTLINED_WORDS
    if (coverage > 0.1 and written < _STAMP) or (mostly_drawn and (written < _FULL_PAGE or letterhead)):
        drawn = _best_reading(_read_area(page, (0, 0, *page.size), ocr, scale=None), hidden)
        return arrange(seen + _apart_from(seen, drawn), page.size, number, ocr=characters(drawn) > written)
    for area in _letterhead(artwork, page.size) if letterhead else ():
        seen += _apart_from(seen, [run for run in _read_area(page, area, ocr, scale=0.6) if _is_wording(run)])
    return arrange(seen, page.size, number)


def _require(ocr: bool) -> None:
    if not ocr:
        raise NeedsOcr


def _best_reading(recognised: list[Run], hidden: Sequence[Run]) -> list[Run]:
    """A scanner's invisible text can say anything. It serves for scripts that our OCR does not know,
    and only if it has the numbers that are on the page."""
    layer = " ".join(run.text for run in hidden)
    letters = [letter for letter in layer if letter.isalpha()]
    foreign = sum(not unicodedata.name(letter, "").startswith(_SCRIPTS_OF_OCR) for letter in letters)
    if foreign <= 0.3 * len(letters) or _is_garbled(hidden):
        return recognised
    ours, theirs = (
        set(re.findall(r"\d{2,}", text)) for text in (" ".join(r.text for r in recognised), layer)
    )
    if len(ours & theirs) <= 0.6 * len(ours | theirs):
        return recognised
    return [replace(run, confidence=0.9) for run in hidden]


def _apart_from(seen: Sequence[Run], drawn: Sequence[Run]) -> list[Run]:
    """Some scanners print the text that they recognised over its picture."""

    def repeats(run: Run, other: Run) -> bool:
        across, down = rotate(other.x - run.x, other.y - run.y, -run.angle)
        return abs(down) < run.height / 2 and abs(across) < run.length / 2 and other.text in run.text

    return [run for run in drawn if 2 * characters(o for o in seen if repeats(run, o)) < len(run.text)]


def _repaired(page: DrawnPage, run: Run, ocr: bool) -> Run:
    """Reads the odd sign that a font has no code for, such as a ligature or a dash, from the picture."""
    if not any(map(_is_meaningless, run.text)):
        return run
    _require(ocr)
    known = "".join("\ufffd" if _is_meaningless(sign) else sign for sign in run.text).split("\ufffd")
    pattern = "(.{0,3}?)".join(re.escape(part.replace(" ", "")) for part in known)
    found = re.fullmatch(pattern, reread(page.picture, run).replace(" ", "")) if len(known) < 8 else None
    if found is None:
        return replace(run, text="\ufffd".join(known))
    text = "".join(part + sign for part, sign in zip(known, [*found.groups(), ""], strict=True))
    return replace(run, text=text.strip())


def _is_meaningless(sign: str) -> bool:
    return sign == "\ufffd" or unicodedata.category(sign) in ("Cc", "Co", "Cn")


def _is_garbled(runs: Sequence[Run]) -> bool:
    """Whether the fonts' codes do not stand for the letters that they draw."""
    text = "".join("".join(run.text.split()) for run in runs)
    if sum(map(_is_meaningless, text)) > 0.05 * len(text):
        return True
    words = [word for run in runs for word in run.text.split() if len(word) > 3]
    return len(words) >= 5 and sum(map(_is_jumble, words)) > 0.4 * len(words)


def _is_jumble(word: str) -> bool:
    inner = word.strip("\"'()[]<>.,:;!?*#%$-_=")
    signs = sum(sign in '!"#$%&()*+;<=>?[\\]^`{|}~' for sign in inner)
    flips = sum(before.islower() and after.isupper() for before, after in pairwise(inner))
    accented = sum("\x80" <= sign <= "\xff" for sign in inner)
    return signs >= 2 or flips >= 2 or accented > 0.7 * len(word)


def _coverage(areas: Sequence[Area], size: tuple[int, int]) -> float:
    covered = np.zeros((size[1] // 8 + 1, size[0] // 8 + 1), dtype=bool)
    for left, top, right, bottom in areas:
        covered[top // 8 : bottom // 8 + 1, left // 8 : right // 8 + 1] = True
    return float(covered.mean())


def _letterhead(artwork: Sequence[Area], size: tuple[int, int]) -> list[Area]:
    """The artwork at the head and the foot of a page, where a sender's name may stand only as a picture."""
    width, height = size
    areas = []
    for start, end in (0, int(height * _LETTERHEAD)), (int(height * (1 - _FOOTER)), height):
        inside = [area for area in artwork if area[1] < end and area[3] > start]
        if inside:
            lefts, tops, rights, bottoms = zip(*inside, strict=True)
            top, bottom = max(min(tops), start - 60), min(max(bottoms), end + 60)
            areas.append(
                (
                    max(min(lefts) - 30, 0),
                    max(top - 30, 0),
                    min(max(rights) + 30, width),
                    min(bottom + 30, height),
                )
            )
    return areas


def _read_area(page: DrawnPage, area: Area, ocr: bool, scale: float | None) -> list[Run]:
    """The text in a part of the page that is drawn, and not written."""
    picture = page.backdrop.crop(area)
    if not _has_ink(picture):
        return []
    _require(ocr)
    return [run.moved(*area[:2]) for run in recognise(picture, scale)]


def _is_wording(run: Run) -> bool:
    """An emblem is easily misread as a letter or two."""
    return run.confidence >= 0.85 and sum(sign.isalnum() for sign in run.text) >= 3


def _has_ink(picture: Image.Image) -> bool:
    shades = np.asarray(picture.convert("L"))
    return shades.size > 0 and int(shades.max()) - int(shades.min()) > 30
