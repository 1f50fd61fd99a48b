"""The check of the account that an invoice asks to be paid to."""

from queueloop.builtin.invoices.bank_accounts import resembles, same_account
from queueloop.builtin.invoices.bank_changes import note_announces_change, page_announces_change
from queueloop.builtin.invoices.checks import find_problem
from queueloop.builtin.invoices.identifiers import is_iban
from queueloop.builtin.invoices.mail_pieces import COVERING_NOTE
from queueloop.builtin.invoices.payee_accounts import (
    NO_ACCOUNT,
    AccountAnswer,
    account_answer,
    is_among,
    printed_accounts,
    printed_identifiers,
)
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.core.job_api import Finding, Item, Question

_ASK = (
    "Confirm with the supplier on a phone number that you already know, "
    "not one from this document or its mail. Which account is right?"
)
# Facts in a vendor's memory, beside its known accounts.
_CONFIRMED = "confirmed_accounts"  # by a person, and not only seen on its first bill
_IN_DOUBT = "accounts_in_doubt"  # a change was announced, so no account is taken on trust
_MAX_SLIPS_IN_A_SCAN = 4


def check_iban(result: Invoice, item: Item) -> Finding | Question | None:
    """An account must be printed on the page, and be known from earlier bills or confirmed."""
    reading = InvoiceReading(item, result.vendor, result.total)
    if result.document_type not in BOOKED_TYPES or "iban" in reading.answers.rejected:
        return None
    accounts = printed_accounts(reading)
    if answer := account_answer(reading):
        _remember(answer, accounts, reading)
        return None
    if unusable := [one for one in item.answers if one.question.field == "bank_account"]:
        reason = f"“{unusable[-1].text[:60]}” cannot be used: give the account itself, or {NO_ACCOUNT}."
        return Question(f"{reason} {_ASK}", unusable[-1].question.options, field="bank_account")
    if result.iban and result.iban not in accounts:
        return _not_printed(result.iban, accounts)
    if find_problem("vendor", result, reading):
        return None  # its accounts are not known until the vendor is
    return (
        _announced_change(accounts, result, reading)
        or _changed_account(accounts, result, reading)
        or _invalid_account(accounts, result, reading)
    )


def _remember(answer: AccountAnswer, printed: list[str], reading: InvoiceReading) -> None:
    vendor = reading.vendor
    confirmed: list[str] = vendor.recall(_CONFIRMED) or []
    accepted = [answer.account] if answer.account else []
    if answer.confirms and is_among(accepted[0], printed):
        accepted = printed
    elif (refused := answer.questioned) and is_among(refused, printed) and not is_among(refused, confirmed):
        # It may have been taken on trust from the vendor's first bill.
        known = vendor.accounts()
        vendor.remember("ibans", [account for account in known if not same_account(account, refused)])
    if accepted:
        vendor.accept_accounts(accepted)
        vendor.remember(_CONFIRMED, list(dict.fromkeys([*confirmed, *accepted])))


def _not_printed(iban: str, accounts: list[str]) -> Finding:
    reason = f"{iban} is not the vendor's account on the page."
    options = (*filter(is_iban, accounts), NO_ACCOUNT)
    question = Question(f"{reason} {_ASK}", options, field="iban")
    return Finding(f"iban: {reason}", question)


def _announced_change(accounts: list[str], result: Invoice, reading: InvoiceReading) -> Question | None:
    confirmed = reading.vendor.recall(_CONFIRMED) or []
    unconfirmed = [account for account in accounts if not is_among(account, confirmed)]
    if not unconfirmed and (accounts or result.amount_due == 0):
        return None
    if page_announces_change(reading.page.layout):
        where = "The document"
    elif note_announces_change(str(reading.item.facts.get(COVERING_NOTE) or "")):
        where = "The mail"
    else:
        return None
    reading.vendor.remember(_IN_DOUBT, True)
    known = reading.vendor.accounts()
    new = [account for account in unconfirmed if not is_among(account, known)] or unconfirmed
    named = f": {_listed(new)}" if new else ", but the bill shows no account"
    old = [account for account in known if not is_among(account, new)]
    return _question(f"{where} announces new bank details for {result.vendor}{named}.", new, old, reading)


def _changed_account(accounts: list[str], result: Invoice, reading: InvoiceReading) -> Question | None:
    vendor = reading.vendor
    if not accounts:
        return None
    known = vendor.accounts() if vendor.recall(_IN_DOUBT) else vendor.known_accounts(accounts)
    if not (new := [account for account in accounts if not is_among(account, known)]):
        return None
    if known:
        reason = f"The bank account of {result.vendor} has changed from {known[-1]} to {_listed(new)}."
    else:
        reason = f"New bank details were announced for {result.vendor}, and {_listed(new)} is not confirmed."
    return _question(reason, new, known, reading)


def _invalid_account(accounts: list[str], result: Invoice, reading: InvoiceReading) -> Question | None:
    """It is left out of the result anyway, so it matters only as a sign of a change."""
    known = reading.vendor.accounts()
    printed = printed_identifiers(reading)
    if accounts or not printed or not known or result.amount_due == 0:
        return None
    wrong, slips = printed[0].value, _MAX_SLIPS_IN_A_SCAN if printed[0].cell.ocr else 0
    if any(resembles(wrong, account, slips) for account in known):
        return None
    reason = f"The account {wrong} fails its check digits, and {result.vendor} has used {known[-1]} before."
    return _question(reason, [], known, reading)


def _listed(accounts: list[str]) -> str:
    return " and ".join(one for n, one in enumerate(accounts) if not is_among(one, accounts[:n]))


def _question(reason: str, new: list[str], old: list[str], reading: InvoiceReading) -> Question:
    """The last option, which "no" chooses, is never the new account."""
    if reading.einvoice and new:
        old = list(filter(is_iban, old))  # only an answer about the field `iban` overrides its XML
    offered = [*new[:1], *old[-2:]]
    field = "iban" if offered and all(map(is_iban, offered)) else "bank_account"
    return Question(f"{reason} {_ASK}", offered if offered[1:] else (*offered, NO_ACCOUNT), field=field)
