"""Signing webhooks as the Standard Webhooks specification says, and keeping the secret from a job's code."""

import base64
import hmac
import os
import time
from collections.abc import Sequence

_MIN_KEY_BYTES = 24
HOW_TO_MAKE = "make one with: echo whsec_$(openssl rand -base64 32)"


def keys_in(secrets: str) -> list[bytes]:
    """Several, with spaces between, serve while a receiver changes from one to the next."""
    try:
        keys = [base64.b64decode(one.removeprefix("whsec_"), validate=True) for one in secrets.split()]
    except ValueError:
        keys = []
    if min(map(len, keys), default=0) < _MIN_KEY_BYTES:
        raise ValueError(f"give whsec_ and {_MIN_KEY_BYTES} or more random bytes in base64; {HOW_TO_MAKE}")
    return keys


def signature_headers(keys: Sequence[bytes], event_id: str, body: bytes) -> dict[str, str]:
    """For one try, since receivers refuse an old timestamp."""
    if not keys:
        return {}
    timestamp = str(int(time.time()))
    signed = f"{event_id}.{timestamp}.".encode() + body
    signatures = (base64.b64encode(hmac.digest(key, signed, "sha256")).decode() for key in keys)
    return {
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
    }


def environment_without_secret() -> dict[str, str]:
    """For the processes that run a job's code. Settings read the variable in any case of letters."""
    return {name: value for name, value in os.environ.items() if name.upper() != "QUEUELOOP_WEBHOOK_SECRET"}
