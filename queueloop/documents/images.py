"""Rendering a file's pages as JPEGs, for a vision model and for the review screen."""

import io
import math
from collections.abc import Callable, Iterator
from itertools import pairwise

from PIL import Image

from queueloop.core.document import Deskew
from queueloop.documents import ocr
from queueloop.documents.formats import identify
from queueloop.documents.layout import TextRun, count_characters, quarter_turns
from queueloop.errors import ItemError

LONGEST_SIDE = 1568
_MAX_SCREEN_SIZE = (1600, 6400)  # a long receipt is scrolled, not shrunk
_MIN_ORIENTATION_TEXT = 100  # characters; fewer may be a scanner's stamp on a page that lies sideways
_STRIPS = 32

_PageImage = tuple[Image.Image, Callable[[], list[TextRun]]]  # a picture, and the text that is written on it


def page_images(content: bytes, limit: int) -> list[bytes]:
    """Upright JPEGs of the first `limit` pages, or none for a format without pages."""
    jpegs = []
    try:
        for picture, text in _pages(content, 1, limit):
            jpegs.append(_jpeg(_upright(picture, text()), (LONGEST_SIDE, LONGEST_SIDE)))
    except ItemError:
        if not jpegs:  # A damaged later page is already reported by the document's `cut_off`.
            raise
    return jpegs


def deskewed_page_image(content: bytes, number: int, levelling: Deskew | None) -> bytes:
    """A JPEG of one page, aligned with its boxes. Documents from earlier releases have no `levelling`."""
    [jpeg] = (
        _jpeg(_deskewed(picture, levelling) if levelling else _upright(picture, text()), _MAX_SCREEN_SIZE)
        for picture, text in _pages(content, number, number)
    )
    return jpeg


def _upright(picture: Image.Image, text: list[TextRun]) -> Image.Image:
    turns = quarter_turns(text if count_characters(text) >= _MIN_ORIENTATION_TEXT else ocr.sample(picture))
    return picture.rotate(90 * turns, expand=True)


def _deskewed(picture: Image.Image, levelling: Deskew) -> Image.Image:
    smooth = Image.Resampling.BILINEAR
    turned = picture.rotate(round(math.degrees(levelling.angle), 2), smooth, expand=True, fillcolor="white")
    if not levelling.slope and not levelling.change:
        return turned

    def source(x: int, y: int) -> tuple[float, float]:
        # The inverse of `y_offset`, which is linear in y.
        return x, (y + levelling.y_offset(x, 0)) / max(1 - (x - levelling.x) * levelling.change, 0.1)

    width, height = turned.size
    edges = sorted({width * strip // _STRIPS for strip in range(_STRIPS + 1)})
    mesh = [
        (
            (left, 0, right, height),
            (*source(left, 0), *source(left, height), *source(right, height), *source(right, 0)),
        )
        for left, right in pairwise(edges)
    ]
    return turned.transform(turned.size, Image.Transform.MESH, mesh, smooth, fillcolor="white")


def _jpeg(picture: Image.Image, size: tuple[int, int]) -> bytes:
    picture.thumbnail(size, Image.Resampling.LANCZOS)
    picture.info = {}
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()


def _pages(content: bytes, first: int, last: int) -> Iterator[_PageImage]:
    match identify(content):
        case "pdf":
            from queueloop.documents.pdf import open_page, open_pdf

            with open_pdf(content) as pdf:
                for number in range(first, min(len(pdf), last) + 1):
                    with open_page(pdf, number) as page:
                        yield page.picture, lambda: page.runs()[0]
        case "image":
            from queueloop.documents.photos import Photo

            photo = Photo(content)
            for number in range(first, min(photo.page_count, last) + 1):
                yield photo.page(number), list
