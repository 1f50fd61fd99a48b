"""Reading a model's confidence, so that no way of writing a doubt passes for being sure."""

import re
from collections.abc import Iterable
from typing import Any

_LOW = r"(?:very )?low|unsure|uncertain"
_WRITTEN = re.compile(rf"(?P<low>{_LOW})|(?P<number>[0-9]*\.?[0-9]+)\s*(?P<percent>%)?", re.IGNORECASE)
_IN_PROSE = re.compile(
    rf"confidence(?:[ _](?:score|level))?(?:[\s\"'*:=>(~]|is|of|about|only){{1,12}}"
    rf"({_LOW}|[0-9]*[.,]?[0-9]+(?:\s*%|\s*(?:/|out of)\s*[0-9]+)?)|\b({_LOW}|[0-9.]{{1,6}}\s*%)[ -]confiden",
    re.IGNORECASE,
)
_OF_ANOTHER = re.compile(
    r"\b(?:(?:customer|user|client|sender|writer|author)(?:'s|s'?)?|they|their|he|his|she|her)"
    r"(?: (?:has|have|had|is|are|shows?|expresse[sd]|reports?))? \Z",
    re.IGNORECASE,
)


def lowest(stated: Iterable[Any]) -> Any:
    """A number from 0 to 1, or None if none was stated. One on an unknown scale comes back as it is."""
    numbers = [_number(each) for each in stated if each is not None]
    unclear = [each for each in numbers if mistake(each)]
    return unclear[0] if unclear else min(numbers, default=None)


def in_prose(text: str) -> list[str]:
    """Any that is not plainly someone else's, as in "the customer has low confidence in us"."""
    return [
        found[1] or found[2]
        for found in _IN_PROSE.finditer(text)
        if not _OF_ANOTHER.search(text, max(0, found.start() - 30), found.start())
    ]


def mistake(confidence: Any) -> str | None:
    if isinstance(confidence, bool) or not isinstance(confidence, int | float):
        return f"confidence: {confidence!r:.80} is not a number from 0 to 1"
    if confidence > 1:
        return f"confidence: {confidence!r:.80} is greater than the maximum of 1"
    return None if confidence >= 0 else f"confidence: {confidence!r:.80} is less than the minimum of 0"


def _number(stated: Any) -> Any:
    if not (isinstance(stated, str) and (found := _WRITTEN.fullmatch(stated.strip()[:40]))):
        return stated
    return 0.0 if found["low"] else float(found["number"]) / (100 if found["percent"] else 1)
