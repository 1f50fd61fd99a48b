"""Writing a batch's results, its job's reports, and its filed documents."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import structlog

from queueloop.api.books import Books, open_books
from queueloop.api.configure import refuse_partly_deleted
from queueloop.core.atomic import ProtectedFile
from queueloop.core.results import Export, Summary
from queueloop.errors import UsageError
from queueloop.export.column_types import column_types
from queueloop.export.destinations import (
    Destination,
    check_unprotected,
    matches_folder,
    refreshed_destination,
    remember_destination,
    remembered_destination,
)
from queueloop.export.filing import FilingReport, OriginalFile, file_documents, undo_filing
from queueloop.export.filing_names import check_template
from queueloop.export.out_folder import default_formats, other_batch_in_folder, output_folder
from queueloop.export.reports import counts_in_sums, write_reports
from queueloop.export.result_files import write_result_file, write_results
from queueloop.ingest.originals import document_content_of
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions, RowFilter, batch_rows, stored_spec
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

log = structlog.get_logger()


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    filing: FilingReport | None = None
    problem: str | None = None  # why files were not written, as when they would replace those of a user
    notices: list[str] = field(default_factory=list)


def check_destination(spec: Spec, destination: Destination) -> None:
    beside_file = destination.file and destination.file.parent
    for flag, folder in (
        ("--out", destination.out),
        ("--out", beside_file),
        ("--file-to", destination.file_to),
    ):
        existing = folder and next(
            path for path in (folder, *folder.absolute().parents) if os.path.lexists(path)
        )
        if existing and not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise UsageError(f"{flag}: {existing} is not a folder that can be written to.")
    if destination.move and not destination.file_to:
        raise UsageError("--move goes with --file-to DIR.")
    if destination.file_to:
        if not (jobs := _filing_templates(spec)):
            raise UsageError("--file-to needs a job with `file_as`, the template for a document's path.")
        for job, template in jobs.items():
            check_template(template, spec.of(job).fields)


def check_refresh(session: Session, batch: str) -> None:
    """Fails early, before paying for work whose results could not be written."""
    last = remembered_destination(session, batch)
    if last.out and not other_batch_in_folder(batch, last.out):
        check_unprotected(session, batch, stored_spec(session, batch), last)


def export(session: Session, summary: Summary, destination: Destination) -> Exported:
    books = open_books(session, summary.batch) if destination.out else None
    return write_export(session, summary, destination, books)


def write_export(
    session: Session,
    summary: Summary,
    destination: Destination,
    books: Books | None,
    only: RowFilter | None = None,
) -> Exported:
    batch, spec = summary.batch, stored_spec(session, summary.batch)
    refuse_partly_deleted(session.batches.state(batch))
    files: list[Path] = []
    kept: dict[Path, str] = {}
    rows = partial(batch_rows, session, batch, only=only)
    if out := destination.out:
        whole = Export(out, summary, spec.job.options, rows)
        formats = {*destination.formats, *default_formats(session, batch, spec, out)}
        folder = output_folder(session, batch, out)
        with folder.guarding():
            files = write_results(whole, formats, column_types(session, batch))
            kept |= folder.kept
            for write in _reports(session, summary, out, books, only):
                try:
                    files += write()
                except ProtectedFile as refusal:
                    kept |= refusal.reasons
            folder.adopt(files)
    if file := destination.file:
        folder = output_folder(session, batch, file.parent)
        with folder.guarding(), suppress(ProtectedFile):
            whole = Export(file.parent, summary, spec.job.options, rows)
            files.append(write_result_file(whole, file, column_types(session, batch)))
        kept |= folder.kept
    filing = _file_batch(session, batch, destination) if destination.file_to else None
    return Exported(
        files, filing, str(ProtectedFile(kept)) if kept else None, books.notices() if books else []
    )


def _reports(
    session: Session, summary: Summary, out: Path, books: Books | None, only: RowFilter | None
) -> Iterator[Callable[[], list[Path]]]:
    for spec, own in job_exports(session, summary, out, books, only):
        for job, report in _reports_of(spec):
            own.out.mkdir(exist_ok=True)
            yield partial(write_reports, spec.of(job), job, own, [report])
    if books:
        yield partial(books.write_files, out)


def _reports_of(spec: Spec) -> list[tuple[str | None, str]]:
    return [(job, report) for job in (None, *spec.children) for report in spec.of(job).job.reports]


def job_exports(
    session: Session, summary: Summary, out: Path, books: Books | None, only: RowFilter | None = None
) -> Iterator[tuple[Spec, Export]]:
    """An export for the batch's job, then one in a subfolder for each earlier job that still has items."""
    versions = JobVersions(session, summary.batch)
    for spec in versions.exporters:
        own = partial(batch_rows, session, summary.batch, only=only, exported_by=spec)
        if spec is versions.present:
            yield spec, Export(out, summary, spec.job.options, own, books)
        elif next(own(), None):
            yield spec, Export(out / spec.name, summary, spec.job.options, own, books)


