"""One rendered PDF page: its visible and hidden text, and where it has graphics."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pypdfium2 as pdfium  # type: ignore[import-untyped, unused-ignore]
import pypdfium2.raw as raw  # type: ignore[import-untyped, unused-ignore]
from numpy.typing import NDArray
from PIL import Image, ImageChops

from queueloop.documents.glyphs import Glyph, join_glyphs
from queueloop.documents.layout import TextRun, rotate

Area = tuple[int, int, int, int]  # left, top, right and bottom, in pixels

_SHORT_SIDE = 1400
_MAX_PIXELS = 16_000_000
_SMALLEST_TEXT = 0.004  # of the page's short side: 2.4 points on A4
_LAST_LATIN = "\xff"
_MIN_CONTRAST = 14  # of 255 shades


class RenderedPage:
    """All positions are pixels of `picture`."""

    def __init__(self, page: Any) -> None:
        self._page = page
        width, height = page.get_size()
        self._scale = min(_SHORT_SIDE / min(width, height), math.sqrt(_MAX_PIXELS / (width * height)))
        self.size = math.ceil(width * self._scale), math.ceil(height * self._scale)
        self._to_pixels = _page_to_pixels(page, self._scale)

    @cached_property
    def picture(self) -> Image.Image:
        return self._render()

    @cached_property
    def without_text(self) -> Image.Image:
        texts = list(self._page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
        if not texts:
            return self.picture
        for text in texts:
            raw.FPDFPageObj_SetIsActive(text, False)
        try:
            return self._render()
        finally:
            for text in texts:
                raw.FPDFPageObj_SetIsActive(text, True)

    def runs(self) -> tuple[list[TextRun], list[TextRun]]:
        """The text that a reader sees, and the text that is hidden."""
        return join_glyphs(self._glyphs())

    def graphics(self) -> list[Area]:
        """Where there are images, or shapes intricate enough to be the outlines of letters."""
        areas = []
        for drawn in self._page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
            if drawn.type == raw.FPDF_PAGEOBJ_PATH and not _could_be_lettering(drawn):
                continue
            bounds, form = drawn.get_bounds(), drawn.container
            while form is not None:
                bounds, form = form.get_matrix().on_rect(*bounds), form.container
            left, top, right, bottom = area = self._area(*bounds)
            if right > left and bottom > top:
                areas.append(area)
        return areas

    def _render(self) -> Image.Image:
        picture: Image.Image = self._page.render(self._scale, may_draw_forms=False).to_pil().convert("RGB")
        return picture

    def _area(self, left: float, bottom: float, right: float, top: float) -> Area:
        x0, y0, x1, y1 = self._to_pixels.on_rect(left, bottom, right, top)
        width, height = self.size
        # Thin strokes are drawn on whole pixels, which may lie just outside their true place.
        x0, y0, x1, y1 = (max(int(edge), 0) for edge in (x0 - 1, y0 - 1, x1 + 2, y1 + 2))
        return x0, y0, min(x1, width), min(y1, height)

    def _glyphs(self) -> Iterator[Glyph]:
        text = self._page.get_textpage()
        last: Glyph | None = None
        last_object = None
        for index in range(text.count_chars()):
            if raw.FPDFText_IsGenerated(text, index) == 1:
                continue
            drawn_by = ctypes.cast(raw.FPDFText_GetTextObject(text, index), ctypes.c_void_p).value
            glyph = self._glyph(text, index)
            if glyph is None:
                continue
            # The letters of a ligature, and the halves of a surrogate pair, share one place.
            if (
                last
                and drawn_by == last_object
                and (glyph.left, glyph.baseline) == (last.left, last.baseline)
            ):
                last = replace(last, text=last.text + glyph.text, right=max(last.right, glyph.right))
                continue
            if last:
                yield _join_surrogates(last)
            last, last_object = glyph, drawn_by
        if last:
            yield _join_surrogates(last)

    def _glyph(self, text: Any, index: int) -> Glyph | None:
        matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetMatrix(text, index, matrix)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        placed = pdfium.PdfMatrix(matrix.a, matrix.b, matrix.c, matrix.d, x.value, y.value)
        placed = placed.multiply(self._to_pixels)
        font_size = raw.FPDFText_GetFontSize(text, index)
        sign = math.copysign(1, font_size)
        angle = round(math.atan2(sign * placed.b, sign * placed.a), 3)
        left, baseline = rotate(placed.e, placed.f, -angle)
        size = abs(font_size * rotate(placed.c, placed.d, -angle)[1])

        x0, y0, x1, y1 = self._to_pixels.on_rect(*text.get_charbox(index, loose=True))
        right = 2 * rotate((x0 + x1) / 2, (y0 + y1) / 2, -angle)[0] - left
        tight_box = text.get_charbox(index)
        # Type 3 fonts draw at any size, whatever size they are set in.
        drawn_size = min(tight_box[2] - tight_box[0], tight_box[3] - tight_box[1]) * self._scale
        if size < drawn_size / 2:
            size = max(x1 - x0, y1 - y0)
        code = raw.FPDFText_GetUnicode(text, index)
        character = chr(code) if 0 < code < 0x110000 else "\ufffd"
        if not size > _SMALLEST_TEXT * min(self.size) or (character == "\xad" and right - left < size / 20):
            return None
        drawn_by = raw.FPDFText_GetTextObject(text, index)
        if character.isspace():
            visible = True
        elif character > _LAST_LATIN and not raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(drawn_by)):
            # This machine may lack a font to render it, though a reader's has one, so ignore the pixels.
            visible = self._has_contrast(text, index, self._area(*text.get_charbox(index, loose=True)))
        else:
            area = self._area(*tight_box)
            visible = self._changes_pixels(area) and self._has_contrast(text, index, area)
        return Glyph(character, left, max(left, right), baseline, size, angle, visible)

    def _changes_pixels(self, area: Area) -> bool:
        """False if the text is covered, clipped or transparent."""
        left, top, right, bottom = area
        return bool(self._text_pixels[top:bottom, left:right].max(initial=0) >= _MIN_CONTRAST)

    def _has_contrast(self, text: Any, index: int, area: Area) -> bool:
        """Compares the text's own colour with the background, since the pixels there may be other text's."""
        left, top, right, bottom = area
        if right <= left or bottom <= top:
            return False
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, index))
        if mode != raw.FPDF_TEXTRENDERMODE_FILL:
            return bool(mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        channels = [ctypes.c_uint() for _ in "rgba"]
        raw.FPDFText_GetFillColor(text, index, *channels)
        *colour, opacity = (channel.value for channel in channels)
        behind = self._background_pixels[top:bottom, left:right].mean(axis=(0, 1)).tolist()
        contrast: float = max(abs(own - other) for own, other in zip(colour, behind, strict=True))
        return contrast * opacity / 255 >= _MIN_CONTRAST

    @cached_property
    def _text_pixels(self) -> NDArray[np.uint8]:
        red, green, blue = ImageChops.difference(self.picture, self.without_text).split()
        return np.asarray(ImageChops.lighter(ImageChops.lighter(red, green), blue))

    @cached_property
    def _background_pixels(self) -> NDArray[np.uint8]:
        return np.asarray(self.without_text)


def _join_surrogates(glyph: Glyph) -> Glyph:
    if glyph.text.isascii():
        return glyph
    return replace(glyph, text=glyph.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _page_to_pixels(page: Any, scale: float) -> Any:
    left, bottom, right, top = page.get_bbox()
    a, b, c, d, e, f = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }[page.get_rotation()]
    return pdfium.PdfMatrix(a, b, c, d, e, f).scale(scale, scale)


def _could_be_lettering(path: Any) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    return bool(fill.value != raw.FPDF_FILLMODE_NONE and raw.FPDFPath_CountSegments(path) > 20)
