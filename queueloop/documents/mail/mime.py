"""Parsing a MIME mail into a ParsedMail.

The standard library's parser has no size limits, loses the bytes of attached mails, and drops the parts
after a wrong boundary, so the parts are split here.
"""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from queueloop.documents.mail.charsets import decode_text
from queueloop.documents.mail.headers import decode_base64, decode_words, parameters
from queueloop.documents.mail.parsed import (
    MAX_HEADER_CHARACTERS,
    Body,
    MailFile,
    ParsedMail,
    PartBudget,
    too_large,
)
from queueloop.documents.mail.smime import signed_content
from queueloop.documents.mail_head import MAX_HEAD_BYTES, normalise_mail, split_head

_ANY_BOUNDARY = re.compile(rb"^--(\S[^\r\n]{0,200}?)[ \t\r]*\ncontent-", re.I | re.M)
_BASE64_LINES = re.compile(rb"\s*+(?:[A-Za-z0-9+/=]++[ \t]*+(?:[\r\n]++|\Z))*+")
_UUENCODED = re.compile(rb"^begin [0-7]{3,4} ([^\r\n]+)\r?\n((?:[ -`]{0,90}\r?\n)++)end\b", re.M)
_STATUS_TYPES = ("message/delivery-status", "message/global-delivery-status")
_NOTE_TYPES = ("message/disposition-notification", "message/feedback-report")
_TEXT_TYPES = ("text/plain", "text/enriched", "text/richtext", *_NOTE_TYPES)


@dataclass(frozen=True)
class _Part:
    headers: list[tuple[str, str]]
    media_type: str
    options: dict[str, str]
    disposition: str
    name: str
    raw: bytes

    def header(self, name: str) -> str:
        return next((value for found, value in self.headers if found == name), "")

    def content(self) -> bytes:
        match parameters(self.header("content-transfer-encoding"))[0]:
            case "base64":
                return _from_base64(self.raw)
            case "quoted-printable":
                return binascii.a2b_qp(re.sub(rb"=[ \t]+(?=\r?\n)", b"=", self.raw))
            case "x-uuencode" | "uuencode" | "x-uue" if found := _UUENCODED.search(self.raw):
                return _from_uuencode(found[2])
        return self.raw


def parse_mime(content: bytes, budget: PartBudget, depth: int) -> ParsedMail:
    part = _parse_part(normalise_mail(content), "text/plain")
    mail = ParsedMail(part.headers)
    mail.bodies = _PartReader(mail, budget).bodies(part, depth)
    return mail


class _PartReader:
    """Returns a part's bodies, and adds its files, calendars and delivery status to `mail`."""

    def __init__(self, mail: ParsedMail, budget: PartBudget) -> None:
        self._mail = mail
        self._budget = budget

    def bodies(self, part: _Part, depth: int) -> list[Body]:
        self._budget.count_part(len(part.raw), depth)
        is_wrapped = part.media_type.endswith("pkcs7-mime") and part.name.lower() in ("", "smime.p7m")
        if is_wrapped and (signed := signed_content(part.content())):
            return self.bodies(_parse_part(signed, "text/plain"), depth + 1)
        if is_wrapped or part.media_type == "multipart/encrypted":
            self._mail.unread.append("the encrypted content was not read: open it in your mail program")
            return []
        if not part.media_type.startswith("multipart/"):
            return self._leaf(part)
        default = "message/rfc822" if part.media_type == "multipart/digest" else "text/plain"
        pieces = _split_multipart(part.raw, part.options.get("boundary", ""))
        children = [self.bodies(_parse_part(piece, default), depth + 1) for piece in pieces]
        bodies = [body for child in children for body in child]
        if not children:
            return [Body(decode_text(part.content()))]
        if part.media_type == "multipart/alternative":
            plain = "\n\n".join(dict.fromkeys(body.plain for body in bodies if body.plain.strip()))
            return [Body(plain, "\n".join(body.html for body in bodies if body.html))]
        return bodies

    def _leaf(self, part: _Part) -> list[Body]:
        mail, content, kind = self._mail, part.content(), part.media_type
        charset = part.options.get("charset", "")
        if kind in ("text/calendar", "application/ics") or part.name.lower().endswith(".ics"):
            # Unfolded first, because a fold may fall within a character.
            mail.calendars.append(decode_text(re.sub(rb"\r?\n[ \t]", b"", content), charset))
            if not part.name:
                return []
        if kind in _STATUS_TYPES:
            mail.delivery_status = decode_text(content, charset)
            return []
        # Some programs give the body itself a name, but then they do not call it an attachment.
        is_shown = part.disposition != "attachment" and not content.startswith(b"%PDF-")
        if is_shown and (not part.name or part.headers is mail.headers):
            if kind == "text/html":
                return [Body(html=decode_text(content, charset))]
            if kind in _TEXT_TYPES:
                text = decode_text(_UUENCODED.sub(self._take_uuencoded, content), charset)
                return [Body(_unflow(text, part.options))]
        if content or part.name:
            mail.files.append(MailFile(part.name, kind, content, part.header("content-id")))
        return []

    def _take_uuencoded(self, found: re.Match[bytes]) -> bytes:
        self._budget.count_part(len(found[0]), 0)
        name = _file_name(decode_text(found[1]))
        self._mail.files.append(MailFile(name, "application/octet-stream", _from_uuencode(found[2])))
        return b""


