"""Void, draft, declined, held and refunded documents, and ordinary ones that only use such words."""

import io
from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from queueloop.builtin.invoices.document_types import guess_document_type, reason_for
from queueloop.builtin.invoices.guess import Guess
from queueloop.builtin.invoices.lexicon import load_config
from queueloop.builtin.invoices.page_analysis import analyse_pages
from queueloop.core.document import Cell, Document, Line
from queueloop.documents.read import read_document
from tests.builtin.invoices.harness import InvoiceHarness, invoice


def guess(content: str | bytes) -> Guess[str]:
    return guess_of(read_document(content.encode() if isinstance(content, str) else content))


def guess_of(document: Document) -> Guess[str]:
    page = analyse_pages(document, "")
    total = page.totals[0].amount if page.totals else None
    return guess_document_type(
        page.layout, page.amounts, total, numbered=page.is_numbered, only_receipts=False
    )


def titled(title: str) -> str:
    return invoice().replace("INVOICE", title)


def field(line: str) -> str:
    return invoice().replace("Customer number: C-77", line)


def foot(text: str) -> str:
    return invoice(foot=text)


def item(line: str) -> str:
    return invoice().replace("\n\nSubtotal", f"\n{line}\n\nSubtotal")


def till(head: str = "", line: str = "", end: str = "", total: str = "12.50") -> str:
    rows = ["Larch Stores", "5 Weir Road, Derby", "14/02/2026 10:15", head, "Kettle          9.00", line]
    return "\n".join(filter(None, [*rows, "Mug             3.50", f"Total          {total}", end]))


def slip(head: str = "", end: str = "") -> str:
    rows = ["Larch Stores", "5 Weir Road, Derby", "14/02/2026 10:15", "Mastercard ****0071", head]
    return "\n".join(filter(None, [*rows, "Total       EUR 31.20", end]))


def mail(subject: str, body: str = "") -> str:
    head = "From: Tern Apps <pay@tern.example>\nTo: jo@post.example\nDate: Mon, 2 Feb 2026 08:00:00 +0000"
    return f"{head}\nSubject: {subject}\n\n{body}\n\nTeam plan     $24.00\nTotal         $24.00\n"


def statement(body: str) -> str:
    return f"Fen Utilities\nSTATEMENT\nDate: 3 March 2026\n\n{body}"


def cases(make, texts: str, *expected: str) -> list:
    """One case for each text between semicolons, where a bar starts a new line."""
    listed = (text.strip() for text in texts.split(";"))
    return [pytest.param(make(text.replace("|", "\n")), *expected, id=text) for text in listed]


def till_end(text: str) -> str:
    return till(end=text)


def till_line(text: str) -> str:
    return till(line=text)


def slip_end(text: str) -> str:
    return slip(end=text)


def mail_body(text: str) -> str:
    return mail("Your account", text)


