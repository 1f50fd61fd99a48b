"""A batch's books, opened for one export."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from queueloop.api.books import ExportRequest
from queueloop.builtin.books import export_log
from queueloop.builtin.books.handover import ExportRecord, compare, handed_over
from queueloop.builtin.books.matches_file import write_matches
from queueloop.builtin.books.notices import notices_on
from queueloop.builtin.books.period import Period
from queueloop.builtin.books.stored_books import StoredBooks
from queueloop.builtin.books.xero import write_changes
from queueloop.core.results import Row
from queueloop.tracker.session import Session


class BatchBooks:
    def __init__(self, session: Session, batch: str, request: ExportRequest | None = None) -> None:
        """With a `request` it is the `export` command, which alone hands anything over."""
        stored = StoredBooks(session, batch)
        records = {
            name: export_log.exports_of(each, stored.firm_of(name)) for name, each in stored.batches.items()
        }
        handed = handed_over(record for own in records.values() for record in own)
        self.period = Period(
            batch,
            stored.own_documents,
            compare(stored.documents, handed, batch, stored.firm_of),
            stored.open_bank(),
            records[batch],
            [record.to_row() for record in stored.own.payments],
            request or ExportRequest(),
        )
        self._batch = stored.own
        self._documents = {document.row.id: document for document in stored.own_documents}
        self._record: ExportRecord | None = None
        self._is_requested = request is not None

    @property
    def has_news(self) -> bool:
        return bool(self.period.bills or self.period.difference.changes)

    def includes(self, row: Row, is_recent: bool) -> bool:
        if document := self._documents.get(row.id):
            return document in self.period.bills or (is_recent and self.period.is_of_month(document))
        return is_recent and not (self.period.request.month and row.status == "completed")

    def recording(self) -> AbstractContextManager[None]:
        record = export_log.next_record(self.period, self._batch.versions.state.now)
        last = self.period.records[-1] if self.period.records else None
        is_repeat = last and last.is_finished and (last.written, last.month) == (record.written, record.month)
        if not record.bills and (is_repeat or not (record.written or record.month)):
            return nullcontext()
        self._record = record
        return export_log.recording(self._batch, self.period.records, record)

    def write_files(self, out: Path) -> list[Path]:
        period, files = self.period, []
        if self._is_requested and (period.records or period.difference.changes):
            files.append(write_changes(self.changes_path(out), period.difference.changes))
        if self._batch.has_been_matched:
            files.append(write_matches(out, period))
        return files

    def changes_path(self, out: Path) -> Path:
        spec = self._batch.spec
        is_child = spec in self._batch.versions.present.children.values()
        return (out / spec.name if is_child else out) / "changes.csv"

    def notices(self) -> list[str]:
        return list(notices_on(self.period, self._record, is_handover=self._is_requested))
