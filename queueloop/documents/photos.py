"""Reading image files, such as photos and scans, by OCR."""

import io
import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import numpy as np
import pi_heif  # type: ignore[import-untyped, unused-ignore]
from PIL import Image, ImageOps

from queueloop.core.document import Document, Page
from queueloop.documents import limits
from queueloop.documents.layout import arrange
from queueloop.documents.ocr import recognise
from queueloop.errors import ItemError

_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "GIF", "BMP")
_WORKING_PIXELS = 16_000_000
_SUBFILE_TYPE = 254  # a TIFF tag, whose lowest bit marks a thumbnail


def read_photo(content: bytes, ocr: bool) -> Document:
    photo = Photo(content)
    if not ocr:
        raise limits.NeedsOcr

    def read_page(number: int) -> Page:
        picture = photo.page(number)
        return arrange(recognise(picture), picture.size, number, ocr=True)

    pages, cut_off = limits.read_pages(photo.page_count, read_page)
    return Document("image", pages, (), cut_off)


class Photo:
    """An image file. Only a TIFF has several pages: other formats' frames are previews or animation."""

    def __init__(self, content: bytes) -> None:
        pi_heif.register_heif_opener()
        with _decoding():
            self._image = Image.open(io.BytesIO(content), formats=_FORMATS)
            self._check_size()
        self._frames = (self._tiff_pages() if self._image.format == "TIFF" else []) or [self._image.tell()]
        self.page_count = len(self._frames)

    def page(self, number: int) -> Image.Image:
        """In RGB on white, turned as its EXIF data says."""
        with _decoding():
            self._image.seek(self._frames[number - 1])
            self._check_size()
            with _without_stderr() if self._image.format == "TIFF" else nullcontext():
                self._image.load()
        across, down = map(float, self._image.info.get("dpi") or (1, 1))
        picture = _rgb(self._image)
        # A fax's pixels are twice as tall as they are wide.
        stretch = across / down if down and 1.5 < across / down < 2.5 else 1.0
        scale = min(1.0, math.sqrt(_WORKING_PIXELS / (picture.width * picture.height * stretch)))
        size = math.ceil(picture.width * scale), math.ceil(picture.height * scale * stretch)
        picture = picture.resize(size, reducing_gap=2)
        picture.info = self._image.info
        # Broken EXIF data does no harm, since the text shows which way is up.
        with suppress(ItemError), _decoding():
            picture = ImageOps.exif_transpose(picture)
        return picture

    def _tiff_pages(self) -> list[int]:
        frames: list[int] = []
        for frame in range(10 * limits.MAX_PAGES):
            try:
                with _decoding():
                    try:
                        self._image.seek(frame)
                    except EOFError:
                        break
                    if not self._image.getexif().get(_SUBFILE_TYPE, 0) & 1:
                        frames.append(frame)
            except ItemError:
                return [*frames, frame]  # Reading it fails again, and is then reported as cut off.
        return frames

    def _check_size(self) -> None:
        if self._image.width * self._image.height > limits.MAX_PIXELS:
            raise Image.DecompressionBombError


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise ItemError(
            "too_large",
            f"The image has more than {limits.MAX_PIXELS // 10**6} million pixels. Save a smaller copy.",
        ) from None
    except MemoryError:
        raise
    except Exception:  # Each of Pillow's decoders has errors of its own.
        raise limits.damaged("image") from None


@contextmanager
def _without_stderr() -> Iterator[None]:
    """libtiff prints a line for each flaw in a fax, and Pillow has no way to stop it."""
    stderr, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(nowhere)


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Converting these would clip every shade above 255 to white.
        shades = np.asarray(image, dtype=np.float32)
        image = Image.fromarray((shades.clip(0) * (255 / (float(shades.max()) or 1))).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    layer = image.convert("RGBA")
    picture = Image.new("RGB", image.size, "white")
    picture.paste(layer, mask=layer)
    return picture
