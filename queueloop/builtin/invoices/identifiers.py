"""IBANs and tax numbers, and their check digits."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import regex
from schwifty import IBAN
from schwifty.exceptions import InvalidChecksumDigits, SchwiftyException

from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import Phrase, lexicon, words

_IBAN = regex.compile(
    r"(?:(?<![A-Z\d])|(?<=IBAN))[A-Z]{2} ?\d\d(?:[ -]?[A-Z\d]){0,32}"
    r"|(?<=(?i:iban):? )[a-z]{2}\d\d(?: ?[a-z\d]){11,32}"
)
_LENGTHS = range(15, 35)
_ACCOUNT_TAGS = frozenset({"account", "account_number", "iban", "sort_code"})
_TAX_ID = regex.compile(
    r"[ :#.°)-]*(?:\p{L}{1,8}\.? ?: ?)?((?:[A-Z]{1,4}[ -]?)?\d(?:[A-Z\d]|[./-][A-Z\d]| \d){6,19})"
)
# Other numbers may begin with a country's letters too, so only these forms are checked.
_VAT_NUMBER = regex.compile(
    r"(?:DK|FI)\d{8}|(?:DE|GB)\d{9}|BE[01]\d{9}|PL\d{10}|(?:FR|HR|IT)\d{11}|SE\d{10}01"
)


@dataclass(frozen=True)
class Identifier:
    value: str
    cell: PageCell
    valid: bool


def compact(text: str) -> str:
    return regex.sub(r"[^A-Z\d]", "", text.upper())


def is_iban(text: str) -> bool:
    return bool(IBAN(compact(text), allow_invalid=True).is_valid)


def find_ibans(layout: Layout) -> list[Identifier]:
    """All IBANs except the customer's. Invalid ones come last, and before them those in a sentence."""
    found: dict[str, Identifier] = {}
    for cell in sorted(layout.cells, key=lambda cell: len(_IBAN.sub("", cell.text).split()) > 8):
        for match in _IBAN.finditer(cell.text):
            label = cell.text[: match.start()].strip(" :") or "".join(c.text for c in layout.left(cell)[:1])
            label = " ".join(label.split()[-4:])
            if (iban := _read_iban(layout, cell, match, label)) and not is_customers_account(
                layout, cell, match.start()
            ):
                found.setdefault(iban.value, iban)
    return sorted(found.values(), key=lambda iban: not iban.valid)


def is_customers_account(layout: Layout, cell: PageCell, start: int) -> bool:
    """Whether the words nearest to a place in a cell give the account there to the customer."""
    beside = [] if words(cell.text[:start]) else layout.left(cell)[:1]
    label = "".join(f"{other.text} " for other in beside)
    if owners := _owners(label + cell.text, len(label) + start):
        return owners[-1] == "customer"
    if "debited" in lexicon("identifiers").tags(cell.text[start:].partition(". ")[0]):
        return True  # in German and Dutch the verb comes last
    for line in itertools.islice(layout.above([*beside, cell][0], within=1.2), 3):
        if line.text.endswith("."):
            break  # a sentence that has ended is about something else
        if owners := _owners(line.text, len(line.text), in_heading=True):
            return owners[-1] == "customer"
    return False


def _owners(text: str, end: int, *, in_heading: bool = False) -> list[str]:
    """The party to whom each phrase before `end` gives an account."""
    phrases, owners, taken = lexicon("identifiers").find(text), [], 0
    for phrase in (phrase for phrase in phrases if phrase.start < end):
        if "theirs" in phrase.tags:
            if named := _their_account(text, phrase, end, in_heading=in_heading):
                owners.append("customer")
                taken = named
        elif phrase.tags & {"debited", "ours"} and phrase.start >= taken:
            owners.append("customer" if "debited" in phrase.tags else "vendor")
    return owners


def _their_account(text: str, your: Phrase, end: int, *, in_heading: bool) -> int | None:
    """Where "your account" ends, if it labels what follows. "Your payment to" does not."""
    rest = text[your.end :].removeprefix("'s")
    if not in_heading and not words(text[your.end : end]) and not regex.search(r"\d", text[your.end : end]):
        return end  # as in "debited from"
    first = next(iter(lexicon("identifiers").find(rest)), None)
    if not first or words(rest[: first.start]) or not first.tags & _ACCOUNT_TAGS:
        return None
    # "Quote your account number" and "Your account: 4711" mean the customer's number at the vendor.
    is_heading = (your.start == 0 or text.endswith(":")) and not regex.search(r"\d", text)
    is_near = len(words(text[your.end : end])) <= 4
    return len(text) - len(rest) + first.end if is_near and (is_heading or not in_heading) else None


def _read_iban(layout: Layout, cell: PageCell, match: regex.Match[str], label: str) -> Identifier | None:
    written, after = compact(match[0]), cell.text[match.end() :].lstrip()
    # An IBAN may continue in the next cells, if its groups are far apart, or on the next line.
    following = () if after else (layout.right(cell), itertools.islice(layout.below(cell, within=1), 1))
    for text in (written, *(written + compact("".join(one.text for one in cells)) for cells in following)):
        # The match may include the start of the next word, so try every length.
        if valid := next((text[:end] for end in _LENGTHS if end <= len(text) and is_iban(text[:end])), None):
            return Identifier(valid, cell, valid=True)
    written = compact(regex.split(r" \S*\p{Ll}", match[0])[0]).removesuffix("BIC").removesuffix("SWIFT")
    is_masked = "XXX" in written or after.startswith(("*", "•"))
    is_labelled = "iban" in lexicon("identifiers").tags(label) and len(written) >= _LENGTHS.start
    if not is_masked and (is_labelled or _fails_only_check_digits(written)):
        return Identifier(written, cell, valid=False)
    return None


def _fails_only_check_digits(text: str) -> bool:
    try:
        IBAN(text)
    except SchwiftyException as error:
        return isinstance(error, InvalidChecksumDigits)
    return False


def find_tax_id(
    layout: Layout, vendors: Collection[PageCell], customers: Collection[PageCell]
) -> Identifier | None:
    """The vendor's tax number: the one in its address, else a VAT number before a national one."""
    found = [one for cell in layout.cells if cell not in customers for one in _tax_ids(layout, cell)]
    theirs = {one.value for cell in customers for one in _tax_ids(layout, cell)}
    found = [one for one in found if one.value not in theirs]
    return min(found, key=lambda one: (one.cell not in vendors, not one.value[:2].isalpha()), default=None)


def _tax_ids(layout: Layout, cell: PageCell) -> Iterator[Identifier]:
    phrases = lexicon("identifiers").find(cell.text)
    for phrase in (phrase for phrase in phrases if "tax_id" in phrase.tags):
        if any("theirs" in other.tags and 0 < phrase.start - other.start < 12 for other in phrases):
            continue
        rest = cell.text[phrase.end :]
        rest = rest if rest.strip(" :.#") else "".join(right.text for right in layout.right(cell)[:1])
        match = _TAX_ID.match(rest)
        if match and not any(n.is_money and n.end >= match.end() for n in find_numbers(match[0])):
            value = match[1].replace(" ", "")
            yield Identifier(value, cell, has_valid_check_digit(value))


def has_valid_check_digit(tax_id: str) -> bool:
    """False only for a VAT number of a form known here whose check digits are wrong."""
    if not _VAT_NUMBER.fullmatch(number := compact(tax_id)):
        return True
    from stdnum import vatin

    return vatin.is_valid(number)
