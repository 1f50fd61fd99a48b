import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.einvoice import read_einvoice
from queueloop.errors import ItemError

UBL = """<?xml version="1.0" encoding="UTF-8"?>
<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
<ID>HP-17</ID><IssueDate>2025-03-04+01:00</IssueDate><DueDate>2025-04-03</DueDate>
<InvoiceTypeCode>380</InvoiceTypeCode><DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<OrderReference><ID>PO-5</ID></OrderReference>
<AccountingSupplierParty><Party><PartyName><Name>Harbour</Name></PartyName>
  <PartyTaxScheme><CompanyID>12/345</CompanyID><TaxScheme><ID>FC</ID></TaxScheme></PartyTaxScheme>
  <PartyTaxScheme><CompanyID>DE136695976</CompanyID><TaxScheme><ID>VAT</ID></TaxScheme></PartyTaxScheme>
  <PartyLegalEntity><RegistrationName>Harbour
    Paper GmbH</RegistrationName></PartyLegalEntity></Party></AccountingSupplierParty>
<AccountingCustomerParty><Party><PartyName><Name>Oak AB</Name></PartyName></Party></AccountingCustomerParty>
<PaymentMeans><PayeeFinancialAccount><ID>On request</ID></PayeeFinancialAccount></PaymentMeans>
<PaymentMeans><PayeeFinancialAccount><ID>DE89 3704 0044 0532 0130 00</ID></PayeeFinancialAccount>
</PaymentMeans>
<AllowanceCharge><ChargeIndicator>false</ChargeIndicator><AllowanceChargeReason>Loyalty</AllowanceChargeReason>
  <Amount currencyID="EUR">10.00</Amount></AllowanceCharge>
<TaxTotal><TaxAmount currencyID="SEK">209.00</TaxAmount></TaxTotal>
<TaxTotal><TaxAmount currencyID="EUR">19.00</TaxAmount><TaxSubtotal>
  <TaxableAmount currencyID="EUR">100.00</TaxableAmount><TaxAmount currencyID="EUR">19.00</TaxAmount>
  <TaxCategory><Percent>19</Percent></TaxCategory></TaxSubtotal></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount currencyID="EUR">100.00</TaxExclusiveAmount>
  <TaxInclusiveAmount currencyID="EUR">119.00</TaxInclusiveAmount>
  <PrepaidAmount currencyID="EUR">119.00</PrepaidAmount>
  <PayableAmount currencyID="EUR">0.00</PayableAmount></LegalMonetaryTotal>
<InvoiceLine><InvoicedQuantity>200</InvoicedQuantity>
  <LineExtensionAmount currencyID="EUR">110.00</LineExtensionAmount><Item><Name>Envelopes</Name></Item>
  <Price><PriceAmount currencyID="EUR">55.00</PriceAmount><BaseQuantity>100</BaseQuantity></Price>
</InvoiceLine></Invoice>"""

