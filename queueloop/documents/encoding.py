"""Decoding a text, HTML or XML file, and removing its control characters."""

import re

from queueloop.core import encoding
from queueloop.core.charsets import codec_of_markup
from queueloop.documents.formats import identify, unsupported
from queueloop.documents.statement_formats import statement_format
from queueloop.errors import ItemError

_UNPRINTED = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x19\x1c-\x1f]")  # also terminal colours


def decode(content: bytes, named: str | None = None) -> str:
    """Refuses bytes that are not text. What the file declares beats the encoding that the user `named`."""
    text = encoding.decode(content, codec_of_markup(content) or named).rstrip("\x00\x1a")
    # SWIFT puts a control character before and after each message, however short that is.
    if encoding.is_binary(text) and not statement_format(_UNPRINTED.sub("", text[:2000])):
        raise unsupported("binary data", "Save it as a PDF, an image or text.")
    return _UNPRINTED.sub("", text)


def reads_differently(content: bytes, named: str) -> bool:
    """Whether this is a text document that the named encoding and detection disagree on."""
    try:
        return identify(content) == "text" and decode(content, named) != decode(content)
    except ItemError:
        return False
