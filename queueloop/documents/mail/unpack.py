"""Parsing a mail of any format into a ParsedMail, including its winmail.dat and its attached mails."""

import mimetypes
import re
from dataclasses import replace

from queueloop.documents.formats import identify, image_type
from queueloop.documents.mail.mime import parse_mime
from queueloop.documents.mail.parsed import MailFile, ParsedMail, PartBudget
from queueloop.documents.mail_head import RawHeaders, mail_format, split_head
from queueloop.errors import ItemError

_MAIL_TYPES = ("message/rfc822", "message/global", "text/rfc822-headers")
_UNKNOWN = "application/octet-stream"


def open_mail(content: bytes) -> ParsedMail:
    return _open(content, PartBudget(), depth=0)


def outlook_headers(content: bytes) -> RawHeaders:
    """The headers of a .msg file or a winmail.dat, in MIME form."""
    return split_head(_as_mime(content, PartBudget(), depth=0))[0]


def _open(content: bytes, budget: PartBudget, depth: int) -> ParsedMail:
    mail = parse_mime(_as_mime(content, budget, depth), budget, depth)
    shown_ids = set(re.findall(r"""cid:([^"'\s>)]+)""", " ".join(body.html for body in mail.bodies), re.I))
    files, mail.files = mail.files, []
    for file in files:
        stored_as = mail_format(file.content)
        inner = None
        if stored_as or file.media_type in _MAIL_TYPES:
            try:
                inner = _open(file.content, budget, depth + 1)
            except ItemError as error:
                if error.kind == "too_large":
                    raise
                mail.unread.append(f"{file.name or 'an attached mail'} was not read: it is damaged")
        if inner and stored_as == "tnef":
            _merge(mail, inner)
            continue
        if inner:
            mail.attached.append(inner)
        media_type = _media_type(file)
        embedded = media_type.startswith("image/") and file.content_id.strip("<>") in shown_ids
        mail.files.append(replace(file, media_type=media_type, embedded=embedded))
    return mail


def _as_mime(content: bytes, budget: PartBudget, depth: int) -> bytes:
    match mail_format(content):
        case "msg":
            from queueloop.documents.mail.msg import parse_msg

            return parse_msg(content, budget, depth).as_mime()
        case "tnef":
            from queueloop.documents.mail.tnef import parse_tnef

            return parse_tnef(content, budget, depth).as_mime()
    return content


def _merge(mail: ParsedMail, winmail: ParsedMail) -> None:
    """A winmail.dat is not a real attachment: it holds the rest of the mail that carries it."""
    if not any(body.plain.strip() or body.html for body in mail.bodies):
        mail.bodies = winmail.bodies
    mail.files += winmail.files
    mail.attached += winmail.attached
    mail.calendars += winmail.calendars
    mail.unread += winmail.unread


def _media_type(file: MailFile) -> str:
    try:
        found = identify(file.content)
    except ItemError:
        found = None
    if found == "pdf":
        return "application/pdf"
    if found == "image" and (image := image_type(file.content)):
        return image
    if found == "mail":
        return "message/rfc822" if mail_format(file.content) == "mime" else "application/vnd.ms-outlook"
    if file.media_type != _UNKNOWN:
        return file.media_type
    if re.match(rb"(?:\xef\xbb\xbf)?\s*<\?xml", file.content):
        return "application/xml"
    return mimetypes.types_map.get("." + file.name.rpartition(".")[2].lower(), _UNKNOWN)
