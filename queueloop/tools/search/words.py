"""Tokenising text for the index. SQLite only stems the words, so documents and queries split alike."""

import sqlite3
import threading
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

import regex
import yaml

TOKENIZER = "porter ascii"
_MAX_WORD_LENGTH = 64
_STEMMER_LOCK = threading.Lock()

_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = regex.compile(f"[{_SCRIPTS}、。，]")
# Korean has spaces, but its particles are written on to the word.
_BIGRAM_SCRIPTS = rf"[{_SCRIPTS}\p{{Hangul}}]"
_RUN = regex.compile(rf"(?V1)([{_BIGRAM_SCRIPTS}--\p{{P}}]+)|([[\p{{L}}\p{{N}}\p{{M}}]--{_BIGRAM_SCRIPTS}]+)")
_ASCII_WORD = regex.compile(r"[a-z0-9]+")
_HAN = regex.compile(r"\p{Han}")
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u00ad\ufe00-\ufe0f]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def words(text: str) -> list[str]:
    """In lower case and without accents. A script without spaces is split into character bigrams."""
    if text.isascii():
        return [word[:_MAX_WORD_LENGTH] for word in _ASCII_WORD.findall(text.lower())]
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_STROKED)
    found: list[str] = []
    for run, word in _RUN.findall(unicodedata.normalize("NFC", bare)):
        if len(run) > 1:
            found += [run[at : at + 2] for at in range(len(run) - 1)] + _HAN.findall(run)
        else:
            found.append(run or word[:_MAX_WORD_LENGTH])
    return found


def content_words(text: str) -> list[str]:
    """One word for each stem, without stop words unless there is nothing else."""
    every = list(dict.fromkeys(words(text)))
    # In capitals it is a name: IT, US, WHO.
    names = set() if text.isupper() else {name.lower() for name in regex.findall(r"\b[A-Z]{2,}\b", text)}
    chosen = [word for word in every if word in names or word not in _stop_words()] or every
    return list({stem(word): word for word in chosen}.values())


def is_stop_word(word: str) -> bool:
    return word.casefold() in _stop_words() and not (word.isupper() and len(word) > 1)


@lru_cache(maxsize=100_000)
def stem(word: str) -> bytes:
    """As the index stems it. Bytes, because Porter's rules may cut within a character."""
    if not "a" <= word[-1] <= "z":  # every rule is for an English ending
        return word.encode()
    with _STEMMER_LOCK:
        stemmer = _stemmer()
        try:
            stemmer.execute("INSERT INTO word VALUES (?)", (word,))
            return bytes(stemmer.execute("SELECT CAST(term AS BLOB) FROM stem").fetchone()[0])
        finally:
            stemmer.rollback()


@cache
def _stemmer() -> sqlite3.Connection:
    stemmer = sqlite3.connect(":memory:", check_same_thread=False)
    stemmer.execute(f"CREATE VIRTUAL TABLE word USING fts5(text, content='', tokenize='{TOKENIZER}')")
    stemmer.execute("CREATE VIRTUAL TABLE stem USING fts5vocab(word, row)")
    return stemmer


@cache
def _stop_words() -> frozenset[str]:
    by_language = yaml.safe_load((files("queueloop.config") / "stop_words.yaml").read_text("utf-8"))
    return frozenset(words(" ".join(by_language.values())))
