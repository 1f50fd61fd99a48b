"""The workbook's lists of what is paid, what is unpaid, and the payments that have no document."""

from openpyxl import Workbook

from queueloop.builtin.books.documents import BookDocument
from queueloop.builtin.books.period import Period
from queueloop.builtin.books.worksheet import SheetColumn, Worksheet

_DOCUMENT = (
    SheetColumn("Vendor", 32),
    SheetColumn("Number", 20),
    SheetColumn("Date", 13),
    SheetColumn("Currency", 11),
    SheetColumn("Total", 14, "money"),
)
_FILE = (SheetColumn("File", 32), SheetColumn("Item", 20))
PAID_COLUMNS = (
    SheetColumn("Paid on", 13),
    *_DOCUMENT,
    SheetColumn("Bank currency", 17),
    SheetColumn("Bank amount", 17, "money"),
    SheetColumn("Shown by", 16),
    *_FILE,
)
UNPAID_COLUMNS = (SheetColumn("Due date", 13), *_DOCUMENT, SheetColumn("Unpaid", 14, "money"), *_FILE)
WITHOUT_DOCUMENT_COLUMNS = (
    SheetColumn("Date", 13),
    SheetColumn("Party", 36),
    SheetColumn("Reference", 44),
    SheetColumn("Currency", 11),
    SheetColumn("Amount", 14, "money"),
    SheetColumn("Reason", 50),
    SheetColumn("Statement", 28),
    SheetColumn("Payment", 16),
)


def add_bank_sheets(book: Workbook, period: Period) -> None:
    paid = Worksheet(book, "Paid", PAID_COLUMNS)
    for one in period.paid:
        in_bank = one.in_bank or (None, None)
        paid.add(one.paid_on, *_facts(one), *in_bank, one.paid_by, one.row.source, one.row.id)
    unpaid = Worksheet(book, "Unpaid", UNPAID_COLUMNS)
    for one in period.unpaid:
        unpaid.add(one.values.due_date, *_facts(one), one.unpaid, one.row.source, one.row.id)
    without = Worksheet(book, "Payments without a document", WITHOUT_DOCUMENT_COLUMNS)
    for match, statement in period.without_document:
        it = match.transaction
        without.add(
            it.date, it.party, it.reference, it.currency, it.amount, match.reason, statement, match.id
        )
    for sheet in (paid, unpaid, without):
        sheet.filter_rows_so_far()


def _facts(document: BookDocument) -> tuple[object, ...]:
    values = document.values
    return values.vendor, values.invoice_number, values.issue_date, values.currency, values.total
