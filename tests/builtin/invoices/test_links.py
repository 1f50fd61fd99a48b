"""What a page says of other documents."""

import dataclasses

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.link_words import read_wording
from queueloop.builtin.invoices.mail_pieces import COVERING_NOTE
from tests.builtin.invoices.harness import IBAN, InvoiceHarness, invoice


def read(text: str, **options):
    return InvoiceHarness(**options).read(text)


def titled(title: str, **parts: str) -> str:
    return invoice(**parts).replace("INVOICE", title)


def with_sums(*rows: tuple[str, str], title: str = "INVOICE") -> str:
    return titled(title).rstrip() + "\n" + "".join(f"{label:<50}{amount}\n" for label, amount in rows)


@pytest.mark.parametrize(
    "said",
    [
        "This invoice replaces invoice A-0990 dated 05/01/2026, which is cancelled.",
        "Cancels and replaces invoice no. A-0990",
        "Please note that this supersedes our earlier invoice #A-0990 of 5 January 2026.",
        "Replaces invoice:      A-0990",
        "Invoice A-1001 is issued in place of invoice number A-0990.",
        "Invoice A-0990 has been cancelled and replaced by this invoice.",
        "Please do not use invoice A-0990, this invoice replaces it.",
        "Issued to replace A-0990",
        "Any questions, call us. Replaces invoice ref. A-0990",
        "Hiermit ersetzen wir die Rechnung A-0990.",
        "Re-issue of invoice A-0990",
        "Diese Rechnung ersetzt die Rechnung Nr. A-0990 vom 05.01.2026.",
        "Die Rechnung A-0990 wird durch diese Rechnung ersetzt.",
        "Ersetzt Rechnungs-Nr. A-0990",
        "Annule et remplace la facture n° A-0990 du 05/01/2026",
        "Deze factuur vervangt factuur A-0990.",
        "Esta factura anula y sustituye a la factura nº A-0990",
        "La presente annulla e sostituisce la fattura n. A-0990 del 05/01/2026",
        "Denna faktura ersätter faktura A-0990",
        "Niniejsza faktura zastępuje fakturę nr A-0990",
        "A-0990 numaralı faturanın yerine düzenlenmiştir",
    ],
)
def test_an_invoice_names_the_one_that_it_replaces(said):
    item = read(titled(f"INVOICE\n\n{said}\n"))

    assert item.fields("invoice_kind", "replaces", "invoice_number") == ("corrected", "A-0990", "A-1001")
    assert (item.fields("document_type", "issue_date"), item.asked) == (("invoice", "2026-01-15"), [])


@pytest.mark.parametrize(
    ("title", "foot", "replaces"),
    [
        ("AMENDED INVOICE", "Replaces the invoice of 05/01/2026: quantity corrected.", "A-1001"),
        ("Revised Tax Invoice", "", "A-1001"),
        ("INVOICE (corrected)", "", "A-1001"),
        ("INVOICE\n*** RE-ISSUED ***", "", "A-1001"),
        ("Korrigierte Rechnung", "", "A-1001"),
        ("Facture corrigée", "", "A-1001"),
        ("INVOICE", "This invoice has been amended to show the right quantity.", "A-1001"),
        ("INVOICE", "This replaces the previous version.", "A-1001"),
        ("CORRECTED INVOICE\nOriginal invoice no:     A-0990", "", "A-0990"),
        ("INVOICE\nSupersedes: A-0990", "", "A-0990"),
        ("Rechnungskorrektur", "Ersetzt Rechnung A-0990", "A-0990"),
        ("CORRECTIVE INVOICE\nOriginal invoice: A-0990", "", None),
        ("REVISED INVOICE", "See also invoice A-0990.", None),
        ("CORRECTED INVOICE\nOriginal invoice: A-0990", "The difference is due to a wrong rate.", None),
        ("INVOICE", "Invoice A-0990 is cancelled. This invoice replaces it.", None),
        ("INVOICE", "Invoice A-0990 was undone by our credit note; this invoice replaces it.", None),
        ("INVOICE", "Correction to invoice A-0990", None),
        ("INVOICE", "This invoice replaces invoices A-0990 and A-0991.", None),
        ("INVOICE", "This invoice replaces invoice A-0990 in part.", None),
        ("INVOICE", "This invoice replaces line 2 of invoice A-0990.", None),
        ("INVOICE", "This invoice replaces our invoice of 5 January 2026.", None),
    ],
)
def test_a_corrected_invoice_replaces_only_what_is_clear(title, foot, replaces):
    item = read(titled(title, foot=foot))

    assert item.fields("invoice_kind", "replaces", "invoice_number") == ("corrected", replaces, "A-1001")
    assert (item.fields("document_type", "total"), item.asked) == (("invoice", "119.00"), [])


