"""Writing the result files: results.jsonl, the same as a CSV, xlsx or Parquet table, and summary.json."""

import json
import os
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import BinaryIO

from queueloop.core.atomic import ProtectedFile, replacing
from queueloop.core.results import Export, Row
from queueloop.export.column_types import ColumnTypes
from queueloop.export.table import ResultColumns, ResultLine, write_csv, write_xlsx

OPTIONAL_FORMATS = ("xlsx", "parquet")
FORMATS = ("jsonl", "csv", *OPTIONAL_FORMATS)
PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")

_PART_BYTES = 2**20
_UNICODE_LINE_END = re.compile("[\x85\u2028\u2029]")
_NO_TYPES = ColumnTypes()


def format_of(path: str | Path) -> str | None:
    suffix = Path(path).suffix.lower()
    return "parquet" if suffix in PARQUET_SUFFIXES else suffix[1:] if suffix[1:] in FORMATS else None


def result_paths(out: Path, formats: Collection[str]) -> list[Path]:
    optional = (f"results.{each}" for each in OPTIONAL_FORMATS if each in formats)
    return [out / name for name in ("results.jsonl", "results.csv", "summary.json", *optional)]


def write_results(
    export: Export, formats: Collection[str] = (), types: ColumnTypes = _NO_TYPES
) -> list[Path]:
    """Returns the paths written. A protected file is skipped, and the others are still written."""
    jsonl, *others = result_paths(export.out, formats)
    written = []
    with ExitStack() as stack:
        with suppress(ProtectedFile):
            with replacing(jsonl) as file:
                columns = _write_lines(export, file)
                # Build the tables from this file. A second query of a running batch could give other rows.
                lines = stack.enter_context(os.fdopen(os.dup(file.fileno()), "rb"))
            written.append(jsonl)
        for path in others:
            with suppress(ProtectedFile):
                if path.name == "summary.json":
                    write_summary(export)
                else:
                    with replacing(path) as file:
                        _write_table(file, format_of(path), lines, columns, types)
                written.append(path)
    return written


def write_result_file(export: Export, path: Path, types: ColumnTypes) -> Path:
    """The results as this one file, in the format of its suffix."""
    with replacing(path) as file:
        if format_of(path) == "jsonl":
            _write_lines(export, file)
        else:
            with tempfile.TemporaryFile() as lines:
                _write_table(file, format_of(path), lines, _write_lines(export, lines), types)
    return path


def _write_lines(export: Export, file: BinaryIO) -> ResultColumns:
    columns = ResultColumns()
    for row in export.rows():
        record = result_line(row)
        columns.include(record)
        file.write(json_line(record))
    return columns


def _write_table(
    file: BinaryIO, file_format: str | None, lines: BinaryIO, columns: ResultColumns, types: ColumnTypes
) -> None:
    if file_format == "parquet":
        from queueloop.export.parquet import write_parquet

        write_parquet(file, columns, partial(_parts, lines), types)
    else:
        rows = (columns.values(record) for part in _parts(lines) for record in part)
        (write_xlsx if file_format == "xlsx" else write_csv)(file, columns.header(), rows)


def write_summary(export: Export) -> Path:
    with replacing(path := export.out / "summary.json") as file:
        file.write(json_line(asdict(export.summary), indent=2))
    return path


def result_line(row: Row) -> ResultLine:
    record = {
        "id": row.id,
        "source": row.source,
        "status": row.status,
        "result": row.result,
        "error": row.error and asdict(row.error),
        "question": row.question,
        "options": row.options,
        "questions": [asdict(question) for question in row.questions],
        "attempts": row.attempts,
        "steps": row.steps,
        "cost": row.cost,
        "incomplete": [asdict(part) for part in row.incomplete],
        "model": row.model,
        "job_version": row.job_version,
        "outdated": row.outdated,
        "answered": row.answered,
    }
    if row.parent:
        record |= {"parent": row.parent, "job": row.job}
    return record if row.input is None else record | {"input": row.input}


def _parts(lines: BinaryIO) -> Iterator[list[ResultLine]]:
    lines.seek(0)
    while part := lines.readlines(_PART_BYTES):
        yield list(map(json.loads, part))


def json_line(value: object, indent: int | None = None) -> bytes:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent, default=str)
    except ValueError:  # JSON has no NaN or Infinity
        return json_line(json.loads(json.dumps(value, default=str), parse_constant=lambda _: None), indent)
    # Some readers split lines at these too.
    text = _UNICODE_LINE_END.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return text.encode("utf-8", "backslashreplace") + b"\n"
