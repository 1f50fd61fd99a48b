"""Invented invoices, credit notes and till receipts, with their true fields."""

from random import Random

from queueloop.core.document import Document
from queueloop.documents.layout import arrange
from training.invented.damage import scan
from training.invented.invoice import Invoice
from training.invented.receipt import Receipt
from training.invented.sale import Sale
from training.invented.supplier import Supplier


def invent(supplier: int, issue: int = 0) -> tuple[Document, dict[str, str]]:
    """`supplier` seeds the business and its template, `issue` what varies between its documents.

    `vendor` is the fullest name that is printed prominently. `brand` is present if the document also
    prints another name of the same business.
    """
    seller, random = Supplier(supplier), Random(f"{supplier}/{issue}")
    sale = Sale(seller, issue, random)
    sheet = Receipt(sale).draw() if seller.has_till else Invoice(sale).draw()
    scanned = random.random() < (0.9 if seller.has_till else 0.33)
    values = [seller.vendor, sale.number, seller.day(sale.date), seller.figure(abs(sale.total))]
    pages = []
    for number, runs in enumerate(sheet.pages, 1):
        read = scan(runs, values, seller, random) if scanned else runs
        pages.append(arrange(read, (sheet.width, sheet.height), number, ocr=scanned))
    truth = {
        "document_type": "receipt" if seller.has_till else "credit_note" if sale.is_credit else "invoice",
        "vendor": seller.vendor,
        "brand": seller.other_name,
        "invoice_number": sale.number,
        "issue_date": sale.date.isoformat(),
        "currency": seller.words["currency"],
        "total": f"{(-sale.total if sale.is_credit else sale.total) / 100:.2f}",
        "customer": "" if seller.has_till else seller.customer,
    }
    document = Document("image" if scanned else "pdf", tuple(pages))
    return document, {field: value for field, value in truth.items() if value}
