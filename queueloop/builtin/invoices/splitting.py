"""The invoice jobs' `split` hook: the documents in a mail, or on the pages of a file."""

from queueloop.builtin.invoices.attachments import may_be_bill
from queueloop.builtin.invoices.bank_statements import first_bill_page, is_printed_statement
from queueloop.builtin.invoices.field_parsers import NO, YES
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.mail_body import count_receipts
from queueloop.builtin.invoices.mail_pieces import COVERING_NOTE, mail_pieces
from queueloop.builtin.invoices.page_boundaries import Start, find_starts
from queueloop.core.document import Document
from queueloop.core.job_api import Item, Piece, Question

_KEY = "documents"
_SEPARATE, _ONE = "separate documents", "one document"


def split(item: Item) -> list[Piece]:
    document = item.document
    assert document and item.services
    if document.mail:
        pieces = mail_pieces(document, item.services.content, item.facts.get(COVERING_NOTE, ""))
        if pieces == [Piece()] and not item.answer(_KEY) and (count := count_receipts(document)) > 1:
            text = f"This mail holds {count} receipts, and only the last is read. Save the others as files."
            return [Piece(question=Question(text, ("go on",), key=_KEY))]
        return pieces
    if COVERING_NOTE in item.facts and not (document.xml or may_be_bill(document)):
        return []
    # An e-invoice's XML says that the file is one document.
    if len(document.pages) < 2 or document.xml or document.format not in ("pdf", "image"):
        return [Piece()]
    return _page_pieces(document, item)


def _page_pieces(document: Document, item: Item) -> list[Piece]:
    """Only the first document's doubts are asked here. Each other one's are asked by its own item."""
    if is_printed_statement(document.pages):
        bill = first_bill_page(document.pages)
        return [Piece(), *_pieces_from(bill, document)] if bill else [Piece()]
    starts = find_starts(document)
    sure = [start.page for start in starts if start.is_sure]
    doubted = [start for start in starts if not sure or start.page < sure[0]]
    is_separate = _decision(item)
    if is_separate:
        sure = [*(start.page for start in doubted), *sure]
    question = _question(doubted) if doubted and is_separate is None else None
    return [Piece(question=question), *(Piece(first_page=page) for page in sure)]


def _pieces_from(first: int, document: Document) -> list[Piece]:
    """The documents behind a bank statement, whose own pages all begin alike."""
    later = (start.page for start in find_starts(document) if start.is_sure and start.page > first)
    return [Piece(first_page=page) for page in (first, *later)]


def _decision(item: Item) -> bool | None:
    answer = fold(item.answer(_KEY) or "?")
    if answer in {fold(_SEPARATE), "separate", *YES}:
        return True
    return False if answer in {fold(_ONE), "one", *NO} else None


def _question(doubted: list[Start]) -> Question:
    pages = " and on ".join(f"page {start.page}" for start in doubted)
    return Question(f"Does another document begin on {pages}?", (_SEPARATE, _ONE), key=_KEY)
