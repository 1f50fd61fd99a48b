"""What scanning and OCR do to the text of a page."""

import re
import unicodedata
from dataclasses import replace
from random import Random

from queueloop.documents.layout import TextRun
from training.invented.habits import Habits

_PAIRS = "O0 0O o0 l1 1l Il i1 li S5 5S B8 8B DO ec ce ao tl TI EF UJ G6 NH hn rn yv gq $S %7 ., ,. :; /7"
_LOOK_ALIKE = {pair[0]: pair[1] for pair in _PAIRS.split()} | {"m": "rn", " ": ""}


def scan(runs: list[TextRun], values: list[str], habits: Habits, random: Random) -> list[TextRun]:
    """Damages a page, but seldom the true `values`."""
    spared = re.compile("(" + "|".join(re.escape(value) for value in values if value) + ")", re.IGNORECASE)
    rate = random.choice([0.002, 0.005, 0.01, 0.02, 0.05])
    # A curled receipt leaves a slope that deskewing does not find: up to half a row across the text.
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    slope = random.uniform(-7, 7) / (right - left) if random.random() < 0.18 else 0
    read: list[TextRun] = []
    for run in runs:
        is_true = spared.search(run.text) or run.text.casefold() in values[0].casefold()
        if not is_true and random.random() < rate / 2:
            continue
        is_logo = run.confidence < 1
        if is_logo or random.random() < 0.04:
            text = _misread(run.text, 0.01 if is_true else max(rate, 0.02), random)
        elif run.text.casefold() in values[0].casefold():
            text = run.text
        else:
            parts = enumerate(spared.split(run.text))
            text = "".join(part if index % 2 else _misread(part, rate, random) for index, part in parts)
        confidence = random.uniform(0.6, 0.97) if text != run.text else 0.999 - 0.07 * random.random() ** 3
        y = run.y + slope * (run.x - left) + random.gauss(0, 0.4)
        height = run.height * random.uniform(0.95, 1.25)
        run = TextRun(text, run.x, y, run.length, height, 0, round(min(confidence, run.confidence), 3))
        if read and _are_close(read[-1], run) and random.random() < 0.15:
            run = _joined(read.pop(), run)
        read.append(run)
    for _ in range(random.choice([0, 0, 0, 1, 2, 4])):
        x, y = random.uniform(left, right), random.uniform(5, max(run.y for run in runs))
        text, height = random.choice(habits.options("noise")), random.uniform(6, 22)
        read.append(TextRun(text, x, y, 7, height, 0, round(random.uniform(0.6, 0.8), 3)))
    return read


def _misread(text: str, rate: float, random: Random) -> str:
    if random.random() < rate * 2:
        text = re.sub(r"(?<=\d)[.,](?=\d\d\b)", random.choice(["", " "]), text)
    if random.random() < rate * 2:
        text = text.replace(" ", "")
    if not text.isascii() and random.random() < 0.3:
        text = "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))
    return "".join(_LOOK_ALIKE.get(char, char) if random.random() < rate * 1.5 else char for char in text)


def _are_close(one: TextRun, other: TextRun) -> bool:
    return abs(one.y - other.y) < 3 and 0 < other.left - one.right < 3 * one.height


def _joined(one: TextRun, other: TextRun) -> TextRun:
    return replace(
        one,
        text=f"{one.text} {other.text}",
        x=(one.left + other.right) / 2,
        length=other.right - one.left,
        confidence=min(one.confidence, other.confidence),
    )
