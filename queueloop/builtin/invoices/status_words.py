"""What one piece of text says about a document's status, wherever on the page it stands."""

import difflib
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.lexicon import CACHE_SIZE, Lexicon, fold, lexicon, load_config, phrase_lists
from queueloop.builtin.invoices.schema import BOOKED_TYPES

# In this order, since a refund that is void or declined is not booked.
_MEANINGS = ("void", "reversal", "declined", "failed", "draft", "hold", "refunded", "credit_note")
_UNKNOWN, _NUMBER = frozenset({"unknown"}), frozenset({"number"})
_NUMBER_LABEL = regex.compile(r"\bn ?°|\bno\b(?=\.? ?:|\.? ?#? ?\S*\d|\.(?! *$))", regex.I)
_TIME = regex.compile(r"\b\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?", regex.I)
_PART = regex.compile(r" [-–—|] |[(,;!]|(?<=\p{L}{4})\. ")
_SENTENCE_END = regex.compile(r"(?<=\p{L}{4}|\d)[.!?](?: |$)")
_MAX_NOTE_LENGTH = 5000

Tags = frozenset[str]


@dataclass(frozen=True)
class Claim:
    """A status word, and the tags of the words that stand with it."""

    meaning: str
    tags: Tags

    @property
    def names_its_subject(self) -> bool:
        return bool(self.tags & {"document", "payment", "status"})

    @property
    def ambiguous(self) -> int | None:
        """Its entry among the ambiguous words, unless a plain word stands with it."""
        entries = (int(tag.rpartition(" ")[2]) for tag in self.tags if tag.startswith(f"{self.meaning} "))
        return None if self.meaning in self.tags else min(entries, default=None)


@functools.cache
def status_lexicon(section: str) -> Lexicon:
    config = load_config("status")
    if section == "ambiguous":
        entries = itertools.product(enumerate(config[section]), ("plain_with", "never_with"))
        return Lexicon(phrase_lists({f"{key} {n}": entry.get(key, "") for (n, entry), key in entries}))
    lists = phrase_lists(config[section])
    if section == "terms":
        titles = phrase_lists(load_config("titles"))
        lists["document"] += [title for kind in (*BOOKED_TYPES, "proforma") for title in titles[kind]]
        lists |= {"invoice": titles["invoice"], "credit_title": titles["credit_note"]}
        lists["bill"] = [title for kind in BOOKED_TYPES for title in titles[kind]]
        lists |= phrase_lists(
            {f"{one['type']} {n}": one["words"] for n, one in enumerate(config["ambiguous"])}
        )
    return Lexicon(lists, compounds=section == "terms")


def has_status_word(text: str) -> bool:
    return any(tag.partition(" ")[0] in _MEANINGS for tag in status_lexicon("terms").tags(text))


@functools.lru_cache(maxsize=CACHE_SIZE)
def word_tags(text: str) -> tuple[Tags, ...]:
    """The tags of each phrase, unknown word and number, from left to right. Dates are left out."""
    text = _NUMBER_LABEL.sub("nr", _TIME.sub(" ", without_dates(text)))
    found: list[tuple[int, Tags]] = []
    for section in ("terms", "links"):
        for phrase in status_lexicon(section).find(text):
            found.append((phrase.start, phrase.tags))
            text = text[: phrase.start] + "_" * (phrase.end - phrase.start) + text[phrase.end :]
    for word in regex.finditer(r"(?P<number>[^\s:]*\d\S*)|\p{L}+", text):
        found.append((word.start(), _NUMBER if word["number"] else _UNKNOWN))
    return tuple(tags for _, tags in sorted(found, key=lambda one: one[0]))


def tags_of(text: str) -> Tags:
    return frozenset().union(*word_tags(text))


def _claim(run: list[Tags]) -> Claim | None:
    tags = frozenset().union(*run)
    meanings = {tag.partition(" ")[0] for tag in tags}
    if tags.isdisjoint({"payment", "status"}):
        meanings.discard("failed")
    if "payment" in tags and "document" not in tags:
        meanings.discard("draft")  # a bank draft is a payment
    return next((Claim(meaning, tags) for meaning in _MEANINGS if meaning in meanings), None)


def is_known(tags: Tags) -> bool:
    return tags.isdisjoint({"unknown", "open", "condition", "policy", "replaces"})


def opens_terms(text: str) -> bool:
    """Whether a text starts as "where prohibited" or "within 30 days" does, and is no field."""
    first = frozenset().union(*word_tags(text)[:1])
    return "condition" in first or ("policy" in first and ":" not in text)


