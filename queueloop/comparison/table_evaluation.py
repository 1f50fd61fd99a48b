"""`eval` with a labelled table: finding each row's result by its content, since positions change."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from queueloop.comparison.field_types import FieldType
from queueloop.comparison.labelled_table import (
    LabelledRow,
    LabelledTable,
    Labels,
    find_name,
    read_labelled_file,
    row_key,
)
from queueloop.comparison.labels import is_blank
from queueloop.core.formatting import as_text, counted
from queueloop.errors import UsageError
from queueloop.export.evaluation import (
    MISSING,
    BatchResults,
    Evaluation,
    JsonObject,
    evaluation_of,
    index_by_source,
    read_results,
    row_for,
)

_SOURCE_COLUMNS = ("source", "file")
_FORMULA_GUARD = re.compile(r"'(?=\s?[-=+@])")  # as results.csv puts it before what looks like a formula
_DECIMAL = re.compile(r"(-?(?:0|[1-9]\d*))(?:\.(\d+))?")
_ISO_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[T ](?:00:00:00$)?")
_AMOUNT = re.compile(r"-?\d+\.\d\d")
_MAX_CLASSES = 50

Paired = dict[int, JsonObject]  # the result of each row that has one, by the row's number


def evaluate_table(
    results: Path | BatchResults, truth: Path, labels: Labels, encoding: str | None = None
) -> Evaluation:
    lines = list(read_results(results))
    table = read_labelled_file(str(truth), labels, encoding)
    if known := dict.fromkeys(field for line in lines for field in line.get("result") or ()):
        table = table.with_fields_of(str(results), known)
    schema = results.schema if isinstance(results, BatchResults) else _inferred_schema(table, lines)
    table = replace(table, result_type=FieldType(schema))
    notes = [*_label_leaks(table, lines), *table.notes, *table.enum_notes(table.labelled)]
    if not isinstance(results, BatchResults):
        notes += _misspelled_labels(table, lines)
    paired, rows = _pair(table, lines), table.labelled
    missing = [row for row in rows if row.number not in paired]
    if len(missing) == len(rows):
        raise UsageError(f"No labelled row of {truth} has a result in {results}. Were its cells changed?")
    if missing:
        notes.append(
            f"Wrong for having no result: {counted(len(missing), 'row')}, such as {missing[0].source}."
        )
    found = [paired.get(row.number, MISSING) for row in rows]
    if answered := sum(bool(line.get("answered")) for line in found):
        notes.append(f"Wrong because a person answered or corrected the result: {counted(answered, 'row')}.")
    found = [line | {"status": "answered"} if line.get("answered") else line for line in found]
    return evaluation_of(list(map(table.score, rows, found)), notes)


def _inferred_schema(table: LabelledTable, lines: Sequence[JsonObject]) -> JsonObject:
    """A file has no schema. Documents hold amounts as text, and members show as both labels and results."""
    fields: JsonObject = {}
    is_of_documents = not any(map(_input_of, lines))
    for column, field in table.fields.items():
        texts, spellings = _texts_of(field, lines), defaultdict(list)
        for text in texts.intersection(as_text(row.labels.get(column)) for row in table.rows):
            spellings[text.casefold()].append(text)
        members = [text for same in spellings.values() if len(same) > 1 for text in same]
        is_decimal = is_of_documents and any(map(_AMOUNT.fullmatch, texts))
        fields[field] = {"anyOf": [{"enum": members}, {"type": "number" if is_decimal else "string"}]}
    return {"properties": fields}


def _misspelled_labels(table: LabelledTable, lines: Sequence[JsonObject]) -> Iterator[str]:
    for column, field in table.fields.items():
        labels = dict.fromkeys(
            label for row in table.rows if isinstance(label := row.labels.get(column), str)
        )
        if len(texts := _texts_of(field, lines)) > _MAX_CLASSES:
            continue
        classes = {text.casefold(): text for text in sorted(texts) if not re.search(r"\d", text)}
        for label in labels:
            close = get_close_matches(label.casefold(), classes, 1, 0.8) if len(label) < 80 else []
            if close and not any(table.matches(column, label, text) for text in texts):
                yield (
                    f"No result has the label {label!r} of {column}, so it counts as a miss. Did you mean "
                    f"{classes[close[0]]!r}? Score batch:NAME to check them all against the schema."
                )
                break


def _texts_of(field: str, lines: Sequence[JsonObject]) -> set[str]:
    return {value for line in lines if isinstance(value := (line.get("result") or {}).get(field), str)}


def _label_leaks(table: LabelledTable, lines: Sequence[JsonObject]) -> list[str]:
    """The results do not say what a job's `input` template made of a row."""
    filled = dict.fromkeys(
        column for line in lines for column, value in _input_of(line).items() if not is_blank(value)
    )
    return [
        f"The label column {column} was in the rows that the job was given. The model saw it, unless the "
        "job's `input` leaves it out, so these scores may be too high. `queueloop compare` hides it."
        for column in filled
        if table.is_label(column)
    ]


