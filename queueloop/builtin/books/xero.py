"""bills.csv, in the layout of Xero's import of bills and credit notes, and changes.csv beside it.

Amounts include tax, so a bill's total is the document's whichever tax rate Xero applies.
"""

import codecs
import csv
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from queueloop.builtin.books.bills import Bill
from queueloop.builtin.books.handover import Change
from queueloop.builtin.books.period import Period
from queueloop.core.atomic import ProtectedFile, replacing
from queueloop.core.results import Export
from queueloop.export.cells import csv_row

HEADER = (
    "*ContactName,EmailAddress,POAddressLine1,POAddressLine2,POAddressLine3,POAddressLine4,POCity,PORegion,"
    "POPostalCode,POCountry,*InvoiceNumber,*InvoiceDate,*DueDate,Total,InventoryItemCode,Description,"
    "*Quantity,*UnitAmount,*AccountCode,*TaxType,TaxAmount,TrackingName1,TrackingOption1,TrackingName2,"
    "TrackingOption2,Currency"
)
ROWS_PER_FILE = 500  # Xero advises splitting a longer file


def bills(export: Export) -> Path:
    period: Period = export.books.period
    shown = period.shown_by(export)
    return write_bills(export.out, [period.bills[document] for document in shown if document in period.bills])


def write_bills(out: Path, written: Iterable[Bill]) -> Path:
    path, columns = out / "bills.csv", HEADER.split(",")
    parts: list[list[dict[str, str]]] = [[]]
    for bill in written:
        if parts[-1] and len(parts[-1]) + len(bill.rows) > ROWS_PER_FILE:
            parts.append([])
        parts[-1] += bill.rows
    _write(path, columns, chain.from_iterable(parts))
    part_paths = (out / f"bills-part-{number}.csv" for number in count(1))
    for part in parts if len(parts) > 1 else ():
        _write(next(part_paths), columns, part)
    while (stale := next(part_paths)).is_file():
        with suppress(ProtectedFile):  # queueloop did not write the file, or the user has edited it
            stale.unlink()
    return path


def write_changes(path: Path, changes: Iterable[Change]) -> Path:
    _write(path, list(Change.model_fields), (change.model_dump() for change in changes))
    return path


def _write(path: Path, columns: Sequence[str], lines: Iterable[Mapping[str, str]]) -> None:
    with replacing(path) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file))
        writer.writerow(columns)
        writer.writerows(csv_row(map(line.get, columns)) for line in lines)
