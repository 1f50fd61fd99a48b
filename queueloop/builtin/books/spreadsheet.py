"""documents.xlsx, in which every file of the batch is accounted for."""

from pathlib import Path

from openpyxl import Workbook

from queueloop.builtin.books.documents import Concern, Document, Need, Standing, documents
from queueloop.builtin.books.sums import Sum, Sums, cautions
from queueloop.builtin.books.worksheet import Column, Worksheet
from queueloop.core.atomic import replacing
from queueloop.core.results import Export, Summary

DOCUMENT_COLUMNS = (
    Column("File", 32),
    Column("Status", 15),
    Column("Type", 13),
    Column("Vendor", 32),
    Column("Number", 20),
    Column("Date", 13),
    Column("Due date", 13),
    Column("Category", 16),
    Column("Currency", 11),
    Column("Net", 14, "money"),
    Column("Tax", 13, "money"),
    Column("Total", 14, "money"),
    Column("Amount due", 16, "money"),
    Column("Tax by rate", 26),
    Column("Paid by", 12),
    Column("Order number", 17),
    Column("Customer", 28),
    Column("Vendor tax ID", 18),
    Column("IBAN", 32),
    Column("Remarks", 60),
    Column("Item", 20),
)
LINE_COLUMNS = (
    Column("File", 32),
    Column("Status", 15),
    Column("Vendor", 32),
    Column("Number", 20),
    Column("Date", 13),
    Column("Description", 50),
    Column("Quantity", 13, "number"),
    Column("Unit price", 15, "money"),
    Column("Amount", 14, "money"),
    Column("Currency", 11),
    Column("Item", 20),
)
SUMMARY_COLUMNS = (
    Column("Sum", 22),
    Column("Currency", 18),
    Column("Month", 11),
    Column("Category", 24),
    Column("Documents", 15, "number"),
    Column("Net", 16, "money"),
    Column("Tax", 16, "money"),
    Column("Not split", 16, "money"),
    Column("Total", 16, "money"),
)
REVIEW_COLUMNS = (
    Column("File", 36),
    Column("Kind", 15),
    Column("Question or cause", 70, "prose"),
    Column("Options", 36, "prose"),
    Column("Item", 20),
)


def workbook(export: Export) -> Path:
    path, sums = export.out / "documents.xlsx", Sums()
    with replacing(path) as file:
        book = Workbook(write_only=True)
        listed = Worksheet(book, "Documents", DOCUMENT_COLUMNS, freeze="B2")
        lines = Worksheet(book, "Lines", LINE_COLUMNS, freeze="B2")
        summary = Worksheet(book, "Summary", SUMMARY_COLUMNS)
        review = Worksheet(book, "To review", REVIEW_COLUMNS)
        concerns: list[Concern] = []
        for document in documents(export):
            sums.add(document)
            concerns += document.concerns()
            _add_document(listed, document)
            _add_lines(lines, document)
        for one in sorted(concerns, key=lambda concern: list(Need).index(concern.need)):
            review.add(one.source, one.need, one.message, "\n".join(one.options), one.item)
        _add_sums(summary, sums)
        for sheet in (listed, lines, summary, review):
            sheet.filter_rows_so_far()
        _add_counts(summary, sums, export.summary)
        book.save(file)
    return path


def _add_document(sheet: Worksheet, document: Document) -> None:
    row, values = document.row, document.values
    remarks = [concern.message for concern in document.concerns()]
    if original := values.duplicate_of:
        remarks.append(f"Repeats {original.source} of batch {original.batch}.")
    rates = (
        f"{tax.rate.normalize():f}%: {tax.amount:f}"
        for tax in values.taxes
        if tax.rate is not None and tax.amount is not None
    )
    sheet.add(
        row.source,
        document.standing,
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
        values.iban,
        " ".join(remarks),
        row.id,
    )


def _add_lines(sheet: Worksheet, document: Document) -> None:
    row, values = document.row, document.values
    about = (row.source, document.standing, values.vendor, values.invoice_number, values.issue_date)
    for line in values.lines:
        sheet.add(
            *about, line.description, line.quantity, line.unit_price, line.amount, values.currency, row.id
        )


def _add_sums(sheet: Worksheet, sums: Sums) -> None:
    def figures(one: Sum) -> tuple[object, ...]:
        return one.documents, one.net, one.tax, one.not_split, one.total

    currencies = sums.by_currency()
    for group in currencies:
        sheet.add("By currency", group.currency, None, None, *figures(group.whole), bold=True)
    for group in currencies:
        for category, one in group.by_category():
            sheet.add("By category", group.currency, None, category, *figures(one))
    for group in currencies:
        for month, one in group.by_month():
            sheet.add("By month", group.currency, month, None, *figures(one))
    for group in currencies:
        for (month, category), one in group.by_month_and_category():
            sheet.add("By month and category", group.currency, month, category, *figures(one))


def _add_counts(sheet: Worksheet, sums: Sums, summary: Summary) -> None:
    sheet.add()
    sheet.add_heading(["Every file", "", "", "", "Documents"])
    sheet.add("In the sums", Standing.BOOKED, None, None, sums.standings[Standing.BOOKED])
    for reason, count in sums.left_out(summary):
        sheet.add("Left out", reason, None, None, count)
    sheet.add("In the batch", None, None, None, max(summary.total, sums.standings.total()), bold=True)
    for caution in cautions(summary):
        sheet.add(caution)
