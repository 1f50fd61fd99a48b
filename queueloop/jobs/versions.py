"""The jobs that a batch has had, and which of them each item ran with."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from queueloop.core.results import Row
from queueloop.jobs.spec import Spec
from queueloop.loop.trace import last_model_in
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

RowFilter = Callable[[Row], bool]


def stored_spec(session: Session, batch: str) -> Spec:
    return Spec.model_validate_json(session.batches.state(batch).fields["spec"])


class JobVersions:
    def __init__(self, session: Session, batch: str) -> None:
        self.state = session.batches.state(batch)
        self.fingerprint = self.state.fields["fingerprint"]
        self.present = Spec.model_validate_json(self.state.fields["spec"])
        self.earlier = {
            fingerprint: Spec.model_validate_json(text)
            for fingerprint, text in session.batches.earlier_specs(batch).items()
            if fingerprint != self.fingerprint
        }
        self.all = self.earlier | {self.fingerprint: self.present}
        self._job_versions = {fingerprint: spec.job_version for fingerprint, spec in self.all.items()}
        self._session = session
        self._batch = batch

    def batch_spec_of(self, record: ItemRecord) -> Spec:
        """Falls back to the present spec if the item has not run, or its spec was not kept."""
        return self.earlier.get(record.fingerprint or "", self.present)

    def spec_of(self, record: ItemRecord) -> Spec:
        """For a child, that of its own job."""
        spec = self.batch_spec_of(record)
        return spec.children.get(record.job or "", spec)

    def is_of_another_job(self, record: ItemRecord) -> bool:
        return self.batch_spec_of(record).lineage != self.present.lineage

    @property
    def exporters(self) -> list[Spec]:
        """The specs whose reports an export runs: the present one, and each incompatible earlier job's."""
        others = (spec for spec in self.earlier.values() if not _exports_alike(spec, self.present))
        return [self.present, *{(spec.name, spec.lineage): spec for spec in others}.values()]

    @property
    def books_job(self) -> Spec | None:
        """The job that keeps the batch's books: the present one or its child, or else an earlier one."""
        jobs = (each for spec in (self.present, *self.earlier.values()) for each in spec.all_jobs)
        return next((each for each in jobs if each.job.keeps_books), None)

    def is_exported_by(self, record: ItemRecord, exporter: Spec) -> bool:
        own = self.batch_spec_of(record)
        if _exports_alike(own, self.present):
            return _is_same_job(exporter, self.present)
        return _is_same_job(exporter, own)

    def is_outdated(self, record: ItemRecord) -> bool:
        return "ended" in record.fields and record.fingerprint not in (None, self.fingerprint)

    def row(self, record: ItemRecord) -> Row:
        row = record.to_row()
        return replace(
            row,
            model=row.model or (self._unrecorded_model(record) if row.steps else None),
            job_version=self._job_versions.get(record.fingerprint or ""),
            outdated=self.is_outdated(record),
        )

    def _unrecorded_model(self, record: ItemRecord) -> str | None:
        """Format 2 items record their model only in the journal, which is read unless the spec settles it."""
        spec = self.spec_of(record)
        if record.fingerprint in self.all and record.count("attempts") == 1 and not spec.role_models:
            return spec.model.label
        return last_model_in(self._session.batches.journal(self._batch, record.id))


def _is_same_job(one: Spec, other: Spec) -> bool:
    return (one.name, one.lineage) == (other.name, other.lineage)


def _exports_alike(one: Spec, other: Spec) -> bool:
    """Different jobs share reports if they have the same reports and fields, as invoices and receipts do."""
    same_reports = bool(one.job.reports) and one.job.reports == other.job.reports
    return _is_same_job(one, other) or (same_reports and one.fields.keys() == other.fields.keys())


def batch_rows(
    session: Session, batch: str, *, only: RowFilter | None = None, exported_by: Spec | None = None
) -> Iterator[Row]:
    versions = JobVersions(session, batch)
    for record in session.batches.items(batch):
        if exported_by is None or versions.is_exported_by(record, exported_by):
            row = versions.row(record)
            if only is None or only(row):
                yield row