@pytest.mark.parametrize(
    "text",
    [
        invoice(bought="Replaced the boiler"),
        invoice(bought="Filter, replaces A-0990"),
        invoice(foot="Replaces 4711"),
        invoice(foot="Pump replaces unit supplied on invoice A-0990"),
        invoice(foot="Please disregard invoice A-0990 if already paid."),
        invoice(foot="Our revised terms apply."),
        invoice(foot="Revised 01/03/2019"),
        invoice(foot="This invoice does not replace invoice A-0990."),
        invoice(foot="Diese Rechnung ersetzt nicht die Rechnung A-0990."),
        invoice(foot="Cette facture ne remplace pas la facture A-0990."),
        invoice(foot="Esta factura no sustituye a la factura A-0990."),
        invoice(foot="This invoice supersedes all previous invoices and quotations."),
        invoice(foot="This invoice replaces proforma invoice A-0990."),
        invoice(foot="This invoice replaces quote A-0990."),
        invoice(foot="This electronic invoice replaces the paper invoice."),
        invoice(foot="If anything is wrong, we will send a corrected invoice."),
        invoice(foot="Invoice A-0991 replaces invoice A-0990."),
        titled("INVOICE - COPY"),
        titled("DUPLICATE INVOICE"),
        titled("INVOICE\nRevised due date: 1 March 2026"),
        titled("CORRECTIVE INVOICE", foot="We bill only the difference to invoice A-0990."),
    ],
)
def test_other_wording_corrects_nothing(text):
    assert read(text).fields("document_type", "invoice_kind", "replaces") == ("invoice", None, None)


@pytest.mark.parametrize(
    "said",
    [
        "This invoice has been replaced by invoice A-1002.",
        "Superseded by invoice A-1002",
        "Diese Rechnung wurde durch Rechnung A-1002 ersetzt.",
        "Facture annulée et remplacée par la facture n° A-1002",
    ],
)
def test_a_replaced_invoice_is_void(said):
    assert read(invoice(foot=said)).fields("document_type", "replaces") == ("void", None)


@pytest.mark.parametrize(
    ("note", "kind"),
    [
        ("Your invoice\nSorry, wrong rate. Please find the corrected invoice attached.", "corrected"),
        ("Korrigierte Rechnung\nAnbei.", "corrected"),
        ("Invoice\nThe attached replaces invoice A-0990.", "corrected"),
        ("Invoice\nIf you need a corrected invoice, write to us.", None),
        ("Invoice\nOur revised terms are attached.", None),
    ],
)
def test_a_covering_mail_names_nothing_as_replaced(note, kind):
    first = read(invoice())
    item = dataclasses.replace(first.item, facts={COVERING_NOTE: note}, proposal=None)

    assert first.harness.judge(item).fields("invoice_kind", "replaces") == (kind, None)


@pytest.mark.parametrize(
    ("title", "said", "credited"),
    [
        ("CREDIT NOTE", "Original invoice:     A-0990", ["A-0990"]),
        ("CREDIT NOTE", "Credit against invoices A-0990, A-0991 and A-0992", ["A-0990", "A-0991", "A-0992"]),
        ("Rechnungskorrektur", "zur Rechnung Nr. A-0990 vom 05.01.2026", ["A-0990"]),
        ("AVOIR", "Avoir sur facture n° A-0990", ["A-0990"]),
        ("CREDIT NOTE", "Goods returned", []),
    ],
)
def test_a_credit_note_refers_to_what_it_credits(title, said, credited):
    item = read(
        titled(title, foot=said).replace("Invoice number", "Credit note no").replace("Invoice d", "D")
    )

    assert item.fields("document_type", "refers_to", "replaces") == ("credit_note", credited, None)
    assert item.fields("invoice_number", "invoice_kind") == ("A-1001", None)


@pytest.mark.parametrize(
    ("body", "paid"),
    [
        (
            "Receipt\nInvoice number     1042\nReceipt number     2291-1180\n\nAmount paid    £120.00",
            ["1042"],
        ),
        ("Invoice 1042 has been paid.\nAmount paid: £120.00", ["1042"]),
        ("Payment Receipt\n\nPayment for INV-1042      £120.00\nTotal     £120.00", ["INV-1042"]),
        ("Payment received for invoice 1042\n\nAmount:    £120.00", ["1042"]),
        ("Dear Sam,\n\nWe have received your payment of £120.00 for invoice #1042. Thank you.", ["1042"]),
        ("PAYMENT CONFIRMATION\n\nInvoice number: 1042\nAmount paid: £120.00\nBalance due: £0.00", ["1042"]),
        (
            "PAYMENT RECEIPT\n\nInvoice no: 1042\nInvoice total     £500.00\nAmount paid       £120.00\n"
            "Balance due       £380.00",
            ["1042"],
        ),
        ("Zahlungsbestätigung\n\nWir haben Ihre Zahlung über 120,00 € zur Rechnung 1042 erhalten.", ["1042"]),
        (
            "PAYMENT RECEIPT\n\nInvoice no      Payment\n1042            £100.00\n1043             £20.00\n"
            "Total           £120.00",
            ["1042", "1043"],
        ),
    ],
)
def test_a_payment_confirmation_is_a_receipt_for_its_invoices(body, paid):
    item = read(
        f"Acorn Supplies Ltd\n3 Fossgate, York YO1 9TA\nsales@acorn.example\nDate: 20 January 2026\n\n{body}"
    )

    assert (item.fields("document_type", "total", "refers_to"), item.asked) == (
        ("receipt", "120.00", paid),
        [],
    )