PLAIN = [
    *cases(
        titled,
        """VOID INVOICE; Invoice (voided); INVOICE|V O I D; INVOICE|V   O   I   D; INVOICE|V0ID;
        INVOICE|CANCELLED; INVOICE          CANCELED; Invoice A-1001 - Cancelled; Stornierte Rechnung;
        RECHNUNG|STORNIERT; Facture annulée; FACTURE|ANNULÉ; Factuur geannuleerd; FACTURA ANULADA;
        Fattura annullata; Fatura anulada; Nota fiscal|CANCELADA; Makulerad faktura; Faktura anulowana;
        Lasku mitätöity; Счет аннулирован; 发票 作废; CREDIT NOTE|VOID; Cancelled credit note;
        INVOICE|VOID - DO NOT PAY; INVOICE|Cancelled on 20 January 2026""",
        "void",
    ),
    *cases(field, "Status: Void; Status      Cancelled; Statut : annulée; Invoice status: voided", "void"),
    *cases(
        foot,
        """This invoice was voided on 20 January 2026.; Diese Rechnung wurde storniert.;
        Cette facture a été annulée.; Deze factuur is geannuleerd.; Esta factura ha sido anulada.;
        Questa fattura è stata annullata.;
        Please note that this invoice has been|cancelled and you owe us nothing.; *** CANCELLED ***;
        This invoice is cancelled and replaced by invoice A-1002.; Invoice A-1001 has been cancelled.""",
        "void",
    ),
    *cases(
        till, "** VOID **; VOIDED TRANSACTION; Stornobeleg; TICKET ANNULÉ; ANNULLO; Bon storniert", "void"
    ),
    *cases(till_end, "SALE VOIDED; Transaction cancelled; VOID; Operación cancelada", "void"),
    *cases(slip, "VOID SALE; STORNO; ANULACION; ANNULATION; REVERSAL; VOID REFUND", "void"),
    *cases(lambda text: slip(text, "APPROVED"), "VOID", "void"),
    *cases(mail, "Your order has been cancelled", "void"),
    *cases(
        titled,
        """Draft Invoice; INVOICE|DRAFT; INVOICE (DRAFT); D R A F T   I N V O I C E; Entwurf Rechnung;
        Rechnungs-Entwurf; RECHNUNGSENTWURF; Facture brouillon; Projet de facture; Conceptfactuur;
        FACTUUR|CONCEPT; Borrador de factura; Bozza di fattura; Fatura - Rascunho; Fakturautkast;
        Faktura - wersja robocza; Laskuluonnos; Draft credit note; INVOICE|DRAFT - not for payment;
        DRAFT TAX INVOICE""",
        "draft",
    ),
    *cases(field, "Status: Draft; Estado: Borrador; Invoice no: DRAFT", "draft"),
    *cases(foot, "This is a draft and may still change.; This invoice is a draft.", "draft"),
    *cases(
        slip_end,
        """DECLINED; *** DECLINED ***; Declined - call your bank; NOT AUTHORISED; DECLINED 05;
        Result: Declined; TRANSACTION FAILED; Card declined; Zahlung abgelehnt; Vorgang abgebrochen;
        Abbruch; PAIEMENT REFUSE; ABANDON; ABANDON DEBIT; Transactie geweigerd; Betaling mislukt;
        OPERACION DENEGADA; TRANSAZIONE NEGATA; DECL1NED; Transação não autorizada; Köp medges ej;
        Afvist; ODMOWA; Transakce zamítnuta; ОТКАЗ; 交易失败; CUSTOMER COPY|DECLINED;
        DECLINED|Amount paid   0.00; Response      DECLINED""",
        "declined",
    ),
    *cases(lambda text: slip("REFUND", text), "DECLINED", "declined"),
    *cases(
        mail,
        """Payment failed; Action needed: your payment to Tern was unsuccessful;
        Ihre Zahlung ist fehlgeschlagen; Échec du paiement; Je betaling is mislukt;
        Tu pago ha sido rechazado; Pagamento non riuscito; Fwd: Your card was declined;
        We couldn't process your payment""",
        "declined",
    ),
    *cases(
        mail_body, "We were unable to charge your card.; Sadly your payment did not go through.", "declined"
    ),
    *cases(
        slip,
        """PRE-AUTH; Pre-Authorisation; AUTH ONLY; DEPOSIT HOLD; Vorautorisierung;
        Kundenbeleg|Reservierung; PRÉ-AUTORISATION; PREAUTORIZACION; Preautorizzazione; Preautoryzacja;
        Type: Pre-auth""",
        "hold",
    ),
    *cases(slip_end, "This is a temporary hold on your card.; PRE-AUTH APPROVED", "hold"),
    *cases(
        till,
        """REFUND; ** RETURN **; RETURN RECEIPT; Retoure; Rückgabebeleg; Retourbon; REMBOURSEMENT;
        DEVOLUCIÓN; Ticket de devolución; Documento commerciale|emesso per RESO; DEVOLUÇÃO; ÅTERKÖP;
        Zwrot towaru; ВОЗВРАТ; 返品""",
        "credit_note",
    ),
    *cases(slip, "REFUND; Transaction type: Refund; CREDIT CARD REFUND; Rimborso; Gutschrift", "credit_note"),
    *cases(lambda text: till(text, end="Refund to card   12.50"), "RETURN; RETOUR", "credit_note"),
    *cases(lambda text: till().replace("Total       ", text), "Total refunded", "credit_note"),
    *cases(
        mail, "Your refund from Tern Apps; Refund for order 5512; Credit note CN-7 from Tern", "credit_note"
    ),
    *cases(
        titled,
        """Stornorechnung; Storno-Rechnung; Rechnungsstorno; Gutschrift;
        CREDIT NOTE|Cancelled invoice: A-0990; Stornorechnung|Die Rechnung A-0990 wurde storniert.;
        CREDIT NOTE|Reason:   Cancelled; Avoir|Commande annulée""",
        "credit_note",
    ),
    *cases(titled, "QUOTATION|DRAFT", "quote"),
    *cases(slip_end, "REFUND APPROVED; *** REFUND ***", "credit_note"),
    *cases(
        slip_end,
        "DECLINED|Authorised signature; Status: Failed; Declined|Please try another card",
        "declined",
    ),
    *cases(till_end, "Visa ****1180|DECLINED; Kartenzahlung|Zahlung fehlgeschlagen", "declined"),
    *cases(till_end, "This receipt has been voided.; TRANSAZIONE ANNULLATA; Vorgang storniert", "void"),
    *cases(mail, "Your booking has been cancelled; Invoice 77 from Tern Apps has been voided", "void"),
    *cases(mail, "Draft invoice 77 from Tern Apps; [DRAFT] Invoice 77", "draft"),
    *cases(
        mail, "$24.00 payment to Tern Apps was unsuccessful again; Payment declined for order 12", "declined"
    ),
    *cases(field, "Status|Cancelled; Status: storniert; Stato: Annullata; Order status: Cancelled", "void"),
    *cases(titled, "INVOICE|void; Rechnung Nr. A-1001 (Storniert); FACTURE N° A-1001 ANNULEE", "void"),
    *cases(titled, "Rechnung - Entwurf; Concept factuur; Invoice [Draft]; Draft Invoice # A-1001", "draft"),
    *cases(slip, "VOID SALE   31.20; Storno   EUR 31.20", "void"),
    *cases(
        till, "Nota de devolución; RESO MERCE; Bon de retour; REFUND / RETURN; RETURNS RECEIPT", "credit_note"
    ),
]

