"""Writing the result files: results.jsonl, results.csv, results.xlsx and summary.json."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

from queueloop.core.atomic import ProtectedFile, replacing
from queueloop.core.results import Export, Row
from queueloop.export.table import ResultColumns, ResultLine, write_csv, write_xlsx

_UNICODE_LINE_END = re.compile("[\x85\u2028\u2029]")


def result_paths(out: Path, *, xlsx: bool) -> list[Path]:
    names = ("results.jsonl", "results.csv", "summary.json", *(["results.xlsx"] if xlsx else []))
    return [out / name for name in names]


def write_results(export: Export, *, xlsx: bool = False) -> list[Path]:
    """Returns the paths written. A protected file is skipped, and the others are still written."""
    jsonl, csv, _, workbook = result_paths(export.out, xlsx=True)
    columns, written = ResultColumns(), []
    with ExitStack() as stack:
        with suppress(ProtectedFile):
            with replacing(jsonl) as file:
                for row in export.rows():
                    record = _result_line(row)
                    columns.include(record)
                    file.write(json_line(record))
                # Build the tables from this file. A second query of a running batch could give other rows.
                lines = stack.enter_context(os.fdopen(os.dup(file.fileno()), "rb"))
            written.append(jsonl)
        with suppress(ProtectedFile):
            with replacing(csv) as file:
                write_csv(file, columns.header(), _table_rows(lines, columns))
            written.append(csv)
        with suppress(ProtectedFile):
            written.append(write_summary(export))
        if xlsx:
            with suppress(ProtectedFile):
                with replacing(workbook) as file:
                    write_xlsx(file, columns.header(), _table_rows(lines, columns))
                written.append(workbook)
    return written


def write_summary(export: Export) -> Path:
    with replacing(path := export.out / "summary.json") as file:
        file.write(json_line(asdict(export.summary), indent=2))
    return path


def _result_line(row: Row) -> ResultLine:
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


def _table_rows(lines: BinaryIO, columns: ResultColumns) -> Iterator[list[object]]:
    lines.seek(0)
    return (columns.values(json.loads(line)) for line in lines)


def json_line(value: object, indent: int | None = None) -> bytes:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent, default=str)
    except ValueError:  # JSON has no NaN or Infinity
        return json_line(json.loads(json.dumps(value, default=str), parse_constant=lambda _: None), indent)
    # Some readers split lines at these too.
    text = _UNICODE_LINE_END.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return text.encode("utf-8", "backslashreplace") + b"\n"
