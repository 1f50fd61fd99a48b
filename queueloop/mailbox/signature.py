"""Signing the mail that queueloop writes with an HMAC header, to recognise it later."""

import hashlib
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import default

from queueloop.settings import load_settings

HEADER = "X-Queueloop"
_MAX_SIGNED_BYTES = 20_000_000


def sign_mail(message: EmailMessage) -> None:
    del message[HEADER]
    message[HEADER] = _signature(message.as_bytes())


def has_our_signature(content: bytes) -> bool:
    """False if our mail was edited or signed with another home's key. It is then triaged as usual."""
    if len(content) > _MAX_SIGNED_BYTES or f"\n{HEADER}:".lower().encode() not in content.lower():
        return False
    return _signature(content).encode() in content


def fingerprint(content: bytes) -> str:
    """A hash of the subject, recipients and body. A relay's new headers and encodings do not change it."""
    try:
        message = message_from_bytes(content, policy=default)
        parts = [str(message.get_all(name)).encode() for name in ("subject", "to", "cc", "bcc")]
        parts += [body for part in message.walk() if isinstance(body := part.get_payload(decode=True), bytes)]
    except Exception:  # the parser fails in many ways on malformed mail, and we write none
        parts = [content]
    return hashlib.sha256(repr([text.split() for text in parts]).encode()).hexdigest()


def _signature(content: bytes) -> str:
    return hmac.new(_key(), fingerprint(content).encode(), "sha256").hexdigest()[:40]


def _key() -> bytes:
    path = load_settings().home / "mail-stamp-1"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        # Hard-link a finished file, so that processes starting together all read the same complete key.
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as new, suppress(FileExistsError):
            new.write(secrets.token_bytes(32))
            os.link(new.name, path)
    return path.read_bytes()
