"""The party, account and reference in an MT940 entry's :86: field, which each country lays out its way."""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from stdnum import iban

from queueloop.builtin.statements.schema import Transaction
from queueloop.builtin.statements.values import given, joined, tidy

_LINE_WIDTHS = (61, 65)  # the first line may count its tag
_SUBFIELD_WIDTHS = (27, 35, 65)
_EMPTY_MARKS = "\xff\xa0\u02d9"  # byte 255, which marks an empty subfield, in various code pages
_NUMBERED = re.compile(r"\s*+(?:\w{3,4}\s*+){0,2}([?~<>^@])\d\d")
_SEPA_KEYWORD = re.compile(r"(EREF|KREF|MREF|CRED|DEBT|SVWZ|ABWA|ABWE|IBAN|BIC|COAM|OAMT|PURP)\+")
_CODES = (
    "ACCW|ADDR|BBAN|BENM|BIC|BNF|CDTRREF|CDTRREFTP|CHGS|CNTP|CREF|CSID|EREF|EXCH|IBAN|ID|IREF|ISDT|MARF|NAME|"
    "NRTX|OCMT|ORDP|PREF|PURP|REMI|RTRN|SVCL|SWOC|TRCD|TRTP|ULTB|ULTC|ULTD"
)
_CODE = re.compile(rf"/({_CODES})(?=/)")
_LABEL = re.compile(
    r"\b(IBAN|BIC|NAAM|NAME|OMSCHRIJVING|KENMERK|BETALINGSKENM\.|MACHTIGING|INCASSANT|VOOR|"
    r"REK|AUFTRAGGEBER|MITTEILUNGEN|Z RACH\.|NA RACH\.|OD|DLA|TYT\.|TNR) ?:",
    re.I,
)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){3,7}(?: \d{1,3})?)\b")
_DUTCH_ACCOUNT = re.compile(r"\s*+(\d\d(?:\.\d{2,3}){3}|GIRO +\d{3,9}) ++(\D.*?)(?:  |$)")
# Older Dutch files have the party's account in the 16 places of the reference, and its name after them.
_ACCOUNT_AND_NAME = re.compile(r"(?P<account>(?:[P\d]\d{9}|NONREF {4}) {6})(?P<name>\S.*)")
_ORIGINAL_AMOUNT = re.compile(r"/OCMT/([A-Z]{3}) ?(\d{1,15}(?:[.,]\d{0,3})?)(?![\d.,])")


def describe(entry: Transaction, lines: list[str], reference: str, more: str) -> Transaction:
    """`reference` and `more` are the customer's reference and the second line of the :61: field."""
    unbroken = "".join(lines)
    if (numbered := _NUMBERED.match(unbroken)) is not None:
        party, account, text = _from_subfields(unbroken, numbered[1])
    elif _CODE.search(unbroken) and re.match(r"\s*\w{0,4}/", unbroken):
        party, account, text = _from_codes(unbroken)
    else:
        party, account, text = _from_prose(lines)
    if not party and (named := _ACCOUNT_AND_NAME.fullmatch(reference)):
        party, account, reference = named["name"], given(named["account"]), ""
    account = account or _iban_in(more) or _iban_in(reference)
    extra = (given(reference), "" if party and text else more)
    text = joined(text, *(each for each in extra if each != account and not _CODE.match(each)))
    entry = replace(entry, party=tidy(party), party_account=tidy(account), reference=tidy(text))
    original = _ORIGINAL_AMOUNT.search(f"{more} {unbroken}")
    if original and original[1] != entry.currency:
        amount = Decimal(original[2].replace(",", ".")).copy_sign(entry.amount)
        return replace(entry, foreign_amount=amount, foreign_currency=original[1])
    return entry