DOUBTFUL = [
    *cases(foot, "Refunded   €119.00; REFUNDED; This invoice has been refunded.", "credit_note"),
    *cases(field, "Status: Partially refunded", "credit_note"),
    *cases(foot, "Amount refunded   €20.00; Your payment was declined.", "invoice"),
    *cases(till, "RETURN", "credit_note"),
    *cases(slip_end, "REFUND", "credit_note"),
    *cases(titled, "Concept invoice", "draft"),
    *cases(lambda text: slip(text, "Unleaded"), "PREAUTH", "receipt"),
    *cases(lambda text: invoice(total="-119.00").replace("INVOICE", text), "Cancelled invoice", "void"),
    *cases(till_end, "Card declined|Visa   12.50", "declined"),
    *cases(titled, "Factura|CANCELADA; Rechnung|STORNO", "void"),
    *cases(titled, "Facture provisoire", "draft"),
    *cases(lambda text: till(text, total="-12.50"), "STORNO", "void"),
    *cases(slip_end, "APPROVED|DECLINED", "declined"),
    *cases(lambda text: slip(text, "Tip  ______"), "PRE-AUTH", "receipt"),
    *cases(mail, "Your quote from Tern Apps", "invoice"),
]

ORDINARY = [
    *cases(
        till_end,
        """NO REFUND; No refunds or returns; Refund policy; RETURN POLICY; RETURN|POLICY;
        Void where prohibited; VOID|WHERE PROHIBITED; Coupon void after 90 days;
        This voucher is void if copied.; This is not a refund; GOODS SOLD ARE NOT FOR EXCHANGE OR|REFUND;
        Keep this receipt for a|refund.; REFUND|Bring goods back in 30 days; Exchange / Refund;
        Rückgeld   7.50; Retour   7.50; Kein Umtausch, keine Rückerstattung; Ni repris ni remboursé;
        Tax free refund   1.40; VAT refund   12.50; TAX FREE|Refund amount   1.40;
        Authorization code: 81723; DECLINED|Visa ****1180|APPROVED;
        Card declined|Cash   20.00|Change   7.50; Zahlung abgelehnt|Zahlung erfolgt;
        Transaction cancelled|Cash   12.50; Refund   0.00; Voids: 0; Void   0;
        Visa   12.50|This is not a bill; PRE-AUTH COMPLETION; Pre-auth   100.00;
        Please hold on to this receipt; Card holder copy; Satisfait ou remboursé;
        Devolución|Dispone de 30 días para cambios; Cashback declined by customer;
        Insurance     DECLINED""",
    ),
    *cases(
        till_line,
        """VOID   -3.50|Mug   3.50; Mug   3.50|** VOID **|Mug   -3.50; Item voided; Draft beer   0.00;
        DRAFT; Storno; Pfandrückgabe   -0.25|Pfand   0.25; Bottle deposit refund   -0.10|Bag   0.10;
        Return; HOLD; Hold onions; Return receipt   0.00; REFUND|Plate   -2.00|Bowl   2.00""",
    ),
    *cases(
        till,
        """DRAFT; Adult|RETURN; Enkele reis|Retour; 2e classe|ALLER RETOUR; Leergut|RÜCKGABE;
        RUC 20100|CANCELADO; RETURN|Plate   -2.00|SALE|Bowl   2.00; Hold Fast Tattoo; The Draft House;
        Pre-authorized debit""",
    ),
    *cases(
        foot,
        """Please return this portion with your payment.; Pay by cheque or bank draft.;
        Payment method:   Draft; This invoice cancels and replaces invoice A-0990.;
        Cette facture annule et remplace la facture A-0990.; Invoice A-0990 is cancelled.;
        Replaces invoice A-0990, which has been cancelled.; Annule la facture A-0990;
        If your payment is declined we charge a fee.;
        If for any reason at all|your payment is declined we will write.;
        This invoice is void unless it is signed.; This invoice is not cancelled.;
        Orders can be cancelled at any time.; Warranty void if seal is broken;
        Your subscription has been cancelled.; Cancellation; Returns; Auto draft;
        Draft on 20 January 2026; Annulation|Toute annulation doit être faite par écrit.; Return to:;
        Refund:; Stornobedingungen; DECLINED|Brake pads were offered; Cancelled:   No;
        Es gelten unsere Stornogebühren.""",
    ),
    *cases(
        field,
        """Cancelled invoice: A-0990; Stornierte Rechnung:   A-0990; Project: Brochure - Draft;
        Payment: Draft; Subscription status: Cancelled; Status: Paid; Return date: 20 January 2026;
        Concept; Refuse""",
    ),
    *cases(item, "First draft; Draft; Cancelled; CONCEPT; Entwurf; Failed payment fee   0.00; Abbruch"),
    *cases(
        lambda name: invoice(vendor=name), "Concept; Hold; Concept BV; Void Audio Ltd; VOID|www.void.example"
    ),
    *cases(titled, "FACTURA|NIT 900123|CANCELADO; TAX INVOICE / ADJUSTMENT NOTE"),
    *cases(foot, "as shown in this Tax Invoice /|Adjustment Note"),
    *cases(lambda text: invoice(bought="Cancellation fee", foot=text), "Your order has been cancelled."),
    *cases(
        mail,
        """Your receipt for cancelled ride; Your receipt and our refund policy;
        Your subscription was cancelled; Your return flight; Receipt from Draft House;
        Receipt from Concept; Payment received""",
    ),
    *cases(
        till_end,
        """Pas de remboursement; Aucun remboursement; Bon retour; PLEASE RETAIN THIS|RECEIPT FOR REFUND;
        Retoure; WE DO NOT GIVE ANY CASH|REFUND; Sin devolución; No se admite devolución;
        Geen restitutie; NON REFUNDABLE; Your purchase is refunded within 14 days of its return.;
        Stornierung|Bis einen Tag vor der Anreise kostenlos; TIADA BAYARAN BALIK; 返品不可;
        Keine Rückerstattung; Sem devolução; Reso entro 30 giorni; NO|REFUND; Refund value   0.00;
        Total void   0.00; Refund Qty: 0; No Cash Refund; Void if removed; VOID IF|REMOVED""",
    ),
    *cases(till, "Return ticket; Off-peak day return; Retour ticket; Ida y vuelta; Household; Threshold"),
    *cases(field, "Forma de pago|Reembolso; Forma de pago: contra reembolso; Terms:   Draft; Concepto"),
    *cases(titled, "Factuur|CONCEPT|Studio Concept; FACTURA|RUC 20100|Cancelado con tarjeta"),
    *cases(till_end, "Thank you; Interest is added if a bill is overdue."),
    *cases(
        statement,
        """Billing period: February 2026|Electricity   61.00|Total due   $61.00;
        Patient: A. Reed|Date of service: 2 March 2026|Office visit   90.00|Amount due   $90.00;
        Training   200.00|Subtotal   200.00|Sales tax   12.00|Total   $212.00""",
    ),
]


