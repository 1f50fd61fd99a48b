"""All that a plan's sources yield, other batches included, without the rows that --where leaves out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from queueloop.api.plan import BatchPlan
from queueloop.core.formatting import as_text, counted
from queueloop.ingest.batch_source import PREFIX, rows_of_batch
from queueloop.ingest.entries import EmptySource, Entry, ScanEvent, Skipped
from queueloop.ingest.given_ids import with_given_ids
from queueloop.ingest.identity import BATCHES
from queueloop.ingest.input_types import storing_types
from queueloop.ingest.where import ABSENT, NO_PARENT, Where, cells_at
from queueloop.tracker.session import Session

_MAX_VALUES = 8  # of a field, shown when no row matches
_WHY_NO_RESULT = {
    "failed": "failed",
    "needs_review": "in review",
    "pending": "unfinished",
    "running": "unfinished",
}


@dataclass
class _RowFilter:
    where: Where
    kept: int = 0
    left_out: int = 0
    near_misses: int = 0
    files: int = 0  # that are no tables, and so have no fields
    values: dict[str, dict[str, None]] = field(default_factory=dict)

    def keeps(self, row: Mapping[str, Any]) -> bool:
        self.near_misses += any(each.differs_only_in_case(row) for each in self.where.conditions)
        if self.where.matches(row):
            self.kept += 1
            return True
        self.left_out += 1
        for name in () if self.kept else self.where.fields:
            if len(seen := self.values.setdefault(name, {})) < _MAX_VALUES:
                cell = next(cells_at(row, name))
                seen["null" if cell in (None, "", ABSENT, NO_PARENT) else as_text(cell)[:40]] = None
        return False

    def notes(self) -> Iterator[str]:
        if self.where and self.kept:
            yield f"{self.where} keeps {self.kept:,} of {counted(self.kept + self.left_out, 'row')}."
        elif self.where:
            seen = (f" {name} has values such as: {', '.join(each)}." for name, each in self.values.items())
            yield f"Warning: no row matches {self.where}.{''.join(seen)}"
        if self.near_misses:
            rows = counted(self.near_misses, "row")
            yield f"Warning: in {rows}, a value differs from that of --where only in its case or spaces."
        if self.files:
            yield f"Left out {counted(self.files, 'file')}: --where keeps only rows of tables."


def selected_entries(session: Session, plan: BatchPlan, notes: list[str]) -> Iterator[ScanEvent]:
    """Once it is exhausted, `notes` says what was left out, and why."""
    chosen = _RowFilter(plan.selection.where)
    found: list[str] = []
    events = plan.entries(partial(session.batches.bookmark, plan.batch))
    yield from storing_types(session, plan.batch, _filtered(events, chosen) if chosen.where else events)
    for name in plan.selection.batches:
        events = storing_types(session, plan.batch, _batch_entries(session, name, chosen, found))
        yield from with_given_ids(events, plan.id_column) if plan.id_column else events
    notes[:] = [*found, *chosen.notes()]


def source_batches_hash(session: Session, plan: BatchPlan) -> int:
    """Changes when an item of a source batch ends."""
    summaries = (session.batches.state(name).summary for name in plan.selection.batches)
    return hash(tuple((each.total, each.completed, each.tokens) for each in summaries))


def _filtered(events: Iterable[ScanEvent], chosen: _RowFilter) -> Iterator[ScanEvent]:
    """A row that cannot be read is kept, to fail in plain sight: it may be one that matches."""
    origin: Path | None = None
    source, is_empty = "", False
    for event in events:
        if isinstance(event, Entry):
            if event.origin != origin:
                if origin and is_empty:
                    yield EmptySource(origin)  # supersedes the rows that matched before
                origin, is_empty, source = event.origin, True, event.source
            if not (event.error or (event.row is not None and chosen.keeps(event.row))):
                chosen.files += event.row is None
                continue
            is_empty = False
        elif isinstance(event, Skipped) and is_empty and source.startswith(f"{event.source}:"):
            is_empty = False  # it changed while it was read
        yield event
    if origin and is_empty:
        yield EmptySource(origin)


def _batch_entries(session: Session, name: str, chosen: _RowFilter, notes: list[str]) -> Iterator[ScanEvent]:
    without_result: Counter[str] = Counter()
    outdated, kept_before = 0, chosen.kept
    for row in rows_of_batch(session, name):
        if row.status != "completed":
            without_result[_WHY_NO_RESULT[row.status]] += 1
        elif chosen.keeps(row.fields):
            outdated += row.is_outdated
            yield row.entry
    if chosen.kept == kept_before:
        yield EmptySource(BATCHES / name)
    if without_result:
        causes = ", ".join(f"{count:,} {why}" for why, count in without_result.items())
        notes.append(f"Left out {counted(without_result.total(), 'item')} of {PREFIX}{name}: {causes}.")
    if outdated:
        notes.append(f"{counted(outdated, 'row')} of {PREFIX}{name} ended under an earlier job or model.")
