"""Which files a batch will write to its --out folder, and checking beforehand that it may."""

from collections.abc import Collection, Iterable
from pathlib import Path

from queueloop.export.column_types import input_types
from queueloop.export.manifest import ExportManifest
from queueloop.export.overwrite_guard import OutputFolder
from queueloop.export.result_files import OPTIONAL_FORMATS, format_of, result_paths
from queueloop.jobs.spec import Spec
from queueloop.tracker.session import Session

# The file name of each built-in report. That of a user's report is known only once it has run.
BUILT_IN_REPORTS = {
    "documents.xlsx": "queueloop:books.workbook",
    "report.html": "queueloop:books.page",
    "bills.csv": "queueloop:books.bills",
    "report.md": "queueloop:research.markdown",
}


def output_folder(session: Session, batch: str, out: Path, sources: Collection[Path] = ()) -> OutputFolder:
    return OutputFolder(
        out,
        batch,
        sources=sources,
        origins=set(session.batches.origins(batch).values()),
        may_replace=lambda other: session.batches.find(other) is not None,  # it can be exported again
    )


def check_out(
    session: Session,
    batch: str,
    spec: Spec,
    out: Path | None,
    sources: Collection[Path] = (),
    formats: Collection[str] = (),
) -> None:
    """Raises ProtectedFile if the export would overwrite one. Checks only the names known in advance."""
    if out and out.is_dir():
        paths = [*known_outputs(session, batch, spec, out, sources), *result_paths(out, formats)]
        output_folder(session, batch, out, sources).check(paths)


def known_outputs(session: Session, batch: str, spec: Spec, out: Path, sources: Iterable[Path]) -> list[Path]:
    folders = [(out, spec), *((out / child.name, child) for child in spec.children.values())]
    reports = [
        folder / name
        for folder, each in folders
        for name, function in BUILT_IN_REPORTS.items()
        if function in each.job.reports
    ]
    files: list[Path] = []
    # Searching the sources is slow, so do it only if a file of their format could be overwritten.
    if spec.job.tables == "rows" and any((out / f"results.{each}").exists() for each in OPTIONAL_FORMATS):
        for source in sources:
            found = source.rglob("*.*") if source.is_dir() else [source]
            files += [path for path in found if path == source or not path.is_relative_to(out.resolve())]
    return [*result_paths(out, default_formats(session, batch, spec, out, files)), *reports]


def default_formats(
    session: Session, batch: str, spec: Spec, out: Path, new_files: Iterable[Path] = ()
) -> set[str]:
    """Those of the sources, and those that an earlier export left in the folder, which would go stale."""
    files: list[str | Path] = [*session.batches.origins(batch).values(), *new_files]
    of_sources = set(map(format_of, files)) if spec.job.tables == "rows" else set()
    if input_types(session, batch):
        of_sources.add("parquet")
    manifest = ExportManifest.of(out)
    owners = (batch, batch_in_folder(out))
    earlier = {
        each
        for each in OPTIONAL_FORMATS
        if manifest.is_unchanged(name := f"results.{each}") and manifest.files[name].batch in owners
    }
    return earlier | {each for each in OPTIONAL_FORMATS if each in of_sources}


def batch_in_folder(out: Path, name: str = "results.jsonl") -> str | None:
    """The batch whose results this folder holds, or the file of that name in it."""
    written = ExportManifest.of(out).files.get(name)
    return written.batch if written else None


def other_batch_in_folder(batch: str, out: Path) -> str | None:
    """The batch that has since exported its own results to this folder."""
    owner = batch_in_folder(out)
    return owner if owner != batch else None