CII = """<CrossIndustryInvoice xmlns="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100">
<ExchangedDocument><ID>HP-17</ID><TypeCode>380</TypeCode>
  <IssueDateTime><DateTimeString format="102">20250304</DateTimeString></IssueDateTime></ExchangedDocument>
<SupplyChainTradeTransaction>
<IncludedSupplyChainTradeLineItem><AssociatedDocumentLineDocument>
  <LineStatusReasonCode>GROUP</LineStatusReasonCode></AssociatedDocumentLineDocument>
  <SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
  <LineTotalAmount>110.00</LineTotalAmount></SpecifiedTradeSettlementLineMonetarySummation>
  </SpecifiedLineTradeSettlement></IncludedSupplyChainTradeLineItem>
<IncludedSupplyChainTradeLineItem><SpecifiedTradeProduct><Name>Envelopes</Name></SpecifiedTradeProduct>
  <SpecifiedLineTradeAgreement><NetPriceProductTradePrice><ChargeAmount>0.55</ChargeAmount>
  </NetPriceProductTradePrice></SpecifiedLineTradeAgreement>
  <SpecifiedLineTradeDelivery><BilledQuantity>200</BilledQuantity></SpecifiedLineTradeDelivery>
  <SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
  <LineTotalAmount>110.00</LineTotalAmount></SpecifiedTradeSettlementLineMonetarySummation>
  </SpecifiedLineTradeSettlement></IncludedSupplyChainTradeLineItem>
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>Harbour Paper GmbH</Name>
  <SpecifiedTaxRegistration><ID schemeID="FC">12/345</ID></SpecifiedTaxRegistration>
  <SpecifiedTaxRegistration><ID schemeID="VA">DE136695976</ID></SpecifiedTaxRegistration></SellerTradeParty>
  <BuyerTradeParty><Name>Oak AB</Name></BuyerTradeParty><BuyerOrderReferencedDocument>
  <IssuerAssignedID>PO-5</IssuerAssignedID></BuyerOrderReferencedDocument></ApplicableHeaderTradeAgreement>
<ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
  <SpecifiedTradeSettlementPaymentMeans><PayeePartyCreditorFinancialAccount>
  <IBANID>DE89370400440532013000</IBANID></PayeePartyCreditorFinancialAccount>
  </SpecifiedTradeSettlementPaymentMeans>
  <ApplicableTradeTax><CalculatedAmount>19.00</CalculatedAmount><BasisAmount>100.00</BasisAmount>
  <RateApplicablePercent>19</RateApplicablePercent></ApplicableTradeTax>
  <SpecifiedTradeAllowanceCharge><ChargeIndicator><Indicator>false</Indicator></ChargeIndicator>
  <ActualAmount>10.00</ActualAmount><Reason>Loyalty</Reason></SpecifiedTradeAllowanceCharge>
  <SpecifiedTradePaymentTerms><DueDateDateTime><DateTimeString format="102">20250403</DateTimeString>
  </DueDateDateTime></SpecifiedTradePaymentTerms>
  <SpecifiedTradeSettlementHeaderMonetarySummation><TaxBasisTotalAmount>100.00</TaxBasisTotalAmount>
  <TaxTotalAmount currencyID="SEK">209.00</TaxTotalAmount>
  <TaxTotalAmount currencyID="EUR">19.00</TaxTotalAmount><GrandTotalAmount>119.00</GrandTotalAmount>
  <DuePayableAmount>0.00</DuePayableAmount></SpecifiedTradeSettlementHeaderMonetarySummation>
</ApplicableHeaderTradeSettlement></SupplyChainTradeTransaction></CrossIndustryInvoice>"""

INVOICE = {
    "document_type": "invoice",
    "vendor": "Harbour Paper GmbH",
    "vendor_tax_id": "DE136695976",
    "iban": "DE89370400440532013000",
    "bank_account": None,
    "customer": "Oak AB",
    "vendor_country": None,
    "customer_country": None,
    "tax_country": "DE",
    "invoice_kind": None,
    "replaces": None,
    "refers_to": [],
    "prepaid": None,
    "payment_reference": None,
    "is_negative_credit": False,
    "invoice_number": "HP-17",
    "order_number": "PO-5",
    "issue_date": "2025-03-04",
    "due_date": "2025-04-03",
    "currency": "EUR",
    "net": "100.00",
    "tax": "19.00",
    "taxes": [{"rate": "19", "base": "100.00", "amount": "19.00", "untaxed": None}],
    "total": "119.00",
    "amount_due": "0.00",
    "lines": [
        {"description": "Envelopes", "quantity": "200", "unit_price": "0.55", "amount": "110.00"},
        {"description": "Loyalty", "quantity": None, "unit_price": None, "amount": "-10.00"},
    ],
}
CREDIT_NOTE = INVOICE | {
    "document_type": "credit_note",
    "net": "-100.00",
    "tax": "-19.00",
    "taxes": [{"rate": "19", "base": "-100.00", "amount": "-19.00", "untaxed": None}],
    "total": "-119.00",
    "lines": [
        {"description": "Envelopes", "quantity": "200", "unit_price": "-0.55", "amount": "-110.00"},
        {"description": "Loyalty", "quantity": None, "unit_price": None, "amount": "10.00"},
    ],
}


def changed(xml, *changes):
    for pattern, replacement in changes:
        xml, count = re.subn(pattern, replacement, xml)
        assert count, pattern
    return xml


def negated(xml):
    return changed(xml, (r">(200|[0-9]+\.00)<(?!/PriceAmount)", r">-\1<"))


