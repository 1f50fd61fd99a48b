"""A batch's books, as far as the engine needs them. They are built-in code, which is loaded by name."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from queueloop.core.results import Row
from queueloop.jobs.versions import JobVersions
from queueloop.runtime.isolation import resolve
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session


@dataclass(frozen=True)
class ExportRequest:
    """What `queueloop export` is to hand over."""

    only_new: bool = False
    month: str | None = None  # such as 2026-10


class Books(Protocol):
    """As they stood when they were opened."""

    @property
    def has_news(self) -> bool:
        """Whether a bill or a change has yet to be handed over."""

    def includes(self, row: Row, is_recent: bool) -> bool:
        """Whether the export holds this row. `is_recent` is false if `--new` has had it before."""

    def recording(self) -> AbstractContextManager[None]:
        """Records the export as handed over, unless the block fails."""

    def changes_path(self, out: Path) -> Path: ...

    def write_files(self, out: Path) -> list[Path]:
        """Those that no report of the job writes."""

    def notices(self) -> list[str]:
        """What the user should be told after an export."""


def keeps_books(session: Session, batch: str) -> bool:
    return JobVersions(session, batch).books_job is not None


def open_books(session: Session, batch: str, request: ExportRequest | None = None) -> Books | None:
    return resolve("queueloop:books.open")(session, batch, request) if keeps_books(session, batch) else None


def reconcile(session: Session, batch: str) -> bool:
    """Brings the items of a batch with no work left in line with its books. True if any was changed."""
    summary = session.batches.state(batch).summary
    if summary.left or summary.stopped_by or not keeps_books(session, batch):
        return False
    return bool(resolve("queueloop:books.reconcile")(session, batch))


def forget_documents(session: Session, batch: str, records: Sequence[ItemRecord]) -> None:
    """Takes items that are about to be deleted out of the record of what has been handed over."""
    if records and keeps_books(session, batch):
        resolve("queueloop:books.forget")(session, batch, [record.id for record in records])
