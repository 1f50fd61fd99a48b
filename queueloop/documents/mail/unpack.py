"""A stored mail as a Letter, with its winmail.dat unpacked and the mails attached to it opened."""

import mimetypes
import re
from dataclasses import replace

from queueloop.documents.formats import identify
from queueloop.documents.mail.mime import parse_mime
from queueloop.documents.mail.parsed import File, ParsedMail, PartBudget
from queueloop.documents.mail_head import RawHeaders, mail_format, split_head
from queueloop.errors import ItemError

_MAIL_TYPES = ("message/rfc822", "message/global", "text/rfc822-headers")
_UNKNOWN = "application/octet-stream"
_IMAGES = {
    rb"\xff\xd8": "jpeg",
    rb"\x89PNG": "png",
    rb"GIF8": "gif",
    rb"II|MM": "tiff",
    rb"RIFF": "webp",
    rb"BM": "bmp",
    rb"....ftypavi": "avif",
}


def open_mail(content: bytes) -> ParsedMail:
    return _open(content, PartBudget(), depth=0)


def outlook_headers(content: bytes) -> RawHeaders:
    """Of a .msg file or a winmail.dat, as MIME has them."""
    return split_head(_as_mime(content, PartBudget(), depth=0))[0]


def _open(content: bytes, allowance: PartBudget, depth: int) -> ParsedMail:
    letter = parse_mime(_as_mime(content, allowance, depth), allowance, depth)
    shown = set(re.findall(r"""cid:([^"'\s>)]+)""", " ".join(body.html for body in letter.bodies), re.I))
    files, letter.files = letter.files, []
    for file in files:
        stored_as = mail_format(file.content)
        inner = None
        if stored_as or file.media_type in _MAIL_TYPES:
            try:
                inner = _open(file.content, allowance, depth + 1)
            except ItemError as error:
                if error.kind == "too_large":
                    raise
                letter.unread.append(f"{file.name or 'an attached mail'} was not read: it is damaged")
        if inner and stored_as == "tnef":
            _merge(letter, inner)
            continue
        if inner:
            letter.attached.append(inner)
        media_type = _media_type(file)
        embedded = media_type.startswith("image/") and file.content_id.strip("<>") in shown
        letter.files.append(replace(file, media_type=media_type, embedded=embedded))
    return letter


def _as_mime(content: bytes, allowance: PartBudget, depth: int) -> bytes:
    match mail_format(content):
        case "msg":
            from queueloop.documents.mail.msg import parse_msg

            return parse_msg(content, allowance, depth).as_mime()
        case "tnef":
            from queueloop.documents.mail.tnef import parse_tnef

            return parse_tnef(content, allowance, depth).as_mime()
    return content


def _merge(letter: ParsedMail, winmail: ParsedMail) -> None:
    """A winmail.dat is no attachment, but the rest of the mail that carries it."""
    if not any(body.plain.strip() or body.html for body in letter.bodies):
        letter.bodies = winmail.bodies
    letter.files += winmail.files
    letter.attached += winmail.attached
    letter.calendars += winmail.calendars
    letter.unread += winmail.unread


def _media_type(file: File) -> str:
    try:
        found = identify(file.content)
    except ItemError:
        found = None
    if found == "pdf":
        return "application/pdf"
    if found == "image":
        return "image/" + next(
            (kind for s, kind in _IMAGES.items() if re.match(s, file.content, re.S)), "heic"
        )
    if found == "mail":
        return "message/rfc822" if mail_format(file.content) == "mime" else "application/vnd.ms-outlook"
    if file.media_type != _UNKNOWN:
        return file.media_type
    if re.match(rb"(?:\xef\xbb\xbf)?\s*<\?xml", file.content):
        return "application/xml"
    return mimetypes.types_map.get("." + file.name.rpartition(".")[2].lower(), _UNKNOWN)
