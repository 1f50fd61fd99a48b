"""An mbox as its mails, one in memory at a time."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import BinaryIO

from queueloop.documents.mail_head import split_head
from queueloop.errors import ItemError
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.mails import MOZILLA_DELETED, mozilla_flags

_LINE_CHARACTERS = 65_536  # a longer line is read in pieces
# Stricter than `From `, because some writers do not escape a sentence that starts with that word.
_SEPARATOR = re.compile(
    r"From (?:.{0,300}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.{5,20}\d:\d\d.{0,40}|\S+@\S+|MAILER-DAEMON|-|)\s*"
)
_HEADER = re.compile(r"[A-Za-z][\w.-]*:")
_ESCAPED_FROM = re.compile(rb"(?<=[\r\n])>(?=>*From )")
_LAST_EMPTY_LINE = re.compile(rb"(?<=\n)\r?\n\Z")


def is_mbox(file: BinaryIO) -> bool:
    encoding = _rewind(file)
    lines = re.split(r"\r\n?|\n", file.read(2000).decode(encoding, "ignore").lstrip(), maxsplit=1)
    return len(lines) > 1 and _starts_mail(*lines)


def mbox_mails(file: BinaryIO, source: str) -> Iterator[tuple[str, bytes | ItemError]]:
    mails = _split(file)
    first = list(islice(mails, 2 if source.lower().endswith(".eml") else 0))
    if len(first) == 1:  # one mail that was saved with its separator
        yield source, first[0]
        return
    for number, mail in enumerate(chain(first, mails), 1):
        if isinstance(mail, ItemError) or not _is_deleted_or_internal(mail):
            yield f"{source}:{number}", mail


def _rewind(file: BinaryIO) -> str:
    """Goes to the start of the text, and returns an encoding that loses none of it."""
    file.seek(0)
    head = file.read(3)
    file.seek(3 if head == codecs.BOM_UTF8 else 0)
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "latin-1"


def _starts_mail(line: str, following: str) -> bool:
    return line.startswith("From ") and bool(_HEADER.match(following) and _SEPARATOR.fullmatch(line[:400]))


def _lines(file: BinaryIO) -> Iterator[str]:
    """Lines as Latin-1, so that encoding them gives the bytes back. UTF-16 is converted to UTF-8."""
    encoding = _rewind(file)
    text = io.TextIOWrapper(file, encoding, "replace", newline="")
    try:
        while line := text.readline(_LINE_CHARACTERS):
            yield line if encoding == "latin-1" else line.encode().decode("latin-1")
    finally:
        if not file.closed:
            text.detach()  # or it would close the file


def _split(file: BinaryIO) -> Iterator[bytes | ItemError]:
    mail: bytearray | None = None
    for line, following in pairwise(chain(_lines(file), [""])):
        if _starts_mail(line, following):
            if mail is not None:
                yield _unescaped_mail(mail)
            mail = bytearray()
        elif mail is not None and len(mail) <= limits.FILE_BYTES:
            mail += line.encode("latin-1")
    if mail is not None:
        yield _unescaped_mail(mail)


def _unescaped_mail(mail: bytearray) -> bytes | ItemError:
    if len(mail) > limits.FILE_BYTES:
        limit = limits.FILE_BYTES // limits.MB
        return ItemError("too_large", f"The mail is larger than {limit} MB. Save the parts you need.")
    mail[-3:] = _LAST_EMPTY_LINE.sub(b"", mail[-3:])  # it belongs to the separator
    return _ESCAPED_FROM.sub(b"", bytes(mail)) if b">From " in mail else bytes(mail)


def _is_deleted_or_internal(mail: bytes) -> bool:
    """Thunderbird keeps deleted mail until it compacts, and IMAP servers keep their state in a fake mail."""
    headers, _ = split_head(mail)
    found = dict(headers)
    is_internal = "x-imap" in found and b"FOLDER INTERNAL DATA" in found.get("subject", b"")
    return is_internal or bool(mozilla_flags(headers) & MOZILLA_DELETED)
