"""Finds the parties of the documents in a bank's text."""

import enum
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from queueloop.builtin.books.matching import spellings
from queueloop.builtin.books.matching.bank_words import fillers, listed, split_words

_MAX_WORDS = 8
_MIN_START = 4  # letters of a name's start
_MIN_STEM = 6  # letters that two forms of a word share
_MIN_CUT = 8  # letters that are left of a name that was cut inside a word
_MIN_LONG = 12  # letters that do not agree by chance
_MAX_NAMESAKES = 12  # a start that more names share says nothing


class Tie(enum.IntEnum):
    """How surely a payment is to or from a party."""

    NONE = 0
    SIMILAR = 1  # it may as well be a namesake
    BRAND = 2  # the name starts alike, and nothing says that it is another business
    LIKELY = 3  # so does all that is distinctive in it, and not just what may be a surname
    FIRM = 4


class _Hit(NamedTuple):
    party: str
    tie: Tie
    letters: int  # of the bank's text that it explains


class NameIndex:
    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` gives the party for each name as it is printed."""
        self._whole: defaultdict[str, set[str]] = defaultdict(set)
        self._short: defaultdict[str, set[str]] = defaultdict(set)
        self._aliases: defaultdict[str, set[str]] = defaultdict(set)
        self._acronyms: defaultdict[str, set[str]] = defaultdict(set)
        self._starts: defaultdict[str, dict[str, bool]] = defaultdict(dict)  # true if a word ends there
        self._consonants: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._word_starts: defaultdict[tuple[str, str], list[tuple[str, list[str]]]] = defaultdict(list)
        self._turned: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self._distinctive: set[str] = set()  # the parties that one word names
        self._speller = spellings.Speller(names)
        self._trades = _trades(names)
        self._found: dict[tuple[str, ...], dict[str, Tie]] = {}
        for name, party in sorted(names.items()):
            self._add(name, party)

    def _add(self, name: str, party: str) -> None:
        for words in spellings.full_spellings(name):
            glued = "".join(words)
            self._whole[glued].add(party)
            ends = {len("".join(words[:count])) for count in range(len(words))}
            for end in range(3, len(glued)):
                if end in ends or end >= _MIN_CUT:
                    self._starts[glued[:end]].setdefault(party, end in ends)
            bare = spellings.consonants(glued)
            for end in range(max(3, min(len(bare), 7)), len(bare) + 1):
                self._consonants[bare[:end]].setdefault(glued, party)
        for short in spellings.short_spellings(name):
            self._short[short].add(party)
        for alias in spellings.aliases(name):
            self._aliases[alias].add(party)
        for acronym in spellings.acronyms(name):
            self._acronyms[acronym].add(party)
        if len(words := spellings.name_words(spellings.expanded(name))) > 1:
            self._word_starts[_word_start(words)].append((party, words))
            if words[1] not in listed("trade"):
                self._turned[words[1][:_MIN_STEM], words[0][:_MIN_STEM]].add(party)
        if spellings.brand_word(name):
            self._distinctive.add(party)

    def find(self, text: str) -> dict[str, Tie]:
        """The parties that explain most of a name in the text, and those that merely resemble it."""
        words = tuple(spellings.without_joining(split_words(text)))
        if words not in self._found:
            hits = list(self._hits(words))
            if all(hit.tie < Tie.LIKELY for hit in hits) and (mended := self._speller.mend(words)) != words:
                hits += (hit._replace(tie=min(hit.tie, Tie.LIKELY)) for hit in self._hits(mended))
            most = max((hit.letters for hit in hits if hit.tie > Tie.SIMILAR), default=0)
            found = self._found[words] = {}
            for party, tie, letters in hits:
                found[party] = max(found.get(party, Tie.NONE), tie if letters >= most else Tie.SIMILAR)
        return self._found[words]

    def _hits(self, words: tuple[str, ...]) -> Iterator[_Hit]:
        is_first = True
        for start, word in enumerate(words):
            if word == "*":
                continue
            leads = is_first or words[start - 1] == "*" or words[start - 1] in listed("before_name")
            leads = leads or words[start + 1 : start + 2] == ("com",)
            rest = [_without_processor(word), *words[start + 1 : start + _MAX_WORDS + 3]]
            for hit in self._hits_at(rest, leads):
                # A processor is the payee only if no merchant follows. Any word may start a longer name.
                is_filler = word in fillers() and hit.letters <= len(word)
                if hit.letters <= len(word) and _is_surname(words, start):
                    yield hit._replace(tie=Tie.SIMILAR)
                elif not is_filler:
                    yield hit
                elif word in listed("processor"):
                    yield hit._replace(letters=1)
            is_first = is_first and (word in fillers() or word.isdigit() or len(word) == 1)

    def _hits_at(self, words: Sequence[str], leads: bool) -> Iterator[_Hit]:
        glued = ""
        for count, word in enumerate(words[:_MAX_WORDS], 1):
            if word == "*":
                continue
            glued += word
            after = words[count:]
            for party in self._whole.get(glued, ()):
                is_clear = leads or count > 1 or len(glued) > 7
                # A reference may run on after a name, and start with any word.
                is_long = count > 1 and len(glued) >= _MIN_LONG and not _ends_longer_name(after)
                tie = Tie.FIRM if is_long else self._tie_before(after, party, is_whole=True)
                yield _Hit(party, tie if is_clear else Tie.SIMILAR, len(glued))
            if (leads and not glued.isdigit()) or (count > 1 and len(glued) >= _MIN_LONG):
                yield from self._shortened(glued, count, after)
            if leads and count <= 3:
                yield from self._glued(glued, len(glued) - len(word))
        if leads:
            yield from self._abbreviated(words)
        if leads and len(words) > 1:
            stems = words[0][:_MIN_STEM], words[1][:_MIN_STEM]
            for party in _few(self._turned.get(stems, set())):
                yield _Hit(party, Tie.LIKELY, len("".join(stems)))

    def _shortened(self, glued: str, count: int, after: Sequence[str]) -> Iterator[_Hit]:
        size = len(glued)
        yield from (_Hit(party, Tie.FIRM, size) for party in self._aliases.get(glued, ()))
        for party in _few(self._short.get(glued, set())):
            tie = self._tie_before(after, party, is_whole=count > 1)
            yield _Hit(party, self._raised(tie, party, count, size), size)
        for party in _few(self._acronyms.get(glued, set())):
            is_alone = self._tie_before(after, party, is_whole=True) is Tie.FIRM
            yield _Hit(party, (Tie.FIRM if size > 2 else Tie.BRAND) if is_alone else Tie.SIMILAR, size)
        if len(starts := self._starts.get(glued, {})) <= _MAX_NAMESAKES and glued not in listed("trade"):
            for party, ends_word in starts.items():
                tie = self._tie_before(after, party, is_whole=not ends_word or (count > 1 and size > 13))
                tie = self._raised(tie, party, count, size)
                if ends_word and after and after[0] in listed("legal_form") - listed("domain"):
                    tie = min(tie, Tie.BRAND)
                yield _Hit(party, tie if size >= _MIN_START else min(tie, Tie.BRAND), size)
        bare = spellings.consonants(glued)
        if len(names := self._consonants.get(bare, {})) <= 3 * _MAX_NAMESAKES:
            for name, party in names.items():
                starts_alike = glued[0] == name[0] or len(bare) > 5
                if not name.startswith(glued) and starts_alike and spellings.is_shortened(glued, name):
                    is_whole = bare == spellings.consonants(name) or size > 11
                    tie = self._tie_before(after, party, is_whole=is_whole)
                    yield _Hit(party, tie if len(bare) > 3 else min(tie, Tie.BRAND), size)

    def _raised(self, tie: Tie, party: str, count: int, size: int) -> Tie:
        is_distinctive = size >= _MIN_CUT if count > 1 else party in self._distinctive
        return Tie.LIKELY if tie is Tie.BRAND and is_distinctive else tie

    def _abbreviated(self, words: Sequence[str]) -> Iterator[_Hit]:
        """Each word is shortened by itself, as in BRIT GAS SVCS."""
        for party, name in self._word_starts.get(_word_start(words), ()) if len(words) > 1 else ():
            count = 0
            for short, long in zip(words, name, strict=False):
                if short[0] != long[0] or not spellings.is_shortened(short, long):
                    break
                count += 1
            letters = sum(map(len, words[:count]))
            if count > 1 and letters > 5 and list(words[:count]) != name[:count]:
                yield _Hit(
                    party, self._tie_before(words[count:], party, is_whole=count == len(name)), letters
                )

    def _glued(self, word: str, last_word: int) -> Iterator[_Hit]:
        """A name runs on into a domain, a town or the start of its legal form."""
        for end in range(max(_MIN_START, last_word + 2), min(len(word), 60)):
            if word[end:] in listed("outlet"):
                named = (self._whole, self._short, self._aliases)
                yield from (_Hit(one, Tie.LIKELY, end) for each in named for one in each.get(word[:end], ()))
            for party in (*self._whole.get(word[:end], ()), *_few(self._short.get(word[:end], set()))):
                if any(word[end:] in listed(tag) for tag in ("corporate", "legal_form", "town")):
                    yield _Hit(party, Tie.FIRM, end)
                elif end >= _MIN_CUT and word[end:] not in self._trades:
                    yield _Hit(party, Tie.FIRM if end >= _MIN_LONG else Tie.BRAND, end)

    def _tie_before(self, after: Sequence[str], party: str, *, is_whole: bool) -> Tie:
        """Judges a name by the words that follow it: a town is harmless, another trade is not."""
        following = after[0] if after else "*"
        is_trade = following in self._trades and not (is_whole and following in listed("corporate"))
        is_trade = is_trade and not (following in listed("outlet") and party in self._distinctive)
        if is_trade and not spellings.is_shortened(following, party[1:]):
            return Tie.SIMILAR
        if not _may_be_name(following):
            return Tie.FIRM
        return Tie.SIMILAR if _ends_longer_name(after) else Tie.FIRM if is_whole else Tie.BRAND


def _is_surname(words: Sequence[str], at: int) -> bool:
    """Whether a title stands before the word. DR without an initial may mean a debit."""
    before = words[max(0, at - 3) : at]
    rest = list(itertools.dropwhile(lambda word: len(word) == 1, reversed(before)))
    return (
        bool(rest)
        and rest[0] in listed("title")
        and (len(rest) < len(before) or rest[0] not in listed("filler"))
    )


def _ends_longer_name(after: Sequence[str]) -> bool:
    """Whether a word or two and then a legal form follow."""
    more = len(list(itertools.takewhile(_may_be_name, after[:2])))
    form = "".join(after[more : more + 1])
    return more > 0 and len(form) > 2 and form in listed("legal_form")


def _may_be_name(word: str) -> bool:
    others = ("legal_form", "domain", "corporate", "town")
    return word.isalpha() and word not in fillers() and not any(word in listed(tag) for tag in others)


def _trades(names: Iterable[str]) -> frozenset[str]:
    """The listed trades and the words that several names go on with, also as banks shorten them."""
    seconds = Counter(
        words[1] for words in {tuple(spellings.name_words(name)) for name in names} if words[1:]
    )
    trades = listed("trade").union(
        word for word, count in seconds.items() if count > 1 and _may_be_name(word)
    )
    starts = {trade[:end] for trade in trades for end in range(4, len(trade))}
    bare = {short for trade in trades if len(short := spellings.consonants(trade)) > 3}
    return trades.union(filter(_may_be_name, starts | bare))


def _few(parties: set[str]) -> set[str]:
    return parties if len(parties) <= _MAX_NAMESAKES else set()


def _word_start(words: Sequence[str]) -> tuple[str, str]:
    return words[0][0] + spellings.consonants(words[0])[:3], words[1][0]


def _without_processor(word: str) -> str:
    sizes = range(5, min(len(word) - 3, 12))
    return next((word[size:] for size in sizes if word[:size] in listed("processor")), word)
