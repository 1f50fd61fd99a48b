"""Finding the Python codec for the charset that a mail, a web server, HTML or XML declares."""

import re
from contextlib import suppress

from queueloop.core.encoding import codec_named

# Codec: labels, without punctuation, that Python does not know or that senders use for a superset.
_ALIASES = {
    "cp1252": "iso88591 latin1 l1 ansi",
    "cp1254": "iso88599 latin5",
    "cp874": "tis620 iso885911",
    "cp932": "shiftjis sjis cp31j mskanji",
    "cp949": "ksc56011987 ksc56011989 ksc5601 euckr cp51949",
    "cp950": "big5",
    "gb18030": "gb2312 gbk gb231280 euccn cp936 cp54936",
    "iso2022_jp_ext": "iso2022jp csiso2022jp cp50220 cp50221 cp50222",
    "euc_jp": "eucjp cp51932 cp20932",
    "iso8859-8": "iso88598i iso88598e cp38598",
    "koi8-r": "cp20866",
    "koi8-u": "cp21866",
    "mac-roman": "mac cp10000",
    "utf-7": "unicode11utf7 cp65000",
    "utf-8": "utf8 cp65001",
}
_DECLARED = re.compile(rb"""<(?:\?xml[^>]{0,99}encoding|meta[^>]{0,99}charset)\s*=\s*["']?([\w-]+)""", re.I)
_MARKUP_HEAD_BYTES = 4096


def codec_of_label(label: str) -> str | None:
    """None for an unknown label, and for ASCII, which senders often declare for text that is not ASCII."""
    label = label[:60].lower().strip("\"' \t;").removeprefix("3d").removeprefix("x-")
    bare = re.sub(r"^(?:windows|win|ms|dos)(?=\d)", "cp", re.sub(r"[^a-z0-9]", "", label))
    if re.fullmatch(r"cp28[56]\d\d", bare):  # how Windows numbers the parts of ISO 8859
        bare = f"iso8859{int(bare[2:]) - 28590}"
    if aliased := next((codec for codec, labels in _ALIASES.items() if bare in labels.split()), None):
        return aliased
    for name in label, bare, bare.replace("iso8859", "iso8859-"):
        with suppress(ValueError):
            codec = codec_named(name)
            return None if codec == "ascii" else codec
    return None


def codec_of_markup(content: bytes) -> str | None:
    """None for Unicode: it is detected anyway, and a file saved again in a code page still declares it."""
    declared = _DECLARED.search(content, 0, _MARKUP_HEAD_BYTES)
    codec = codec_of_label(declared[1].decode()) if declared else None
    return None if codec and codec.startswith("utf") else codec