@pytest.mark.parametrize(
    "text",
    [
        invoice(foot="Payment received, thank you."),
        titled("INVOICE\nPAYMENT RECEIVED"),
        titled("Thank you for your payment."),
        with_sums(("Amount paid", "€119.00"), ("Balance due", "€0.00")),
        with_sums(("Deposit due on order", "€19.00"), ("Balance due", "€100.00")),
        with_sums(("50% deposit", "€59.50"), ("Balance on completion", "€59.50")),
        with_sums(("Paid in advance", "€119.00"), ("Amount due", "€0.00")),
        "Acorn\nThank you for your payment of £50.00\nInvoice no. 12\nRental   £9.00\nTotal due  £9.00",
        invoice(bought="Security deposit"),
        invoice(bought="Advance ticket"),
    ],
)
def test_an_ordinary_invoice_has_no_links(text):
    links = read(text).fields("document_type", "invoice_kind", "refers_to", "prepaid", "payment_reference")

    assert links == ("invoice", None, [], None, None)


@pytest.mark.parametrize(
    "text",
    [
        titled("DEPOSIT INVOICE"),
        titled("Advance payment invoice"),
        titled("2. Abschlagsrechnung"),
        titled("Facture d'acompte"),
        titled("Anzahlungsrechnung Nr. A-1001").replace("Invoice number: A-1001\n", ""),
        invoice(bought="50% deposit for the kitchen"),
        invoice(bought="Deposit for the kitchen"),
    ],
)
def test_an_invoice_for_a_deposit_is_a_prepayment(text):
    item = read(text)

    assert (item.fields("invoice_kind", "invoice_number", "total"), item.asked) == (
        ("prepayment", "A-1001", "119.00"),
        [],
    )


@pytest.mark.parametrize(
    ("rows", "deducted"),
    [
        ([("Less deposit paid (invoice A-0990)", "-€35.70"), ("Balance due", "€83.30")], ["A-0990"]),
        ([("Less 30% deposit already paid", "€35.70"), ("Balance to pay", "€83.30")], []),
        ([("Deposit", "-€35.70"), ("Payment received", "-€20.00"), ("Balance due", "€63.30")], []),
        ([("Deposit paid", "€35.70")], []),
        ([("Deposit received", "€35.70"), ("Amount due", "€83.30")], []),
        ([("Acompte versé, facture n° A-0990", "€35.70"), ("Net à payer", "€83.30")], ["A-0990"]),
        (
            [
                ("abzgl. Anzahlungsrechnung A-0990", "-€23.80"),
                ("abzgl. Anzahlungsrechnung A-0991", "-€11.90"),
                ("Restbetrag", "€83.30"),
            ],
            ["A-0990", "A-0991"],
        ),
        ([("Less invoice A-0990", "-€35.70"), ("Balance due", "€83.30")], ["A-0990"]),
    ],
)
def test_a_final_invoice_gives_the_deposits_in_its_total(rows, deducted):
    item = read(with_sums(*rows, title="FINAL INVOICE"))

    assert item.fields("total", "prepaid", "refers_to", "invoice_kind") == ("119.00", "35.70", deducted, None)
    assert (item.result["invoice_number"], item.asked) == ("A-1001", [])


def test_a_deposit_that_is_deducted_before_the_total_is_not_prepaid():
    lines = f"{'Kitchen':<32}  1    150.00      150.00\n"
    lines += f"{'Less deposit, invoice A-0990':<32}  1    -50.00      -50.00"
    item = read(invoice().replace(f"{'Widgets':<32}  2     50.00      100.00", lines))

    assert item.fields("total", "prepaid", "refers_to", "invoice_kind") == ("119.00", None, ["A-0990"], None)


