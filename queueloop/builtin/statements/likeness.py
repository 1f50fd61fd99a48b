"""How far two statements' records of a payment, or their names for an account, say the same."""

import re
import unicodedata
from functools import lru_cache

from queueloop.builtin.statements.schema import Transaction

ALIKE = 0.75
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}")
_WORD = re.compile(r"\d+|[^\W\d_]+")
_LONGEST_TEXT = 500


def text_of(transaction: Transaction) -> str:
    return " ".join(f"{transaction.party} {transaction.reference}".casefold().split())


def likeness(one: Transaction, other: Transaction) -> float:
    """From 0 to 1: the share of one's words that the other has, though it may cut or join them."""
    words, other_words = _words(text_of(one)), _words(text_of(other))
    if not words or not other_words:
        return ALIKE
    share = max(_share(words, other_words), _share(other_words, words))
    if one.party and other.party:
        names = _words(one.party), _words(other.party)
        share = max(share, ALIKE * _share(names[0], other_words), ALIKE * _share(names[1], words))
    numbers, other_numbers = ([word for word in each if word.isdigit()] for each in (words, other_words))
    # Each has a number that the other lacks, as two bills of one supplier do.
    if _lacks(other_words, numbers) and _lacks(words, other_numbers):
        return share * 0.6
    return share


def same_account(one: str, other: str) -> bool | None:
    """None if the names do not tell. One may be an IBAN, and the other its account number or last digits."""
    if not one or not other:
        return None
    one, other = _compact(one), _compact(other)
    if one == other:
        return True
    ibans = [found[0] for each in (one, other) if (found := _IBAN.fullmatch(each.replace(" ", "")))]
    if len(ibans) == 2:
        return ibans[0] == ibans[1]
    numbers, other_numbers = (re.findall(r"\d{4,}", each) for each in (one, other))
    if not numbers or not other_numbers:
        return None if numbers or other_numbers else False
    # Sub-accounts share most of their digits, so a part of a number is no proof.
    digits, other_digits = (re.sub(r"\D", "", each) for each in (one, other))
    is_part = numbers[-1].lstrip("0") in other_digits or other_numbers[-1].lstrip("0") in digits
    return None if is_part else False


@lru_cache(maxsize=4096)
def _compact(account: str) -> str:
    return " ".join(re.sub(r"(?<=\d)[.-](?=\d)", "", account).upper().split())


@lru_cache(maxsize=4096)
def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text[:_LONGEST_TEXT].casefold())
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    # Banks write an umlaut as it is, as its vowel, or with an e.
    plain = re.sub(r"(?<=[aou])e", "", plain)
    return [word for word in _WORD.findall(plain) if len(word) > 2 or word.isdigit()]


def _lacks(words: list[str], numbers: list[str]) -> bool:
    return bool(numbers) and _share(numbers, words) < 1


def _share(words: list[str], other_words: list[str]) -> float:
    unbroken = "".join(other_words)
    return sum((word if word.isdigit() else word[:6]) in unbroken for word in words) / max(len(words), 1)