def _pair(table: LabelledTable, lines: list[JsonObject]) -> Paired:
    lines_of_rows = _spelled_as_in(
        table, [line for line in lines if _input_of(line) and not line.get("parent")]
    )
    theirs = {column for line in lines_of_rows for column in line["input"]}
    if shared := [column for column in table.input_columns if column in theirs]:
        return _pair_by_cells(table, lines_of_rows, shared, [name for name in table.fields if name in theirs])
    column = next((name for name in table.input_columns if name.casefold() in _SOURCE_COLUMNS), None)
    if column is None:
        raise UsageError(
            f"{table.name} has no column by which to find a row's result. Besides the labels it needs "
            "columns of the input, such as an id, or a column `file` or `source` with each item's source."
        )
    index = index_by_source(lines)
    found = {row.number: row_for(as_text(row.input.get(column)), index, row.source) for row in table.labelled}
    return {number: line for number, line in found.items() if line is not MISSING}


def _spelled_as_in(table: LabelledTable, lines: list[JsonObject]) -> list[JsonObject]:
    """The lines, with their input's columns in the table's case and spacing."""
    theirs = {column for line in lines for column in line["input"]}
    others = [column for column in (*table.input_columns, *table.fields) if column not in theirs]
    names = {column: find_name(column, others) or column for column in theirs}
    return [line | {"input": {names[name]: value for name, value in line["input"].items()}} for line in lines]


def _pair_by_cells(
    table: LabelledTable, lines: list[JsonObject], shared: list[str], labels: list[str]
) -> Paired:
    groups = defaultdict(list)
    for line in lines:
        groups[_cells(line["input"], shared)].append(line)
    rows = defaultdict(list)
    for row in table.rows:
        rows[_cells(row.input, shared)].append(row)
    paired: Paired = {}
    for key, equal_rows in rows.items():
        if len(equal_lines := groups[key]) > 1 and any(row.labels for row in equal_rows):
            _refuse_unequal(table, equal_rows[0], equal_lines, shared)
        # Equal rows are told apart by the labels that their inputs held, and otherwise keep their order.
        for columns in (labels, []):
            equal_lines = _take(paired, equal_rows, equal_lines, columns)
    return paired


def _take(
    paired: Paired, rows: list[LabelledRow], lines: list[JsonObject], labels: list[str]
) -> list[JsonObject]:
    """Pairs the rows that have no result yet. Returns the results that are left."""
    waiting = defaultdict[tuple[str, ...], deque[int]](deque)
    for row in rows:
        if row.number not in paired:
            waiting[_cells(row.labels, labels)].append(row.number)
    left = []
    for line in lines:
        if numbers := waiting[_cells(line["input"], labels)]:
            paired[numbers.popleft()] = line
        else:
            left.append(line)
    return left


def _refuse_unequal(
    table: LabelledTable, row: LabelledRow, lines: list[JsonObject], shared: list[str]
) -> None:
    inputs = {row_key({k: v for k, v in line["input"].items() if not table.is_label(k)}) for line in lines}
    others = {name for line in lines for name in line["input"] if not table.is_label(name)} - set(shared)
    if others and len(inputs) > 1:
        raise UsageError(
            f"{row.source} fits {len(lines)} different rows of the results ({lines[0]['source']}, "
            f"{lines[1]['source']}) by {', '.join(shared)}. Give the table a column that tells them apart, "
            f"such as {min(others)}."
        )


def _input_of(line: JsonObject) -> JsonObject:
    return given if isinstance(given := line.get("input"), dict) else {}


def _cells(row: JsonObject, columns: Sequence[str]) -> tuple[str, ...]:
    return tuple(_cell(row.get(column)) for column in columns)


def _cell(value: Any) -> str:
    """The same for a value in CSV, a workbook, JSON, Parquet and results.csv."""
    text = " ".join(_FORMULA_GUARD.sub("", as_text(value)).split())
    if number := _DECIMAL.fullmatch(text):
        return f"{number[1]}.{(number[2] or '').rstrip('0')}"
    if moment := _ISO_MOMENT.match(text):
        return f"{moment[1]} {text[moment.end() :]}".strip()
    return text.lower() if text.lower() in ("true", "false") else text
