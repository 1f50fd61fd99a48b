"""The results as one flat table, and that table as a CSV or xlsx file."""

import codecs
import copy
import csv
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any, BinaryIO

from queueloop.errors import QueueloopError
from queueloop.export.cells import csv_cell, csv_row, number_or_text_cell, text_cell

ResultLine = dict[str, Any]  # a line of results.jsonl

OWN_COLUMNS = ("status", "error", "question", "incomplete", "source", "id", "cost")
PROVENANCE_COLUMNS = ("model", "job_version", "outdated")
MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_COLUMNS = 16_384


class ResultColumns:
    """The input's columns, then the results' fields, each in the order first seen, then queueloop's own."""

    def __init__(self) -> None:
        self.inputs: dict[str, None] = {}
        self.fields: dict[str, None] = {}

    def include(self, record: ResultLine) -> None:
        self.inputs.update(dict.fromkeys(record.get("input") or ()))
        self.fields.update(dict.fromkeys(record["result"] or ()))

    def with_fields(self, names: Iterable[str]) -> "ResultColumns":
        """Also has these fields, whether or not a result does."""
        wider = copy.copy(self)
        wider.fields = self.fields | dict.fromkeys(names)
        return wider

    def header(self) -> list[str]:
        """On a clash the column that claims its name first keeps it, and the other gets a prefix."""
        taken: set[str] = set()

        def claim(name: str, prefix: str) -> str:
            while csv_cell(name) in taken:
                name = f"{prefix}.{name}"
            taken.add(csv_cell(name))
            return name

        inputs = [claim(name, "input") for name in self.inputs]
        own = [claim(name, "queueloop") for name in OWN_COLUMNS]
        fields = [claim(name, "result") for name in self.fields]
        return [*inputs, *fields, *own, *(claim(name, "queueloop") for name in PROVENANCE_COLUMNS)]

    def values(self, record: ResultLine) -> list[object]:
        """For a spreadsheet, where a cost must not show as 1e-06."""
        cost = record["cost"]
        return self.typed_values(
            record | {"cost": None if cost is None else f"{Decimal(str(round(cost, 9))):f}"}
        )

    def typed_values(self, record: ResultLine) -> list[object]:
        error, parts = record["error"], record["incomplete"]
        own = record | {
            "error": error and f"{error['kind']}: {error['message']}",
            "incomplete": "; ".join(f"{part['kind']}: {part['message']}" for part in parts) or None,
        }
        return [
            *map((record.get("input") or {}).get, self.inputs),
            *map((record["result"] or {}).get, self.fields),
            *(own[name] for name in (*OWN_COLUMNS, *PROVENANCE_COLUMNS)),
        ]


def write_csv(file: BinaryIO, header: list[str], rows: Iterable[list[object]]) -> None:
    # Without the byte-order mark, Excel reads the file in the system's legacy encoding.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "backslashreplace"))
    writer.writerow(csv_row(header))
    writer.writerows(map(csv_row, rows))


def write_xlsx(file: BinaryIO, header: list[str], rows: Iterator[list[object]]) -> None:
    from openpyxl import Workbook

    if len(header) > MAX_SHEET_COLUMNS:
        raise QueueloopError(
            f"results.xlsx would have {len(header):,} columns, and Excel takes {MAX_SHEET_COLUMNS:,}. "
            "Use results.jsonl."
        )
    workbook = Workbook(write_only=True)
    first = list(islice(rows, 1))
    while first or not workbook.sheetnames:
        number = len(workbook.sheetnames) + 1
        sheet = workbook.create_sheet("results" if number == 1 else f"results {number}")
        sheet.freeze_panes = "A2"
        sheet.append([text_cell(sheet, name) for name in header])
        for row in islice(chain(first, rows), MAX_SHEET_ROWS - 1):
            sheet.append(
                [None if value in (None, "") else number_or_text_cell(sheet, value) for value in row]
            )
        first = list(islice(rows, 1))
    workbook.save(file)
