"""The finished comparison, and the forms that it takes: text, a frame, JSON, CSV and a page."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from queueloop.comparison import wording
from queueloop.comparison.plot import plot_of
from queueloop.comparison.scores import CandidateScore, ComparedRow
from queueloop.core.atomic import replacing
from queueloop.core.formatting import as_text, counted, shortened
from queueloop.errors import UsageError
from queueloop.export.overwrite_guard import OutputFolder
from queueloop.export.report_templates import report_template
from queueloop.export.result_files import json_line
from queueloop.export.table import write_csv
from queueloop.ingest.sources.grid import unique_column_names

if TYPE_CHECKING:
    import pandas

FILE_NAMES = ("comparison.html", "differences.csv", "comparison.json")
_ROWS_IN_TEXT, _ROWS_IN_NOTEBOOK, _ROWS_ON_PAGE = 10, 20, 200


@dataclass(frozen=True, repr=False)
class Comparison:
    table: str  # the labelled table's name
    labels: list[str]  # its label columns
    rows: int  # that were compared
    candidates: list[CandidateScore]  # in the order given
    differences: list[ComparedRow]  # the rows on which the candidates disagree
    shared_misses: list[ComparedRow]  # all gave the same wrong answer, so the label may be at fault
    notes: list[str]

    @property
    def best(self) -> CandidateScore | None:
        """None unless at least two candidates have finished."""
        return next((score for score in self.candidates if score.is_best), None)

    @property
    def is_complete(self) -> bool:
        return not any(score.unfinished for score in self.candidates)

    def __getitem__(self, name: str) -> CandidateScore:
        return {score.name: score for score in self.candidates}[name]

    def __repr__(self) -> str:
        fields = wording.field_cells(self.candidates)
        parts = [
            f"{counted(self.rows, 'row')} of {self.table}, scored on {', '.join(self.labels)}.",
            wording.aligned(wording.HEADER, list(map(wording.score_cells, self.candidates)), text_columns=1),
            fields and wording.aligned(wording.FIELD_HEADER, fields, text_columns=2),
            "\n".join(wording.conclusions(self.candidates)),
            self._differences_text(),
            "\n".join(self.notes),
        ]
        return "\n\n".join(part for part in parts if part)

    def _repr_html_(self) -> str:
        return self._html(is_page=False)

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return {"best": self.best and self.best.name, "is_complete": self.is_complete, **asdict(self)}

    def to_pandas(self, *, differences: bool = False) -> "pandas.DataFrame":
        """A row for each candidate, or with `differences` the rows of differences.csv."""
        try:
            import pandas
        except ImportError as error:
            raise UsageError("to_pandas needs pandas. Install it with: pip install pandas") from error
        if differences:
            header, rows = self._differences_table()
            return pandas.DataFrame(rows, columns=header)
        return pandas.DataFrame(list(map(_flat, self.candidates))).set_index("name")

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """The page, which is also written to `path` if one is given."""
        html = self._html(is_page=True)
        if path is not None:
            with replacing(Path(path)) as file:
                file.write(html.encode("utf-8", "backslashreplace"))
        return html

    def write(self, out: str | os.PathLike[str]) -> list[Path]:
        """Writes the page, differences.csv and comparison.json to a folder, over no file of yours."""
        page, table, figures = paths = check_out(Path(out))
        with _folder(Path(out)).guarding():
            self.to_html(page)
            with replacing(table) as file:
                write_csv(file, *self._differences_table())
            with replacing(figures) as file:
                file.write(json_line(self.to_dict(), indent=2))
        return paths

    def _html(self, *, is_page: bool) -> str:
        return report_template("comparison.html.j2").render(
            comparison=self,
            is_page=is_page,
            most_rows=_ROWS_ON_PAGE if is_page else _ROWS_IN_NOTEBOOK,
            plot=plot_of(self.candidates),
            score_cells=list(map(wording.score_cells, self.candidates)),
            wording=wording,
            counted=counted,
        )

    def _differences_text(self) -> str:
        if not (rows := self.differences):
            return ""
        header = ["row", "input", "label", *(shortened(score.name, 24) for score in self.candidates)]
        cells = [
            [
                str(row.number),
                shortened(" ".join(map(as_text, row.input.values())), 40),
                *(
                    shortened(cell, 28)
                    for cell in wording.difference_cells(row, is_named=len(self.labels) > 1)
                ),
            ]
            for row in rows[:_ROWS_IN_TEXT]
        ]
        first = f", the first {_ROWS_IN_TEXT}" if len(rows) > _ROWS_IN_TEXT else ""
        table = wording.aligned(header, cells, text_columns=len(header))
        return f"Rows that differ: {len(rows):,}{first}\n{table}"

    def _differences_table(self) -> tuple[list[str], list[list[object]]]:
        inputs = list(dict.fromkeys(column for row in self.differences for column in row.input))
        parts = [*self.labels, "verdict", "reason"]
        theirs = [f"{score.name}: {part}" for score in self.candidates for part in parts]
        # The table's own columns keep their names.
        *names, number = unique_column_names([*inputs, *self.labels, *theirs, "row"])
        return [number, *names], [_cells(row, inputs, self.labels) for row in self.differences]


def check_out(out: Path) -> list[Path]:
    """The files that `write` would write. Raises UsageError if one of them must not be replaced."""
    paths = [out / name for name in FILE_NAMES]
    if blocker := next((each for each in (out, *out.parents) if each.is_file()), None):
        raise UsageError(f"--out: {blocker} is a file. Give a folder.")
    if out.is_dir():
        _folder(out).check(paths)
    return paths


def _folder(out: Path) -> OutputFolder:
    return OutputFolder(out, "compare", may_replace=lambda _: False)


def _cells(row: ComparedRow, inputs: Sequence[str], labels: Sequence[str]) -> list[object]:
    cells = [row.number, *map(row.input.get, inputs), *map(row.labels.get, labels)]
    for answer in row.answers.values():
        cells += [*map(answer.values.get, labels), answer.verdict, answer.reason]
    return cells


def _flat(score: CandidateScore) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in vars(score).items():
        if name == "interval":
            flat["low"], flat["high"] = value or (None, None)
        elif name == "against_best":
            flat["p_value"] = value and value.p_value
        elif name == "fields":
            flat |= {f"accuracy_{label}": each.accuracy for label, each in value.items() if len(value) > 1}
        else:
            flat[name] = value
    return flat
