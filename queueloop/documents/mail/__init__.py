"""A mail as a Document, whether it is stored as MIME, as an Outlook message or as a winmail.dat."""

from collections.abc import Iterator
from dataclasses import replace

from queueloop.core.document import Document
from queueloop.core.mail import Attachment, Mail
from queueloop.documents.mail.bodies import body_text, links
from queueloop.documents.mail.calendar import describe_events
from queueloop.documents.mail.headers import MailAddress, addresses, decode_words, iso_date
from queueloop.documents.mail.kinds import is_bounce, kind_of
from queueloop.documents.mail.parsed import MailFile, ParsedMail
from queueloop.documents.mail.quotes import ATTACHED_MARK, own_text
from queueloop.documents.mail.unpack import open_mail
from queueloop.documents.mail_head import message_ids
from queueloop.documents.plain import shorten, text_pages

__all__ = ["attachment_contents", "own_files", "read_mail"]


def read_mail(content: bytes) -> Document:
    mail = open_mail(content)
    whole, own = _texts(mail)
    text, cut_off = shorten(whole)
    pages, page_cut_off = text_pages(f"{_header_text(mail)}\n\n{text}")
    unread = dict.fromkeys(filter(None, [*mail.unread, cut_off, page_cut_off]))
    return Document("mail", pages, (), "; ".join(unread) or None, _to_mail(mail, text, shorten(own)[0]))


def attachment_contents(content: bytes) -> list[bytes]:
    """The bytes of each of `Mail.attachments`, in the same order."""
    return [file.content for file in _files(open_mail(content))]


def own_files(content: bytes) -> list[MailFile]:
    """Its attachments, with each attached mail as one file. A bounce has none: it returns another mail's."""
    mail = open_mail(content)
    return [] if is_bounce(mail) else mail.files


def _to_mail(mail: ParsedMail, text: str, own: str) -> Mail:
    sender = next(iter(addresses(mail.header("from"))), MailAddress(decode_words(mail.header("from")), ""))
    earlier = message_ids(mail.header("references")) + message_ids(mail.header("in-reply-to"))[:1]
    has_plain = any(body.plain.strip() for body in mail.bodies)
    return Mail(
        subject=decode_words(mail.header("subject")),
        sender=sender.address,
        sender_name=sender.name,
        recipients=_all_addresses(mail, "to"),
        copied=_all_addresses(mail, "cc"),
        date=iso_date(mail.header("date")),
        message_id=next(iter(message_ids(mail.header("message-id"))), None),
        references=tuple(dict.fromkeys(earlier)),
        headers=tuple((name, decode_words(value)) for name, value in mail.headers),
        text=text,
        own_text=own,
        attachments=tuple(Attachment(f.name, f.media_type, len(f.content), f.embedded) for f in _files(mail)),
        links=links(mail),
        kind=kind_of(mail),
        is_html_only=not has_plain and any(body.html for body in mail.bodies),
    )


def _all_addresses(mail: ParsedMail, header: str) -> tuple[str, ...]:
    found = (each.address for name, value in mail.headers if name == header for each in addresses(value))
    return tuple(dict.fromkeys(filter(None, found)))


def _files(mail: ParsedMail) -> Iterator[MailFile]:
    """Its own files, then those of attached mails (unnamed: the text lists them), except in a bounce."""
    yield from mail.files
    if not is_bounce(mail):
        yield from (replace(file, name="") for inner in mail.attached for file in _files(inner))


def _texts(mail: ParsedMail) -> tuple[str, str]:
    """The whole text, and the sender's own."""
    body = body_text(mail)
    events = dict.fromkeys(event for calendar in mail.calendars for event in describe_events(calendar))
    status = (mail.delivery_status or "").strip()
    attached = []
    for inner in mail.attached:
        attached.append(f"{ATTACHED_MARK}\n{_header_text(inner)}\n\n{_texts(inner)[0]}")
        mail.unread += inner.unread
    own = own_text(shorten(body)[0], decode_words(mail.header("subject")))
    forwarded = [] if is_bounce(mail) else attached
    return _joined(*events, body, status, *attached), _joined(*events, own, status, *forwarded)


def _header_text(mail: ParsedMail) -> str:
    values = {
        name: decode_words(mail.header(name.lower())) for name in ("From", "To", "Cc", "Date", "Subject")
    }
    values["Attachments"] = ", ".join(file.name for file in mail.files if file.name)
    return "\n".join(f"{name}: {value}" for name, value in values.items() if value) or "Subject:"


def _joined(*texts: str) -> str:
    return "\n\n".join(text.rstrip() for text in texts if text)