def is_refund_label(label: str) -> bool:
    """Whether an amount's label says only that it is refunded, and to which means of payment."""
    if not has_status_word(label):
        return False
    tags = tags_of(label)
    rest = status_lexicon("terms").unknown_words(" ".join(lexicon("payments").unknown_words(label)))
    says_more = any(len(word) > 3 and not is_known(tags_of(word)) for word in rest)
    is_other = tags & {"policy", "condition", "open"} or "tax" in lexicon("amounts").tags(label)
    return bool(tags & {"credit_note", "refunded"}) and not says_more and not is_other


def read_mark(text: str) -> Claim | None:
    """A title, stamp or field that has only a status and what it is said of, such as "Invoice (void)"."""
    parts = [tags_of(part) for part in _PART.split(text)]
    known = list(itertools.takewhile(is_known, parts))
    claim = _claim(known)
    if claim is None or len(known) == len(parts):
        return claim
    # A reason or an instruction may follow, as in "DECLINED - call your bank".
    is_set_off = claim.names_its_subject or claim.meaning == "declined" or _PART.split(text)[0].isupper()
    is_terms = not tags_of(text).isdisjoint({"condition", "policy"}) and "document" not in claim.tags
    return claim if is_set_off and not is_terms and claim.meaning != "credit_note" else None


def read_misread_stamp(text: str) -> Claim | None:
    """A stamp lies over other text, so OCR often loses one of its letters."""
    close = difflib.get_close_matches(fold(text), _stamp_words(), n=1, cutoff=0.86)
    return read_mark(close[0]) if close and len(fold(text)) <= len(close[0]) else None


@functools.cache
def _stamp_words() -> list[str]:
    terms = phrase_lists(load_config("status")["terms"])
    return [fold(word) for kind in ("void", "draft", "declined") for word in terms[kind] if len(word) > 5]


def _runs(text: str) -> Iterator[list[Tags]]:
    for part in _PART.split(text):
        yield from (list(run) for known, run in itertools.groupby(word_tags(part), is_known) if known)


def read_sentences(text: str) -> Iterator[Claim]:
    """Statements such as "This invoice has been cancelled", but none with a condition."""
    for sentence in _SENTENCE_END.split(text):
        if "condition" in tags_of(sentence):
            continue
        for meaning in status_lexicon("sentences").tags(sentence):
            yield Claim(meaning, frozenset({meaning, "this"}))
        is_terms = "policy" in tags_of(sentence)
        stated = filter(None, map(_statement, _runs(sentence)))
        yield from (claim for claim in stated if not is_terms or "invoice" in claim.tags)


def _statement(run: list[Tags]) -> Claim | None:
    """Its words come in the order: this, invoice, is, void."""
    end = next((n for n, tags in enumerate(run) if _claim([tags, frozenset({"payment", "document"})])), 0)
    before = frozenset().union(*run[:end])
    claim = _claim(run[: end + 1])
    if claim is None or before.isdisjoint({"document", "payment"}) or claim.meaning == "reversal":
        return None
    is_stated = "is" in before or claim.meaning == "failed"
    is_about_this = "this" in before or ("your" in before and claim.meaning != "draft")
    is_about_a_payment = claim.meaning in ("declined", "failed") and "is" in before
    return claim if is_stated and (is_about_this or is_about_a_payment) else None


def read_subject(text: str) -> Claim | None:
    """A mail's subject also names the vendor or the order, as in "Your refund from Acme"."""
    tags = tags_of(text)
    if tags & {"condition", "policy", "replaces"} or any("open" in one for one in word_tags(text)[:2]):
        return None
    if mark := read_mark(text):
        return mark
    opening = frozenset().union(*itertools.takewhile(is_known, word_tags(text)))
    if "credit_title" in opening:
        return Claim("credit_note", opening)
    for run in _runs(text):
        # The vendor's name may stand between "Invoice 12" and "has been voided".
        is_predicate = "is" in run[0] and not _PART.search(text) and ":" not in text
        named = word_tags(text)[0] & {"document"} if is_predicate else frozenset()
        claim = _claim([named, *run]) or _claim([*run, tags & {"payment"}])
        if claim is None or (claim.ambiguous is not None and "document" not in claim.tags):
            continue
        opens = claim.meaning in ("credit_note", "refunded", "hold") and run[0] is word_tags(text)[0]
        # In "Receipt for cancelled ride" the word is said of what follows it.
        is_said_of_it = claim.names_its_subject and not (_claim(run[-1:]) and "joining" in run[-2:][0])
        if opens or is_said_of_it:
            return claim
    return None


def status_in_note(note: str) -> str | None:
    """What a covering mail, whose first line is its subject, says of its invoice: void or draft."""
    subject, _, text = note[:_MAX_NOTE_LENGTH].partition("\n")
    claims = filter(None, (read_subject(subject), *read_sentences(" ".join(text.split()))))
    return next(
        (one.meaning for one in claims if one.meaning in ("void", "draft") and "bill" in one.tags), None
    )
