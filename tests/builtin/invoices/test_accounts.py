import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.bank_accounts import find_bank_accounts
from queueloop.builtin.invoices.bank_changes import note_announces_change
from queueloop.builtin.invoices.layout import Layout
from queueloop.documents.read import read_document
from tests.builtin.invoices.harness import IBAN, OTHER_IBAN, InvoiceHarness, invoice

OLD, NEW = "60-16-13 31926819", "20-45-77 80412396"  # the first is OTHER_IBAN's
NOTICE = "Please note our new bank details."


def accounts(text):
    layout = Layout(read_document(f"Acorn Supplies Ltd\n\n\n{text}\n".encode()))
    return [account.value for account in find_bank_accounts(layout) if account.valid]


def printed(account):
    return (
        f"IBAN: {account}" if " " not in account else "Sort code: {}\nAccount no: {}".format(*account.split())
    )


def bill(harness, account, notice="", **options):
    return harness.read(invoice(number=f"A-{harness.count}", foot=f"{notice}\n{printed(account)}"), **options)


@pytest.mark.parametrize(
    ("text", "account"),
    [
        ("Sort code: 20-45-77\nAccount number: 80412396", NEW),
        ("A/C No. 8041 2396   S/C 20 45 77", NEW),
        ("Please pay to account 80412396, sort code 204577.", NEW),
        ("Bank        Sort code      Account number\nOak Bank    20-45-77       80412396", NEW),
        ("Sort code       20-45-77\nAccount name    Acorn\nAccount         80412396", NEW),
        ("Sort code / account: 20-45-77 / 80412396", NEW),
        ("Your account number: 55501234\nSort code: 20-45-77\nName: Acorn\nAccount: 80412396", NEW),
        ("Pay by direct debit, or by bank transfer:\nSort code 20-45-77 Account 80412396", NEW),
        ("Quote your account number when you pay\nSort code 20-45-77 Account 80412396", NEW),
        ("Routing number (ACH): 011000015\nAccount #: 4400-1234-56", "011000015 4400123456"),
        ("Account / sort code: 80412396 / 20-45-77", NEW),
        ("Routing number for ACH: 011000015\nAccount: 4400123456", "011000015 4400123456"),
        ("BSB: 123 456   Acc: 1234 5678", "123-456 12345678"),
        ("Institution no: 003\nTransit no: 01234\nAccount no: 1234567", "01234-003 1234567"),
        ("A/c No.: 50100123456789\nBranch: Fort\nIFSC Code: ABCD0001234", "ABCD0001234 50100123456789"),
        ("Bank account: 12-3456-0123456-000", "12-3456-0123456-00"),
        ("Bankgiro      Plusgiro\n5402-9681", "BG 5402-9681"),
        ("Plusgiro: 12 34 56-6", "PG 123456-6"),
    ],
)
def test_an_account_is_read_as_people_lay_it_out(text, account):
    assert accounts(text) == [account]


@pytest.mark.parametrize(
    "text",
    [
        "Account number: 80412396",
        "Customer account no: 80412396\nSort code: 20-45-77",
        "Your bank details\nSort code: 20-45-77\nAccount number: 80412396",
        "We will take this by Direct Debit from:\nSort code: 20-45-77\nAccount number: 80412396",
        "Sort code: 20-45-77\nAccount number: ****2396",
        "Routing number: 011000016\nAccount number: 4400123456",
        "Till 4  20-03-26 80412396",
    ],
)
def test_other_numbers_are_not_the_vendors_account(text):
    assert accounts(text) == []


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.from_regex(r"[0-9]{14}", fullmatch=True), st.sampled_from(["-", " ", ""]), st.sampled_from("\n,|"))
def test_any_british_account_is_read(digits, mark, between):
    pairs = [digits[:2], digits[2:4], digits[4:6]]

    assert accounts(f"Sort code {mark.join(pairs)}{between} Account {digits[6:]}") == [
        f"{'-'.join(pairs)} {digits[6:]}"
    ]


@pytest.mark.parametrize(
    "foot",
    [
        f"Debited from your account {IBAN}",
        f"Der Betrag wird vom Konto {IBAN} abgebucht.",
        f"Zahlungsart: SEPA-Lastschrift\nIBAN: {IBAN}",
        f"Ihre Bankverbindung:\nIBAN: {IBAN}",
        f"Prélèvement sur le compte {IBAN}",
    ],
)
def test_the_customers_own_iban_is_not_the_vendors(foot):
    assert InvoiceHarness().read(invoice(foot=foot)).result["iban"] is None


@pytest.mark.parametrize(("old", "new"), [(OLD, NEW), (IBAN, NEW), (NEW, IBAN), (IBAN, OTHER_IBAN)])
def test_a_changed_account_is_asked_about_until_a_person_confirms_it(old, new):
    harness = InvoiceHarness()
    assert bill(harness, old).questions == []
    for refusal, kept in (("no", {old}), (old, {old}), ("none", set())):
        case = bill(harness, new).answer(refusal)
        assert (case.questions, {*case.fields("iban", "bank_account")} - {None}) == ([], kept)
        assert new not in str(harness.values)
    case = bill(harness, new)

    assert list(case.questions[0].options) == [new, old]
    assert "phone number that you already know" in case.questions[0].text
    assert "cannot be used" in case.answer(f"not {new}").questions[0].text
    assert new in case.answer("yes").fields("iban", "bank_account")
    assert bill(harness, new).questions == bill(harness, old).questions == []


