"""The documents in a mail: its attachments, and its body if that is a receipt itself."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from queueloop.builtin.invoices.amount_roles import PageAmount
from queueloop.builtin.invoices.attachments import Attached, Chance, is_named_bill, rate_attachments
from queueloop.builtin.invoices.lexicon import lexicon
from queueloop.builtin.invoices.mail_body import receipt_total, shows_total
from queueloop.core.document import Document
from queueloop.core.job_api import Piece
from queueloop.core.mail import Mail
from queueloop.documents.mail import own_files, read_mail

COVERING_NOTE = "covering_note"
_MAX_NOTE_LENGTH = 4000
_OPENING_LENGTH = 600
_MIN_PHOTO_BYTES = 150_000
_MAIL_NAME = "message.eml"
Content = Callable[[], bytes]  # fetches the mail, which only one with attachments needs


def mail_pieces(document: Document, content: Content, outer_note: str = "") -> list[Piece]:
    """For a mail that is meant to hold bills, so anything that may be one is read."""
    assert document.mail
    attached = _attached(document.mail, content)
    certain = [each for each in attached if each.chance == Chance.CERTAIN]
    total = receipt_total(document)
    if certain or total:
        attached = [each for each in attached if not each.is_small_picture]  # banners, not worth OCR
    facts = _facts(document.mail, outer_note)
    pieces = [
        Piece(each.name, each.content, facts=facts, optional=not _must_be_seen(each, certain, total))
        for each in attached
        if not (each.is_unreadable and _stem(each) in map(_stem, certain))  # the same in another format
    ]
    if total and _is_apart(document.mail, total, attached):
        return [Piece(), *pieces]
    return [*pieces, Piece(spare=True)] if shows_total(document) else pieces


def bills_to_hand_on(document: Document, content: Content, outer_note: str = "") -> list[Piece]:
    """For any mail, so only what is plainly a bill counts. A receipt in its body is handed on as the mail."""
    if (mail := document.mail) is None:
        return []
    attached = _attached(mail, content)
    has_certain = any(each.chance == Chance.CERTAIN for each in attached)
    if (total := receipt_total(document)) and (not has_certain or _is_apart(mail, total, attached)):
        return [Piece(_MAIL_NAME, content(), facts={COVERING_NOTE: outer_note} if outer_note else {})]
    facts, bills = _facts(mail, outer_note), []
    for each in attached:
        if each.is_mail:
            bills += _in_attached_mail(each, facts[COVERING_NOTE])
        elif each.chance >= Chance.ANNOUNCED:
            bills.append(Piece(each.name, each.content, facts=facts))
    return bills


def _in_attached_mail(attached: Attached, outer_note: str) -> list[Piece]:
    if attached.is_unreadable:
        return []  # the outer mail's `cut_off` says so
    bills = bills_to_hand_on(read_mail(attached.content), lambda: attached.content, outer_note)
    return [replace(bill, name=f"{attached.name}/{bill.name}") for bill in bills]


def _attached(mail: Mail, content: Content) -> list[Attached]:
    if not mail.attachments:
        return []
    announced = "bill" in lexicon("files").tags(_note(mail)[:_OPENING_LENGTH])
    found = [each for each in rate_attachments(own_files(content()), announced) if each.chance]
    # A name is all that tells two attachments' items apart.
    counts = ([one.name for one in found[: at + 1]].count(each.name) for at, each in enumerate(found))
    return [
        each if n == 1 else replace(each, name=f"{n}/{each.name}")
        for each, n in zip(found, counts, strict=True)
    ]


def _note(mail: Mail) -> str:
    return f"{mail.subject}\n\n{mail.own_text}".strip()[:_MAX_NOTE_LENGTH]


def _facts(mail: Mail, outer_note: str) -> dict[str, str]:
    return {COVERING_NOTE: f"{_note(mail)}\n\n{outer_note}".strip()[:_MAX_NOTE_LENGTH]}


def _must_be_seen(attached: Attached, certain: list[Attached], body_total: PageAmount | None) -> bool:
    """Whether it gets an item even if no bill can be read in it, so that the user sees it fail."""
    if attached.chance == Chance.CERTAIN or (is_named_bill(attached.name) and not attached.is_mail):
        return True
    if attached.is_unreadable and (attached.is_mail or attached.name.lower().endswith((".pdf", ".zip"))):
        return True
    is_large = len(attached.content) >= _MIN_PHOTO_BYTES  # a smaller picture may be part of a signature
    is_announced = attached.is_unreadable or (attached.chance == Chance.ANNOUNCED and is_large)
    return is_announced and not (certain or body_total or attached.text)


def _stem(attached: Attached) -> str:
    return PurePosixPath(attached.name).stem


def _is_apart(mail: Mail, total: PageAmount, attached: list[Attached]) -> bool:
    """Whether the receipt in the body is a document of its own, and not a summary of what is attached."""
    bills = [each for each in attached if each.chance >= Chance.ANNOUNCED or each.is_mail]
    if not bills:
        return True
    if len(bills) > 1 or not bills[0].text or "attached" in lexicon("files").tags(_note(mail)):
        return False
    digits = r"\W?".join(filter(str.isdigit, f"{total.abs.normalize():f}"))
    return re.search(digits, bills[0].text) is None
