"""A step's exact input, set against that of the step before."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from queueloop.dashboard.pages.formats import as_text

Step = Mapping[str, Any]


@dataclass(frozen=True)
class Part:
    title: str
    kept: str  # its start, which the step before was given too
    added: str


@dataclass(frozen=True)
class Input:
    label: str
    step: Step
    parts: Sequence[Part]

    @property
    def added(self) -> int:
        return sum(len(part.added) for part in self.parts)

    @property
    def size(self) -> int:
        return self.added + sum(len(part.kept) for part in self.parts)


def inputs_of(steps: Sequence[Step]) -> list[Input]:
    inputs: list[Input] = []
    before: list[tuple[str, str]] = []
    for step in (step for step in steps if step["input"]):
        texts = list(_texts(step["input"]))
        parts = list(_parts(texts, before))
        inputs.append(Input(f"{step['attempt']}.{step['step']}", step, parts))
        before = texts
    return inputs


def _texts(given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "system", given["system"]
    for name in ("tools", "reply_schema"):
        if given[name]:
            yield name.replace("_", " "), as_text(given[name])
    yield from ((message["role"], message["text"]) for message in given["messages"])


def _parts(texts: Sequence[tuple[str, str]], before: Sequence[tuple[str, str]]) -> Iterator[Part]:
    """Each old message is matched once, since a model that repeats itself does make its input grow."""
    unmatched = list(before)
    for title, text in texts:
        # The last message ends in a line that each step replaces, so its start alone may be old.
        starts = [_shared_lines(text, old) if old_title == title else "" for old_title, old in unmatched]
        if kept := max(starts, key=len, default=""):
            del unmatched[starts.index(kept)]
        yield Part(title, kept, text[len(kept) :])


def _shared_lines(text: str, old: str) -> str:
    pairs = zip(text.split("\n"), old.split("\n"), strict=False)
    return "\n".join(line for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
