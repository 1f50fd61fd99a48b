"""The Excel export, documents.xlsx. It lists every file of the batch, booked or not."""

from pathlib import Path

from openpyxl import Workbook

from queueloop.builtin.books.bank_sheets import add_bank_sheets
from queueloop.builtin.books.documents import BookDocument, BookingStatus, ReviewReason
from queueloop.builtin.books.period import Period
from queueloop.builtin.books.sums import Sum, Sums, batch_warnings, plain_amount, vat_label
from queueloop.builtin.books.worksheet import SheetColumn, Worksheet
from queueloop.core.atomic import replacing
from queueloop.core.results import Export, Summary

DOCUMENT_COLUMNS = (
    SheetColumn("File", 32),
    SheetColumn("Status", 15),
    SheetColumn("Type", 13),
    SheetColumn("Vendor", 32),
    SheetColumn("Number", 20),
    SheetColumn("Date", 13),
    SheetColumn("Due date", 13),
    SheetColumn("Category", 16),
    SheetColumn("Currency", 11),
    SheetColumn("Net", 14, "money"),
    SheetColumn("Tax", 13, "money"),
    SheetColumn("Total", 14, "money"),
    SheetColumn("Amount due", 16, "money"),
    SheetColumn("Tax by rate", 26),
    SheetColumn("Paid by", 12),
    SheetColumn("Order number", 17),
    SheetColumn("Customer", 28),
    SheetColumn("Vendor tax ID", 18),
    SheetColumn("IBAN", 32),
    SheetColumn("Remarks", 60),
    SheetColumn("Item", 20),
    SheetColumn("VAT treatment", 30),
    SheetColumn("Bank currency", 17),
    SheetColumn("Bank amount", 17, "money"),
)
LINE_COLUMNS = (
    SheetColumn("File", 32),
    SheetColumn("Status", 15),
    SheetColumn("Vendor", 32),
    SheetColumn("Number", 20),
    SheetColumn("Date", 13),
    SheetColumn("Description", 50),
    SheetColumn("Quantity", 13, "number"),
    SheetColumn("Unit price", 15, "money"),
    SheetColumn("Amount", 14, "money"),
    SheetColumn("Currency", 11),
    SheetColumn("Item", 20),
)
SUMMARY_COLUMNS = (
    SheetColumn("Sum", 22),
    SheetColumn("Currency", 18),
    SheetColumn("Month", 11),
    SheetColumn("Category", 24),
    SheetColumn("Documents", 15, "number"),
    SheetColumn("Net", 16, "money"),
    SheetColumn("Tax", 16, "money"),
    SheetColumn("Not split", 16, "money"),
    SheetColumn("Total", 16, "money"),
)
VAT_COLUMNS = (
    SheetColumn("Currency", 18),
    SheetColumn("Treatment", 20),
    SheetColumn("Rate", 10, "number"),
    SheetColumn("Documents", 15, "number"),
    SheetColumn("Net", 16, "money"),
    SheetColumn("VAT", 16, "money"),
    SheetColumn("Total", 16, "money"),
    SheetColumn("Foreign VAT in net", 22, "money"),
)
SUPPLIER_COLUMNS = (SheetColumn("Supplier", 36), SheetColumn("Currency", 18), *SUMMARY_COLUMNS[4:])
REVIEW_COLUMNS = (
    SheetColumn("File", 36),
    SheetColumn("Kind", 15),
    SheetColumn("Question or cause", 70, "prose"),
    SheetColumn("Options", 36, "prose"),
    SheetColumn("Item", 20),
)


