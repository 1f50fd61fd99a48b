"""Whether a text announces new bank details."""

import itertools
from collections.abc import Iterator, Sequence

import regex

from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import Phrase, lexicon, words
from queueloop.builtin.invoices.sentences import clause_around, find_sentences, split_sentences

_MAX_WORDS_APART = 5
_MAX_NOTE_LENGTH = 20_000
# A short line before a capital, such as a subject, is not wrapped.
_PARAGRAPH_END = regex.compile(r"(?m)\n\s*\n|(?<=^.{0,55}[^,\s])\r?\n(?=\p{Lu})")


def page_announces_change(layout: Layout) -> bool:
    return any(_announces(sentence.text) for sentence in find_sentences(layout))


def note_announces_change(note: str) -> bool:
    texts = (" ".join(part.split()) for part in _PARAGRAPH_END.split(note[:_MAX_NOTE_LENGTH]))
    return any(_announces(text[start:end]) for text in texts for start, end in split_sentences(text))


def _announces(sentence: str) -> bool:
    phrases = lexicon("bank_changes").find(sentence)
    if any("obsolete" in phrase.tags for phrase in phrases):
        return True
    for start, end in _mentions(sentence, phrases):
        first, last = clause_around(sentence, start, end, phrases)
        # A denial follows its verb closely, as in "ändert sich nicht". A later one is about something else.
        reach = min(last, end + 12)
        is_denied = any("denial" in phrase.tags and first <= phrase.start < reach for phrase in phrases)
        is_warning = any("warning" in phrase.tags and phrase.start < end for phrase in phrases)
        if not is_denied and not is_warning and not _is_customers(sentence, start, end):
            return True
    return False


def _mentions(sentence: str, phrases: Sequence[Phrase]) -> Iterator[tuple[int, int]]:
    yield from ((phrase.start, phrase.end) for phrase in phrases if "notice" in phrase.tags)
    relevant = [phrase for phrase in phrases if phrase.tags & {"details", "new", "changed"}]
    for one, other in itertools.pairwise(relevant):
        between = sentence[one.end : other.start]
        is_new = "new" in one.tags and "details" in other.tags and not between.strip()
        is_changed = {"details", "changed"} <= one.tags | other.tags and len(
            words(between)
        ) <= _MAX_WORDS_APART
        if is_new or is_changed:
            yield one.start, other.end


def _is_customers(sentence: str, start: int, end: int) -> bool:
    """True of "your new bank details", and not of "update your records with our new bank details"."""
    text = " ".join([*sentence[:start].split()[-1:], sentence[start:end]])
    return "theirs" in lexicon("identifiers").tags(text)
