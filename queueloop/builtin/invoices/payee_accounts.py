"""The accounts that a bill asks to be paid to, and what the user has answered about them."""

from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.bank_accounts import resembles, same_account
from queueloop.builtin.invoices.field_parsers import NO, YES
from queueloop.builtin.invoices.identifiers import Identifier, compact, is_iban
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.reading import InvoiceReading

NO_ACCOUNT = "none"
_TYPED_ACCOUNT = regex.compile(r"(?:(?:BG|PG) ?|[A-Z]{4}0[A-Z\d]{6} )?\d[\d -]{4,30}\d")


@dataclass(frozen=True)
class AccountAnswer:
    account: str | None  # the one to pay to
    questioned: str | None  # the one that the question offered first

    @property
    def confirms(self) -> bool:
        return bool(self.account and self.questioned and same_account(self.account, self.questioned))


def is_among(account: str, accounts: list[str]) -> bool:
    return any(same_account(account, other) for other in accounts)


def printed_identifiers(reading: InvoiceReading) -> list[Identifier]:
    return [] if reading.einvoice else [*reading.page.ibans, *reading.page.bank_accounts]


def printed_accounts(reading: InvoiceReading) -> list[str]:
    """The valid ones, IBANs first. One that a scan shows a digit off from a known account is that account."""
    if reading.einvoice:
        iban, other = reading.einvoice.iban, reading.einvoice.bank_account
        return list(filter(None, (iban if iban and is_iban(iban) else None, other)))
    ibans = [iban.value for iban in reading.page.ibans if iban.valid]
    known = [*ibans, *reading.vendor.accounts()]
    return [*ibans, *(_mended(account, known) for account in reading.page.bank_accounts if account.valid)]


def _mended(account: Identifier, known: list[str]) -> str:
    if not account.cell.ocr or is_among(account.value, known):
        return account.value
    return next((other for other in known if resembles(account.value, other, slips=1)), account.value)


def account_answer(reading: InvoiceReading) -> AccountAnswer | None:
    """The latest answer about an account, unless it cannot be used."""
    answers = [one for one in reading.item.answers if one.question.field in ("iban", "bank_account")]
    if not answers:
        return None
    question, text = answers[-1].question, " ".join(answers[-1].text.upper().split())
    first = next((option for option in question.options if option != NO_ACCOUNT), None)
    if question.field == "iban":
        values = reading.answers.values
        return AccountAnswer(values["iban"], first) if "iban" in values else None
    if question.options and fold(text) in YES | NO:
        text = question.options[0 if fold(text) in YES else -1]
    if fold(text) in NO | {NO_ACCOUNT}:
        return AccountAnswer(None, first)
    if is_iban(text):
        return AccountAnswer(compact(text), first)
    offered = next((option for option in question.options if same_account(option, text)), None)
    account = offered or (text if _TYPED_ACCOUNT.fullmatch(text) else None)
    return AccountAnswer(account, first) if account else None


def accounts_to_pay(reading: InvoiceReading) -> tuple[str | None, str | None]:
    """The result's IBAN and its other account. An IBAN with wrong check digits is still among them."""
    accounts, answer = printed_accounts(reading), account_answer(reading)
    iban = next((iban.value for iban in reading.page.ibans), None)
    if answer and not (answer.confirms and is_among(answer.account or "", accounts)):
        chosen = [answer.account] if answer.account else []
        accounts = [*chosen, *(account for account in accounts if is_among(account, chosen))]
        iban = next(filter(is_iban, accounts), None)
    elif answer and answer.account:  # the page may print the old account beside it
        accounts.sort(key=lambda account: not same_account(account, answer.account or ""))
        iban = next(filter(is_iban, accounts), iban)
    return iban, next((account for account in accounts if not is_iban(account)), None)
