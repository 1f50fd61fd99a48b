"""Recognising a bank's or a card issuer's statement among the invoices, from its head alone."""

import functools
import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from queueloop.builtin.invoices.lexicon import fold, is_prose, lexicon
from queueloop.builtin.invoices.schema import BOOKED_TYPES
from queueloop.builtin.invoices.status_words import status_lexicon
from queueloop.builtin.statements.table import FIRST_ROWS, is_statement_table
from queueloop.builtin.statements.table_rows import sheet_readings
from queueloop.core.document import Document, Line, Page
from queueloop.core.job_api import Item
from queueloop.documents.plain import text_pages
from queueloop.documents.statement_formats import statement_format
from queueloop.errors import UsageError

_DATA_NOTE = "This is a bank statement, so it is not booked. `queueloop match` reads it."
_PRINTED_NOTE = (
    "This is a bank or card statement, so it is not booked. `queueloop match` cannot read a printed one: "
    "it needs the bank's download as CSV, xlsx, CAMT, MT940 or OFX."
)
_TITLE_ONLY = Document("text", text_pages("STATEMENT")[0])
_MONEY = re.compile(r"\d[.,]\d\d(?![./]?\d)")
_DAY = re.compile(
    r"\d\d[./-]\d\d[./-]\d\d"
    r"|^\W?(?:\d{1,4}[./-]\d\d?\b|\d\d?\.? ?[^\W\d]{3,9}\b|[^\W\d]{3}\.? \d\d?\b(?! ?%|[.,]\d))",
)
_CARD_SIGNS = frozenset({"minimum", "limit", "card"})
_HEAD_LINES, _PAGE_LINES, _LONGEST_LINE = 25, 120, 1000


def statement_note(item: Item) -> str | None:
    """What to tell the user if the item is a bank statement, and they have not said otherwise."""
    is_overruled = fold(item.answer("document_type") or "statement") != "statement"
    return None if is_overruled or item.document is None else _note(item.document)


def stand_in(item: Item) -> Document | None:
    """What is read in place of a bank statement, so that no payment is taken for its vendor or total."""
    return _TITLE_ONLY if statement_note(item) else None


@functools.lru_cache(maxsize=8)
def _note(document: Document) -> str | None:
    if document.xml or document.mail or not document.pages:
        return None
    text = document.pages[0].typed or ""
    if statement_format(text) or (_is_table(text) and not _is_bill(document.pages[0])):
        return _DATA_NOTE
    is_printed = is_printed_statement(document.pages) and first_bill_page(document.pages) is None
    return _PRINTED_NOTE if is_printed else None


def _is_table(text: str) -> bool:
    head = "\n".join(line[:_LONGEST_LINE] for line in text.split("\n", 2 * FIRST_ROWS)[: 2 * FIRST_ROWS])
    try:
        sheets = (sheet for reading in sheet_readings(head.encode(), "") for sheet in reading)
        return bool(head) and any(is_statement_table([row.cells for row in sheet.rows]) for sheet in sheets)
    except UsageError:
        return False


def is_printed_statement(pages: Sequence[Page]) -> bool:
    """To take a bill for a statement would lose it silently, so several signs have to agree."""
    known, first = lexicon("bank_statements"), pages[0]
    labels = [cell.text for line in _lines(first) if not _is_entry(line) for cell in line.cells]
    signs = {tag for text in labels for tag in known.tags(text)} - {"title", "balance"}
    titles = list(_titles(first))
    is_banks = any("title" in known.tags(title) for title in titles)
    is_titled = is_banks or any("statement" in lexicon("titles").tags(title) for title in titles)
    lines = (line for page in (first, *pages[1:][-1:]) for line in _lines(page))
    has_balance = any("balance" in known.tags(line.text[:_LONGEST_LINE]) for line in lines)
    if not (is_banks or len(signs) >= 2) or is_banks + is_titled + has_balance + len(signs) < 4 - is_banks:
        return False
    # Card issuers speak of billing periods and new charges too.
    is_for_a_period = any("billing" in status_lexicon("signs").tags(text) for text in labels)
    if is_for_a_period and not is_banks and not (signs >= _CARD_SIGNS or "guarantee" in signs):
        return False
    return not _is_bill(first) and not any(map(_has_tax_row, pages[1:][-1:] if len(pages) < 4 else ()))


def first_bill_page(pages: Sequence[Page]) -> int | None:
    """Where a bill begins behind a statement, as in one scan of a month's papers."""
    bills = (page for page in pages[1:] if _has_bill_title(page) and _has_row(page, "total", "grand", "due"))
    return next((page.number for page in bills), None)


def _is_bill(page: Page) -> bool:
    return _has_bill_title(page) or _has_tax_row(page)


def _has_bill_title(page: Page) -> bool:
    known = lexicon("titles")
    titles = (title for title in _titles(page) if known.tags(title) & {*BOOKED_TYPES})
    return any(
        len(known.unknown_words(title)) < 2 and "title" not in lexicon("bank_statements").tags(title)
        for title in titles
    )


def _has_tax_row(page: Page) -> bool:
    return _has_row(page, "tax") and _has_row(page, "net", "total", "grand")


def _has_row(page: Page, *roles: str) -> bool:
    """Whether an amount that is no transaction has a label of one of these roles."""
    rows = (line.text for line in _lines(page) if not _is_entry(line))
    sums = (row for row in rows if _MONEY.search(row) and not is_prose(row) and len(row) < 200)
    known = lexicon("amounts")
    # "HMRC VAT" is a payee. A currency's code may stand beside a label.
    labels = (row for row in sums if all(len(word) <= 3 for word in known.unknown_words(row)))
    return any(known.tags(label) & {*roles} for label in labels)


def _titles(page: Page) -> Iterator[str]:
    """The short texts above the first transaction. A table's header is none of them."""
    for line in takewhile(lambda line: not _is_entry(line), page.lines[:_HEAD_LINES]):
        is_header = len(line.cells) > 3 or len(re.findall(r"[,;|]+[^,;|]", line.text)) > 2
        yield from (cell.text for cell in line.cells if not (is_header or is_prose(cell.text)))


def _lines(page: Page) -> Iterator[Line]:
    return islice(page.lines, _PAGE_LINES)


def _is_entry(line: Line) -> bool:
    return bool(_DAY.search(line.text) and _MONEY.search(line.text))
