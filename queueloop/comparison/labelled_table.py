"""A table whose rows are split into what a model may see and the labels that it must not."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from queueloop.comparison.field_types import FieldType
from queueloop.comparison.labels import LabelColumn, is_blank
from queueloop.core.encoding import AUTO
from queueloop.core.formatting import as_text, counted, shortened
from queueloop.core.paths import displayable
from queueloop.core.validation import did_you_mean
from queueloop.errors import UsageError
from queueloop.export.evaluation import JsonObject, ScoredItem, score_item
from queueloop.export.matching import normalized
from queueloop.ingest.batch_source import is_batch
from queueloop.ingest.entries import Entry
from queueloop.ingest.python_values import with_whole_numbers
from queueloop.ingest.sources.scan import check_sources
from queueloop.ingest.sources.tables import holds_parquet, is_table, table_entries
from queueloop.runtime.blobs import digest_of

Labels = str | Sequence[str] | Mapping[str, str]  # COLUMN or COLUMN=FIELD, several of those, or a mapping


@dataclass(frozen=True)
class LabelledRow:
    number: int  # from 1, not counting the header
    source: str
    input: JsonObject  # without the label columns
    labels: JsonObject  # by column; an empty label is left out

    @property
    def key(self) -> str:
        return row_key(self.input)


@dataclass(frozen=True)
class LabelledTable:
    name: str
    rows: list[LabelledRow]
    fields: dict[str, str]  # for each label column, the result's field
    columns: dict[str, LabelColumn]
    notes: list[str]
    path: Path | None = None
    result_type: FieldType = FieldType()  # noqa: RUF009 (it never changes)

    @property
    def labelled(self) -> list[LabelledRow]:
        return [row for row in self.rows if row.labels]

    @property
    def input_columns(self) -> list[str]:
        return _columns_of(row.input for row in self.rows)

    def is_label(self, column: str) -> bool:
        return _is_among(column, self.fields)

    def with_fields_of(self, owner: str, known: Collection[str]) -> "LabelledTable":
        """Spells each field as `owner` does, or refuses one that it lacks."""
        fields = {}
        for column, field in self.fields.items():
            if (found := find_name(field, known)) is None:
                raise UsageError(
                    f"--label: {owner} has no field {field!r}{did_you_mean(field, known)}. "
                    f"It has {_listed(known)}. Map a column to one with --label '{column}=FIELD'."
                )
            fields[column] = found
        _refuse_repeats(list(fields.values()), "field")
        return replace(self, fields=fields)

    def sample(self, size: int | None) -> list[LabelledRow]:
        """Labelled rows, by a hash of the input: a larger sample holds the smaller, whatever the labels."""
        seen = Counter[str]()

        def rank(row: LabelledRow) -> str:
            seen[key := row.key] += 1
            return digest_of(f"{seen[key]} {key}".encode())

        if size is None:
            return self.labelled
        return sorted(sorted(self.labelled, key=rank)[:size], key=lambda row: row.number)

    def score(self, row: LabelledRow, line: JsonObject) -> ScoredItem:
        """`line` is as in results.jsonl."""
        columns = {field: column for column, field in self.fields.items()}
        expected = {self.fields[column]: label for column, label in row.labels.items()}
        return score_item(
            row.source, expected, line, lambda field, *pair: self.matches(columns[field], *pair)
        )

    def matches(self, column: str, label: Any, got: Any) -> bool:
        return self.columns[column].matches(label, got, self.result_type.field(self.fields[column]))

    def enum_notes(self, rows: Sequence[LabelledRow]) -> Iterator[str]:
        for column, field in self.fields.items():
            kind, labelled = self.result_type.field(field), (row for row in rows if column in row.labels)
            if odd := [
                row for row in labelled if not self.columns[column].fits_enum(row.labels[column], kind)
            ]:
                label, members = as_text(odd[0].labels[column]), kind.members or kind.element.members
                yield (
                    f"Wrong whatever the model says, since the label is not one of the values of {field}: "
                    f"{counted(len(odd), 'row')}, such as {odd[0].source} with {shortened(label, 80)!r}"
                    f"{did_you_mean(label, [*map(as_text, members)])}. Mend the labels."
                )


def row_key(row: JsonObject) -> str:
    return json.dumps(with_whole_numbers(row), sort_keys=True)


def read_labelled_file(given: str, labels: Labels, encoding: str | None = None) -> LabelledTable:
    if is_batch(given):
        raise UsageError(
            f"{given}: a batch cannot be the labelled table. Write it to a file with "
            "`queueloop export BATCH --out labelled.csv`, and keep the input's columns and the labels."
        )
    (path,) = check_sources([given])
    files = _parquet_parts(path) if path.is_dir() else [path] * is_table(path.name)
    if not files:
        raise UsageError(
            f"{given} is not a table. Give a CSV, xlsx, JSONL or Parquet file with the labels, or a folder "
            "that holds only Parquet files."
        )
    entries: list[Entry] = []
    for each in files:
        source, before = displayable(str(each.relative_to(path.parent))), len(entries)
        with each.open("rb") as file:
            read = table_entries(file, source, each, None if encoding == AUTO else encoding)
            entries += [replace(one, position=one.position and before + one.position) for one in read]
    return replace(read_labelled(displayable(path.name), entries, labels), path=path)


def _parquet_parts(folder: Path) -> list[Path]:
    """Empty if it holds other files too, apart from the likes of `_SUCCESS`."""
    found = (each.relative_to(folder) for each in sorted(folder.rglob("*")) if each.is_file())
    parts = [
        folder / each for each in found if not any(name[0] in "._" and "=" not in name for name in each.parts)
    ]
    for part in parts:
        with part.open("rb") as file:
            if not holds_parquet(file):
                return []
    return parts


def read_labelled(name: str, entries: Iterable[Entry], labels: Labels) -> LabelledTable:
    read = list(entries)
    unreadable = [entry for entry in read if entry.error]
    if broken := next((entry for entry in unreadable if not entry.position), None):
        raise UsageError(f"{broken.source}: {broken.error}")
    cells = {entry.position: (entry.source, entry.row) for entry in read if entry.row is not None}
    if not cells:
        raise UsageError(f"{unreadable[0].source}: {unreadable[0].error}" if read else f"{name} has no rows.")
    columns = _columns_of(row for _, row in cells.values())
    fields = _label_fields(name, labels, columns)
    # In JSON, each row has keys of its own, so one column may be spelled in several ways.
    spellings = {each: label for each in columns for label in fields if _is_among(each, [label])}
    spellings |= {label: label for label in fields}
    copies = _repeated_labels(fields, columns, [row for _, row in cells.values()])
    rows = [_split(number, source, row, spellings, copies) for number, (source, row) in cells.items()]
    for column in fields:
        if not any(column in row.labels for row in rows):
            raise UsageError(
                f"--label: the column {column} of {name} is empty, so there is nothing to score."
            )
    notes = [f"The column {column} repeats a label column, and is left out." for column in copies]
    if unreadable:
        first = f"{unreadable[0].source}: {unreadable[0].error}"
        notes.append(f"Left out as unreadable: {counted(len(unreadable), 'row')}, such as {first}")
    if unlabelled := sum(not row.labels for row in rows):
        notes.append(f"Left out for having no label: {counted(unlabelled, 'row')}.")
    readers = {column: LabelColumn(column, (row.labels.get(column) for row in rows)) for column in fields}
    return LabelledTable(name, rows, fields, readers, notes)


def _split(
    number: int, source: str, row: JsonObject, spellings: Mapping[str, str], copies: Collection[str]
) -> LabelledRow:
    given = {
        column: value for column, value in row.items() if column not in spellings and column not in copies
    }
    labels = {
        spellings[name]: value for name, value in row.items() if name in spellings and not is_blank(value)
    }
    return LabelledRow(number, source, given, labels)


def _repeated_labels(
    labels: Collection[str], columns: Sequence[str], rows: Sequence[JsonObject]
) -> list[str]:
    """A header that stands twice is read as `team` and `team_2`, or by pandas as `team.1`."""

    def repeats(label: str, column: str) -> bool:
        if column in labels or not re.fullmatch(rf"{re.escape(label)}[_.]\d+", column):
            return False
        filled = [row for row in rows if not is_blank(row.get(label)) and not is_blank(row.get(column))]
        return 2 * sum(normalized(row[label]) == normalized(row[column]) for row in filled) > len(filled)

    return [column for column in columns if any(repeats(label, column) for label in labels)]


def _label_fields(name: str, labels: Labels, columns: Sequence[str]) -> dict[str, str]:
    if isinstance(labels, Mapping):
        pairs = list(labels.items())
    else:
        pairs = [_pair(text, columns) for text in ([labels] if isinstance(labels, str) else labels)]
    if not pairs:
        raise UsageError("--label: name the column that holds the right answers.")
    found = []
    for wanted, field in pairs:
        if (column := find_name(wanted, columns)) is None:
            hint = ", and it takes COLUMN=FIELD in that order" if find_name(field, columns) else ""
            raise UsageError(
                f"--label: {name} has no column {wanted!r}{did_you_mean(wanted, columns)}{hint}. "
                f"Its columns are {_listed(columns)}."
            )
        found.append((column, field))
    _refuse_repeats([column for column, _ in dict.fromkeys(found)], "column")
    _refuse_repeats([field for _, field in dict.fromkeys(found)], "field")
    return dict(found)


def _pair(text: str, columns: Collection[str]) -> tuple[str, str]:
    column, equals, field = text.rpartition("=")
    return (column.strip(), field.strip()) if equals and text not in columns else (text, text)


def find_name(wanted: str, names: Collection[str]) -> str | None:
    """A header such as `Due date` finds the field `due_date`."""
    return wanted if wanted in names else next((name for name in names if _is_among(name, [wanted])), None)


def _is_among(name: str, names: Iterable[str]) -> bool:
    return any(_spelling(name) == _spelling(other) for other in names)


def _spelling(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _refuse_repeats(names: Sequence[str], kind: str) -> None:
    if twice := next((name for name, count in Counter(names).items() if count > 1), None):
        raise UsageError(f"--label names the {kind} {twice} twice.")


def _columns_of(rows: Iterable[JsonObject]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def _listed(names: Iterable[str]) -> str:
    return shortened(", ".join(names), 300) or "none"
