"""Recognising the mail that queueloop wrote, by a header that no sender can forge."""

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


def stamp(message: EmailMessage) -> None:
    del message[HEADER]
    message[HEADER] = _signature(message.as_bytes())


def is_our_own(content: bytes) -> bool:
    """False too for mail of ours that was edited, or stamped under another home: that is only triaged."""
    if len(content) > _MAX_SIGNED_BYTES or f"\n{HEADER}:".lower().encode() not in content.lower():
        return False
    return _signature(content).encode() in content


def fingerprint(content: bytes) -> str:
    """Of what a mail says and to whom. It survives the new headers and encodings of a relay."""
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
        # Linked into place, so that processes which start together agree on one whole key.
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as new, suppress(FileExistsError):
            new.write(secrets.token_bytes(32))
            os.link(new.name, path)
    return path.read_bytes()
