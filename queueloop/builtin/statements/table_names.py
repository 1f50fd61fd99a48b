"""The roles that a column's name suggests, and the language of a header."""

import functools
from collections import defaultdict
from collections.abc import Sequence

import regex

from queueloop.builtin.statements import table_words as vocabulary

MAX_NAME_LENGTH = 80
MAX_NAME_WORDS = 6
GUESSED = 1000  # the rank of a role that only part of the name suggests

_SIGNED = regex.compile(r"\([-+]\)")  # as in "Amount (-)"
_LAST_PREPOSITION = regex.compile(r"(?i)[\s(](?:in|en|em|i|w)\W*$")


@functools.cache
def _known_names() -> dict[str, list[tuple[str, str, int]]]:
    """For each name, its languages, roles and ranks."""
    known = defaultdict(list)
    for language, roles in vocabulary.config("columns").items():
        for role, names in roles.items():
            for rank, name in enumerate(vocabulary.listed(names)):
                for form in {vocabulary.key(name), _outline(name)} - {""}:
                    known[form].append((language, role, rank))
    return dict(known)


def _outline(name: str) -> str:
    """A name with its other letters blanked, which is the same when it was saved in the wrong encoding."""
    outline = regex.sub(r"[^a-z?]", "", regex.sub(r"[^\x00-\x7f]+", "?", name).lower())
    return outline if len(outline.replace("?", "")) > 2 else ""


def _entries(name: str) -> list[tuple[str, str, int]]:
    """Tries the whole name, then without its currency, then without a remark such as (UTC)."""
    known = _known_names()
    bare = vocabulary.TOKEN.sub(lambda token: "" if vocabulary.is_currency_word(token[0]) else token[0], name)
    whole, plain, short = (
        known.get(vocabulary.key(form), []) for form in (name, bare, _LAST_PREPOSITION.sub("", bare))
    )
    stem, *remarks = regex.split(r"[(（\[]", bare)
    # "Amount in EUR" is the amount, unless an "Amount out EUR" stands beside it.
    found = whole if whole and (bare == name or whole != plain) else plain + short
    if found and not _SIGNED.search(name):
        return found
    if {"ignored", "foreign_amount"} & set(vocabulary.phrases_in("name_parts", name)):
        return []
    found = known.get(vocabulary.key(stem)) or known.get(_outline(bare)) or []
    if side := {-1: "debit", 1: "credit"}.get(vocabulary.direction("".join(remarks).strip(" )）]"))):
        return [
            (language, side, rank - (role == "billed_amount") * GUESSED)
            for language, role, rank in found
            if role in ("amount", "billed_amount", side)
        ]
    return found


@functools.lru_cache(maxsize=vocabulary.CACHE_SIZE)
def roles_of(name: str) -> dict[str, int]:
    if len(name) > MAX_NAME_LENGTH or not name:
        return {}
    if entries := _entries(name):
        return {role: rank for _, role, rank in reversed(entries)}
    if vocabulary.currency_named(name.strip("() ")) is not None:
        return {"amount": GUESSED}
    spaced = regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", name)
    parts = (
        set(vocabulary.phrases_in("name_parts", spaced)) if len(spaced.split()) <= MAX_NAME_WORDS else set()
    )
    if {"debit", "credit"} <= parts:
        return {"amount": GUESSED, "direction": GUESSED}
    if "date" not in parts:
        parts -= {"value_date", "booking_date"}
    role = next((role for role in vocabulary.config("words")["name_parts"] if role in parts), None)
    if not role and vocabulary.key(name).endswith(("datum", "date", "dato")):
        role = "other_date"
    return {role: GUESSED} if role and role != "other" else {}


def language_of(names: Sequence[str]) -> str | None:
    languages = [{language for language, _, _ in _entries(name[:MAX_NAME_LENGTH])} for name in names]
    foreign = [each for each in languages if each and "en" not in each]
    if len(foreign) < 2:
        return None
    known: list[str] = list(vocabulary.config("columns"))
    return max(known, key=lambda language: sum(language in each for each in foreign))
