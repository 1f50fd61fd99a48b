"""Extracting the content of an S/MIME signed envelope. The signature is not checked."""

import re

# The identifiers of signed data and then of plain data, each followed by the tag of its content.
_SIGNED = re.compile(
    rb".{2,6}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02.{0,200}?\xf7\x0d\x01\x07\x01\xa0", re.S
)
_OCTETS, _CONSTRUCTED_OCTETS = b"\x04", b"\x24"


def signed_content(envelope: bytes) -> bytes:
    """Empty if the envelope is encrypted or damaged."""
    if not (found := _SIGNED.match(envelope)):
        return b""
    at, _ = _length(envelope, found.end())
    if envelope.startswith(_CONSTRUCTED_OCTETS, at):
        at, _ = _length(envelope, at + 1)
    content = bytearray()
    while envelope.startswith(_OCTETS, at):
        start, size = _length(envelope, at + 1)
        at = start + size
        content += envelope[start:at]
    return bytes(content) if at <= len(envelope) else b""


def _length(data: bytes, at: int) -> tuple[int, int]:
    """Where a BER value starts, and its size."""
    first = int.from_bytes(data[at : at + 1])
    if first < 0x80:
        return at + 1, first
    start = at + 1 + first - 0x80
    return start, min(int.from_bytes(data[at + 1 : start]), len(data))
