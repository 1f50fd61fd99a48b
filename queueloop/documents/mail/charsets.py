"""The bytes of a mail's header or body as printable text."""

import re

from queueloop.core.charsets import codec_of_label
from queueloop.core.encoding import decode

# Terminal colours come in the mail of cron jobs and build servers.
_UNPRINTED = re.compile(r"\x1b\[[0-9;]{0,30}m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff\ufffe\uffff]")


def decode_text(data: bytes, label: str = "") -> str:
    """Never fails. Lines end in `\\n`, and there are no control characters or surrogates."""
    codec = codec_of_label(label)
    # Many senders label anything as UTF-8, so ignore that label. Real UTF-8 is detected anyway.
    return printable(decode(data, None if codec == "utf-8" else codec))


def printable(text: str) -> str:
    text = re.sub(r"\r\r?\n|[\r\x0b\x0c\u2028\u2029]", "\n", text)
    return _UNPRINTED.sub("", text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
