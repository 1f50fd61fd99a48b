"""Which of a PDF page's text can be trusted, and which parts of the page need OCR."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
from PIL import Image

from queueloop.core.document import Page
from queueloop.documents.layout import TextRun, arrange, count_characters, rotate
from queueloop.documents.limits import NeedsOcr
from queueloop.documents.ocr import recognise, reread
from queueloop.documents.pdf_page import Area, RenderedPage

_STAMP_CHARACTERS = 200  # what a scanner, a signature or a print header adds to a scan
_FULL_PAGE_CHARACTERS = 800
_OUTLINED_WORDS = 100  # more graphics than this are probably text drawn as outlines
_LETTERHEAD = 0.25  # of the first page's height
_MIN_LETTERS = 40
_FEW_VOWELS = 0.28  # of Latin letters; languages have 0.3 to 0.5
_FOOTER = 0.12
_SCRIPTS_OF_OCR = ("LATIN", "CJK", "HIRAGANA", "KATAKANA", "FULLWIDTH")


def read_pdf_page(page: RenderedPage, number: int, ocr: bool, letterhead: bool) -> Page:
    visible, hidden = page.runs()
    if (
        _is_garbled(visible)
        or _reads_otherwise(page, visible, ocr)
        or (not visible and _has_content(page.picture))
    ):
        _require_ocr(ocr)
        return arrange(_choose_ocr_text(recognise(page.picture), hidden), page.size, number, ocr=True)
    visible = [_fill_unmapped(page, run, ocr) for run in visible if not all(map(_is_unmapped, run.text))]
    graphics, written = page.graphics(), count_characters(visible)
    coverage = _coverage(graphics, page.size)
    mostly_drawn = coverage > 0.4 or len(graphics) > _OUTLINED_WORDS
    is_stamped_scan = coverage > 0.1 and written < _STAMP_CHARACTERS
    if is_stamped_scan or (mostly_drawn and (written < _FULL_PAGE_CHARACTERS or letterhead)):
        drawn = _choose_ocr_text(_ocr_area(page, (0, 0, *page.size), ocr, scale=None), hidden)
        runs = visible + _without_repeats(visible, drawn)
        return arrange(runs, page.size, number, ocr=count_characters(drawn) > written)
    for area in _letterhead_areas(graphics, page.size) if letterhead else ():
        drawn = [run for run in _ocr_area(page, area, ocr, scale=0.6) if _is_real_text(run)]
        visible += _without_repeats(visible, drawn)
    return arrange(visible, page.size, number)


def _require_ocr(ocr: bool) -> None:
    if not ocr:
        raise NeedsOcr


def _choose_ocr_text(recognised: list[TextRun], hidden: Sequence[TextRun]) -> list[TextRun]:
    """Prefers our OCR to a scanner's invisible text layer, which could say anything.

    The layer is used only for a script that our OCR cannot read, and only if its numbers match the page's.
    """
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


def _without_repeats(visible: Sequence[TextRun], drawn: Sequence[TextRun]) -> list[TextRun]:
    """The OCR runs that do not repeat visible text. Some scanners print their own OCR over the scan."""

    def repeats(run: TextRun, other: TextRun) -> bool:
        across, down = rotate(other.x - run.x, other.y - run.y, -run.angle)
        return abs(down) < run.height / 2 and abs(across) < run.length / 2 and other.text in run.text

    return [r for r in drawn if 2 * count_characters(v for v in visible if repeats(r, v)) < len(r.text)]


def _fill_unmapped(page: RenderedPage, run: TextRun, ocr: bool) -> TextRun:
    """Uses OCR for a character that the font does not map to Unicode, such as a ligature or a dash."""
    if not any(map(_is_unmapped, run.text)):
        return run
    _require_ocr(ocr)
    known = "".join("\ufffd" if _is_unmapped(char) else char for char in run.text).split("\ufffd")
    pattern = "(.{0,3}?)".join(re.escape(part.replace(" ", "")) for part in known)
    found = re.fullmatch(pattern, reread(page.picture, run).replace(" ", "")) if len(known) < 8 else None
    if found is None:
        return replace(run, text="\ufffd".join(known))
    text = "".join(part + char for part, char in zip(known, [*found.groups(), ""], strict=True))
    return replace(run, text=text.strip())


def _is_unmapped(char: str) -> bool:
    return char == "\ufffd" or unicodedata.category(char) in ("Cc", "Co", "Cn")


def _is_garbled(runs: Sequence[TextRun]) -> bool:
    """Whether the fonts map their glyphs to the wrong characters."""
    text = "".join("".join(run.text.split()) for run in runs)
    if sum(map(_is_unmapped, text)) > 0.05 * len(text):
        return True
    words = [word for run in runs for word in run.text.split() if len(word) > 3]
    return len(words) >= 5 and sum(map(_is_gibberish, words)) > 0.4 * len(words)


def _reads_otherwise(page: RenderedPage, runs: Sequence[TextRun], ocr: bool) -> bool:
    """A font may map each letter to another. Text with too few vowels is compared with how it looks."""
    letters = [
        letter
        for run in runs
        for letter in unicodedata.normalize("NFD", run.text.lower())
        if "a" <= letter <= "z"
    ]
    if len(letters) < _MIN_LETTERS or sum(letter in "aeiou" for letter in letters) > _FEW_VOWELS * len(
        letters
    ):
        return False
    _require_ocr(ocr)
    longest = sorted(runs, key=lambda run: -sum(map(str.isalpha, run.text[:40])))[:3]
    return all(SequenceMatcher(None, run.text, reread(page.picture, run)).ratio() < 0.4 for run in longest)


def _is_gibberish(word: str) -> bool:
    inner = word.strip("\"'()[]<>.,:;!?*#%$-_=")
    symbols = sum(char in '!"#$%&()*+;<=>?[\\]^`{|}~' for char in inner)
    flips = sum(before.islower() and after.isupper() for before, after in pairwise(inner))
    accented = sum("\x80" <= char <= "\xff" for char in inner)
    return symbols >= 2 or flips >= 2 or accented > 0.7 * len(word)


def _coverage(areas: Sequence[Area], size: tuple[int, int]) -> float:
    covered = np.zeros((size[1] // 8 + 1, size[0] // 8 + 1), dtype=bool)
    for left, top, right, bottom in areas:
        covered[top // 8 : bottom // 8 + 1, left // 8 : right // 8 + 1] = True
    return float(covered.mean())


def _letterhead_areas(graphics: Sequence[Area], size: tuple[int, int]) -> list[Area]:
    """The graphics in a page's header and footer, where the sender's name may appear only as an image."""
    width, height = size
    areas = []
    for start, end in (0, int(height * _LETTERHEAD)), (int(height * (1 - _FOOTER)), height):
        inside = [area for area in graphics if area[1] < end and area[3] > start]
        if inside:
            lefts, tops, rights, bottoms = zip(*inside, strict=True)
            top, bottom = max(min(tops), start - 60), min(max(bottoms), end + 60)
            left, right = max(min(lefts) - 30, 0), min(max(rights) + 30, width)
            areas.append((left, max(top - 30, 0), right, min(bottom + 30, height)))
    return areas


def _ocr_area(page: RenderedPage, area: Area, ocr: bool, scale: float | None) -> list[TextRun]:
    """OCR of the graphics in an area, without the text layer."""
    picture = page.without_text.crop(area)
    if not _has_content(picture):
        return []
    _require_ocr(ocr)
    return [run.moved(*area[:2]) for run in recognise(picture, scale)]


def _is_real_text(run: TextRun) -> bool:
    """A logo is easily misread as a letter or two."""
    return run.confidence >= 0.85 and sum(char.isalnum() for char in run.text) >= 3


def _has_content(picture: Image.Image) -> bool:
    shades = np.asarray(picture.convert("L"))
    return shades.size > 0 and int(shades.max()) - int(shades.min()) > 30
