"""A parsed document: its pages, lines and cells, with their text and position."""

from dataclasses import dataclass

from queueloop.core.mail import Mail

# Left, top, right and bottom, as shares of the upright page's width and height.
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Cell:
    """A run of words with no column gap in it: a label, a value or a table's cell."""

    text: str
    box: Box
    confidence: float = 1.0  # under 1 only for OCR


@dataclass(frozen=True)
class Line:
    """The cells that stand side by side on a page, left to right."""

    cells: tuple[Cell, ...]

    @property
    def text(self) -> str:
        return "  ".join(cell.text for cell in self.cells)


@dataclass(frozen=True)
class Deskew:
    """The rotation and shear that make a page image's rows horizontal. Boxes refer to the result."""

    angle: float = 0.0  # in radians, anticlockwise
    # Shear after the rotation, about `x`: rows slope by `slope` at height `y`, plus `change` per pixel down.
    x: float = 0.0
    y: float = 0.0
    slope: float = 0.0
    change: float = 0.0

    def y_offset(self, x: float, y: float) -> float:
        """How far a point of the rotated image lies below where it belongs in a horizontal row."""
        return (x - self.x) * (self.slope + self.change * (y - self.y))


@dataclass(frozen=True)
class Page:
    number: int  # from 1
    lines: tuple[Line, ...]  # top to bottom
    aspect: float = 0.707  # width over height
    ocr: bool = False
    typed: str | None = None  # for plain text: the original, with its indents and empty lines
    levelling: Deskew | None = None  # only for PDF and image pages

    @property
    def text(self) -> str:
        return self.typed or "\n".join(line.text for line in self.lines)


@dataclass(frozen=True)
class Document:
    format: str  # pdf, image, html, xml, text or mail
    pages: tuple[Page, ...]
    xml: tuple[str, ...] = ()  # the file itself if it is XML, or the XML files attached to a PDF
    cut_off: str | None = None  # which part of the file was not read, and why
    mail: Mail | None = None

    @property
    def text(self) -> str:
        return "\n\n".join(page.text for page in self.pages)