def workbook(export: Export) -> Path:
    period: Period = export.books.period
    path, documents = export.out / "documents.xlsx", period.shown_by(export)
    sums = Sums(documents, period.left_out(documents))
    with replacing(path) as file:
        book = Workbook(write_only=True)
        listed = Worksheet(book, "Documents", DOCUMENT_COLUMNS, freeze="B2")
        lines = Worksheet(book, "Lines", LINE_COLUMNS, freeze="B2")
        summary = Worksheet(book, "Summary", SUMMARY_COLUMNS)
        review = Worksheet(book, "To review", REVIEW_COLUMNS)
        vat, suppliers = Worksheet(book, "VAT", VAT_COLUMNS), Worksheet(book, "Suppliers", SUPPLIER_COLUMNS)
        for document in documents:
            _add_document(listed, document)
            _add_lines(lines, document)
        entries = period.review_entries(documents)
        for one in sorted(entries, key=lambda entry: list(ReviewReason).index(entry.reason)):
            review.add(one.source, one.reason, one.message, "\n".join(one.options), one.item)
        _add_sums(summary, sums)
        _add_vat_and_suppliers(vat, suppliers, sums)
        for sheet in (listed, lines, summary, review, vat, suppliers):
            sheet.filter_rows_so_far()
        _add_counts(summary, sums, export.summary)
        add_bank_sheets(book, period)
        book.save(file)
    return path


def _add_document(sheet: Worksheet, document: BookDocument) -> None:
    row, values = document.row, document.values
    remarks = [entry.message for entry in document.review_entries()]
    remarks += filter(None, [document.remark])
    treatments = (f"{vat_label(one.treatment, one.rate)}: {plain_amount(one.gross)}" for one in document.vat)
    rates = (
        f"{tax.rate.normalize():f}%: {tax.amount:f}"
        for tax in values.taxes
        if tax.rate is not None and tax.amount is not None
    )
    sheet.add(
        row.source,
        document.status,
        document.kind,
        values.vendor,
        values.invoice_number,
        values.issue_date,
        values.due_date,
        values.category,
        values.currency,
        values.net,
        values.tax,
        values.total,
        values.amount_due,
        "; ".join(rates),
        values.payment_method,
        values.order_number,
        values.customer,
        values.vendor_tax_id,
        values.iban or values.bank_account,
        " ".join(remarks),
        row.id,
        "; ".join(treatments) if document.status is BookingStatus.BOOKED else None,
        *(document.in_bank or ()),
    )


def _add_lines(sheet: Worksheet, document: BookDocument) -> None:
    row, values = document.row, document.values
    about = (row.source, document.status, values.vendor, values.invoice_number, values.issue_date)
    for line in values.lines:
        sheet.add(
            *about, line.description, line.quantity, line.unit_price, line.amount, values.currency, row.id
        )


def _figures(one: Sum) -> tuple[object, ...]:
    return one.documents, one.net, one.tax, one.not_split, one.total


def _add_vat_and_suppliers(vat: Worksheet, suppliers: Worksheet, sums: Sums) -> None:
    for group in sums.by_currency():
        for rated in group.by_vat():
            amounts = rated.net, rated.tax, rated.total, rated.foreign_tax or None
            vat.add(group.currency, rated.treatment.label, rated.rate, rated.documents, *amounts)
        for name, one in group.by_supplier():
            suppliers.add(name, group.currency, *_figures(one))


def _add_sums(sheet: Worksheet, sums: Sums) -> None:
    currencies = sums.by_currency()
    for group in currencies:
        sheet.add("By currency", group.currency, None, None, *_figures(group.whole), bold=True)
    for group in currencies:
        for category, one in group.by_category():
            sheet.add("By category", group.currency, None, category, *_figures(one))
    for group in currencies:
        for month, one in group.by_month():
            sheet.add("By month", group.currency, month, None, *_figures(one))
    for group in currencies:
        for (month, category), one in group.by_month_and_category():
            sheet.add("By month and category", group.currency, month, category, *_figures(one))


def _add_counts(sheet: Worksheet, sums: Sums, summary: Summary) -> None:
    sheet.add()
    sheet.add_heading(["Every file", "", "", "", "Documents"])
    sheet.add("In the sums", BookingStatus.BOOKED, None, None, sums.booked)
    for reason, count in sums.left_out():
        sheet.add("Left out", reason, None, None, count)
    sheet.add("In the batch", None, None, None, sums.documents, bold=True)
    for warning in batch_warnings(summary):
        sheet.add(warning)
