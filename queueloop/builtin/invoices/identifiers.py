"""IBANs and tax numbers, and their check digits."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import regex
from schwifty import IBAN
from schwifty.exceptions import InvalidChecksumDigits, SchwiftyException

from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.sheet import Sheet, Spot
from queueloop.builtin.invoices.wording import lexicon, words

_IBAN = regex.compile(
    r"(?:(?<![A-Z\d])|(?<=IBAN))[A-Z]{2} ?\d\d(?:[ -]?[A-Z\d]){0,32}"
    r"|(?<=(?i:iban):? )[a-z]{2}\d\d(?: ?[a-z\d]){11,32}"
)
_LENGTHS = range(15, 35)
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
    spot: Spot
    valid: bool


def compact(text: str) -> str:
    return regex.sub(r"[^A-Z\d]", "", text.upper())


def is_iban(text: str) -> bool:
    return bool(IBAN(compact(text), allow_invalid=True).is_valid)


def find_ibans(sheet: Sheet) -> list[Identifier]:
    """The accounts on a sheet but for the customer's, with those in a sentence last."""
    found: dict[str, Identifier] = {}
    for spot in sorted(sheet.spots, key=lambda spot: len(_IBAN.sub("", spot.text).split()) > 8):
        for match in _IBAN.finditer(spot.text):
            label = spot.text[: match.start()].strip(" :") or "".join(
                left.text for left in sheet.left(spot)[:1]
            )
            label = " ".join(label.split()[-4:])
            if not _is_theirs(label) and (iban := _read_iban(sheet, spot, match, label)):
                found.setdefault(iban.value, iban)
    return sorted(found.values(), key=lambda iban: not iban.valid)


def _is_theirs(label: str) -> bool:
    """True of "your account", and not of "your payment to"."""
    known = lexicon("identifiers")
    rests = (label[phrase.end :] for phrase in known.find(label) if "theirs" in phrase.tags)
    return any(
        not words(rest) or known.tags(" ".join(words(rest)[:1])) & {"account", "iban"} for rest in rests
    )


def _read_iban(sheet: Sheet, spot: Spot, match: regex.Match[str], label: str) -> Identifier | None:
    written, after = compact(match[0]), spot.text[match.end() :].lstrip()
    # Wide gaps part its groups into cells, and a sentence may wrap in the middle of it.
    following = () if after else (sheet.right(spot), itertools.islice(sheet.below(spot, within=1), 1))
    for text in (written, *(written + compact("".join(one.text for one in cells)) for cells in following)):
        # The next word may have been taken along, so any length can be the right one.
        if valid := next((text[:end] for end in _LENGTHS if end <= len(text) and is_iban(text[:end])), None):
            return Identifier(valid, spot, valid=True)
    written = compact(regex.split(r" \S*\p{Ll}", match[0])[0]).removesuffix("BIC").removesuffix("SWIFT")
    is_masked = "XXX" in written or after.startswith(("*", "•"))
    is_labelled = "iban" in lexicon("identifiers").tags(label) and len(written) >= _LENGTHS.start
    if not is_masked and (is_labelled or _fails_only_check_digits(written)):
        return Identifier(written, spot, valid=False)
    return None


def _fails_only_check_digits(text: str) -> bool:
    try:
        IBAN(text)
    except SchwiftyException as error:
        return isinstance(error, InvalidChecksumDigits)
    return False


def find_tax_id(sheet: Sheet, vendors: Collection[Spot], customers: Collection[Spot]) -> Identifier | None:
    """The vendor's tax number: the one in its address, else a VAT number before a national one."""
    found = [one for spot in sheet.spots if spot not in customers for one in _tax_ids(sheet, spot)]
    theirs = {one.value for spot in customers for one in _tax_ids(sheet, spot)}
    found = [one for one in found if one.value not in theirs]
    return min(found, key=lambda one: (one.spot not in vendors, not one.value[:2].isalpha()), default=None)


def _tax_ids(sheet: Sheet, spot: Spot) -> Iterator[Identifier]:
    phrases = lexicon("identifiers").find(spot.text)
    for phrase in (phrase for phrase in phrases if "tax_id" in phrase.tags):
        if any("theirs" in other.tags and 0 < phrase.start - other.start < 12 for other in phrases):
            continue
        rest = spot.text[phrase.end :]
        rest = rest if rest.strip(" :.#") else "".join(right.text for right in sheet.right(spot)[:1])
        if (match := _TAX_ID.match(rest)) and not any(
            n.money and n.end >= match.end() for n in find_numbers(match[0])
        ):
            value = match[1].replace(" ", "")
            yield Identifier(value, spot, holds_check_digit(value))


def holds_check_digit(tax_id: str) -> bool:
    """False only for a VAT number of a form known here whose check digits are wrong."""
    if not _VAT_NUMBER.fullmatch(number := compact(tax_id)):
        return True
    from stdnum import vatin

    return vatin.is_valid(number)
