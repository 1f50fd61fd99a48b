"""bills.csv, in the layout of Xero's import of bills and credit notes.

Amounts include tax, so a bill's total is the document's whichever tax rate Xero applies.
"""

import codecs
import csv
import datetime
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain, count
from pathlib import Path

from pydantic import ValidationError

from queueloop.builtin.books.documents import BookDocument, BookingStatus, book_documents
from queueloop.builtin.books.sums import decimal_places
from queueloop.builtin.invoices.bill_options import BillOptions
from queueloop.builtin.invoices.company_names import name_key
from queueloop.builtin.invoices.schema import Invoice
from queueloop.core.atomic import ProtectedFile, replacing
from queueloop.core.results import Export
from queueloop.errors import UsageError
from queueloop.export.cells import csv_row

HEADER = (
    "*ContactName,EmailAddress,POAddressLine1,POAddressLine2,POAddressLine3,POAddressLine4,POCity,PORegion,"
    "POPostalCode,POCountry,*InvoiceNumber,*InvoiceDate,*DueDate,Total,InventoryItemCode,Description,"
    "*Quantity,*UnitAmount,*AccountCode,*TaxType,TaxAmount,TrackingName1,TrackingOption1,TrackingName2,"
    "TrackingOption2,Currency"
)
ROWS_PER_FILE = 500  # Xero advises splitting a longer file
MAX_NAME_LENGTH = 200
MAX_ROUNDING = Decimal("0.05")  # how far cash rounding takes a total from the sum of its parts

XeroRow = dict[str, str]


def bills(export: Export) -> Path:
    path, options = export.out / "bills.csv", _options(export)
    parts: list[list[XeroRow]] = [[]]
    for bill in _bills(export, options):
        if parts[-1] and len(parts[-1]) + len(bill) > ROWS_PER_FILE:
            parts.append([])
        parts[-1] += bill
    _write(path, chain.from_iterable(parts))
    part_paths = (export.out / f"bills-part-{number}.csv" for number in count(1))
    for part in parts if len(parts) > 1 else ():
        _write(next(part_paths), part)
    while (stale := next(part_paths)).is_file():
        with suppress(ProtectedFile):  # queueloop did not write the file, or the user has edited it
            stale.unlink()
    return path


def _options(export: Export) -> BillOptions:
    try:
        return BillOptions.model_validate(export.options)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"The option {problem['loc'][0]} cannot be used: {problem['msg']}.") from None


def _bills(export: Export, options: BillOptions) -> Iterator[list[XeroRow]]:
    accounts = {category.casefold(): code for category, code in options.account_codes.items()}
    numbers: set[str] = set()
    for document in book_documents(export):
        if document.status is not BookingStatus.BOOKED:
            continue
        values = document.values
        number = _one_line(values.invoice_number or "") or document.row.id
        if number.casefold() in numbers:  # Xero joins rows of one number, even from different vendors
            number = f"{number} ({document.row.id})"
        numbers.add(number.casefold())
        supplier = values.supplier or name_key(values.vendor or "")
        account, tax_type = (export.recall(f"{fact}:{supplier}") for fact in ("account", "tax_type"))
        common = {
            "*ContactName": _one_line(values.vendor or "") or "Unknown vendor",
            "*InvoiceNumber": number,
            "*InvoiceDate": _date(values.issue_date, options),
            "*DueDate": _date(values.due_date or values.issue_date, options),
            "*Quantity": "1",
            "*AccountCode": account or accounts.get((values.category or "").casefold(), ""),
            "Currency": values.currency or "",
        }
        yield [
            common
            | {
                "Description": _description(document, rate),
                "*UnitAmount": f"{amount:.{decimal_places(amount)}f}",
                "*TaxType": tax_type or ("" if rate is None else options.tax_types.get(rate, "")),
            }
            for rate, amount in _amounts_by_rate(values)
        ]


def _amounts_by_rate(values: Invoice) -> list[tuple[Decimal | None, Decimal]]:
    """Gross amounts by tax rate. If they do not add up to the total, the total as one amount."""
    assert values.total is not None
    parts: list[tuple[Decimal | None, Decimal]] = []
    for tax in values.taxes:
        base = values.net if tax.base is None and len(values.taxes) == 1 else tax.base
        if base is not None and tax.amount is not None:
            parts.append((tax.rate, base + tax.amount))
    rest = values.total - sum(amount for _, amount in parts)
    if not parts or abs(rest) > MAX_ROUNDING:
        return [(Decimal(0) if values.tax == 0 else None, values.total)]
    *others, (rate, amount) = sorted(parts, key=lambda part: abs(part[1]))
    return [(rate, amount + rest), *reversed(others)]


def _description(document: BookDocument, rate: Decimal | None) -> str:
    values = document.values
    if rate is not None:
        tax = f"includes {rate.normalize():f}% tax"
    else:
        tax = "tax not stated" if values.tax is None else f"tax {values.tax:f} in all"
    facts = (values.category, document.kind, tax, document.row.source)
    return ", ".join(_one_line(fact) for fact in facts if fact)


def _date(day: datetime.date | None, options: BillOptions) -> str:
    return day.strftime("%m/%d/%Y" if options.bill_dates == "mdy" else "%d/%m/%Y") if day else ""


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:MAX_NAME_LENGTH].strip()


def _write(path: Path, lines: Iterable[XeroRow]) -> None:
    with replacing(path) as file:
        writer, columns = csv.writer(codecs.getwriter("utf-8")(file)), HEADER.split(",")
        writer.writerow(columns)
        writer.writerows(csv_row(map(line.get, columns)) for line in lines)
