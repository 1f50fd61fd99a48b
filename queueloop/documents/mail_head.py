"""Detecting mail files, and splitting headers from the body. Cheap enough to run on every file."""

import codecs
import re
from typing import Literal

MAX_HEAD_BYTES = 1_000_000
TNEF_MAGIC = b"\x78\x9f\x3e\x22"

RawHeaders = list[tuple[str, bytes]]

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_MSG_STREAM = "__substg1.0_".encode("utf-16-le")
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,200}(?:>?From (?![ \t]*:)[^\n]{0,999}\n)?")
_HEADER = re.compile(rb"([!-9;-~]{1,200})[ \t]*:([^\n]*+(?:\n[ \t][^\n]*+)*+)\n?")
_EMPTY_LINE = re.compile(rb"^\r*\n", re.M)
_MIME_HEADER = re.compile(rb"\n(?:content-type|mime-version|message-id|from|subject):", re.I)
_MAX_BROKEN_LINES = 20
_ADDRESS = rb"[^\s@]@[^\s@]"

# Headers that only mail software writes, unlike the From and To typed at the top of a letter or a bill.
_GENERATED = {
    "message-id": _ADDRESS + rb"|^<",
    "in-reply-to": rb"^<",
    "received": rb"(?is)^\(?(?:from|by|qmail)\b.*;|^(?:from|by) \S+\.\w",
    "return-path": rb"@|^<",
    "delivered-to": _ADDRESS,
    "mime-version": rb"^1\.0",
    "content-type": rb"^\w+/\w",
    "x-mailer": rb"",
    "x-mozilla-status": rb"",
}
_BASIC_HEADERS = {"from", "to", "subject"}
_COMMON_HEADER = re.compile(
    r"from|to|b?cc|subject|date|sender|reply-to|references|status|importance|priority|precedence"
    r"|organization|user-agent|return-path|message-id|in-reply-to|(?:x|list|content|auto|resent|thread)-.+"
)


def mail_format(content: bytes) -> Literal["mime", "msg", "tnef"] | None:
    if content.startswith(TNEF_MAGIC):
        return "tnef"
    if content.startswith(_OLE_MAGIC):
        # An Office file may have a message embedded in it.
        return "msg" if _MSG_STREAM in content and not _is_office_file(content) else None
    start = normalise_mail(content[: 2 * MAX_HEAD_BYTES])
    headers, body = split_head(start)
    names = {name for name, _ in headers}
    generated = {n for n, value in headers if n in _GENERATED and re.search(_GENERATED[n], value[:2000])}
    if generated and (names & _BASIC_HEADERS or len(generated - {"content-type"}) > 1):
        return "mime"
    if re.match(rb"(?is)multipart/.*boundary", dict(headers).get("content-type", b"")):
        return "mime"
    addressed = {n for n, value in headers if n in ("from", "to") and re.search(_ADDRESS, value)}
    has_basics = len(names & {*_BASIC_HEADERS, "date"}) > (1 if "from" in addressed else 2)
    ends_cleanly = not body or _EMPTY_LINE.search(start, 0, len(start) - len(body))
    is_mail = addressed and has_basics and ends_cleanly and all(map(_COMMON_HEADER.fullmatch, names))
    return "mime" if is_mail else None


def normalise_mail(content: bytes) -> bytes:
    """Undoes what editors and mailboxes do to a mail: UTF-16, old Mac line ends, a leading `From ` line."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    if b"\n" not in content[:2000] and b"\r" in content[:1000]:
        content = content.replace(b"\r", b"\n")
    preamble = _PREAMBLE.match(content)
    return content[preamble.end() :] if preamble else content


def split_head(part: bytes) -> tuple[RawHeaders, bytes]:
    """The headers, unfolded and with names in lower case, and the body."""
    empty = _EMPTY_LINE.search(part, 0, MAX_HEAD_BYTES)
    end = empty.start() if empty else min(len(part), MAX_HEAD_BYTES)
    headers: RawHeaders = []
    at = rejoined = 0
    while at < end:
        if found := _HEADER.match(part, at, end):
            headers.append((found[1].decode().lower(), re.sub(rb"[\r\n]", b"", found[2]).strip()))
            at = found.end()
        elif headers and rejoined < _MAX_BROKEN_LINES and _MIME_HEADER.search(part, at, end):
            # A header was broken across lines without its indent, and more headers follow.
            stop = part.index(b"\n", at) + 1
            headers[-1] = (headers[-1][0], headers[-1][1] + b" " + part[at:stop].strip())
            at, rejoined = stop, rejoined + 1
        else:
            return headers, part[at:]
    return headers, part[empty.end() if empty else end :]


def message_ids(value: str) -> list[str]:
    """With their angle brackets, which some senders leave out."""
    found = re.findall(r"<([^<>]{1,998})>", value) or [word for word in value.split() if "@" in word]
    return [f"<{bare}>" for each in found if (bare := re.sub(r"[\s<>]", "", each))]


def _is_office_file(content: bytes) -> bool:
    streams = ("WordDocument\0", "Workbook\0", "PowerPoint Document\0")
    sector = 1 << min(int.from_bytes(content[30:32], "little"), 12)
    start = (int.from_bytes(content[48:52], "little") + 1) * sector
    return any(name.encode("utf-16-le") in content[start : start + sector] for name in streams)
