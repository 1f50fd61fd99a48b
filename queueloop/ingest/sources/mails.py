"""A mail as an entry, with a thread key and an identity that does not depend on how it is stored."""

import hashlib
import re
from pathlib import Path
from typing import Any

from queueloop.documents.mail_head import RawHeaders, message_ids, normalise_mail, split_head
from queueloop.ingest.entries import Entry

MOZILLA_ANSWERED, MOZILLA_DELETED = 0x2, 0x8

# Headers that mailboxes and sync programs add or rewrite.
_STORAGE_HEADER = re.compile(
    r"status|content-length|lines|x-(?:status|keywords|label|uidl?|tuid|imap(?:base)?|account-key"
    r"|gmail-labels|gm-\w+|mozilla-.+|evolution.*|offlineimap.*|kmail-.+)"
)
_ESCAPED_FROM = re.compile(rb"\n>+From ")
_KEY_LENGTH = 16


def mail_entry(
    content: bytes, source: str, origin: Path, position: int = 0, facts: dict[str, Any] | None = None
) -> Entry:
    """Parses only the headers. An `answered` in `facts` overrides the headers' own flag."""
    headers, body = split_head(normalise_mail(content))
    identity = _identity(headers, body)
    key = _thread_key(headers) or identity
    answered = {"answered": True} if _is_answered(headers) else {}
    known = {**answered, **(facts or {}), "thread": key}
    return Entry(source, origin, position, content=content, identity=identity, key=key, facts=known)


def outlook_entry(content: bytes, source: str, origin: Path, position: int) -> Entry:
    """A .msg file or a winmail.dat, which shares its thread's key with mail in any other form."""
    from queueloop.documents.mail.unpack import outlook_headers

    try:
        key = _thread_key(outlook_headers(content))
    except Exception:  # no file may stop the scan; the worker that reads it says what is wrong
        key = None
    key = key or hashlib.sha256(content).hexdigest()
    return Entry(source, origin, position, content=content, key=key, facts={"thread": key})


def mozilla_flags(headers: RawHeaders) -> int:
    value = _first_header(headers, "x-mozilla-status")
    return int(value, 16) if re.fullmatch(r"[0-9a-fA-F]{4}", value) else 0


def _identity(headers: RawHeaders, body: bytes) -> str:
    """Hashes the whole mail, because some senders reuse a Message-ID or leave it out."""
    digest = hashlib.sha256()
    for name, value in headers:
        if not _STORAGE_HEADER.fullmatch(name):
            digest.update(b"%s:%s\n" % (name.encode(), b" ".join(value.split())))
    digest.update(_ESCAPED_FROM.sub(b"\nFrom ", b"\n" + body.replace(b"\r", b"")).rstrip(b"\n"))
    return digest.hexdigest()


def _thread_key(headers: RawHeaders) -> str | None:
    names = ("references", "in-reply-to", "message-id")
    root = next((found for name in names for found in message_ids(_first_header(headers, name))), None)
    return hashlib.sha256(root.encode()).hexdigest()[:_KEY_LENGTH] if root else None


def _is_answered(headers: RawHeaders) -> bool:
    return "A" in _first_header(headers, "x-status") or bool(mozilla_flags(headers) & MOZILLA_ANSWERED)


def _first_header(headers: RawHeaders, name: str) -> str:
    return next((value.decode(errors="replace") for found, value in headers if found == name and value), "")