def _from_subfields(text: str, separator: str) -> tuple[str, str, str]:
    """Numbered subfields, as in Germany, Austria, Poland and Czechia."""
    _, *parts = re.split(rf"{re.escape(separator)}(\d\d)", text)
    fields = [(int(n), value.strip(_EMPTY_MARKS)) for n, value in zip(parts[::2], parts[1::2], strict=True)]

    def text_of(*numbers: int) -> str:
        return _rejoined((value for number, value in fields if number in numbers), _SUBFIELD_WIDTHS).strip()

    if separator == "?":
        party, purpose = text_of(32, 33), text_of(*range(20, 30), *range(60, 66))
    elif separator == ">" and not text_of(32):  # Triodos, whose subfield 31 is the owner's account
        purpose = text_of(*range(20, 30))
        return "", _iban_in(purpose) or given(text_of(10)), purpose
    else:  # Polish banks keep the subfields from 27 on for the party's name, address and account
        party, purpose = text_of(32, 33) or text_of(27, 28), text_of(*range(20, 27))
    lead, keyed = _split(_SEPA_KEYWORD, purpose)
    account = text_of(38) or keyed.get("IBAN") or text_of(31)
    if account.isdigit() and len(account) <= 10 and text_of(30).isdigit():
        account = f"{text_of(30)} {account}"
    stated = joined(lead, *(given(keyed.get(key, "")) for key in ("SVWZ", "EREF", "ABWA", "ABWE")))
    stated = stated or joined(*map(given, keyed.values()))
    return party, account, stated if party and stated else joined(text_of(0), stated)


def _from_codes(text: str) -> tuple[str, str, str]:
    """Codes between slashes, as in the Netherlands, Belgium and SWIFT's own guidelines."""
    lead, found = _split(_CODE, text)
    coded = {code: value.removeprefix("/").rstrip("/ ") for code, value in found.items()}
    account, _, name, *_ = [*coded.get("CNTP", "").split("/"), "", ""]
    party = name or next(filter(None, (coded.get(code) for code in ("NAME", "BENM", "BNF", "ORDP"))), "")
    account = account or coded.get("IBAN") or coded.get("BBAN") or coded.get("ACCW", "").partition(",")[0]
    remittance = re.sub(r"^/*(?:USTD//?|STRD/(?:CUR|ISO|BBA)?/?)", "", coded.get("REMI", ""))
    stated = joined(remittance, coded.get("CDTRREF", ""), given(coded.get("EREF", "")))
    lead = "" if re.fullmatch(r"\w{0,4}", lead) else lead
    return party, account, joined(lead, stated or coded.get("TRTP", "")) or ("" if party else text)


def _from_prose(lines: list[str]) -> tuple[str, str, str]:
    text = _rejoined(lines, _LINE_WIDTHS)
    lead, labelled = _split(_LABEL, text)

    def value(*labels: str) -> str:
        return next(filter(None, (labelled.get(label, "").strip(";/ ") for label in labels)), "")

    party = value("NAAM", "NAME", "AUFTRAGGEBER", "OD", "DLA")
    if party and len(labelled) > 1:
        stated = joined(
            value("OMSCHRIJVING", "MITTEILUNGEN", "TYT.") or lead, given(value("KENMERK", "BETALINGSKENM."))
        )
        return party, value("IBAN", "REK", "Z RACH.", "NA RACH.") or _iban_in(text), stated or text
    if lines and (dutch := _DUTCH_ACCOUNT.match(lines[0])):
        return dutch[2], dutch[1], text
    return "", _iban_in(text), text


def _split(label: re.Pattern[str], text: str) -> tuple[str, dict[str, str]]:
    """The text before the first label, and the first text that each label has."""
    lead, *parts = label.split(text)
    found: dict[str, str] = {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        found.setdefault(name.upper(), value.strip())
    return lead.strip(), found


def _rejoined(pieces: Iterable[str], widths: tuple[int, ...]) -> str:
    """A piece that fills its field was cut there, perhaps within a word. A shorter one ended by itself."""
    return "".join(piece if len(piece) in widths else f"{piece} " for piece in pieces)


def _iban_in(text: str) -> str:
    found = (candidate.replace(" ", "") for candidate in _IBAN.findall(text))
    return next((each for each in found if iban.is_valid(each, check_country=False)), "")
