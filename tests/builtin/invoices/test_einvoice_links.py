"""An e-invoice's type code, references, VAT categories and countries."""

import pytest

from tests.builtin.invoices.harness import InvoiceHarness
from tests.builtin.invoices.test_einvoice import CII, UBL, ZUGFERD_1, changed, negated

PRECEDING = {
    UBL: "<BillingReference><InvoiceDocumentReference><ID>{}</ID></InvoiceDocumentReference>"
    "</BillingReference>",
    CII: "<InvoiceReferencedDocument><IssuerAssignedID>{}</IssuerAssignedID></InvoiceReferencedDocument>",
}
both_syntaxes = pytest.mark.parametrize("xml", [UBL, CII], ids=["UBL", "CII"])


def typed(xml: str, code: int, *preceding: str) -> str:
    cited = "".join(map(PRECEDING[xml].format, preceding))
    return changed(xml, (">380<", f">{code}<"), ("(?=<OrderReference>|<InvoiceCurrencyCode>)", cited))


def read(xml: str, **options):
    return InvoiceHarness(**options).read(xml.encode())


@both_syntaxes
@pytest.mark.parametrize(
    ("code", "preceding", "expected"),
    [
        (384, ["HP-9"], ("invoice", "corrected", "HP-9", [])),
        (384, [], ("invoice", "corrected", "HP-17", [])),
        (384, ["HP-8", "HP-9"], ("invoice", "corrected", None, ["HP-8", "HP-9"])),
        (386, [], ("invoice", "prepayment", None, [])),
        (875, [], ("invoice", "prepayment", None, [])),
        (326, [], ("invoice", None, None, [])),
        (381, ["HP-9"], ("credit_note", None, None, ["HP-9"])),
    ],
)
def test_the_type_code_gives_the_kind(xml, code, preceding, expected):
    item = read(typed(xml, code, *preceding))

    assert (item.fields("document_type", "invoice_kind", "replaces", "refers_to"), item.asked) == (
        expected,
        [],
    )


@both_syntaxes
@pytest.mark.parametrize("code", [380, 384])
def test_a_negative_invoice_is_a_credit_note(xml, code):
    item = read(negated(typed(xml, code, "HP-9")))

    assert item.fields("document_type", "total", "replaces") == ("credit_note", "-119.00", None)
    assert (item.fields("invoice_kind", "refers_to"), item.asked) == ((None, ["HP-9"]), [])


def test_only_a_final_invoice_has_a_prepaid_amount():
    in_part = changed(UBL, ("119.00</Prepaid", "19.00</Prepaid"), ("0.00</Payable", "100.00</Payable"))

    assert read(in_part).fields("total", "prepaid") == ("119.00", "19.00")
    assert read(typed(UBL, 380, "HP-9")).fields("prepaid", "refers_to") == ("119.00", ["HP-9"])
    assert read(UBL).result["prepaid"] is None


@pytest.mark.parametrize(
    ("code", "bought", "total"), [(389, "invoice", "119.00"), (261, "credit_note", "-119.00")]
)
def test_a_self_billed_invoice_is_a_sale_or_a_purchase(code, bought, total):
    xml = typed(CII, code)
    sale, purchase, unknown = (read(xml, company=name) for name in ("Harbour Paper GmbH", "Oak AB", ""))

    assert (sale.fields("document_type", "invoice_kind", "total"), sale.asked) == (
        ("sale", "self_billed", total),
        [],
    )
    assert (purchase.fields("document_type", "total"), purchase.asked) == ((bought, total), [])
    assert (unknown.asked, list(unknown.questions[0].options)) == (["document_type"], ["sale", bought])
    assert unknown.submit(document_type=bought).asked == ["document_type"]
    assert (unknown.answer(bought).fields("document_type", "total")) == (bought, total)


@pytest.mark.parametrize(("answer", "sign"), [("credit_note", "-"), ("invoice", "")])
def test_a_credit_note_with_a_negative_total_is_a_question(answer, sign):
    untaxed = changed(typed(CII, 381), (">0.00<", ">100.00<"), ("119.00", "100.00"), (">19.00<", ">0.00<"))
    item = read(negated(untaxed))
    assert (item.asked, list(item.questions[0].options)) == (["document_type"], ["credit_note", "invoice"])

    answered = item.answer(answer)
    amounts = (*answered.fields("total", "net", "amount_due"), answered.result["taxes"][0]["base"])
    assert (amounts, answered.asked) == ((f"{sign}100.00",) * 4, [])
    assert answered.result["lines"][0]["amount"] == f"{sign}110.00"


@pytest.mark.parametrize("xml", [CII, ZUGFERD_1], ids=["CII", "ZUGFeRD 1"])
def test_each_vat_category_has_an_entry(xml):
    entry = "<ApplicableTradeTax><CalculatedAmount>0</CalculatedAmount><BasisAmount>0</BasisAmount>"
    codes = ["Z", "G", "E", "AE", "K", "O"]
    entries = "".join(f"{entry}<CategoryCode>{code}</CategoryCode></ApplicableTradeTax>" for code in codes)
    taxes = read(changed(xml, ("(?<=</ApplicableTradeTax>)", entries))).result["taxes"]

    reasons = [
        None,
        "zero_rated",
        "zero_rated",
        "exempt",
        "reverse_charge",
        "reverse_charge",
        "outside_scope",
    ]
    assert [tax["untaxed"] for tax in taxes] == reasons


def test_countries_account_and_reference():
    address = "<PostalAddress><Country><IdentificationCode>{}</IdentificationCode></Country></PostalAddress>"
    xml = changed(
        UBL,
        ("(?=<PartyName><Name>Harbour)", address.format("CH")),
        ("(?=<PartyName><Name>Oak)", address.format("SE")),
        ("DE136695976", "EL094259216"),
        (
            "On request</ID>",
            "40318822</ID><FinancialInstitutionBranch><ID>20-45-77</ID></FinancialInstitutionBranch>",
        ),
        ("<PaymentMeans>", "<PaymentMeans><PaymentID>OAK 17</PaymentID>"),
    )
    vat = "<PartyTaxScheme><CompanyID>FR1</CompanyID><TaxScheme><ID>VAT</ID></TaxScheme></PartyTaxScheme>"
    represented = changed(
        xml, ("(?=<AllowanceCharge>)", f"<TaxRepresentativeParty>{vat}</TaxRepresentativeParty>")
    )

    assert read(xml).fields("vendor_country", "customer_country", "tax_country") == ("CH", "SE", "GR")
    assert read(xml).fields("bank_account", "payment_reference") == ("20-45-77 40318822", "OAK 17")
    harness = InvoiceHarness()
    harness.read(xml.encode())
    moved = harness.read(xml.replace("HP-17", "HP-18").replace("40318822", "55500011").encode())
    assert (moved.asked, moved.answer("no").result["bank_account"]) == (["bank_account"], None)
    assert read(represented).result["tax_country"] == "FR"
    assert read(xml.replace("EL094", "094")).result["tax_country"] == "CH"
