"""A table's bytes as text, whatever its encoding."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, BinaryIO, TextIO

import structlog

from queueloop.core.encoding import encoding_of, is_binary
from queueloop.errors import ItemError

SAMPLE_BYTES = 64 * 1024

_UNDECODED = "\uffff"  # a Unicode noncharacter, used to mark bytes that could not be decoded
_MARK_UNDECODED = "queueloop-undecoded"
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean_text(text: str) -> str:
    """Valid, composed Unicode without NULs."""
    text = text.replace("\0", "")
    if text.isascii():
        return text
    try:
        text.encode()  # far quicker than a search for surrogates
    except UnicodeEncodeError:
        text = _SURROGATE.sub("\ufffd", text)
    return unicodedata.normalize("NFC", text)


class TextFile:
    """Can be read from its start more than once. Every line end reads as a line feed."""

    def __init__(self, file: BinaryIO, source: str, encoding_hint: str | None) -> None:
        self._file = file
        self._encoding = encoding_of(file, encoding_hint)
        codecs.register_error(_MARK_UNDECODED, _mark_undecoded)
        with self.open() as text:
            if is_binary(text.read(SAMPLE_BYTES).replace("\0", "")):
                raise ItemError("unsupported", "The file is not text. Save the table as CSV, JSON or xlsx.")
        if not encoding_hint and not self._encoding.startswith("utf"):
            _warn_of_guessed_encoding(source, self._encoding)

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        self._file.seek(0)
        text = io.TextIOWrapper(self._file, self._encoding, _MARK_UNDECODED)
        try:
            yield text
        except UnicodeError as error:  # bypasses the error handler, as for UTF-16 without a BOM
            raise self._decode_error("file") from error
        finally:
            text.detach()

    def check_row(self, row: dict[str, Any] | ItemError) -> dict[str, Any] | ItemError:
        """Returns an error in place of a row that has undecodable bytes."""
        return self._decode_error("row") if _has_undecoded(row) else row

    def check_whole(self, text: str) -> None:
        if _has_undecoded(text):
            raise self._decode_error("file")

    def _decode_error(self, what: str) -> ItemError:
        return ItemError(
            "unreadable",
            f"The {what} holds bytes that are not {self._encoding} text. "
            "Name the file's encoding with --encoding, or save all of it as UTF-8.",
        )


@lru_cache(maxsize=1024)  # warn once, though a command reads a file several times
def _warn_of_guessed_encoding(source: str, encoding: str) -> None:
    advice = "If its letters come out wrong, run again with --encoding."
    structlog.get_logger().warning("encoding_guessed", source=source, read_as=encoding, advice=advice)


def _mark_undecoded(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return _UNDECODED, error.end


def _has_undecoded(value: object) -> bool:
    if isinstance(value, str):
        return _UNDECODED in value
    if isinstance(value, dict):
        return _UNDECODED in "".join(value) or any(map(_has_undecoded, value.values()))
    return isinstance(value, list) and any(map(_has_undecoded, value))
