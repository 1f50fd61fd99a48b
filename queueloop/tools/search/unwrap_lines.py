"""Unwrapping hard-wrapped prose, while keeping the line breaks of lists, tables and addresses."""

import re
from itertools import pairwise

from queueloop.tools.search.words import UNSPACED

_MIN_WIDTH = 30  # characters; narrower text is an address, a list or a poem
_FULL_SHARE = 0.8  # lines of one width differ this much in characters, unless the font is fixed-width

# Two spaces after a full stop are a typist's habit.
_TABLE_LINE = re.compile(r"""[^\s.!?"”)](?: {2}|\t)\s*+\S|\||^[-=_*#]{3}|^#""")
_OWN_LINE = re.compile(
    r"[-*•–·▪#]+\s|>|\(?(?:\d{1,3}|[a-z])[.)]\s|\d+(?:\.\d+)+\.?\s+[A-Z]"  # an item, a quotation or a clause
    r"|[A-Z][\w-]*(?: [\w-]+){0,2}:(?:\s|$)|\w+: "  # a label
    r"|\[?\d{4}-\d\d-\d\d|\[?\d\d:\d\d"  # a log's entry
)
_BROKEN_WORD = re.compile(r"[^\W\d]-")


def unwrap(text: str) -> str:
    """Changes only white space."""
    lines = "\n".join(line.strip() for line in text.splitlines())
    return "\n\n".join(_rejoined(block.split("\n")) for block in re.split(r"\n{2,}", lines.strip()))


def _rejoined(lines: list[str]) -> str:
    width = max(map(_width, lines))
    return lines[0] + "".join(_separator(line, after, width) + after for line, after in pairwise(lines))


def _separator(line: str, after: str, width: int) -> str:
    if _OWN_LINE.match(after) or _TABLE_LINE.search(line) or _TABLE_LINE.search(after):
        return "\n"
    used = _width(line)
    if UNSPACED.match(line[-1]) and UNSPACED.match(after):
        return "" if used >= max(_MIN_WIDTH, _FULL_SHARE * width) else "\n"
    is_full = used + 1 + len(after.split(maxsplit=1)[0]) >= _FULL_SHARE * width
    is_prose = line.count(" ") >= 3 and sum(map(str.islower, line)) > sum(map(str.isupper, line))
    if used < _MIN_WIDTH or not is_prose or not (is_full or after[0].islower()):
        return "\n"
    return "" if _BROKEN_WORD.fullmatch(line[-2:]) else " "


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(UNSPACED.findall(line))
