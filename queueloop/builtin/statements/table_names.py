"""The roles that a column's name suggests, and the language of a header."""

import functools
from collections import defaultdict
from collections.abc import Sequence

import regex

from queueloop.builtin.statements import table_words as vocabulary

MAX_NAME_LENGTH = 80
GUESSED = 1000  # the rank of a role that only part of the name suggests

_TOKEN = regex.compile(r"\p{L}*\p{Sc}|\p{L}+")


@functools.cache
def _known_names() -> dict[str, list[tuple[str, str, int]]]:
    """For each name, its languages, roles and ranks."""
    known = defaultdict(list)
    for language, roles in vocabulary.config("columns").items():
        for role, names in roles.items():
            for rank, name in enumerate(vocabulary.listed(names)):
                known[vocabulary.key(name)].append((language, role, rank))
    return dict(known)


def _entries(name: str) -> list[tuple[str, str, int]]:
    """Tries the whole name, then without its currency, then without a remark such as (UTC)."""
    bare = _TOKEN.sub(lambda token: "" if vocabulary.is_currency_word(token[0]) else token[0], name)
    forms = [name, bare, regex.sub(r"(?i)\s(?:in|en|em|i|w)\W*$", "", bare)]
    if not {"ignored", "foreign_amount"} & set(vocabulary.phrases_in("name_parts", name)):
        forms.append(regex.sub(r"[(（\[].*", "", bare))
    return next(filter(None, (_known_names().get(vocabulary.key(form)) for form in forms)), [])


@functools.lru_cache(maxsize=vocabulary.CACHE_SIZE)
def roles_of(name: str) -> dict[str, int]:
    if len(name) > MAX_NAME_LENGTH or not name:
        return {}
    if entries := _entries(name):
        return {role: rank for _, role, rank in reversed(entries)}
    if vocabulary.currency_named(name.strip("() ")) is not None:
        return {"amount": GUESSED}
    parts = set(vocabulary.phrases_in("name_parts", name)) if len(name.split()) <= 6 else set()
    if {"debit", "credit"} <= parts:
        return {"amount": GUESSED, "direction": GUESSED}
    if "date" not in parts:
        parts.discard("value_date")
    role = next((role for role in vocabulary.config("words")["name_parts"] if role in parts), None)
    return {role: GUESSED} if role else {}


def language_of(names: Sequence[str]) -> str | None:
    languages = [{language for language, _, _ in _entries(name[:MAX_NAME_LENGTH])} for name in names]
    foreign = [each for each in languages if each and "en" not in each]
    if len(foreign) < 2:
        return None
    return max(vocabulary.config("columns"), key=lambda language: sum(language in each for each in foreign))
