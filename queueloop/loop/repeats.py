"""Noticing that a model only repeats itself, so that it is not paid for every step of every attempt."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from queueloop.loop.actions import Observation
from queueloop.loop.toolset import SUBMIT
from queueloop.runtime.blobs import digest_of

MOST_REPEATS = 3


class Repeats:
    """Steps are the same when they do the same and get the same back. Unusable replies go by their error."""

    def __init__(self, repeated_earlier: Iterable[str]) -> None:
        self._answers = Counter(dict.fromkeys(repeated_earlier, MOST_REPEATS - 1))
        self._latest = ""
        self._in_a_row = 0

    def add(self, observations: Sequence[Observation]) -> None:
        done = [(_what_was_done(seen), seen.output) for seen in observations]
        step = digest_of(json.dumps(done, sort_keys=True, default=vars).encode())[:12]
        self._in_a_row = self._in_a_row + 1 if step == self._latest else 1
        self._latest = step
        if all(map(_is_answer, observations)):  # a tool may well be asked the same again later on
            self._answers[step] += 1

    @property
    def is_stuck(self) -> bool:
        return max(self._in_a_row, self._answers[self._latest]) >= MOST_REPEATS

    @property
    def needs_fresh_start(self) -> bool:
        """A model that has answered the same twice is likelier to change without those answers before it."""
        return self._in_a_row > 1 and self._latest in self._answers

    @property
    def repeated(self) -> list[str]:
        return [step for step, count in self._answers.items() if count > 1]


def _is_answer(seen: Observation) -> bool:
    return seen.action is None or seen.action.tool == SUBMIT


def _what_was_done(seen: Observation) -> object:
    if not (action := seen.action):
        return None
    return action.args.get("result") if action.tool == SUBMIT else [action.tool, action.args]
