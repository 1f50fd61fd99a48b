"""A text file, such as a list of questions, as a row for each line."""

import io
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import structlog

from queueloop.errors import ItemError
from queueloop.ingest.entries import Entry
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.archives import check_size
from queueloop.ingest.sources.text import TextFile, clean_text

SUFFIXES = (".txt", ".md", ".text", "")
LINE_CHARACTERS = limits.MB
TEXT_BYTES = 10 * limits.MB  # unlike a table, the file is held in memory

_FORMAT_ADVICE = (
    "Give a .txt or .md file with one entry on each line, or a table (CSV, xlsx, JSONL or Parquet)."
)
_OTHER_FORMAT = re.compile(rb"%PDF-|PK[\x03\x05\x07]|\xd0\xcf\x11\xe0|\x1f\x8b|\x89PNG|\xff\xd8\xff")
_MARKUP = re.compile(r"\s*(?:\{\\rtf|<(?:!doctype|html|\?xml))", re.I)
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x01-\x08\x0e-\x1b\u200b\ufeff]")  # also terminal colours
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*(?<!\?)\n(?:(?:[\w-]+:|[ -]+ ).*(?<!\?)\n)*---\n")
_HEADING = re.compile(r"#{1,6}(?:\s|$)")
_RULE = re.compile(r"[-*_=](?: *[-*_=]){2,}")
_LIST_MARKER = re.compile(r"(?:[-*+•–]|\(?[0-9]{1,3}[.)])(?:\s+\[[ xX]\])?(?:\s+|$)")
_QUESTION = re.compile(r"[?？؟][\"'”’»)*_]*$")
_SENTENCE_END = re.compile(r"[.!?。！？؟][\"'”’»)*_]*$")


def line_entries(file: BinaryIO, source: str, origin: Path, encoding: str | None = None) -> Iterator[Entry]:
    if PurePosixPath(source).suffix.lower() not in SUFFIXES:
        raise _not_plain_text()
    size = file.seek(0, io.SEEK_END)
    if size > TEXT_BYTES:
        message = f"The file is larger than {TEXT_BYTES // limits.MB} MB. Split it, or save it as JSONL."
        raise ItemError("too_large", message)
    check_size(size)
    number = 0
    for number, text in enumerate(_split_entries(plain_text(file, source, encoding)), 1):
        if len(text) > LINE_CHARACTERS:
            message = f"The line is longer than {LINE_CHARACTERS:,} characters. Shorten it."
            yield Entry(f"{source}:{number}", origin, number, error=ItemError("too_large", message))
        else:
            yield Entry(f"{source}:{number}", origin, number, row={"text": text})
    if not number:
        structlog.get_logger().warning("table_has_no_rows", source=source)


def plain_text(file: BinaryIO, source: str = "-", encoding: str | None = None) -> str:
    file.seek(0)
    if _OTHER_FORMAT.match(file.read(8)):
        raise _not_plain_text()
    try:
        text_file = TextFile(file, source, encoding)
        with text_file.open() as opened:
            text = clean_text(_INVISIBLE.sub("", opened.read()))
    except ItemError as error:  # its advice is about tables
        raise _not_plain_text() from error
    if _MARKUP.match(text):
        raise _not_plain_text()
    text_file.check_whole(text)
    return text


def as_line(text: str) -> str:
    """A line that reads back as `text`. Whatever follows a list marker is taken as it is."""
    return f"{text}\n" if list(_split_entries(text)) == [text] else f"1. {text}\n"


def _not_plain_text() -> ItemError:
    return ItemError("unsupported", f"This is neither plain text nor a table. {_FORMAT_ADVICE}")


def _split_entries(text: str) -> Iterator[str]:
    blocks = [block for block in _blocks(_FRONT_MATTER.sub("", text)) if block]
    # Blank lines separate entries, unless a block has a question before its last line: then they group.
    is_spaced = len(blocks) > 1 and not any(_QUESTION.search(line) for block in blocks for line in block[:-1])
    for block in blocks:
        for lines in _unwrapped(block, is_spaced):
            if joined := " ".join(" ".join(lines).split()):
                yield joined


def _blocks(text: str) -> Iterator[list[str]]:
    """The runs of lines between blank lines, headings and rules."""
    block: list[str] = []
    for line in text.splitlines():
        bare = line.strip()
        is_rule = _RULE.fullmatch(bare)
        if is_rule and len(block) == 1 and _is_heading_underline(bare, block[0].strip()):
            block = []
        elif is_rule or not bare or _HEADING.match(bare):
            yield block
            block = []
        else:
            block.append(line.rstrip())
    yield block


def _is_heading_underline(rule: str, title: str) -> bool:
    """Whether the rule underlines a Markdown heading. If the lengths differ, it may be a mere separator."""
    fits = rule[0] in "=-" and abs(len(rule) - len(title)) <= 2
    return fits and not _SENTENCE_END.search(title) and not _LIST_MARKER.match(title)


def _unwrapped(block: list[str], is_spaced: bool) -> Iterator[list[str]]:
    """The lines of each entry, without its list marker."""
    last_end = max((index for index, line in enumerate(block) if _SENTENCE_END.search(line)), default=-1)
    is_one_question = is_spaced and bool(_QUESTION.search(block[-1]))
    entry: list[str] = []
    marker_indent: int | None = None
    for index, line in enumerate(block):
        bare = line.lstrip()
        indent, marker = len(line) - len(bare), _LIST_MARKER.match(bare)
        if marker or not entry:
            continues = False
        elif marker_indent is not None:
            continues = indent > marker_indent or not _SENTENCE_END.search(entry[-1])
        elif _SENTENCE_END.search(entry[-1]):
            continues = is_one_question
        else:  # in mid-sentence, provided that the sentence ever ends
            is_lower = bare.split()[0].islower() and not entry[0][0].islower()
            continues = index <= last_end and (is_spaced or is_lower)
        if not continues:
            yield entry
            entry, marker_indent = [], indent if marker else None
        entry.append(bare[marker.end() :] if marker else bare)
    yield entry
