"""OCR with RapidOCR: finds and reads the text in an image, at any rotation."""

import math
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from queueloop.documents.layout import TextRun, count_characters, rotate
from queueloop.runtime.cpu import usable_cores

# Text is detected on a scaled-down copy of the picture, and then read from the original.
_DETECT_PIXELS = 650_000
_DETECT_SHORT_SIDE = 512
_DETECT_LONG_SIDE = 20_000
_ZOOMED_PIXELS = 2_500_000
_MIN_BOX_HEIGHT, _GOOD_BOX_HEIGHT = 11, 18  # heights in the copy
_STRIP, _STRIP_OVERLAP = 2400, 200
_LINE_HEIGHT = 48
_TEXT_SHARE = 0.75  # of a found box's height; the rest is margin
_MIN_CONFIDENCE = 0.5
_DOUBTED = 0.9  # a line that was read with less confidence is read again
_MAX_REREAD = 10
_SAMPLE_BOXES = 5
# The engine tends to drop a space between digits.
_DATE_BEFORE_TIME = re.compile(r"(?:\d\d[-/.]\d\d[-/.](?:20)?\d\d)(?=[0-2]\d:[0-5]\d)")


def recognise(picture: Image.Image, scale: float | None = None) -> list[TextRun]:
    """Every run of text in an RGB picture. Detection runs at `scale`, or at a scale that suits a page."""
    boxes = _detect_boxes(picture, scale) if scale else _find_text(picture)
    runs = _read_boxes(picture, _orient(picture, boxes))
    doubted = [run for run in runs if run.confidence < _DOUBTED and len(run.text) > 2][:_MAX_REREAD]
    again = dict(zip(doubted, _read_boxes(picture, doubted, smooth=True), strict=True))
    runs = [_surer(run, again.get(run, run)) for run in runs]
    return [_without_margin(run) for run in runs if run.text and run.confidence >= _MIN_CONFIDENCE]


def _surer(first: TextRun, second: TextRun) -> TextRun:
    """A second reading that is hardly surer, or drops the hard characters, is as often worse as better."""
    is_better = second.confidence > first.confidence + 0.05 and len(second.text) >= len(first.text) - 1
    return second if is_better else first


def sample(picture: Image.Image) -> list[TextRun]:
    """A few long runs, which are enough to tell which way up a picture is."""
    return _read_boxes(picture, _orient(picture, _sample_boxes(_find_text(picture))))


def reread(picture: Image.Image, run: TextRun) -> str:
    """The text at a known place."""
    padded = replace(run, length=run.length + run.height / 2, height=1.3 * run.height)
    return _read_boxes(picture, [padded])[0].text


@cache
def _engine(threads: int) -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            "Det.limit_side_len": 32,
            "Rec.rec_img_shape": [3, _LINE_HEIGHT, 96],  # little padding, as each pixel takes time
        }
    )