@pytest.mark.parametrize(
    ("company", "kind", "asked"),
    [("Acorn Ltd", "sale", []), ("Tern Partners Ltd", "invoice", []), ("", "sale", ["document_type"])],
)
@pytest.mark.parametrize(
    "title", ["SELF-BILLING INVOICE", "Gutschrift (Gutschriftverfahren)", "Gutschrift gemäß § 14 UStG"]
)
def test_the_vendor_of_a_self_billed_invoice_is_the_supplier(title, company, kind, asked):
    text = titled(title, vendor="Tern Partners Ltd").replace(
        "Bill to:\nBeacon Works GmbH", "Supplier:\nAcorn Ltd"
    )
    item = read(text, company=company)

    assert item.fields("invoice_kind", "vendor", "customer") == (
        "self_billed",
        "Acorn Ltd",
        "Tern Partners Ltd",
    )
    assert (item.fields("document_type", "total"), item.asked) == ((kind, "119.00"), asked)


@pytest.mark.parametrize(
    ("said", "reference"),
    [
        ("Payment reference: BEA-77/1001", "BEA-77/1001"),
        ("Payment reference        BEACON", "BEACON"),
        ("Please quote BEA1001 when paying.", "BEA1001"),
        ("Please use BEA1001 as your payment reference.", "BEA1001"),
        (f"IBAN: {IBAN}\nReference: BEA1001", "BEA1001"),
        ("Verwendungszweck: Rechnung A-1001", "A-1001"),
        ("Verwendungszweck (bitte angeben): 4711 0815", "4711 0815"),
        ("RF18 5390 0754 7034", "RF18 5390 0754 7034"),
        ("+++090/9337/55493+++", "+++090/9337/55493+++"),
        ("21 00000 00003 13947 14300 09017", "21 00000 00003 13947 14300 09017"),
        ("KID: 0012345678903", "0012345678903"),
        ("OCR-nummer\n1234567897", "1234567897"),
        ("Betalingskenmerk 1234 5678 9012 3456", "1234 5678 9012 3456"),
        ("Variabilní symbol: 20260017", "20260017"),
        ("Mandatsreferenz: M-000123", "M-000123"),
        ("RF19 5390 0754 7034", None),
        (f"IBAN: {IBAN}\nYour reference: PO-12", None),
        ("Reference: Job 12", None),
        ("Please use the invoice number as the payment reference.", None),
    ],
)
def test_the_payment_reference(said, reference):
    assert read(invoice(foot=said)).result["payment_reference"] == reference


def test_a_self_billed_invoice_that_calls_nobody_the_supplier_is_a_question():
    item = read(titled("SELF-BILLING INVOICE"), company="Beacon Works GmbH")

    assert (item.asked, item.questions[0].options[1]) == (["vendor"], "Beacon Works GmbH")
    assert item.answer("Beacon Works GmbH").result["document_type"] == "sale"


def test_a_receipt_for_purchases_keeps_its_total():
    text = "Acorn Ltd\nRECEIPT\nInvoice no. 12\n\nHaircut    £30.00\nTotal      £30.00\nDeposit    £10.00"

    assert read(text).fields("document_type", "total") == ("receipt", "30.00")


def test_a_mail_that_confirms_a_payment_is_a_receipt():
    head = "From: Acorn Ltd <billing@acorn.example>\nTo: sam@beacon.example\nDate: 15 Jan 2026 10:00 +0000"
    item = read(f"{head}\nSubject: Payment received for invoice 1042\n\nWe received your payment of £120.00.")

    assert item.fields("document_type", "total", "refers_to") == ("receipt", "120.00", ["1042"])


@seed(16)
@settings(max_examples=60, deadline=None)
@given(
    st.from_regex(r"([A-Z]{2}[-/])?[1-9][0-9]{2,4}(-R)?", fullmatch=True), st.text(" a1.,%-€/(", max_size=20)
)
def test_a_cited_number_is_read_whole_whatever_follows(number, rest):
    wording = read_wording(f"Replaces invoice no. {number}; {rest}")

    assert wording.shape.startswith("replaces invoice code comma ")
    assert wording.text[wording.tokens[2].start : wording.tokens[2].end] == number


@pytest.mark.parametrize(
    "foot",
    [
        "Credit note CN-4 cancels invoice A-1000.",
        "Credit note CN-4",
        "Gutschrift GS-4 storniert Rechnung A-1000",
    ],
)
def test_an_invoice_that_cites_a_credit_note_stays_an_invoice(foot):
    found = read(invoice(foot=foot)).fields("document_type", "invoice_number", "total")

    assert found == ("invoice", "A-1001", "119.00")


def test_a_correction_overrides_what_the_page_says_it_replaces_and_a_model_does_not():
    case = read(invoice(foot="This invoice replaces invoice A-1000."))

    assert case.correct("replaces", "none").fields("replaces", "invoice_kind") == (None, None)
    assert case.correct("replaces", "A-7").result["replaces"] == "A-7"
    assert case.submit(replaces="A-7").result["replaces"] == "A-1000"