def _parse_part(content: bytes, default_type: str) -> _Part:
    raw_headers, body = split_head(content)
    if len(content) - len(body) >= MAX_HEAD_BYTES:
        raise too_large(f"has more than {MAX_HEAD_BYTES // 10**6} MB of headers")
    # Headers that are not ASCII are most likely in the charset of the body.
    declared = re.search(
        rb"""charset\s*=\s*["']?([\w-]+)""", content[: len(content) - len(body) + 2000], re.I
    )
    charset = declared[1].decode() if declared else ""
    headers = [
        (name, decode_text(value[:MAX_HEADER_CHARACTERS], "" if value.isascii() else charset))
        for name, value in raw_headers
    ]
    first = dict(reversed(headers))
    media_type, options = parameters(first.get("content-type", ""))
    disposition, details = parameters(first.get("content-disposition", ""))
    name = _file_name(details.get("filename") or options.get("name") or "")
    return _Part(headers, media_type if "/" in media_type else default_type, options, disposition, name, body)


def _file_name(given: str) -> str:
    return re.split(r"[/\\]", decode_words(given))[-1].strip()


def _split_multipart(body: bytes, boundary: str) -> Iterator[bytes]:
    """The parts, also where the last boundary is missing or the declared one is not the one used."""
    body = b"\n" + body
    used = boundary.encode()
    if not used or not any(_boundary_lines(body, used)):
        if not (found := _ANY_BOUNDARY.search(body)):
            return
        used = found[1]
    for mark, following in pairwise(chain(_boundary_lines(body, used), [None])):
        if mark and not mark[1]:
            yield body[mark.end() + 1 : following.start() if following else None].removesuffix(b"\r")


def _boundary_lines(body: bytes, boundary: bytes) -> Iterator[re.Match[bytes]]:
    return re.finditer(rb"\n--" + re.escape(boundary) + rb"(--)?[ \t\r]*(?=\n|\Z)", body)


def _from_base64(raw: bytes) -> bytes:
    """A list server may add a plain footer to an encoded body, and some bodies are not encoded at all."""
    lines = _BASE64_LINES.match(raw)
    end = lines.end() if lines else 0
    if not re.search(rb"\w \w", raw[end : end + 400]):
        return decode_base64(raw)
    return decode_base64(raw[:end]) if end > 20 else raw


def _from_uuencode(lines: bytes) -> bytes:
    # Encoders pad a line past the length that its first character gives.
    whole = (line[: ((line[0] - 32 & 63) * 4 + 5) // 3] for line in lines.splitlines() if line)
    try:
        return b"".join(map(binascii.a2b_uu, whole))
    except binascii.Error:
        return lines


def _unflow(text: str, options: dict[str, str]) -> str:
    """Joins the lines that format=flowed (RFC 3676) has wrapped."""
    if options.get("format", "").lower() != "flowed":
        return text
    drops_space = options.get("delsp", "").lower() == "yes"
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        line = line[depth:].removeprefix(" ")
        if depth != open_depth or line == "-- ":
            pieces.append("\n" + ">" * depth + " " * bool(depth))
        open_depth = depth if line.endswith(" ") and line != "-- " else None
        pieces.append(line[:-1] if drops_space and open_depth is not None else line)
    return "".join(pieces)[1:]