def _find_text(picture: Image.Image) -> list[TextRun]:
    """Detects text at low resolution, and again zoomed in if the text is small."""
    short, long = sorted(picture.size)
    scale = max(math.sqrt(_DETECT_PIXELS / (short * long)), _DETECT_SHORT_SIDE / short)
    scale = min(scale, 2.0, _DETECT_LONG_SIDE / long)
    boxes = _detect_boxes(picture, scale)
    small = sorted(box.height for box in boxes)[len(boxes) // 4] if boxes else math.inf
    if small * scale >= _MIN_BOX_HEIGHT:
        return boxes
    margin = short / 10
    left = int(max(min(box.x - box.length / 2 for box in boxes) - margin, 0))
    top = int(max(min(box.y - box.length / 2 for box in boxes) - margin, 0))
    right = int(min(max(box.x + box.length / 2 for box in boxes) + margin, picture.width))
    bottom = int(min(max(box.y + box.length / 2 for box in boxes) + margin, picture.height))
    zoomed = min(_GOOD_BOX_HEIGHT / small, math.sqrt(_ZOOMED_PIXELS / ((right - left) * (bottom - top))))
    if zoomed < 1.2 * scale:
        return boxes
    return [box.moved(left, top) for box in _detect_boxes(picture.crop((left, top, right, bottom)), zoomed)]


def _detect_boxes(picture: Image.Image, scale: float) -> list[TextRun]:
    """Boxes with no text yet. Each lies along its longer side, and may point backwards."""
    width, height = (max(32, round(side * scale / 32) * 32) for side in picture.size)
    pixels = _bgr(picture.resize((width, height), Image.Resampling.BILINEAR))
    scale_back = (picture.width / width, picture.height / height)
    return [_box(corners * scale_back) for corners in _detect_corners(pixels)]


def _detect_corners(pixels: Any) -> Iterator[Any]:
    """Searches a long receipt strip by strip, which bounds the memory that it takes."""
    tall = pixels.shape[0] > pixels.shape[1]
    for start in range(0, max(pixels.shape), _STRIP):
        first, last = max(start - _STRIP_OVERLAP, 0), start + _STRIP + _STRIP_OVERLAP
        strip = pixels[first:last] if tall else pixels[:, first:last]
        found = _engine(min(usable_cores(), 8))(strip, use_det=True, use_cls=False, use_rec=False).boxes
        for corners in () if found is None else found:
            moved = corners + ((0, first) if tall else (first, 0))
            if start <= moved.mean(axis=0)[int(tall)] < start + _STRIP:
                yield moved


def _box(corners: Any) -> TextRun:
    top_left, top_right, bottom_right, bottom_left = corners
    across = (top_right - top_left + bottom_right - bottom_left) / 2
    down = (bottom_left - top_left + bottom_right - top_right) / 2
    along, other = sorted((across, down), key=lambda side: -math.hypot(*side))
    x, y = corners.mean(axis=0).tolist()
    return TextRun("", x, y, math.hypot(*along), max(math.hypot(*other), 1.0), math.atan2(along[1], along[0]))


def _sample_boxes(boxes: Sequence[TextRun]) -> list[TextRun]:
    """Boxes of a few words each, along the axis that most of the text has."""
    axis = _main_axis(boxes)
    along = [box for box in boxes if abs(math.cos(box.angle - axis)) > 0.9]
    return sorted(along, key=lambda box: abs(box.length / box.height - 8))[:_SAMPLE_BOXES]


def _main_axis(boxes: Sequence[TextRun]) -> float:
    # Doubling the angles makes opposite directions agree. Square boxes get no weight.
    sine = sum((box.length - box.height) * math.sin(2 * box.angle) for box in boxes)
    cosine = sum((box.length - box.height) * math.cos(2 * box.angle) for box in boxes)
    return math.atan2(sine, cosine) / 2


def _orient(picture: Image.Image, boxes: Sequence[TextRun]) -> list[TextRun]:
    axis = _main_axis(boxes)
    if _is_upside_down(picture, [_align_to(box, axis) for box in _sample_boxes(boxes)]):
        axis += math.pi
    oriented = []
    for box in boxes:
        if abs(math.cos(box.angle - axis)) < 0.5 and box.length > 3 * box.height:  # sideways, as in a margin
            oriented.append(_reversed(box) if _is_upside_down(picture, [box]) else box)
        else:
            oriented.append(_align_to(box, axis))
    return oriented


def _align_to(box: TextRun, angle: float) -> TextRun:
    turns = round((angle - box.angle) / (math.pi / 2))
    length, height = (box.height, box.length) if turns % 2 else (box.length, box.height)
    # The slope of a box around one or two characters is noise.
    angle = box.angle + turns * math.pi / 2 if length > 1.5 * height else angle
    return replace(box, length=length, height=height, angle=angle)


def _reversed(box: TextRun) -> TextRun:
    return replace(box, angle=box.angle + math.pi)


def _is_upside_down(picture: Image.Image, boxes: Sequence[TextRun]) -> bool:
    def legibility(runs: Sequence[TextRun]) -> float:
        return sum(run.confidence**4 * len(run.text) for run in runs)

    forwards = _read_boxes(picture, boxes)
    if legibility(forwards) > 0.95 * count_characters(forwards) > 30:
        return False
    return legibility(_read_boxes(picture, [_reversed(box) for box in boxes])) > 1.1 * legibility(forwards)


def _read_boxes(picture: Image.Image, boxes: Sequence[TextRun], *, smooth: bool = False) -> list[TextRun]:
    """`smooth` joins the dots of a till's print and darkens what has faded, but blurs small type."""
    # A line is too small a task to share among threads, which would spin while waiting for each other.
    engine = _engine(1)

    def read(box: TextRun) -> TextRun:
        crop = _crop_line(picture, box)
        crop = ImageOps.autocontrast(crop.filter(ImageFilter.GaussianBlur(1))) if smooth else crop
        line = engine.recognize_txt([_bgr(crop)])
        # A confidence of exactly 1 is kept for text that was not read by OCR.
        confidence = min(round(float(line.scores[0]), 3), 0.999)
        return replace(
            box, text=_DATE_BEFORE_TIME.sub(r"\g<0> ", line.txts[0].strip()), confidence=confidence
        )

    with ThreadPoolExecutor(min(usable_cores(), 8)) as pool:
        return list(pool.map(read, boxes))


def _crop_line(picture: Image.Image, box: TextRun) -> Image.Image:
    x, y = rotate(-box.length / 2, -box.height / 2, box.angle)
    cos, sin = math.cos(box.angle), math.sin(box.angle)
    level = picture.transform(
        (math.ceil(box.length), math.ceil(box.height)),
        Image.Transform.AFFINE,
        (cos, -sin, box.x + x, sin, cos, box.y + y),
        Image.Resampling.BICUBIC,
        fillcolor="white",
    )
    width = max(1, round(_LINE_HEIGHT * box.length / box.height))
    return level.resize((width, _LINE_HEIGHT), Image.Resampling.BICUBIC)


def _without_margin(run: TextRun) -> TextRun:
    margin = run.height * (1 - _TEXT_SHARE)
    return replace(run, length=max(run.length - margin, run.length / 2), height=run.height - margin)


def _bgr(picture: Image.Image) -> Any:
    return np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])
