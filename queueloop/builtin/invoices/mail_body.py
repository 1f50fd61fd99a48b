"""A mail's body as a receipt: whether it is one, and its text without what forwarding has added."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from queueloop.builtin.invoices.amount_roles import (
    SUM_ROLES,
    PageAmount,
    decimal_mark,
    find_amounts,
    has_money,
)
from queueloop.builtin.invoices.attachments import NOT_BOOKED
from queueloop.builtin.invoices.dates import find_dates
from queueloop.builtin.invoices.issue_dates import find_page_dates
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import lexicon, words
from queueloop.builtin.invoices.schema import BOOKED_TYPES
from queueloop.core.document import Cell, Document, Line
from queueloop.core.mail import Mail
from queueloop.documents.mail.quotes import ATTACHED_MARK, is_forward_subject, quoted_heads
from queueloop.errors import ItemError

_OWN_HEADERS = ("From:", "To:", "Cc:", "Date:", "Subject:", "Attachments:")
_QUOTE_MARKS = re.compile(r"^(?:> ?)+")
_ADDRESS = re.compile(r"[<\[(]?(?:mailto:)?([\w.+-]{1,64}@[\w.-]{1,255})[>\])]?")
_CARD_DIGITS = re.compile(r"(?<![\d.,])\d{4}(?![\d.,]\d)")
_MAX_LINES, _MAX_LINE_LENGTH = 2000, 400
_MAX_QUOTED_MAILS = 10


@dataclass(frozen=True)
class _Message:
    """The mail itself, or one that it forwards or quotes. A header is left out where it would mislead."""

    sender: Sequence[Cell]
    date: Cell | None
    subject: Cell | None
    body: Sequence[Line]


@functools.lru_cache(maxsize=8)
def as_printed(document: Document) -> Document:
    """A mail as its vendor would print it: their name, the subject, and the text. Cells keep their boxes."""
    if document.mail is None:
        return document
    messages = _messages(document, document.mail)
    # The earliest message with a total is the receipt, and the later ones are about it.
    with_total = (each for each in reversed(messages) if _sums(_amounts(_layout(document, each.body))))
    message = next(with_total, messages[-1] if is_forward_subject(document.mail.subject) else messages[0])
    body = _layout(document, message.body)
    dates = find_page_dates(body)
    is_dated = any(not date.tags & {"due", "other"} and not date.cell.is_sentence for date in dates)
    head = filter(
        None,
        (*message.sender, _title(message.subject, body), message.subject, None if is_dated else message.date),
    )
    lines = (*(Line((cell,)) for cell in head), *message.body)
    return replace(_with_lines(document, lines), cut_off=document.cut_off)


def count_receipts(document: Document) -> int:
    """How many of the messages in a body have sums of their own. Only one is read."""
    assert document.mail
    sums = (_sums(_amounts(_layout(document, each.body))) for each in _messages(document, document.mail))
    return len({frozenset(one.abs for one in found) for found in sums if found})


def receipt_total(document: Document) -> PageAmount | None:
    """The total, if the body is plainly a receipt or an invoice, and not a notice, an offer or a reply."""
    assert document.mail
    mail = document.mail
    if not lexicon("amounts").tags(mail.own_text[:20_000]) & {*SUM_ROLES, "paid"}:
        return None
    try:
        layout = Layout(as_printed(document))
    except ItemError:  # longer than any receipt
        return None
    amounts, own_text = _amounts(layout), " ".join(mail.own_text.split())
    sums = [one for one in _sums(amounts) if one.abs and one.cell.text in own_text]
    titles = _titles(layout, mail.subject)
    if not sums or (titles & NOT_BOOKED and "receipt" not in titles):
        return None
    is_itemised = len({amount.row for amount in amounts}) > 1
    is_taxed = any(amount.role == "tax" for amount in amounts)
    is_paid = any(one.role == "paid" for one in sums) or any(_payment_rows(layout))
    is_bill = not titles.isdisjoint(BOOKED_TYPES) and (is_taxed or is_paid or "receipt" in titles)
    is_bill |= is_itemised and any(_is_heading(row) for row in layout.row_texts)
    return sums[-1] if is_bill or (is_paid and is_itemised) else None


def shows_total(document: Document) -> bool:
    """Whether the body has a row with a sum, or is called a receipt and names an amount."""
    assert document.mail
    try:
        layout = Layout(as_printed(document))
    except ItemError:  # longer than any receipt
        return False
    is_receipt = "receipt" in _titles(layout, document.mail.subject) and has_money(layout.cells)
    return is_receipt or bool(_sums(_amounts(layout)))


def refuse_covering_note(document: Document | None) -> None:
    """A mail that only speaks of an invoice, such as one with a link to it, is not that invoice."""
    if document and document.mail and not shows_total(document):
        raise ItemError(
            "unsupported",
            "This is no invoice or receipt: the mail has none attached, and its own text shows no total.",
        )


def _messages(document: Document, mail: Mail) -> list[_Message]:
    """The mail, then each one that it forwards or quotes. Attached mails are files of their own."""
    lines = [line for page in document.pages for line in page.lines]
    head: dict[str, Line] = {}
    for name in _OWN_HEADERS:
        if len(head) < len(lines) and lines[len(head)].text.startswith(name):
            head[name] = lines[len(head)]
    body = [unquoted for line in lines[len(head) :] if (unquoted := _unquoted(line)).cells]
    texts = [line.text[:_MAX_LINE_LENGTH] for line in body[:_MAX_LINES]]
    end = texts.index(ATTACHED_MARK) if ATTACHED_MARK in texts else len(body)
    quoted = quoted_heads(texts[:end])[:_MAX_QUOTED_MAILS]
    first_end, *ends = [*(each.sender for each in quoted), end]
    return [
        _own_message(mail, head, body[:first_end]),
        *(
            _Message(
                _sender(body[each.sender]),
                _quoted_date(body[each.date]),
                _subject(body[each.subject]),
                body[each.end : stop],
            )
            for each, stop in zip(quoted, ends, strict=True)
        ),
    ]


def _own_message(mail: Mail, head: dict[str, Line], body: Sequence[Line]) -> _Message:
    subject = _subject(head["Subject:"]) if "Subject:" in head else None
    domain = mail.sender.rpartition("@")[2].lower()
    is_colleague = any(address.lower().endswith(f"@{domain}") for address in mail.recipients)
    if is_colleague or is_forward_subject(mail.subject):
        return _Message((), None, subject, body)
    sender = _sender(head["From:"]) if "From:" in head else ()
    date = _cell(head["Date:"], f"Date: {mail.date[:10]}") if mail.date and "Date:" in head else None
    return _Message(sender, date, subject, body)


def _sender(line: Line) -> list[Cell]:
    """The name, and the address, whose domain may bear it out."""
    value = _value(line)
    name, address = _ADDRESS.sub("", value).strip(" \"'*<>"), _ADDRESS.search(value)
    return [cell for text in (name, address[1] if address else "") if (cell := _cell(line, text))]


def _quoted_date(line: Line) -> Cell | None:
    value = _value(line)
    days = [day for match in find_dates(value) for day in match.days(None)]
    return _cell(line, f"Date: {days[0].isoformat() if len(days) == 1 else value}")


def _subject(line: Line) -> Cell | None:
    subject = _value(line)
    while is_forward_subject(subject):
        subject = re.split("[:：]", subject, maxsplit=1)[1].strip()
    return _cell(line, subject and f"Subject: {subject}")


def _title(subject: Cell | None, body: Layout) -> Cell | None:
    """A mail seldom has a heading. Its subject says what it is, or else its payment does."""
    if subject is None or any(map(_is_heading, body.row_texts)):
        return None
    named = [one for one in lexicon("titles").find(subject.text) if one.tags & {*BOOKED_TYPES, *NOT_BOOKED}]
    if named:
        is_clear = len({one.tags for one in named}) == 1
        return replace(subject, text=subject.text[named[0].start : named[0].end]) if is_clear else None
    is_paid = any("paid" in lexicon("references").tags(row) for row in _payment_rows(body))
    return replace(subject, text="Receipt") if is_paid else None


def _value(line: Line) -> str:
    return " ".join(re.split("[:：]", line.text, maxsplit=1)[-1].strip("* ").split())


def _cell(line: Line, text: str) -> Cell | None:
    return replace(line.cells[-1], text=text) if text else None


def _unquoted(line: Line) -> Line:
    first, *others = line.cells
    text = _QUOTE_MARKS.sub("", first.text)
    return Line((replace(first, text=text), *others) if text else tuple(others))


def _with_lines(document: Document, lines: Sequence[Line]) -> Document:
    return Document("mail", (replace(document.pages[0], lines=tuple(lines), typed=None),))


def _layout(document: Document, lines: Sequence[Line]) -> Layout:
    return Layout(_with_lines(document, lines))


def _amounts(layout: Layout) -> list[PageAmount]:
    return find_amounts(layout, decimal_mark(layout))


def _sums(amounts: list[PageAmount]) -> list[PageAmount]:
    return [one for one in amounts if one.role in (*SUM_ROLES, "paid") and not one.cell.is_sentence]


def _is_heading(row: str) -> bool:
    """Whether a row is only the title of a document that is booked, perhaps with its number."""
    known = lexicon("titles")
    is_bare = ":" not in row and all(len(word) <= 3 for word in known.unknown_words(row))
    return is_bare and not known.tags(row).isdisjoint(BOOKED_TYPES)


def _titles(layout: Layout, subject: str) -> set[str]:
    """The types of document that the subject or a heading names."""
    headings = filter(_is_heading, layout.row_texts)
    return {tag for text in (subject, *headings) for tag in lexicon("titles").tags(text)}


def _payment_rows(layout: Layout) -> Iterator[str]:
    """Short rows that say how it was paid, as "Visa 4412" and "Paid by PayPal" do."""
    for row in (row for row in layout.row_texts if len(words(row)) <= 7):
        means = lexicon("payments").tags(row) & {"card", "paypal"}
        if means and (_CARD_DIGITS.search(row) or "paid" in lexicon("references").tags(row)):
            yield row
