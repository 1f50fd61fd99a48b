"""Choices that stay the same on all documents of one supplier."""

import re
from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

import yaml

T = TypeVar("T")


@cache
def _load(name: str) -> dict[str, dict[str, str]]:
    data: dict[str, dict[str, str]] = yaml.safe_load(Path(__file__).with_name(name).read_text("utf-8"))
    return data


class Habits:
    """Each choice depends on the seed and its key alone, so an optional row changes no other choice."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        locales, languages = _load("locales.yaml"), _load("words.yaml")
        self.country = self.weighted("country", **{code: int(one["share"]) for code, one in locales.items()})
        locale = locales[self.country]
        self.language = "en" if self.often("writes English", 0.06) else locale["language"]
        self.words = languages["en"] | languages[self.language] | locale

    def between(self, key: str, low: float = 0, high: float = 1) -> float:
        digest = blake2b(f"{self.seed}/{key}".encode(), digest_size=6).digest()
        return low + (high - low) * int.from_bytes(digest) / 2**48

    def often(self, key: str, share: float) -> bool:
        return self.between(key) < share

    def pick(self, key: str, options: Sequence[T]) -> T:
        return options[int(self.between(key) * len(options))]

    def weighted(self, key: str, **weights: int) -> str:
        return self.pick(key, [name for name, weight in weights.items() for _ in range(weight)])

    def options(self, key: str) -> list[str]:
        return self.words[key].split("|")

    def some(self, key: str, most: int) -> list[str]:
        shuffled = sorted(self.options(key), key=self.between)
        return shuffled[: int(self.between(f"how many {key}", 0, most + 1))]

    def word(self, key: str, use: str = "") -> str:
        """One of the words under `key`, more often an early one."""
        options = self.options(key)
        return options[int(self.between(f"word {key} {use}") ** 1.5 * len(options))]

    def digits(self, pattern: str, use: str = "") -> str:
        return re.sub("#", lambda mark: self.pick(f"{use}{pattern}{mark.start()}", "0123456789"), pattern)
