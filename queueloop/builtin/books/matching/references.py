"""Finds the numbers of documents in a bank's text."""

import bisect
import enum
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from queueloop.builtin.books.matching.bank_words import MAX_TEXT, listed, split_words

_MAX_RUNS = 10  # of letters or digits in one number
_MAX_LENGTH = 40
_MAX_SHARING = 6  # a number that more documents share singles out none
_MAX_CUT = 60  # numbers that start as one that was cut off does
_CODE = re.compile(r"\b[^\W_]*\d[^\W\d_]+\d[^\W_]*|\*\w+")  # a till's, such as 2K4LM9
_YEAR = re.compile(r"20[1-4]\d")
# Dates, times, amounts and card numbers, whose digits are no document's number.
_OTHER_DIGITS = re.compile(
    r"(?<![\w/.-])(?:\d\d?([./-])\d\d?\1(?:20)?\d\d|20\d\d-\d\d-\d\d|[0-3]\d[./][01]\d\.?|[01]\d/[0-3]\d)(?![\d/-])"
    r"|(?<![\w/.-])\d\d? ?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?: ?(?:20)?\d\d\b|\b)"
    r"|\b\d\d:\d\d(?::\d\d)?|(?<![\w.,/-])\d{1,6}[.,]\d\d(?![\d.,/-])|(?:\bcard|\bcd|[x*]{2}) ?\d{4}\b"
    r"|\b\d\d?(?:[.,]\d)? ?%|\b\d ?(?:of|von|/) ?\d\b",
    re.IGNORECASE,
)


class Proof(enum.IntEnum):
    """What it shows that a number stands in a text."""

    SLIGHT = 1  # chance may have put it there
    FAIR = 2  # enough with the party's name
    STRONG = 3  # enough with the amount


