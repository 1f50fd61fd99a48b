"""How much of a file is read, and the errors for files that cannot be."""

import time
from collections.abc import Callable

from queueloop.core.document import Page
from queueloop.errors import ItemError, QueueloopError

MAX_BYTES = 100_000_000
MAX_MARKUP_BYTES = 30_000_000
MAX_PIXELS = 120_000_000
MAX_DEPTH = 200
MAX_ELEMENTS = 300_000
MAX_ATTACHMENTS = 50
MAX_PAGES = 200
MAX_OCR_PAGES = 30
MAX_CHARACTERS = 1_000_000
# No page is started after this, so that the last one can finish before the process is killed.
MAX_SECONDS = 180


class NeedsOcr(QueueloopError):
    """The file cannot be read without OCR, and the caller has not allowed it."""

    def __init__(self, message: str = "This file has to be read by OCR.") -> None:
        super().__init__(message)


def damaged(what: str) -> ItemError:
    return ItemError("unreadable", f"The {what} is damaged or incomplete. Get a new copy of it.")


def too_deep(what: str) -> ItemError:
    return ItemError(
        "too_large", f"The {what} is nested more than {MAX_DEPTH} levels deep. Save it as a PDF."
    )


def too_many_elements(what: str, most: int = MAX_ELEMENTS) -> ItemError:
    return ItemError("too_large", f"The {what} has more than {most:,} elements. Split it.")


def read_pages(count: int, read_page: Callable[[int], Page]) -> tuple[tuple[Page, ...], str | None]:
    """Reads pages 1 to `count` up to the first limit, and says what was left unread."""
    deadline = time.monotonic() + MAX_SECONDS
    pages: list[Page] = []
    for number in range(1, count + 1):
        if number > MAX_PAGES:
            reason = f"at most {MAX_PAGES} pages are read"
        elif sum(page.ocr for page in pages) >= MAX_OCR_PAGES:
            reason = f"at most {MAX_OCR_PAGES} pages are read by OCR"
        elif pages and time.monotonic() > deadline:
            reason = f"reading stops after {MAX_SECONDS} seconds"
        else:
            try:
                pages.append(read_page(number))
                continue
            except ItemError as error:
                if not pages:
                    raise
                reason = f"page {number} is " + ("too large" if error.kind == "too_large" else "damaged")
        unread = f"page {count} was" if number == count else f"pages {number} to {count} were"
        return tuple(pages), f"{unread} not read: {reason}"
    return tuple(pages), None