def _filing_templates(spec: Spec) -> dict[str | None, str]:
    """The `file_as` templates by job: the top job's (None) if it has one, or else its children's."""
    templates = {job: template for job in (None, *spec.children) if (template := spec.of(job).job.file_as)}
    return {None: templates[None]} if None in templates else templates


def refresh(session: Session, batch: str) -> None:
    exported = refresh_folders(
        session, session.batches.state(batch).summary, refreshed_destination(session, batch)
    )
    if exported.problem:
        log.warning("export_not_refreshed", batch=batch, advice=exported.problem)


def refresh_folders(session: Session, summary: Summary, destination: Destination) -> Exported:
    """Writes to `destination`, and to the folder of the last `match` if that is another."""
    matches = matches_folder(session, summary.batch)
    books = open_books(session, summary.batch) if destination.out or matches else None
    is_another = matches and not (destination.out and destination.out.resolve() == matches)
    if is_another and (problem := write_export(session, summary, Destination(matches), books).problem):
        log.warning("export_not_refreshed", batch=summary.batch, advice=problem)
    return write_export(session, summary, destination, books)


def unfile(session: Session, batch: str, folder: Path | None) -> FilingReport:
    """Works from the log in the folder, so the batch may have been deleted."""
    last = remembered_destination(session, batch) if session.batches.find(batch) else Destination()
    if not (folder := folder or last.file_to):
        raise UsageError(f"{batch} has not been filed. If it was, name the folder with --from DIR.")
    if last.file_to and last.file_to.resolve() == folder.resolve():
        # Or the next answer would file it again.
        remember_destination(session, batch, replace(last, file_to=None, move=False))
    return undo_filing(batch, folder)


def _file_batch(session: Session, batch: str, destination: Destination) -> FilingReport:
    specs = JobVersions(session, batch).exporters
    reports = [
        _file_job(session, batch, spec, job, destination) for spec in specs for job in _filing_templates(spec)
    ]
    problems = list(dict.fromkeys(problem for report in reports for problem in report.problems))
    return FilingReport(sum(r.filed for r in reports), sum(r.unchanged for r in reports), problems)


def _is_part(record: ItemRecord) -> bool:
    """Whether the user's file holds more than this document, and so must stay where it is."""
    return record.is_child or record.is_split


def _file_job(
    session: Session, batch: str, whole: Spec, job: str | None, destination: Destination
) -> FilingReport:
    spec, versions = whole.of(job), JobVersions(session, batch)
    assert destination.file_to and spec.job.file_as
    counts, origins = counts_in_sums(spec), session.batches.origins(batch)
    originals, withdrawn = [], [record.id for record in session.batches.items(batch, "superseded")]
    for record in session.batches.items(batch):
        row = record.to_row()
        is_own = row.job == job and versions.is_exported_by(record, whole)
        if not is_own or row.input is not None or row.status in ("pending", "running"):
            continue
        if row.status == "completed" and row.result and counts(row.result):
            origin, is_member = Path(origins[record.origin]), bool(record.position or _is_part(record))
            path, archive = (None, origin) if is_member else (origin, None)
            content = partial(document_content_of, session, batch, record)
            file = record.file
            originals.append(
                OriginalFile(row.id, row.source, file.blob, path, row.result, content, archive, file.name)
            )
        else:
            withdrawn.append(row.id)
    try:
        return file_documents(
            batch,
            originals,
            destination.file_to,
            spec.job.file_as,
            move=destination.move,
            withdrawn=withdrawn,
        )
    finally:
        if destination.move:  # a scanner may reuse a moved file's name for its next file
            session.batches.detach(
                batch, [each.id for each in originals if each.path and not each.path.exists()]
            )
