"""Which files a batch will write to its --out folder, and checking beforehand that it may."""

from collections.abc import Collection, Iterable
from pathlib import Path

from queueloop.export.manifest import ExportManifest
from queueloop.export.overwrite_guard import OutputFolder
from queueloop.export.result_files import result_paths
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
    session: Session, batch: str, spec: Spec, out: Path | None, sources: Collection[Path] = ()
) -> None:
    """Raises ProtectedFile if the export would overwrite one. Checks only the names known in advance."""
    if out and out.is_dir():
        output_folder(session, batch, out, sources).check(known_outputs(session, batch, spec, out, sources))


def known_outputs(session: Session, batch: str, spec: Spec, out: Path, sources: Iterable[Path]) -> list[Path]:
    folders = [(out, spec), *((out / child.name, child) for child in spec.children.values())]
    reports = [
        folder / name
        for folder, each in folders
        for name, function in BUILT_IN_REPORTS.items()
        if function in each.job.reports
    ]
    files = list(session.batches.origins(batch).values())
    # Searching the sources for workbooks is slow, so do it only if results.xlsx could be overwritten.
    if spec.job.tables == "rows" and (out / "results.xlsx").exists():
        for source in sources:
            found = source.rglob("*.[xX][lL][sS][xX]") if source.is_dir() else [source]
            files += [str(path) for path in found if path == source or not path.is_relative_to(out.resolve())]
    return [*result_paths(out, xlsx=reads_workbooks(spec, files)), *reports]


def reads_workbooks(spec: Spec, files: Iterable[str]) -> bool:
    return spec.job.tables == "rows" and any(path.lower().endswith(".xlsx") for path in files)


def batch_in_folder(out: Path) -> str | None:
    """The batch whose results this folder holds."""
    written = ExportManifest.of(out).files.get("results.jsonl")
    return written.batch if written else None


def other_batch_in_folder(batch: str, out: Path) -> str | None:
    """The batch that has since exported its own results to this folder."""
    owner = batch_in_folder(out)
    return owner if owner != batch else None
