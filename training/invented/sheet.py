"""Text placed on pages, in points. Places across are shares of the width."""

from collections.abc import Iterable

from queueloop.documents.layout import TextRun

# The share of a text's length that lies left of its place.
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


class Sheet:
    def __init__(self, width: float, height: float, size: float, leading: float, pitch: float) -> None:
        self.width, self.height, self.size, self.leading, self.pitch = width, height, size, leading, pitch
        self.pages: list[list[TextRun]] = [[]]
        self.y = 0.0

    def span(self, text: str, scale: float = 1) -> float:
        return len(text) * self.size * scale * self.pitch / self.width

    def put(self, text: str, x: float, align: float = LEFT, scale: float = 1, confidence: float = 1) -> None:
        if text:
            span, height = min(self.span(text, scale), 0.9), self.size * scale
            left = min(max(x - align * span, 0.01), 0.99 - span)
            centre = (left + span / 2) * self.width
            run = TextRun(text, centre, self.y + height / 2, span * self.width, height, 0, confidence)
            self.pages[-1].append(run)

    def down(self, lines: float = 1) -> None:
        self.y += lines * self.size * self.leading

    def write(
        self, lines: Iterable[str], x: float, align: float = LEFT, scale: float = 1, confidence: float = 1
    ) -> None:
        for line in filter(None, lines):
            self.put(line, x, align, scale, confidence)
            self.down(scale)

    def row(self, cells: list[str], left: float, rights: list[float]) -> None:
        """A first cell that starts at `left`, and others that end at `rights`, or later if they need room."""
        self.put(cells[0], left)
        end = left + self.span(cells[0])
        for cell, right in zip(cells[1:], rights, strict=False):
            end = max(right, end + self.span(f" {cell}"))
            self.put(cell, end, RIGHT)
        self.down()
