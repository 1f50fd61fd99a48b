"""Indexing an earlier batch's results, and recognising the files that a batch has exported."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from queueloop.export.table import ResultLine
from queueloop.tools.search.writer import IndexWriter

RESULTS_FILE = "results.jsonl"

CountsInSums = Callable[[dict[str, Any]], bool]

_RESULT_LINE_START = re.compile(rb'\{"id": "[^"]*", "source": ".*?", "status": "\w+", "result": ')
_OTHER_EXPORT = re.compile(
    r"results\.(?:csv|xlsx|parquet)|summary\.json|documents\.xlsx|report\.(?:html|md)|bills(?:-part-\d+)?\.csv"
)
_THREE_PLACES = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_WHY_NO_RESULT = {"failed": "It failed.", "needs_review": "It waits for a review."}


def add_result(writer: IndexWriter, batch: str, table: str, record: ResultLine, counts: CountsInSums) -> None:
    """Only completed results that count in sums become SQL rows. The others are listed as gaps."""
    source, result = f"{batch}/{record['source']}", record["result"]
    if record["status"] != "completed" or not isinstance(result, dict):
        writer.add_gap(source, _WHY_NO_RESULT.get(record["status"], "It has no result yet."))
    elif not counts(result):
        why = "It is a duplicate." if result.get("duplicate_of") else "Its job leaves it out of sums."
        writer.add_gap(source, why)
    else:
        row: dict[str, Any] = {}
        for prefix, values in (("result", _with_decimals(result)), ("input", record.get("input") or {})):
            for name, value in values.items():
                if (prefix, name) != ("result", "found_at"):
                    row[f"{prefix}_{name}" if name in row or name in ("source", "status") else name] = value
        writer.add_row(table, source, row | {"status": record["status"]})
        for part in record.get("incomplete") or ():
            writer.add_gap(source, f"Its result rests on a part only: {part['message']}")


def is_result_line(row: Mapping[str, Any]) -> bool:
    return isinstance(row.get("source"), str) and isinstance(row.get("status"), str) and "result" in row


def exported_batch(path: Path) -> str | None:
    """The name of the batch that wrote this file, if it is a batch's results.jsonl."""
    try:
        if path.name != RESULTS_FILE or not path.is_file():
            return None
        with path.open("rb") as file:
            if not _RESULT_LINE_START.search(file.readline(10_000)):
                return None
    except OSError:
        return None
    try:
        return str(json.loads(path.with_name("summary.json").read_bytes())["batch"])
    except (OSError, ValueError, LookupError, TypeError):
        return path.parent.name


def repeats_results(path: Path, roots: Sequence[Path]) -> bool:
    """Whether it is another export of a results.jsonl under `roots`. A child job's are one folder down."""
    if not _OTHER_EXPORT.fullmatch(path.name):
        return False
    is_report = not path.name.startswith(("results.", "summary."))
    candidates = (folder / RESULTS_FILE for folder in path.parents[: 2 if is_report else 1])
    return any(exported_batch(each) and any(map(each.is_relative_to, roots)) for each in candidates)


def with_typed_decimals(row: Mapping[str, Any], types: Mapping[str, str]) -> dict[str, Any]:
    """A Parquet file's decimals are text in its rows, but their point cannot be a thousands separator."""
    return {
        name: _with_decimals(cell) if name in types and _has_decimals(types[name]) else cell
        for name, cell in row.items()
    }


@lru_cache(maxsize=256)
def _has_decimals(column_type: str) -> bool:
    from queueloop.export.parquet_types import decoded_type

    return bool(re.search(r"decimal\d+\(", str(decoded_type(column_type))))


def _with_decimals(value: Any) -> Any:
    """Makes `1.234` a Decimal. In a result the point is always decimal; in a user's table it may not be."""
    if isinstance(value, dict):
        return {key: _with_decimals(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_with_decimals(part) for part in value]
    return Decimal(value) if isinstance(value, str) and _THREE_PLACES.fullmatch(value) else value
