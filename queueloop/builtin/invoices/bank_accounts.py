"""Bank accounts that are no IBANs, and when two accounts are the same."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import regex
from stdnum import luhn
from stdnum.us import rtn

from queueloop.builtin.invoices.identifiers import Identifier, compact, is_customers_account
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import lexicon

_END = r"(?![\d*•Xx]|[.,/-]\d)"
_FILLER = r"(?:[ :#.°=-]|\([^()]{1,20}\)|(?i:is|no|nr|number|for|ach|wires?|and account)\b)*"
_VALUES = {
    label: regex.compile(f"{_FILLER}({form}){end}")
    for label, form, end in (
        ("sort_code", r"\d\d ?[-–. ]? ?\d\d ?[-–. ]? ?\d\d", r"(?!\d)"),
        ("routing", r"\d{3}[ -]?\d{3}[ -]?\d{3}|\d{4}-\d{4}-\d", r"(?!\d)"),
        ("bsb", r"\d{3}[ -]?\d{3}", r"(?!\d)"),
        ("transit", r"\d{5}(?:[ -]\d{3})?", r"(?!\d)"),
        ("institution", r"0?\d{3}", _END),
        ("ifsc", r"[A-Z]{4}[0O][A-Z\d]{6}", r"\b"),
        ("bankgiro", r"\d{3,4}[ -]?\d{4}", _END),
        ("plusgiro", r"\d(?: ?\d){1,6} ?- ?\d", _END),
        ("account_number", r"\d{7,18}|\d{2,6}(?:[ -]\d{1,8}){1,5}|\d{4,6}", _END),
    )
}
# How many digits an account has, by the label of its bank's code.
_LENGTHS = {
    "sort_code": range(7, 9),
    "routing": range(4, 18),
    "bsb": range(5, 11),
    "transit": range(7, 13),
    "ifsc": range(9, 19),
}
_FOLLOWING_NUMBER = regex.compile(rf"[ ,/|]+(\d{{5,18}}){_END}")
_NEW_ZEALAND = regex.compile(r"(?<![\d-])(\d\d)[ -](\d{4})[ -](\d{7})[ -]0?(\d{2,3})(?![\d-])")
_SORT_CODE, _EIGHT_DIGITS = r"(?P<code>\d\d-\d\d-\d\d)", r"(?P<number>\d{8})"
_BRITISH = regex.compile(
    rf"(?<![\d-])(?:{_SORT_CODE}[ ,/|]+{_EIGHT_DIGITS}|{_EIGHT_DIGITS}[ ,/|]+{_SORT_CODE}){_END}"
)
_MAX_ROWS_APART = 5


@dataclass(frozen=True)
class _Field:
    label: str
    value: str  # letters and digits
    cell: PageCell  # of the label
    start: int
    rest: str  # what follows the value


def find_bank_accounts(layout: Layout) -> list[Identifier]:
    """The vendor's accounts, as a bank's code and a number. Those with a wrong check digit come last."""
    fields = [field for cell in layout.cells for field in _fields(layout, cell)]
    found: dict[str, Identifier] = {}
    for account, start in (*_labelled(layout, fields), *_known_by_form(layout)):
        if not is_customers_account(layout, account.cell, start):
            found.setdefault(account.value, account)
    return sorted(found.values(), key=lambda account: not account.valid)


def same_account(one: str, other: str) -> bool:
    return _core(one) == _core(other)


def resembles(one: str, other: str, slips: int) -> bool:
    """Whether two accounts differ in at most this many characters."""
    return bool(regex.fullmatch(f"(?:{_core(one)}){{e<={slips}}}", _core(other)))


def _core(account: str) -> str:
    """A British or Irish IBAN ends in its sort code and account number."""
    text = compact(account)
    return text[8:] if regex.fullmatch(r"(?:GB|IE)\d\d[A-Z]{4}\d{14}", text) else text


def _fields(layout: Layout, cell: PageCell) -> Iterator[_Field]:
    phrases = lexicon("identifiers").find(cell.text)
    for phrase in phrases:
        for label in phrase.tags & _VALUES.keys():
            texts = [cell.text[phrase.end :]]
            if regex.fullmatch(_FILLER, texts[0]):
                beside = " ".join(other.text for other in layout.right(cell)[:4])
                texts = [beside, *(other.text for other in itertools.islice(layout.below(cell, 1.5), 1))]
            if match := next(filter(None, map(_VALUES[label].match, texts)), None):
                yield _Field(label, compact(match[1]), cell, phrase.start, match.string[match.end() :])


def _labelled(layout: Layout, fields: list[_Field]) -> Iterator[tuple[Identifier, int]]:
    numbers = [field for field in fields if field.label == "account_number"]
    for code in fields:
        value = code.value
        if code.label in ("bankgiro", "plusgiro"):
            cut, name = (-4, "BG") if code.label == "bankgiro" else (-1, "PG")
            if luhn.is_valid(value):  # BG also starts Bulgarian tax numbers, and PG a page number
                yield Identifier(f"{name} {value[:cut]}-{value[cut:]}", code.cell, valid=True), code.start
        elif code.label in _LENGTHS and (number := _account_number(layout, code, numbers)):
            valid = code.label != "routing" or rtn.is_valid(value)
            number = number.zfill(8) if code.label == "sort_code" else number
            yield Identifier(f"{_bank_code(code, fields)} {number}", code.cell, valid), code.start


def _account_number(layout: Layout, code: _Field, numbers: list[_Field]) -> str | None:
    if (match := _FOLLOWING_NUMBER.match(code.rest)) and len(match[1]) in _LENGTHS[code.label]:
        return match[1]
    fitting = [number for number in numbers if len(number.value) in _LENGTHS[code.label]]
    near = _nearest(code, fitting)
    own = (one.value for one in near if not is_customers_account(layout, one.cell, one.start))
    return next(own, None)


def _nearest(code: _Field, fields: list[_Field]) -> list[_Field]:
    """Those near a bank's code. Its own column comes first, since another account may stand beside it."""

    def distance(field: _Field) -> tuple[float, int]:
        rows = field.cell.row - code.cell.row
        is_aside = field.cell.overlap(code.cell) <= 0
        return abs(rows) + is_aside * (3 if rows else 2.5) + 0.25 * (rows < 0), abs(field.start - code.start)

    on_page = (field for field in fields if field.cell.page == code.cell.page)
    return sorted((field for field in on_page if distance(field)[0] < _MAX_ROWS_APART + 1), key=distance)


