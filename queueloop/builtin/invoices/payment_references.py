"""What the payer is told to quote with the payment."""

import itertools
from collections.abc import Iterator

import regex
from stdnum import iso11649
from stdnum.ch import esr

from queueloop.builtin.invoices.amount_roles import has_money
from queueloop.builtin.invoices.citations import Passage, find_passages
from queueloop.builtin.invoices.dates import find_dates
from queueloop.builtin.invoices.identifiers import is_iban
from queueloop.builtin.invoices.link_words import pattern, read_wording
from queueloop.builtin.invoices.page_analysis import PageAnalysis

# These are known by their form and their check digits, whatever their label.
_CHECKED = regex.compile(
    r"(?P<creditor>\bRF\d\d(?: ?[A-Z\d]{4}){0,5}(?: ?[A-Z\d]{1,3})?\b)"
    r"|(?P<belgian>[+*]{3} ?\d{3} ?/ ?\d{4} ?/ ?\d{5} ?[+*]{3})"
    r"|(?P<swiss>\b\d\d(?: \d{5}){5}\b)"
)
_LABELS = ("reference", "short_reference", "quote", "bare_reference", "mandate")  # the best first
_PART = r"(?=[\w/.-]*\d)\w(?:[\w/.-]*\w)?"
_VALUE = regex.compile(rf"(?:[A-Z]{{1,8}} )?{_PART}(?:(?: | ?/ ?){_PART})*(?![\w%]|,\d)")
_NAME = regex.compile(r"[A-Z][A-Z-]{3,}(?: [A-Z]{2,})?(?=\.?$)")
_BEFORE_A_LABEL = pattern("(?P<cited>code) (?:reference|paying? bare_reference)")
_LEADS_TO_A_VALUE = ("invoice", "comma", "paying", *_LABELS)
_NEAR = 3  # rows between an account and a bare "Reference"
_MAX_LENGTH = 140  # of a SEPA transfer's text


def find_payment_reference(page: PageAnalysis) -> str | None:
    found = itertools.chain(_checked(page), *(_labelled(page, label) for label in _LABELS))
    return next((text for text in found if len(text) <= _MAX_LENGTH), None)


def _checked(page: PageAnalysis) -> Iterator[str]:
    for match in _CHECKED.finditer("\n".join(page.layout.row_texts)):
        digits = regex.sub(r"\D", "", match[0])
        match match.lastgroup:
            case "creditor" if iso11649.is_valid(match[0]):
                yield match[0]
            case "belgian" if (int(digits[:10]) % 97 or 97) == int(digits[10:]):
                yield match[0]
            case "swiss" if esr.is_valid(digits) and int(digits):
                yield match[0]


def _labelled(page: PageAnalysis, label: str) -> Iterator[str]:
    for passage in find_passages(page.layout, label):
        if label in ("bare_reference", "quote") and not _is_about_paying(page, passage, label):
            continue
        for value in _values(page, passage, label):
            is_date = any(date.end - date.start == len(value) for date in find_dates(value))
            is_amount = regex.fullmatch(r"(?:[A-Z]{3} )?\d{1,3}\.\d\d", value)
            fits = label != "short_reference" or regex.fullmatch(r"\d[\d ]{2,}-?", value)
            if fits and not (is_date or is_amount or is_iban(value)):
                yield value


def _is_about_paying(page: PageAnalysis, passage: Passage, label: str) -> bool:
    wording = passage.wording
    if wording.has("paying") and not wording.has("received"):
        return True
    if label == "quote":
        return (
            wording.has("bare_reference")
            and wording.tokens[0].tag == "quote"
            and _is_by_an_account(page, passage)
        )
    # "Your reference" and "Order reference" are the customer's own.
    is_alone = regex.search(r"(?:^|[\d,;|] *)$", wording.text[: _start_of(passage, label)])
    return bool(is_alone) and _is_by_an_account(page, passage)


def _start_of(passage: Passage, label: str) -> int:
    return next((token.start for token in passage.wording.tokens if token.tag == label), 0)


def _is_by_an_account(page: PageAnalysis, passage: Passage) -> bool:
    accounts = (one.cell for one in (*page.ibans, *page.bank_accounts))
    return any(one.page == passage.cell.page and abs(one.row - passage.cell.row) <= _NEAR for one in accounts)


def _values(page: PageAnalysis, passage: Passage, label: str) -> Iterator[str]:
    wording = passage.wording
    tokens = list(itertools.dropwhile(lambda token: token.tag != label, wording.tokens))
    value = next((token for token in tokens if token.tag not in _LEADS_TO_A_VALUE), None)
    # An instruction may stand between the label and its colon, as in "KID (must be given): 123".
    aside = regex.match(r" ?\([^()]*\) ?:? ?", wording.text[tokens[0].end :]) if tokens else None
    if (
        (aside and (match := _VALUE.match(wording.text, tokens[0].end + aside.end())))
        or (value and value.tag in ("code", "money") and (match := _VALUE.match(wording.text, value.start)))
        or (value and (match := _NAME.match(wording.text, value.start)) and not wording.text.isupper())
    ):
        yield match[0]
    elif before := _BEFORE_A_LABEL.search(wording.shape):
        is_told = regex.search(r"\b(?:as|als|comme|como|come|som)\b", wording.text)
        yield from wording.codes(before) if is_told else ()
    elif tokens and (value is None or aside):
        label_cell = passage.cells[-1]
        near = (*page.layout.right(label_cell)[:1], *itertools.islice(page.layout.below(label_cell), 1))
        for cell in (cell for cell in near if not has_money([cell])):
            codes = [token for token in read_wording(cell.text).tokens if token.tag != "invoice"][:1]
            if codes and (match := _VALUE.match(cell.text, codes[0].start) or _NAME.match(cell.text)):
                yield match[0]