class NumberIndex:
    def __init__(self, numbers: Iterable[tuple[str, str, str]]) -> None:
        """Each number comes with its party and its document."""
        self._parties: defaultdict[str, dict[str, dict[str, bool]]] = defaultdict(dict)
        for number, party, document in numbers:
            for key, is_whole in _keys(number):
                documents = self._parties[key].setdefault(party, {})
                documents[document] = documents.get(document, False) or is_whole
        self._sorted = sorted(self._parties)

    def cited(self, text: str, parties: Collection[str]) -> dict[str, Proof]:
        """The documents of these parties that a text names. Failing that, those of any."""
        return (self._cited(text, parties) if parties else {}) or self._cited(text, ())

    def _cited(self, text: str, parties: Collection[str]) -> dict[str, Proof]:
        found: dict[str, Proof] = {}
        for key, proof in self._keys_in(text, parties):
            owners = self._parties[key]
            for party in parties or (owners if len(owners) <= 4 * _MAX_SHARING else ()):
                documents = owners.get(party, {})
                if len(documents) <= _MAX_SHARING:
                    whole = [document for document, is_whole in documents.items() if is_whole]
                    shown = proof if whole else min(proof, Proof.FAIR)
                    found |= {one: max(found.get(one, shown), shown) for one in whole or documents}
        return found

    def owners(self, text: str) -> set[str]:
        """The parties that alone use a long number in the text."""
        sets = (self._parties[key] for key, proof in self._keys_in(text, ()) if proof is Proof.STRONG)
        return {party for owners in sets if len(owners) == 1 for party in owners}

    def _keys_in(self, text: str, parties: Collection[str]) -> Iterator[tuple[str, Proof]]:
        if not self._parties or not any(map(str.isdigit, text[:MAX_TEXT])):
            return
        plain = _OTHER_DIGITS.sub(" * ", text[:MAX_TEXT])
        runs = split_words(plain)
        coded = {run for code in _CODE.findall(plain) for run in split_words(code)}
        for key, proof in self._scan(runs, parties):
            if proof > Proof.SLIGHT or (key not in coded and (len(key) > 1 or runs[-2:] == ["*", key])):
                yield key, proof
        if plain != text:  # a number may look like a date or an amount
            whole = [run for run in split_words(text) if run != "*"]
            for key, proof in self._scan(whole, parties):
                if len(key) > 5:
                    yield key, Proof.SLIGHT if key.isdigit() and len(key) <= 8 else proof
        yield from self._cut_off(runs, parties)

    def _scan(self, runs: Sequence[str], parties: Collection[str]) -> Iterator[tuple[str, Proof]]:
        start, last = 0, ""
        while start < len(runs):
            key, count = self._longest(runs[start : start + _MAX_RUNS], parties)
            is_labelled = any(run in listed("invoice") for run in runs[max(0, start - 2) : start])
            run = runs[start]
            # In "1041/1042/43" the last number takes its start from the one before.
            is_tail = run.isdigit() and len(run) < len(last) and last[-len(run) :].isdigit()
            if count <= 1 and is_tail and self._is_known(completed := last[: -len(run)] + run, parties):
                key, count = completed, 1
                yield key, Proof.FAIR if len(run) > 1 else Proof.SLIGHT
            elif key:
                yield key, _proof(key, len("".join(runs[start : start + count])), is_labelled or bool(last))
            else:
                yield from self._inside(run, parties)
            last = key or (last if run in listed("joining") else "")
            start += count or 1

    def _longest(self, runs: Sequence[str], parties: Collection[str]) -> tuple[str, int]:
        """The longest known number that starts with the first run, and how many runs it takes."""
        found, first = ("", 0), runs[0]
        # Its prefix may be glued to the word before.
        is_glued = not first.isdigit() and "".join(runs[1:2]).isdigit()
        for head in [first, *(first[-size:] for size in (4, 3, 2) if is_glued and size < len(first) - 2)]:
            written, bare = "", ""
            for count, run in enumerate((head, *runs[1:]), 1):
                written, bare = written + run, bare + _without_zeros(run)
                for key in (written, bare):
                    if count > found[1] and self._is_known(key, parties):
                        found = key, count
                if written.strip("0") and not any(map(self._is_start, {written, bare})):
                    break
        return found

    def _is_known(self, key: str, parties: Collection[str]) -> bool:
        owners = self._parties.get(key)
        return owners is not None and (not parties or any(party in owners for party in parties))

    def _is_start(self, start: str) -> bool:
        at = bisect.bisect_left(self._sorted, start)
        return at < len(self._sorted) and self._sorted[at].startswith(start)

    def _starting(self, start: str, limit: int) -> list[str]:
        at = bisect.bisect_left(self._sorted, start)
        return [key for key in self._sorted[at : at + limit] if key.startswith(start)]

    def _inside(self, run: str, parties: Collection[str]) -> Iterator[tuple[str, Proof]]:
        """A number that is glued to other digits."""
        if run.isdigit() and 8 <= len(run) <= _MAX_LENGTH:
            for size in range(4, len(run) - 3):
                for key in (run[:size], run[-size:]):
                    if self._is_known(key, parties):
                        yield key, Proof.FAIR if size > 6 else Proof.SLIGHT

    def _cut_off(self, runs: Sequence[str], parties: Collection[str]) -> Iterator[tuple[str, Proof]]:
        """The numbers that start as the text ends, if they are few."""
        for count in range(min(len(runs), _MAX_RUNS) if parties else 0, 0, -1):
            start = "".join(runs[-count:])
            if len(start) > 3 and not start.isalpha() and self._is_start(start):
                keys = self._starting(start, _MAX_CUT + 1)
                for key in keys if len(keys) <= _MAX_CUT else ():
                    if key != start and self._is_known(key, parties):
                        yield key, Proof.SLIGHT
                return


def _without_zeros(run: str) -> str:
    return run.lstrip("0") or "0"


def _keys(number: str) -> Iterator[tuple[str, bool]]:
    """The forms in which a payer may quote a number, and whether each has all of its digits."""
    runs = [run for run in split_words(number[: 2 * _MAX_LENGTH]) if run != "*"]
    digits = [at for at, run in enumerate(runs) if run.isdigit()]
    if not digits:
        return
    forms = [(runs, True), (runs[digits[0] :], True), (runs[digits[0] : digits[-1] + 1], len(digits) == 1)]
    if len(digits) > 1:
        serials = [runs[at] for at in digits if not _YEAR.fullmatch(runs[at])]
        forms += [([run], False) for run in serials if run is serials[-1] or len(run) > 4]
    for form, is_whole in forms:
        yield "".join(form), is_whole
        yield "".join(map(_without_zeros, form)), is_whole


def _proof(key: str, length: int, is_labelled: bool) -> Proof:
    digits = sum(map(str.isdigit, key))
    if key.isdigit():
        if _YEAR.fullmatch(key) or length < 4:
            return Proof.FAIR if is_labelled and not _YEAR.fullmatch(key) else Proof.SLIGHT
        return Proof.STRONG if digits > 5 or (is_labelled and digits > 3) else Proof.FAIR
    if length > 5 and (digits > 2 or length > 7):
        return Proof.STRONG
    return Proof.FAIR if length > 3 else Proof.SLIGHT
