"""Parsing field values as the user or a model wrote them."""

import datetime
from collections.abc import Callable
from decimal import Decimal
from typing import Any, get_args

import regex
from pydantic import TypeAdapter, ValidationError

from queueloop.builtin.invoices.amounts import currency_codes, currency_signs, parse_amount
from queueloop.builtin.invoices.company_names import legal_form, names_resemble
from queueloop.builtin.invoices.dates import find_dates
from queueloop.builtin.invoices.identifiers import compact, is_iban
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import fold, lexicon, words
from queueloop.builtin.invoices.options import InvoiceOptions
from queueloop.builtin.invoices.schema import DocumentType, LineItem, Tax
from queueloop.builtin.invoices.tax_countries import country_code
from queueloop.core.job_api import Item
from queueloop.core.verdict import CORRECTION

ALIASES = {"merchant": "vendor", "date": "issue_date"}
_REQUIRED = ("document_type", "vendor", "issue_date", "currency", "total", "category")
YES = frozenset({"yes", "y", "ok", "correct", "right", "confirm", "accept"})
NO = frozenset({"no", "n", "wrong", "reject"})
_PARTICLES = frozenset(
    {
        "and",
        "of",
        "the",
        "for",
        "de",
        "du",
        "des",
        "la",
        "le",
        "et",
        "und",
        "van",
        "von",
        "y",
        "e",
        "di",
        "da",
        "plc",
    }
)
_NOTHING = frozenset({"none", "null", "na", ""})


class InvalidValue(ValueError):
    """Its message is shown to whoever wrote the value."""


class _Unconfirmed(InvalidValue):
    """It may be a name, and is taken when it is chosen from the options."""


def _text(written: Any) -> str:
    if not isinstance(written, str | int) or not 0 < len(text := " ".join(str(written).split())) <= 300:
        raise InvalidValue("give it as a short text")
    return text


def _numbers(written: Any) -> list[str]:
    return [number.strip() for number in _text(written).split(",") if number.strip()]


def _amount(written: Any) -> Decimal:
    if isinstance(written, int | float | Decimal) and not isinstance(written, bool):
        written = f"{Decimal(str(written)):.{max(len(str(written).partition('.')[2]), 2)}f}"
    amount = parse_amount(_text(written), decimal_mark=".")
    if amount is None:
        raise InvalidValue("give an amount, such as 1234.50")
    return amount


def _date(written: Any) -> datetime.date:
    text = _text(written)
    days = [day for found in find_dates(regex.sub(r"(?<=\d)T\d\d:.*", "", text)) for day in found.days(None)]
    if len(days) != 1:
        raise InvalidValue(f"{'it can be read two ways; ' if days else ''}give the date as YYYY-MM-DD")
    return days[0]


def _currency(written: Any) -> str:
    text = _text(written)
    code, signs = text.upper(), currency_signs()
    codes = [code] if code in currency_codes() else signs.get(text.capitalize()) or signs.get(code, [])
    if len(codes) != 1:
        raise InvalidValue("give the currency's three-letter code, such as EUR")
    return codes[0]


def _country(written: Any) -> str:
    if not (code := country_code(_text(written))):
        raise InvalidValue("give the country's two-letter code, such as GB")
    return code


def _document_type(written: Any) -> str:
    kinds: dict[str, str] = {fold(kind): kind for kind in get_args(DocumentType)}
    if (key := fold(_text(written))) not in kinds:
        raise InvalidValue(f"give one of {', '.join(kinds.values())}")
    return kinds[key]


def _iban(written: Any) -> str:
    if not is_iban(text := _text(written)):
        raise InvalidValue("the check digits of this IBAN do not hold")
    return compact(text)


def _list_of(entries: TypeAdapter[Any]) -> Callable[[Any], Any]:
    def parse(written: Any) -> Any:
        try:
            return (
                entries.validate_json(written)
                if isinstance(written, str)
                else entries.validate_python(written)
            )
        except ValidationError:
            raise InvalidValue("give a JSON list of entries with amounts such as 1234.50") from None

    return parse


_PARSERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("vendor", "vendor_tax_id", "customer", "invoice_number", "order_number"), _text),
    **dict.fromkeys(("payment_method", "category", "replaces"), _text),
    "refers_to": _numbers,
    **dict.fromkeys(("net", "tax", "total", "amount_due"), _amount),
    **dict.fromkeys(("issue_date", "due_date"), _date),
    "currency": _currency,
    "tax_country": _country,
    "document_type": _document_type,
    "iban": _iban,
    "lines": _list_of(TypeAdapter(list[LineItem])),
    "taxes": _list_of(TypeAdapter(list[Tax])),
}
WRITABLE = frozenset(_PARSERS)


def parse_field(field: str, written: Any) -> Any:
    """Raises InvalidValue."""
    if field not in _REQUIRED and isinstance(written, str) and fold(written) in _NOTHING:
        return [] if field in ("lines", "taxes", "refers_to") else None
    return _PARSERS[field](written)


class UserAnswers:
    """The user's latest answer for each field, parsed or rejected."""

    def __init__(self, item: Item, options: InvoiceOptions, layout: Layout) -> None:
        self.earlier_vendors: list[str] = []
        self.values: dict[str, Any] = {}
        self.rejected: dict[str, tuple[str, list[str]]] = {}  # why it cannot be used, and what was offered
        for answer in item.answers:
            field = ALIASES.get(answer.question.field or "", answer.question.field)
            if field not in WRITABLE:
                continue
            offered = list(answer.question.options)
            text = offered[0] if offered and fold(answer.text) in YES else answer.text
            if field == "iban" and offered and fold(text) in NO:
                text = offered[-1]
            if field == "vendor" and field in self.values:
                self.earlier_vendors.append(self.values[field])
            try:
                if answer.question.key != CORRECTION and text not in offered:
                    _refuse_free_words(field, text, layout)
                value = _answer(field, text, offered, options)
                # "120" is the option "120.00".
                same = (
                    one for one in map(parse_amount, offered) if isinstance(value, Decimal) and one == value
                )
                self.values[field] = next(same, value)
                self.rejected.pop(field, None)
            except InvalidValue as reason:
                self.values.pop(field, None)
                offered = [*offered, text] if isinstance(reason, _Unconfirmed) else offered
                self.rejected[field] = f"“{answer.text[:60]}” cannot be used: {reason}.", offered


def _refuse_free_words(field: str, text: str, layout: Layout) -> None:
    """Any text would do as a name, so an answer must look like one. A correction is taken as it is."""
    if regex.fullmatch(r"\(\d\)|#\d|\d[.)]", text):
        raise InvalidValue("give the option's number alone, or the value itself")
    if field not in ("vendor", "invoice_number") or fold(text) in _NOTHING:
        return
    known = lexicon("replies")
    is_printed = layout.locate(text) is not None and len(fold(text)) > 2
    lower = [word for word in text.split() if word.islower() and word.isalpha() and word not in _PARTICLES]
    if field == "vendor":
        opening = next((text[: p.end] for p in known.find(text) if p.start == 0), "")
        is_reply = bool(opening) and fold(opening) != "the" and not legal_form(text)
        is_value = bool(words(text) and known.unknown_words(text)) and (is_printed or not (lower or is_reply))
    else:
        is_value = any(map(str.isdigit, text)) and (is_printed or not (lower or known.find(text)))
    if not is_value or "?" in text:
        raise InvalidValue(f"it does not read as a value. Choose an option, or correct it with {field}=VALUE")
    is_company = legal_form(text) or "trade" in lexicon("parties").tags(text)
    is_like_the_page = is_printed or any(len(word) > 3 and layout.locate(word) for word in words(text)[:1])
    if field == "vendor" and not (
        is_company or is_like_the_page or any(names_resemble(text, c.text) for c in layout.cells[:40])
    ):
        raise _Unconfirmed("it is not on the page. If it is the vendor's name, choose it below")


def _answer(field: str, text: str, offered: list[str], options: InvoiceOptions) -> Any:
    if fold(text) in YES | NO or (field in _REQUIRED and fold(text) in _NOTHING - {""}):
        raise InvalidValue("give the value itself")
    value = parse_field(field, text)
    is_ambiguous = text not in offered and regex.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", text)
    if isinstance(value, Decimal) and is_ambiguous:
        raise InvalidValue("it can be read two ways; write a thousand as 1000, and a fraction as 1.2340")
    if field == "category" and not (value := options.category_named(text)):
        raise InvalidValue(f"the categories are {', '.join(options.categories)}")
    return value
