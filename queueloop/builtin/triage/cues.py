"""Loads config/triage, and matches its cue phrases in text."""

import functools
import re
from typing import Any

from queueloop.core.config_files import read_config

_UNSPACED = re.compile("[\u3040-\u9fff\uac00-\ud7af]")  # scripts in which no space marks the end of a word


@functools.cache
def load_config(name: str) -> Any:
    return read_config("triage", name)


def split_phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split(",")]


@functools.cache
def _phrases_pattern(listed: str) -> str:
    """A pattern for the longest of some comma-separated phrases, as whole words."""
    phrases = sorted(split_phrases(listed), key=len, reverse=True)
    spaced = "|".join(_phrase_pattern(phrase) for phrase in phrases if not _UNSPACED.search(phrase))
    unspaced = [_phrase_pattern(phrase) for phrase in phrases if _UNSPACED.search(phrase)]
    words = [rf"(?<![^\W\d_])(?:{spaced})(?![^\W\d_])"] if spaced else []
    return f"(?:{'|'.join([*words, *unspaced])})"


def _phrase_pattern(phrase: str) -> str:
    return r"\s+".join(map(re.escape, phrase.split())).replace("'", "['’]")


def find_phrases(listed: str, text: str) -> set[str]:
    found = re.findall(_phrases_pattern(listed), text, re.IGNORECASE)
    return {" ".join(phrase.lower().split()) for phrase in found}


def cue(name: str) -> str:
    """The pattern of one list in cues.yaml."""
    return _phrases_pattern(load_config("cues")[name])


def has_cue(name: str, text: str) -> bool:
    return re.search(cue(name), text, re.IGNORECASE) is not None


def starts_with_cue(name: str, text: str) -> bool:
    return re.match(cue(name), text, re.IGNORECASE) is not None


def is_cue(name: str, text: str) -> bool:
    return re.fullmatch(cue(name), text.strip(), re.IGNORECASE) is not None
