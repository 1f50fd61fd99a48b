"""Converting an Outlook (MAPI) message, from a .msg or a winmail.dat, to MIME for the MIME parser."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from enum import IntEnum
from urllib.parse import quote

from queueloop.documents.mail.charsets import decode_text, printable
from queueloop.documents.mail.parsed import Body
from queueloop.documents.mail.rtf import rtf_body
from queueloop.documents.mail_head import split_head
from queueloop.errors import ItemError

Properties = dict[int, str | bytes | int]


class Tag(IntEnum):
    CLASS = 0x001A
    SUBJECT = 0x0037
    SENT = 0x0039
    AUTHOR_NAME = 0x0042
    START = 0x0060
    END = 0x0061
    AUTHOR_ADDRESS = 0x0065
    HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DELIVERED = 0x0E06
    BODY = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    REFERENCES = 0x1039
    IN_REPLY_TO = 0x1042
    NAME = 0x3001
    ADDRESS = 0x3003
    DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    MEDIA_TYPE = 0x370E
    CONTENT_ID = 0x3712
    SMTP_ADDRESS = 0x39FE
    BODY_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


_TO, _CC = 1, 2
_METHODS = {"request": "REQUEST", "canceled": "CANCEL", "resp": "REPLY"}
# Without a code page of its own, a message's strings are in the Windows one for its body's script.
_WINDOWS_CODE_PAGES = {50220: 932, 50221: 932, 50222: 932, 51932: 932, 20866: 1251, 21866: 1251, 28592: 1250}


@dataclass
class MapiMessage:
    properties: Properties = field(default_factory=dict)
    recipients: list[Properties] = field(default_factory=list)
    attachments: list[Properties] = field(default_factory=list)

    def as_mime(self) -> bytes:
        parts = [self._body_part(), *self._class_parts(), *map(self._attachment_part, self.attachments)]
        return _header_block(self._headers()) + _multipart("mixed", parts)

    def _text(self, *tags: Tag, of: Properties | None = None) -> str:
        """The first of these properties that is not empty."""
        properties = self.properties if of is None else of
        return next(filter(None, (self._decode(properties.get(tag)) for tag in tags)), "")

    def _decode(self, value: str | bytes | int | None) -> str:
        if not isinstance(value, bytes):
            return printable(value) if isinstance(value, str) else ""
        body_code_page = self._number(Tag.BODY_CODE_PAGE)
        code_page = self._number(Tag.CODE_PAGE) or _WINDOWS_CODE_PAGES.get(body_code_page, body_code_page)
        return decode_text(value.rstrip(b"\0"), f"cp{code_page}")

    def _number(self, tag: Tag) -> int:
        value = self.properties.get(tag)
        return value if isinstance(value, int) else 0

    def _time(self, tag: Tag) -> datetime | None:
        ticks = self._number(tag)  # of 100 ns
        return (
            datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7) if 0 < ticks < 9e17 else None
        )

    def _headers(self) -> list[tuple[str, str]]:
        """The original transport headers. Properties fill the gaps, as for mail that never left Outlook."""
        transport = re.sub(r"\A\s*(?:Microsoft Mail Internet Headers.*\n)?", "", self._text(Tag.HEADERS))
        sent = self._time(Tag.SENT) or self._time(Tag.DELIVERED)
        subject = self._text(Tag.SUBJECT)  # the user may have edited it
        headers = [
            (name, value.decode())
            for name, value in split_head(transport.encode())[0]
            if not name.startswith(("content-", "mime-")) and not (name == "subject" and subject)
        ]
        given = {name for name, value in headers if value}
        from_properties = {
            "from": self._sender(),
            "to": self._recipients(_TO),
            "cc": self._recipients(_CC),
            "subject": subject,
            "date": format_datetime(sent) if sent else "",
            "message-id": self._text(Tag.MESSAGE_ID),
            "in-reply-to": self._text(Tag.IN_REPLY_TO),
            "references": self._text(Tag.REFERENCES),
            "auto-submitted": "auto-replied" if "ooftemplate" in self._text(Tag.CLASS).lower() else "",
            "mime-version": "1.0",
        }
        return headers + [(name, value) for name, value in from_properties.items() if name not in given]

    def _sender(self) -> str:
        tags = (Tag.AUTHOR_SMTP_ADDRESS, Tag.AUTHOR_ADDRESS, Tag.SENDER_SMTP_ADDRESS, Tag.SENDER_ADDRESS)
        return _mailbox(self._text(Tag.AUTHOR_NAME, Tag.SENDER_NAME), [self._text(tag) for tag in tags])

    def _recipients(self, kind: int) -> str:
        return ", ".join(
            _mailbox(
                self._text(Tag.NAME, of=row), [self._text(t, of=row) for t in (Tag.SMTP_ADDRESS, Tag.ADDRESS)]
            )
            for row in self.recipients
            if row.get(Tag.RECIPIENT_TYPE) == kind
        )

    def _body_part(self) -> bytes:
        html, rtf = self.properties.get(Tag.HTML), self.properties.get(Tag.RTF)
        if isinstance(html, bytes):
            html = decode_text(html.rstrip(b"\0"), f"cp{self._number(Tag.BODY_CODE_PAGE)}")
        body = Body(self._text(Tag.BODY), self._decode(html))
        if rtf and isinstance(rtf, bytes) and not body.html:
            if not body.plain.strip():
                body = rtf_body(rtf)
            else:
                with suppress(ItemError):  # it only adds the links, and which images are shown
                    body = Body(body.plain, rtf_body(rtf).html)
        return _multipart("alternative", [_part("text/plain", body.plain), _part("text/html", body.html)])

    def _class_parts(self) -> list[bytes]:
        """The MIME parts for a bounce or a meeting, which Outlook marks only by the message class."""
        kind = self._text(Tag.CLASS).lower()
        if kind.startswith("report.") and kind.endswith(".ndr"):
            return [_part("message/delivery-status", "")]
        if not (found := re.match(r"ipm\.schedule\.meeting\.(request|canceled|resp)", kind)):
            return []
        times = {"DTSTART": self._time(Tag.START), "DTEND": self._time(Tag.END)}
        lines = [f"METHOD:{_METHODS[found[1]]}", "BEGIN:VEVENT", f"SUMMARY:{self._text(Tag.SUBJECT)}"]
        lines += [f"{name}:{time:%Y%m%dT%H%M%SZ}" for name, time in times.items() if time]
        return [_part("text/calendar", "\n".join(lines))]

    def _attachment_part(self, attachment: Properties) -> bytes:
        data = attachment.get(Tag.DATA)
        data = data if isinstance(data, bytes) else b""
        media_type = self._text(Tag.MEDIA_TYPE, of=attachment).lower()
        if media_type == "multipart/signed":  # Outlook keeps a signed mail whole, as MIME
            return data
        if media_type.startswith("multipart/") or not re.fullmatch(r"[\w.+-]+/[\w.+-]+", media_type):
            media_type = "application/octet-stream"
        name = self._text(Tag.FILE_NAME, Tag.SHORT_FILE_NAME, Tag.NAME, of=attachment)
        headers = [
            ("content-type", media_type),
            ("content-disposition", f"attachment; filename*=utf-8''{quote(name)}"),
            ("content-id", self._text(Tag.CONTENT_ID, of=attachment)),
        ]
        return _header_block(headers) + b"\r\n" + data


def _mailbox(name: str, candidates: list[str]) -> str:
    """Within Exchange an address is a directory path, which is of no use outside it."""
    address = next((each for each in candidates if "@" in each and not each.startswith("/")), "")
    quoted = re.sub(r'["\\]', r"\\\g<0>", name)
    return f'"{quoted}" <{address}>' if name or address else ""


def _header_block(headers: list[tuple[str, str]]) -> bytes:
    return "".join(f"{name}: {' '.join(value.splitlines())}\r\n" for name, value in headers if value).encode()


def _part(media_type: str, text: str) -> bytes:
    return f"content-type: {media_type}; charset=utf-8\r\n\r\n{text}".encode()


def _multipart(kind: str, parts: list[bytes]) -> bytes:
    boundary = hashlib.sha256(b"".join(parts)).hexdigest().encode()  # which no part can hold
    head = b"content-type: multipart/%s; boundary=%s\r\n" % (kind.encode(), boundary)
    return b"".join(
        [head, *(b"\r\n--%s\r\n%s" % (boundary, part) for part in parts), b"\r\n--%s--" % boundary]
    )
