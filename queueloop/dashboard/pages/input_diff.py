"""Compares each step's model input with the previous step's, to show what was added."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from queueloop.dashboard.pages.formats import as_text
from queueloop.loop.trace import message_as_text

Step = Mapping[str, Any]


@dataclass(frozen=True)
class PartDiff:
    title: str
    kept: str  # the prefix that the previous step had too
    added: str


@dataclass(frozen=True)
class InputDiff:
    label: str
    step: Step
    parts: Sequence[PartDiff]

    @property
    def added(self) -> int:
        return sum(len(part.added) for part in self.parts)

    @property
    def size(self) -> int:
        return self.added + sum(len(part.kept) for part in self.parts)


def diff_inputs(steps: Sequence[Step]) -> list[InputDiff]:
    inputs: list[InputDiff] = []
    before: list[tuple[str, str]] = []
    for step in (step for step in steps if step["input"]):
        texts = list(_texts(step["input"]))
        parts = list(_parts(texts, before))
        inputs.append(InputDiff(f"{step['attempt']}.{step['step']}", step, parts))
        before = texts
    return inputs


def _texts(given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "system", given["system"]
    for name in ("tools", "reply_schema"):
        if given[name]:
            yield name.replace("_", " "), as_text(given[name])
    yield from ((message["role"], message_as_text(message)) for message in given["messages"])


def _parts(texts: Sequence[tuple[str, str]], before: Sequence[tuple[str, str]]) -> Iterator[PartDiff]:
    """Matches each old message only once, so that a message that the model repeats shows as new."""
    unmatched = list(before)
    for title, text in texts:
        # Compare prefixes, since each step replaces the final line of the last message.
        starts = [_shared_lines(text, old) if old_title == title else "" for old_title, old in unmatched]
        if kept := max(starts, key=len, default=""):
            del unmatched[starts.index(kept)]
        yield PartDiff(title, kept, text[len(kept) :])


def _shared_lines(text: str, old: str) -> str:
    pairs = zip(text.split("\n"), old.split("\n"), strict=False)
    return "\n".join(line for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
