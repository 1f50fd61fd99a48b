"""Parsing mail headers. The standard library's parsers fail on much of what real senders write."""

import binascii
import re
import unicodedata
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from queueloop.documents.mail.charsets import decode_text

_WORD = r"=\?([^?\s]{0,60})\?([bq])\?((?:[^?]*+\?){0,5}?[^?]*+)\?="  # an RFC 2047 encoded word
_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*+", re.I)
_QUOTED = r'(?<!\\)"(?:[^"\\]|\\.)*+"'
_MAILBOX = re.compile(rf"(?:{_QUOTED}|<[^<>]*>|\([^()]*\)|=\?[^?\s]*\?.\?[^?\s]*\?=|[^,;])+")
_PARAMETER = re.compile(rf'[;\s]([\w-]+)(?:\*(\d{{1,3}}))?(\*)?\s*=\s*({_QUOTED}|[^;]*?(?=;|$|\s[\w-]+="))')


class MailAddress(NamedTuple):
    name: str
    address: str


def decode_words(value: str) -> str:
    """The header's text on one line, with its RFC 2047 words decoded."""
    return unicodedata.normalize("NFC", re.sub(r"[\n\t]", " ", _WORDS.sub(_decode_run, value))).strip()


def decode_base64(data: bytes) -> bytes:
    """Reads past stray characters, missing padding, and padding in the middle."""
    pieces = (re.sub(rb"[^A-Za-z0-9+/]+", b"", piece) for piece in re.split(rb"=+", data))
    return b"".join(
        binascii.a2b_base64(piece[: len(piece) - (len(piece) % 4 == 1)] + b"==") for piece in pieces
    )


def addresses(value: str) -> list[MailAddress]:
    # Parse before decoding, so that an encoded name cannot pose as an address. Decode first only as a
    # fallback.
    return _parse_addresses(value) or _parse_addresses(decode_words(value))


def parameters(value: str) -> tuple[str, dict[str, str]]:
    """The first word of a header such as Content-Type, in lower case, and its RFC 2231 parameters."""
    plain: dict[str, str] = {}
    extended: dict[str, dict[int, tuple[bool, str]]] = {}
    for name, index, star, text in _PARAMETER.findall(value):
        if index or star:
            extended.setdefault(name.lower(), {})[int(index or 0)] = (bool(star), _unquoted(text))
        else:
            plain.setdefault(name.lower(), _unquoted(text))
    joined = {name: _join_pieces([pieces[i] for i in sorted(pieces)]) for name, pieces in extended.items()}
    return re.split(r"[;\s(]", value, maxsplit=1)[0].strip('"').lower(), plain | joined


def iso_date(value: str) -> str | None:
    for parse in parsedate_to_datetime, datetime.fromisoformat:
        try:
            moment = parse(value)
        except (ValueError, OverflowError, IndexError):
            continue
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()
    return None


def _decode_run(run: re.Match[str]) -> str:
    """Adjacent encoded words are decoded together, because senders split a character between them."""
    words = groupby(re.findall(_WORD, run[0], re.I), key=lambda word: word[0].lower().partition("*")[0])
    return "".join(
        decode_text(b"".join(_word_bytes(kind, text) for _, kind, text in group), charset)
        for charset, group in words
    )


def _word_bytes(kind: str, text: str) -> bytes:
    return decode_base64(text.encode()) if kind in "bB" else binascii.a2b_qp(text.encode(), header=True)


def _parse_addresses(value: str) -> list[MailAddress]:
    found = []
    surname = ""  # of `Doe, Jane <jane@example.com>`, written without quotes
    for mailbox in _MAILBOX.findall(value):
        mailbox = re.sub(r'^[^"<@(:=]*:', "", mailbox).strip()  # a group's name
        outside = re.sub(rf"{_QUOTED}(?!@)|\([^()]*\)", lambda aside: " " * len(aside[0]), mailbox)
        spans = list(re.finditer(r"<([^<>]*)>?", outside)) or [
            word for word in re.finditer(rf"((?:{_QUOTED})?[^\s<>]+)", outside) if _is_address(word[0])
        ]
        if not spans:
            surname = f"{mailbox}, " if mailbox else ""
            continue
        span = next((span for span in spans if "@" in span[1]), spans[0])
        name = mailbox[: span.start()].strip() or mailbox[span.end() :].strip("()<> ")
        address = span[1].strip(" '").removeprefix("mailto:")
        found.append(MailAddress(decode_words(surname + _unquoted(name)), address))
        surname = ""
    return found


def _is_address(word: str) -> bool:
    return ("@" in word and not word.startswith("=?")) or word.lower() in ("mailer-daemon", "postmaster")


def _unquoted(text: str) -> str:
    text = text.strip()
    return re.sub(r'\\(["\\])', r"\1", text[1:].removesuffix('"')) if text.startswith('"') else text


def _join_pieces(pieces: list[tuple[bool, str]]) -> str:
    charset = ""
    if pieces[0][0] and pieces[0][1].count("'") > 1:
        charset, _, first = pieces[0][1].split("'", 2)
        pieces[0] = (True, first)
    data = b"".join(unquote_to_bytes(text) if is_encoded else text.encode() for is_encoded, text in pieces)
    return decode_text(data, charset)