def _bank_code(code: _Field, fields: list[_Field]) -> str:
    value = code.value
    match code.label:
        case "sort_code":
            return f"{value[:2]}-{value[2:4]}-{value[4:]}"
        case "bsb":
            return f"{value[:3]}-{value[3:]}"
        case "ifsc":
            return f"{value[:4]}0{value[5:]}"
        case "transit":
            banks = _nearest(code, [field for field in fields if field.label == "institution"])
            bank = value[5:] or "".join(field.value[-3:] for field in banks[:1])
            return f"{value[:5]}-{bank}".rstrip("-")
    return value


def _known_by_form(layout: Layout) -> Iterator[tuple[Identifier, int]]:
    for cell in layout.cells:
        for match in _NEW_ZEALAND.finditer(cell.text):
            if _is_about_a_bank(layout, cell):
                yield Identifier("-".join(match.groups()), cell, valid=True), match.start()
        for match in _BRITISH.finditer(cell.text):
            if _is_about_a_bank(layout, cell):
                yield Identifier(f"{match['code']} {match['number']}", cell, valid=True), match.start()


def _is_about_a_bank(layout: Layout, cell: PageCell) -> bool:
    near = (cell, *layout.left(cell)[:1], *itertools.islice(layout.above(cell, within=1.2), 2))
    wanted = {"account", "account_number", "sort_code", "ours"}
    return any(lexicon("identifiers").tags(other.text) & wanted for other in near)
