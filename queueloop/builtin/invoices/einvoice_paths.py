"""The XML path of each field in each e-invoice syntax.

Paths are ElementTree's, without namespaces. Of several joined by `|`, the first with a value counts.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Syntax:
    namespace: str  # prefix of the root's namespace; other formats also have a root named Invoice
    type_code: str
    invoice_number: str
    issue_date: str
    due_date: str
    order_number: str
    currency: str
    preceding_invoices: str
    payment_reference: str
    payment_means: str
    account: str  # within the means of payment, as is the next
    bank_code: str
    net: str
    tax: str
    total: str
    amount_due: str
    prepaid: str
    rounding: str

    vendor: str
    customer: str
    party_name: str
    tax_representative: str
    party_tax_id: str
    party_vat_id: str
    party_country: str

    taxes: str
    tax_category: str
    tax_rate: str
    tax_base: str
    tax_amount: str

    lines: str
    line_is_summary: str | None  # for a line that groups or explains others, and is not itself charged
    line_description: str
    line_quantity: str
    line_price: str
    line_price_quantity: str  # how many units the price is for
    line_amount: str

    adjustments: tuple[str, ...]  # allowances and charges on the whole document
    adjustment_is_charge: str
    adjustment_reason: str
    adjustment_amount: str


UBL = Syntax(
    namespace="urn:oasis:names:specification:ubl:schema:xsd:",
    type_code="InvoiceTypeCode|CreditNoteTypeCode",
    invoice_number="ID",
    issue_date="IssueDate",
    due_date="DueDate|PaymentMeans/PaymentDueDate|PaymentTerms/PaymentDueDate",
    order_number="OrderReference/ID",
    currency="DocumentCurrencyCode",
    preceding_invoices="BillingReference/InvoiceDocumentReference/ID"
    "|BillingReference/SelfBilledInvoiceDocumentReference/ID",
    payment_reference="PaymentMeans/PaymentID",
    payment_means="PaymentMeans",
    account="PayeeFinancialAccount/ID",
    bank_code="PayeeFinancialAccount/FinancialInstitutionBranch/ID",
    net="LegalMonetaryTotal/TaxExclusiveAmount",
    tax="TaxTotal/TaxAmount",
    total="LegalMonetaryTotal/TaxInclusiveAmount",
    amount_due="LegalMonetaryTotal/PayableAmount",
    prepaid="LegalMonetaryTotal/PrepaidAmount",
    rounding="LegalMonetaryTotal/PayableRoundingAmount",
    vendor="AccountingSupplierParty/Party",
    customer="AccountingCustomerParty/Party",
    party_name="PartyLegalEntity/RegistrationName|PartyName/Name|PartyTaxScheme/RegistrationName",
    party_tax_id="PartyTaxScheme/TaxScheme[ID='VAT']/../CompanyID|PartyTaxScheme/CompanyID",
    tax_representative="TaxRepresentativeParty",
    party_vat_id="PartyTaxScheme/TaxScheme[ID='VAT']/../CompanyID",
    party_country="PostalAddress/Country/IdentificationCode",
    taxes="TaxTotal/TaxSubtotal",
    tax_category="TaxCategory/ID",
    tax_rate="TaxCategory/Percent|Percent",
    tax_base="TaxableAmount",
    tax_amount="TaxAmount",
    lines="InvoiceLine|CreditNoteLine",
    line_is_summary=None,
    line_description="Item/Name|Item/Description|Note",
    line_quantity="InvoicedQuantity|CreditedQuantity",
    line_price="Price/PriceAmount",
    line_price_quantity="Price/BaseQuantity",
    line_amount="LineExtensionAmount",
    adjustments=("AllowanceCharge",),
    adjustment_is_charge="ChargeIndicator",
    adjustment_reason="AllowanceChargeReason",
    adjustment_amount="Amount",
)


def _cross_industry(
    header: str, transaction: str, trade: str, line_trade: str, sums: str, line_sums: str
) -> Syntax:
    """ZUGFeRD 1 is an older CII, with other names for the same containers."""
    agreement, settlement = f"{transaction}/{trade}Agreement", f"{transaction}/{trade}Settlement"
    price = f"{line_trade}Agreement/NetPriceProductTradePrice"
    return Syntax(
        namespace="urn:",
        type_code=f"{header}/TypeCode",
        invoice_number=f"{header}/ID",
        issue_date=f"{header}/IssueDateTime/*|{header}/IssueDateTime",
        due_date=f"{settlement}/SpecifiedTradePaymentTerms/DueDateDateTime/*",
        order_number=f"{agreement}/BuyerOrderReferencedDocument/IssuerAssignedID"
        f"|{agreement}/BuyerOrderReferencedDocument/ID",
        currency=f"{settlement}/InvoiceCurrencyCode",
        preceding_invoices=f"{settlement}/InvoiceReferencedDocument/IssuerAssignedID",
        payment_reference=f"{settlement}/PaymentReference",
        payment_means=f"{settlement}/SpecifiedTradeSettlementPaymentMeans",
        account="PayeePartyCreditorFinancialAccount/IBANID|PayeePartyCreditorFinancialAccount/ProprietaryID",
        bank_code="PayeeSpecifiedCreditorFinancialInstitution/GermanBankleitzahlID"
        "|PayeeSpecifiedCreditorFinancialInstitution/BICID",
        net=f"{settlement}/{sums}/TaxBasisTotalAmount",
        tax=f"{settlement}/{sums}/TaxTotalAmount",
        total=f"{settlement}/{sums}/GrandTotalAmount",
        amount_due=f"{settlement}/{sums}/DuePayableAmount",
        prepaid=f"{settlement}/{sums}/TotalPrepaidAmount",
        rounding=f"{settlement}/{sums}/RoundingAmount",
        vendor=f"{agreement}/SellerTradeParty",
        customer=f"{agreement}/BuyerTradeParty",
        party_name="Name|SpecifiedLegalOrganization/TradingBusinessName",
        party_tax_id="SpecifiedTaxRegistration/ID[@schemeID='VA']|SpecifiedTaxRegistration/ID",
        tax_representative=f"{agreement}/SellerTaxRepresentativeTradeParty",
        party_vat_id="SpecifiedTaxRegistration/ID[@schemeID='VA']",
        party_country="PostalTradeAddress/CountryID",
        taxes=f"{settlement}/ApplicableTradeTax",
        tax_category="CategoryCode",
        tax_rate="RateApplicablePercent|ApplicablePercent",
        tax_base="BasisAmount",
        tax_amount="CalculatedAmount",
        lines=f"{transaction}/IncludedSupplyChainTradeLineItem",
        line_is_summary="AssociatedDocumentLineDocument[LineStatusReasonCode='GROUP']"
        "|AssociatedDocumentLineDocument[LineStatusReasonCode='INFORMATION']",
        line_description="SpecifiedTradeProduct/Name|SpecifiedTradeProduct/Description",
        line_quantity=f"{line_trade}Delivery/BilledQuantity",
        line_price=f"{price}/ChargeAmount",
        line_price_quantity=f"{price}/BasisQuantity",
        line_amount=f"{line_trade}Settlement/{line_sums}/LineTotalAmount",
        adjustments=(
            f"{settlement}/SpecifiedTradeAllowanceCharge",
            f"{settlement}/SpecifiedLogisticsServiceCharge",
        ),
        adjustment_is_charge="ChargeIndicator/*|ChargeIndicator",
        adjustment_reason="Reason|Description",
        adjustment_amount="ActualAmount|AppliedAmount",
    )


SYNTAX_BY_ROOT = {
    "Invoice": UBL,
    "CreditNote": UBL,
    "SelfBilledInvoice": UBL,
    "SelfBilledCreditNote": UBL,
    "CrossIndustryInvoice": _cross_industry(
        header="ExchangedDocument",
        transaction="SupplyChainTradeTransaction",
        trade="ApplicableHeaderTrade",
        line_trade="SpecifiedLineTrade",
        sums="SpecifiedTradeSettlementHeaderMonetarySummation",
        line_sums="SpecifiedTradeSettlementLineMonetarySummation",
    ),
    "CrossIndustryDocument": _cross_industry(
        header="HeaderExchangedDocument",
        transaction="SpecifiedSupplyChainTradeTransaction",
        trade="ApplicableSupplyChainTrade",
        line_trade="SpecifiedSupplyChainTrade",
        sums="SpecifiedTradeSettlementMonetarySummation",
        line_sums="SpecifiedTradeSettlementMonetarySummation",
    ),
}
ENVELOPE = "StandardBusinessDocument"

# Document types of the UNTDID 1001 code list.
CREDIT_NOTE_CODES = frozenset(
    ["81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "502", "503", "532"]
)
CORRECTED_CODES = frozenset(["384", "471", "472", "473"])
# A partial construction invoice (875) is deducted from the final one (877). Others stand alone.
PREPAYMENT_CODES = frozenset(["386", "500", "875"])
FINAL_CODES = frozenset(["876", "877"])
SELF_BILLED_CODES = frozenset(["261", "389", "471", "473", "500", "501", "502", "527"])
# Orders, quotations, despatch advices and pro forma invoices, which may come in an invoice's syntax.
NOT_INVOICE_CODES = frozenset(["220", "230", "231", "270", "310", "325", "351"])
# Why no tax is charged, by the categories of UNTDID 5305. G is an export, and K a supply within the EEA.
UNTAXED_BY_CATEGORY = {
    "Z": "zero_rated",
    "G": "zero_rated",
    "E": "exempt",
    "AE": "reverse_charge",
    "K": "reverse_charge",
    "IC": "reverse_charge",  # ZUGFeRD 1's name for K
    "O": "outside_scope",
}
