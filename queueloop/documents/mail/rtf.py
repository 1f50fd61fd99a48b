"""The compressed RTF body of an Outlook message, as plain text or as the HTML that it wraps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from compressed_rtf import decompress  # type: ignore[import-untyped]

from queueloop.documents.limits import damaged
from queueloop.documents.mail.charsets import decode_text, printable
from queueloop.documents.mail.parsed import Body, too_large

MAX_RTF_BYTES = 5_000_000  # compressed

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S
)
_FONT = re.compile(rb"\\f(\d{1,9})[^;{}]{0,60}?\\fcharset(\d{1,3})")
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
_CODE_PAGES |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_NOT_TEXT = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"object", b"header", b"footer"}
_SYMBOLS = {
    **dict.fromkeys((b"par", b"line", b"row", b"page", b"sect", b"\n", b"\r"), "\n"),
    **{b"tab": "\t", b"cell": "\t", b"~": "\xa0", b"_": "-", b"emdash": "—", b"endash": "–", b"bullet": "•"},
    **{b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”"},
}


@dataclass(frozen=True)
class _State:
    """What a group inherits, and what its end restores."""

    code_page: int
    is_skipped: bool = False
    is_hidden: bool = False
    fallback_length: int = 1  # how many characters follow each Unicode one, for readers that cannot show it


def rtf_body(compressed: bytes) -> Body:
    if len(compressed) > MAX_RTF_BYTES:
        raise too_large(f"has an RTF body of more than {MAX_RTF_BYTES // 10**6} MB")
    try:
        rtf = decompress(compressed)
    except Exception as error:  # the library raises nothing narrower
        raise damaged("mail's body") from error
    text = _RtfReader(rtf).text()
    return Body(html=text) if rb"\fromhtml" in rtf[:1000] else Body(plain=text)


class _RtfReader:
    def __init__(self, rtf: bytes) -> None:
        self._rtf = rtf.rstrip(b"\0")
        declared = re.search(rb"\\ansicpg(\d{1,5})", rtf[:1000])
        self._code_page = int(declared[1]) if declared else 1252
        self._fonts = {int(font): _CODE_PAGES.get(int(charset)) for font, charset in _FONT.findall(rtf)}
        self._state = _State(self._code_page)
        self._pieces: list[tuple[int, bytes]] = []  # by code page; 0 stands for UTF-16
        self._to_drop = 0

    def text(self) -> str:
        outer: list[_State] = []
        for token in _TOKEN.finditer(self._rtf):
            word, number, code, symbol, brace, run = token.groups()
            if brace:
                self._to_drop = 0
                if brace == b"{":
                    outer.append(self._state)
                elif outer:
                    self._state = outer.pop()
            elif code or run or symbol in (b"\\", b"{", b"}"):
                data = bytes([int(code, 16)]) if code else run or symbol
                self._add(self._state.code_page, data[self._to_drop :])
                self._to_drop = max(0, self._to_drop - len(data))
            elif symbol == b"*":
                if not self._rtf.startswith(rb"\htmltag", token.end()):
                    self._state = replace(self._state, is_skipped=True)
            else:
                self._apply_control_word(word or symbol, int(number or 1))
        return printable("".join(self._decoded()))

    def _apply_control_word(self, word: bytes, number: int) -> None:
        if word in _SYMBOLS:
            self._add(0, _SYMBOLS[word].encode("utf-16-le"))
        elif word == b"u":
            self._add(0, (number % 0x10000).to_bytes(2, "little"))
            self._to_drop = self._state.fallback_length
        elif word == b"uc":
            self._state = replace(self._state, fallback_length=max(0, number))
        elif word == b"f":
            self._state = replace(self._state, code_page=self._fonts.get(number) or self._code_page)
        elif word in (b"htmlrtf", b"v"):
            self._state = replace(self._state, is_hidden=number != 0)
        elif word in _NOT_TEXT:
            self._state = replace(self._state, is_skipped=True)

    def _add(self, code_page: int, data: bytes) -> None:
        if data and not (self._state.is_skipped or self._state.is_hidden):
            self._pieces.append((code_page, data))

    def _decoded(self) -> Iterator[str]:
        for code_page, pieces in groupby(self._pieces, key=lambda piece: piece[0]):
            data = b"".join(data for _, data in pieces)
            yield decode_text(data, f"cp{code_page}") if code_page else data.decode("utf-16-le", "replace")