def test_choosing_the_old_account_does_not_accept_a_new_one_printed_beside_it():
    harness = InvoiceHarness()
    bill(harness, IBAN)
    case = bill(harness, OTHER_IBAN, f"{printed(IBAN)}\n{printed(OLD)}").answer(IBAN)

    assert case.fields("iban", "bank_account") == (IBAN, None)
    assert bill(harness, OLD).asked == ["bank_account"]


def test_a_british_iban_and_its_sort_code_and_number_are_one_account():
    harness = InvoiceHarness()
    bill(harness, OTHER_IBAN)
    case = bill(harness, OLD)

    assert (case.result["bank_account"], case.questions) == (OLD, [])


def test_a_digit_that_a_scan_misreads_is_no_change():
    harness = InvoiceHarness()
    bill(harness, NEW)
    scanned = bill(harness, NEW.replace("396", "896"), ocr=True)

    assert (scanned.result["bank_account"], scanned.questions) == (NEW, [])
    assert bill(harness, NEW.replace("396", "896")).asked == ["bank_account"]
    assert bill(harness, OLD, ocr=True).asked == ["bank_account"]


def test_an_announced_account_is_a_question_at_first_sight_and_until_it_is_confirmed():
    harness = InvoiceHarness()
    refused = bill(harness, NEW, NOTICE).answer("no")

    assert (refused.result["bank_account"], refused.questions) == (None, [])
    assert NEW not in str(harness.values)
    assert bill(harness, NEW).asked == ["bank_account"]
    assert bill(harness, NEW, NOTICE).answer(NEW).questions == []
    assert bill(harness, NEW, NOTICE).questions == []


def test_the_chosen_account_is_the_results_where_the_old_one_is_printed_too():
    harness = InvoiceHarness()
    bill(harness, OLD)
    both = "Sort code 60-16-13 Account 31926819\nPay to sort code 20-45-77 account 80412396"

    assert harness.read(invoice(number="A-77", foot=both)).answer(NEW).result["bank_account"] == NEW


def test_refusing_an_announced_account_forgets_that_it_was_taken_on_trust():
    harness = InvoiceHarness()
    bill(harness, IBAN)

    assert bill(harness, IBAN, NOTICE).answer("none").result["iban"] is None
    assert bill(harness, IBAN).asked == ["iban"]


@pytest.mark.parametrize("foot", ["", f"IBAN: {IBAN}"])
def test_a_covering_mail_can_announce_the_change(foot):
    harness = InvoiceHarness()
    item = harness.read(invoice(foot=foot)).item
    case = harness.judge(dataclasses.replace(item, facts={"covering_note": "Hello,\nwe have changed banks."}))

    assert case.questions[0].text.startswith("The mail announces new bank details")
    assert case.answer("no").questions == []


@pytest.mark.parametrize(
    "text",
    [
        "Our bank account has recently changed, so do not use the old one.",
        "Due to fraud, we have changed our banking details.",
        "If you pay by transfer, please update your records with our new bank details.",
        "We have moved our banking to Harbor Trust. Please update your records.",
        "Our previous account is now closed.",
        "Please do not use our old account any more.",
        "ACHTUNG: neue Bankverbindung!",
        "Bitte beachten Sie, dass sich unsere Bankverbindung geändert hat.",
        "Nos coordonnées bancaires ont changé.",
        "Let op: ons rekeningnummer is gewijzigd.",
        "Hemos cambiado nuestra cuenta bancaria.",
        "Vi comunichiamo le nuove coordinate bancarie.",
        "Informamos a alteração do nosso IBAN.",
    ],
)
def test_a_change_of_bank_details_is_recognised(text):
    assert note_announces_change(text)


@pytest.mark.parametrize(
    "text",
    [
        "We will never change our bank details by email.",
        "Our bank details have not changed.",
        "If you receive a message from anyone saying that\nour bank details have changed, call us.",
        "Always verify any change of bank details by phone.",
        "Tell us when your bank details have changed.",
        "Bank account: Harbor Trust, New York",
        "Unsere Bankverbindung ändert sich nicht.",
        "Sollten Sie eine Nachricht erhalten, dass sich unsere Bankverbindung geändert hat, rufen Sie an.",
        "Nous ne vous informerons jamais d'un changement de RIB par e-mail.",
    ],
)
def test_a_warning_is_no_announcement(text):
    assert not note_announces_change(text)


@pytest.mark.parametrize("label", ["IBAN", "Account"])
def test_wrong_check_digits_are_a_note_unless_the_vendor_has_another_account(label):
    harness, foot = InvoiceHarness(), f"{label}: DE89 3704 0044 0532 0130 01"
    first = harness.read(invoice(foot=foot))
    bill(harness, IBAN)
    later = harness.read(invoice(number="B-2", foot=foot))

    assert (first.result["iban"], first.questions, len(first.result["notes"])) == (None, [], 1)
    assert list(later.questions[0].options) == [IBAN, "none"]
    assert "check digits" in later.answer("DE89370400440532013002").questions[0].text
    assert later.answer("none").questions == bill(harness, IBAN).questions == []
    assert harness.read(invoice(number="B-3", foot=foot), ocr=True).questions == []


def test_a_sort_code_does_not_show_the_order_of_dates():
    case = InvoiceHarness().read(invoice(date="03/04/2026", sign="£", foot=printed("05-28-11 80412396")))

    assert (case.result["issue_date"], case.questions) == ("2026-04-03", [])