@pytest.mark.parametrize(("text", "kind"), PLAIN)
def test_a_document_that_plainly_says_what_it_is_needs_no_question(text, kind):
    found = guess(text)

    assert (found.value, found.sure) == (kind, True)
    assert (found.value, found.sure) == (kind, True)


@pytest.mark.parametrize(("text", "first"), DOUBTFUL)
def test_a_doubt_is_a_question_with_the_likeliest_type_first(text, first):
    found = guess(text)

    assert (found.value, found.sure) == (first, False)
    assert reason_for(found)
    assert {"invoice", "receipt", "credit_note"} & {*found.values}


@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_bill_is_booked_whatever_words_it_uses(text):
    found = guess(text)

    assert found.sure, found
    assert found.value in ("invoice", "receipt"), found
    assert reason_for(found) is None


@pytest.mark.parametrize(
    "body",
    [
        "Billing period: February 2026\n03/02/2026   Invoice 881   61.00\nTotal due   $61.00",
        "Opening balance   10.00\nNew charges   61.00\nMinimum payment   5.00\nTotal due   $71.00",
    ],
)
def test_a_statement_of_other_bills_is_not_booked(body):
    assert guess(statement(body)).value == "statement"


@pytest.mark.parametrize(
    ("word", "spacing", "kind"), [("VOID", 0, "void"), ("DRAFT", 60, "draft"), ("PAID", 0, "invoice")]
)
def test_a_diagonal_watermark_is_read(word, spacing, kind):
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.setFont("Courier", 10)
    for number, line in enumerate(invoice(sign="£").splitlines()):
        canvas.drawString(50, 780 - 25 * number, line)
    canvas.setFont("Helvetica", 70)
    canvas.setFillGray(0.85)
    canvas.rotate(40)
    canvas.drawString(350, 200, word, charSpace=spacing)
    canvas.save()

    found = guess(file.getvalue())

    assert (found.value, found.sure) == (kind, True)


