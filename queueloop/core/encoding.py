"""Detecting a text encoding with chardet, and decoding. No other module detects encodings."""

import codecs
import io
import re
from collections.abc import Sequence
from typing import BinaryIO

AUTO = "auto"  # the `encoding` setting's name for detection

# Only the code pages in common use, since each extra candidate is wrongly detected for some short texts. The
# DOS code pages, for example, read `£` and `’` as letters.
TEXT_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "iso8859-7", "iso8859-9", "koi8-r", "mac-roman"),
    *("cp932", "euc_jis_2004", "iso2022_jp_2", "iso2022_jp_ext", "gb18030", "big5hkscs", "cp949"),
)
# Windows still writes the names in a ZIP archive in its DOS code pages.
NAME_CODE_PAGES = (
    *("cp437", "cp850", "cp852", "cp857", "cp866", "cp1252"),
    *("cp932", "gb18030", "big5hkscs", "cp949"),
)
_UNICODE = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
)
_LOOKS_LIKE_ASCII = ("utf-7", "hz")

_SAMPLE_BYTES = 200_000
_CHUNK_BYTES = 256 * 1024
_CONTEXT_BYTES = 20
_ASCII_RUN = re.compile(rb"[\x00-\x1a\x1c-\x7f]{50,}")  # without the escape that starts ISO 2022 text
# Padding, or the DOS end-of-file mark, which would make a short sample look like UTF-16 or binary data.
_STRAY_CONTROLS = re.compile(rb"(?<=[^\x00-\x08\x0e-\x1a]{8})[\x00-\x08\x0e-\x1a]+")
# chardet scores byte pairs against prose, so CSV separators mislead it and are replaced by spaces. The first
# group keeps ISO 2022 text, where the same bytes are halves of characters.
_SEPARATOR = re.compile(rb"(\x1b\$[^\x1b]*)|[,;\t]")
# With few non-ASCII letters, scores are nearly tied, as between `£` and `Ł`. Prefer the Western code page,
# and the Turkish one, which differs from it only in six letters.
_PRIOR = {"cp1252": 1.25, "cp1254": 1.25}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# What may make valid UTF-8 something else: the bytes of UTF-16 or ISO 2022, or a declaration.
_OTHER_THAN_UTF8 = re.compile(rb"[\x00-\x08\x0e-\x1f]|charset|coding", re.I)


def decode(content: bytes, named: str | None = None) -> str:
    """Undecodable bytes become U+FFFD."""
    return content.decode(encoding_of(io.BytesIO(content), named), "replace").lstrip("\ufeff")


def encoding_of(file: BinaryIO, named: str | None = None, code_pages: Sequence[str] = TEXT_CODE_PAGES) -> str:
    """`named`, the codec that the user or the sender gave, is used unless the file is detected as Unicode.

    Other text is hardly ever valid Unicode, whereas declarations go stale and folders mix encodings.
    """
    sample = _sample(file)
    if named not in _LOOKS_LIKE_ASCII and _is_plain_utf8(sample):
        return "utf-8-sig" if sample.startswith(codecs.BOM_UTF8) else "utf-8"
    return _detected(sample, named, code_pages)


def _is_plain_utf8(sample: bytes) -> bool:
    """Most files are, and chardet's models take 30 MB."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample, final=len(sample) < _SAMPLE_BYTES)
    except UnicodeDecodeError:
        return False
    return not _OTHER_THAN_UTF8.search(sample)


def _detected(sample: bytes, named: str | None, code_pages: Sequence[str]) -> str:
    import chardet

    found = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=(*_UNICODE, *code_pages), compat_names=False
    )
    best = max(found, key=lambda each: each["confidence"] * _PRIOR.get(each["encoding"] or "", 1))
    encoding = best["encoding"]
    if named in _LOOKS_LIKE_ASCII or encoding not in _UNICODE:
        encoding = named or encoding
    return "utf-8" if encoding in (None, "ascii") else str(encoding)


def codec_named(name: str) -> str:
    """Python's own name for an encoding. Raises ValueError for anything else, such as `rot13`."""
    try:
        codec = codecs.lookup(name.strip()).name
        b"\xff\\x".decode(codec, "replace")
    except (LookupError, ValueError):
        codec = None
    if codec is None or codec.endswith("escape") or codec in ("punycode", "charmap"):
        raise ValueError(
            f"{name!r} is no encoding. Give one such as windows-1250, shift_jis, utf-8 or {AUTO}"
        )
    return codec


def is_binary(text: str) -> bool:
    sample = text[:_SAMPLE_BYTES]
    return len(_CONTROL.findall(sample)) > 1 + len(sample) / 100


def _sample(file: BinaryIO) -> bytes:
    """The file with long ASCII runs shortened, so that one accent in the last row still counts."""
    file.seek(0)
    sample = b""
    while len(sample) < _SAMPLE_BYTES and (chunk := file.read(_CHUNK_BYTES)):
        sample = _ASCII_RUN.sub(_shorten_run, sample + chunk)
    sample = _STRAY_CONTROLS.sub(lambda run: b" " * len(run[0]), sample)
    return _SEPARATOR.sub(lambda found: found[1] or b" ", sample)


def _shorten_run(run: re.Match[bytes]) -> bytes:
    """Drops a multiple of four bytes, which keeps UTF-16 and UTF-32 aligned."""
    return run[0][:_CONTEXT_BYTES] + run[0][-_CONTEXT_BYTES - len(run[0]) % 4 :]