ZUGFERD_1 = changed(
    CII,
    ('urn:un:[^"]*', "urn:ferd:CrossIndustryDocument:invoice:1p0"),
    ("CrossIndustryInvoice", "CrossIndustryDocument"),
    ("ExchangedDocument", "HeaderExchangedDocument"),
    ("SupplyChainTradeTransaction", "SpecifiedSupplyChainTradeTransaction"),
    ("(Applicable|Specified)(Header|Line)Trade", r"\1SupplyChainTrade"),
    ("(Header|Line)Monetary", "Monetary"),
    ("RateApplicable", "Applicable"),
    ("IssuerAssignedID", "ID"),
)
UBL_CREDIT_NOTE = changed(UBL, ("Invoiced", "Credited"), ("Invoice", "CreditNote"), (">380<", ">381<"))
SAME_INVOICE = {
    "UBL": UBL,
    "CII": CII,
    "ZUGFeRD 1": ZUGFERD_1,
    "prefixes": changed(UBL, (r"<(/?)(?=\w)", r"<\1n:"), ("xmlns", "xmlns:n")),
    "envelope": f"<StandardBusinessDocument><Header/>{UBL.partition('?>')[2]}</StandardBusinessDocument>",
    "tax repeated": changed(UBL, ('"SEK">209', '"EUR">19')),
    "tax given as net": changed(UBL, ("100.00</TaxExclusive", "19.00</TaxExclusive")),
    "only the amount due": changed(UBL, ("<TaxInclusiveAmount.*", "")),
    "padded values": changed(CII, (r">([0-9.]+)<", ">\n \\1 <")),
}
SAME_CREDIT_NOTE = {
    "UBL": UBL_CREDIT_NOTE,
    "UBL with signs": negated(UBL_CREDIT_NOTE),
    "negative UBL invoice": negated(UBL),
    "CII": changed(CII, (">380<", ">381<")),
    "CII correction": negated(changed(CII, (">380<", ">384<"))),
}


@pytest.mark.parametrize("form", SAME_INVOICE)
def test_every_form_of_an_invoice_gives_the_same_fields(form):
    assert read_einvoice(SAME_INVOICE[form]) == INVOICE


@pytest.mark.parametrize("form", SAME_CREDIT_NOTE)
def test_a_credit_note_is_negative_however_it_is_signed(form):
    is_in_doubt = form == "UBL with signs"
    assert read_einvoice(SAME_CREDIT_NOTE[form]) == CREDIT_NOTE | {"is_negative_credit": is_in_doubt}


@pytest.mark.parametrize(
    "xml",
    [
        changed(UBL, ("Invoice", "Order")),
        changed(UBL, ('urn:oasis[^"]*', "urn:another:format")),
        changed(CII, (">380<", ">325<")),
        "<Invoice><ID>7</ID></Invoice>",
    ],
    ids=["order", "another format", "pro forma", "home-made"],
)
def test_other_xml_is_no_einvoice(xml):
    assert read_einvoice(xml) is None


def test_a_profile_without_lines_gives_none():
    xml = changed(CII, ("(?s)<IncludedSupplyChainTradeLineItem>.*</IncludedSupplyChainTradeLineItem>", ""))
    assert read_einvoice(xml) == INVOICE | {"lines": []}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("119.00", "119,00"), "GrandTotalAmount is '119,00'"),
        (("119.00", "NaN"), "GrandTotalAmount is 'NaN'"),
        (("20250304", "20250230"), "IssueDateTime is '20250230'"),
        (("false", "no"), "ChargeIndicator is 'no'"),
        (("<(GrandTotal|DuePayable)Amount>[0-9.]+", r"<\1Amount>"), "no total"),
    ],
)
def test_a_malformed_value_is_named(change, message):
    with pytest.raises(ItemError, match=message) as error:
        read_einvoice(changed(CII, change))
    assert error.value.kind == "unreadable"


@settings(derandomize=True, deadline=None, database=None)
@given(st.decimals(min_value=-(10**12), max_value=10**12, places=4))
def test_any_total_is_read_exactly(total):
    assert Decimal(read_einvoice(changed(CII, ("119.00", f"{total:f}")))["total"]) == total