def test_a_stamp_that_ocr_misread_is_a_question():
    document = read_document(invoice().encode())
    stamp = Line((Cell("CANCELLE", (0.2, 0.4, 0.8, 0.6), 0.7),))
    page = replace(document.pages[0], lines=(*document.pages[0].lines, stamp), ocr=True)

    found = guess_of(replace(document, pages=(page,)))

    assert (found.values, found.sure) == (["void", "invoice"], False)


def test_the_reason_quotes_the_page():
    assert reason_for(guess(slip(end="*** DECLINED ***"))) == "The page says “DECLINED”."


def test_a_void_invoice_completes_unbooked_and_a_refund_is_negative():
    void = InvoiceHarness().read(titled("VOID INVOICE"))

    assert (void.result["document_type"], void.asked) == ("void", [])
    assert InvoiceHarness().read(slip("REFUND")).result["total"] == "-31.20"


WORDS = [
    word.strip()
    for section in ("terms", "links")
    for listed in load_config("status")[section].values()
    for word in listed.split(",")[:4]
]
LINES = st.lists(st.sampled_from([*WORDS, "\n", "   ", ":", "-", "**", "12.50", "7", "("]), max_size=8).map(
    " ".join
)


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(LINES, LINES, LINES)
def test_any_status_words_give_distinct_types_and_a_choice_when_in_doubt(head, line, end):
    found = guess(till(head, line, end))

    assert len(set(found.values)) == len(found.values) >= (1 if found.sure else 2)
