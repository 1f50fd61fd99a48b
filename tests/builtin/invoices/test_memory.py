from queueloop.builtin.invoices.schema import is_booked
from tests.builtin.invoices.harness import UNLABELLED, InvoiceHarness, invoice

UBL = """\
<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
  xmlns:a="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
  xmlns:b="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
<b:ID>A-1001</b:ID><b:IssueDate>2026-01-15</b:IssueDate><b:DocumentCurrencyCode>EUR</b:DocumentCurrencyCode>
<a:AccountingSupplierParty><a:Party><a:PartyLegalEntity>
<b:RegistrationName>Acorn Supplies (Europe) Limited</b:RegistrationName>
</a:PartyLegalEntity></a:Party></a:AccountingSupplierParty>
<a:TaxTotal><b:TaxAmount currencyID="EUR">19.00</b:TaxAmount></a:TaxTotal>
<a:LegalMonetaryTotal><b:TaxExclusiveAmount currencyID="EUR">100.00</b:TaxExclusiveAmount>
<b:TaxInclusiveAmount currencyID="EUR">119.00</b:TaxInclusiveAmount></a:LegalMonetaryTotal>
</Invoice>"""


def till_receipt(time):
    return f"CORNER CAFE\nEly CB7 4LJ\n14/03/2026 {time}\nTOTAL   £6.00\nCASH   £6.00"


def test_the_same_file_in_a_later_batch_keeps_its_result_but_is_not_booked():
    harness = InvoiceHarness()
    first, again = harness.read(invoice()), harness.read(invoice(), batch="april")

    assert again.result["duplicate_of"] == {"batch": "march", "id": "file1", "source": "file1"}
    assert again.questions[0].text == "Is this a duplicate of file1 in batch march?"
    assert again.result["total"] == "119.00"
    assert (is_booked(first.result), is_booked(again.result)) == (True, False)
    assert harness.judge(first.item).result["duplicate_of"] is None


def test_an_answer_confirms_or_clears_a_duplicate():
    harness = InvoiceHarness()
    harness.read(invoice())
    case = harness.read(invoice(foot="Copy"))
    confirmed, cleared = case.answer("yes"), case.answer("not a duplicate")

    assert (confirmed.questions, is_booked(confirmed.result)) == ([], False)
    assert (cleared.questions, is_booked(cleared.result)) == ([], True)
    assert case.answer("perhaps").asked == ["copy_of"]


def test_an_e_invoice_is_exact_and_makes_its_pdf_a_duplicate():
    harness = InvoiceHarness()
    exact = harness.read(UBL)

    assert (exact.item.proposal.exact, exact.questions) == (True, [])
    assert harness.read(invoice()).asked == ["copy_of"]


def test_an_e_invoice_that_does_not_add_up_is_a_question():
    case = InvoiceHarness().read(UBL.replace("119.00", "191.00"))

    assert case.asked == ["total"]
    assert case.answer("119.00").fields("net", "tax", "total") == ("100.00", "19.00", "119.00")


def test_a_shared_number_makes_no_duplicate_of_another_vendor_a_credit_note_or_a_reminder():
    harness = InvoiceHarness()
    others = [invoice().replace("INVOICE", title) for title in ("PAYMENT REMINDER", "CREDIT NOTE")]

    for text in (*others, invoice(vendor="Zephyr Trading Ltd"), invoice()):
        assert harness.read(text).questions == []


def test_two_purchases_on_one_day_differ_by_their_time():
    harness = InvoiceHarness()
    harness.read(till_receipt("09:12"))

    assert harness.read(till_receipt("15:40")).questions == []
    assert harness.read(till_receipt("09:12") + "\nThank you").asked == ["copy_of"]


def test_a_date_order_and_a_currency_are_asked_once_for_each_vendor():
    harness = InvoiceHarness()
    harness.read(invoice(date="03/04/2026", sign="")).answer("cad").answer("2026-03-04")
    later = harness.read(invoice(number="A-2", date="05/06/2026", sign=""))
    stranger = harness.read(invoice(vendor="Zephyr Ltd", date="05/06/2026", sign=""))

    assert (later.fields("issue_date", "currency"), later.questions) == (("2026-05-06", "CAD"), [])
    assert stranger.asked == ["currency", "issue_date"]


def test_a_vendors_name_is_asked_once_and_not_given_to_another_with_the_same_customer():
    harness = InvoiceHarness()
    harness.read(UNLABELLED.format(number=214)).answer("Marlowe & Son")
    later = harness.read(UNLABELLED.format(number=215))
    other = harness.read(UNLABELLED.format(number=9).replace("Marlowe", "Tansy"))

    assert (later.result["vendor"], later.questions) == ("Marlowe & Son", [])
    assert later.submit(vendor="Marlowe Cleaning").result["vendor"] == "Marlowe & Son"
    assert other.asked == ["vendor"]
