"""What a batch writes to its --out folder, and whether it may."""

from collections.abc import Collection, Iterable
from pathlib import Path

from queueloop.export.files import result_paths
from queueloop.export.ownership import OutputFolder
from queueloop.export.record import Record
from queueloop.jobs.spec import Spec
from queueloop.tracker.session import Session

# What a user's report will be called is not known before it has run.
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
    """Refuses an export that would meet a protected file, as far as its files' names are known."""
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
    # A walk of the sources is worth its time only if a workbook is there to be replaced.
    if spec.job.tables == "rows" and (out / "results.xlsx").exists():
        for source in sources:
            found = source.rglob("*.[xX][lL][sS][xX]") if source.is_dir() else [source]
            files += [str(path) for path in found if path == source or not path.is_relative_to(out.resolve())]
    return [*result_paths(out, xlsx=reads_workbooks(spec, files)), *reports]


def reads_workbooks(spec: Spec, files: Iterable[str]) -> bool:
    return spec.job.tables == "rows" and any(path.lower().endswith(".xlsx") for path in files)


def holder_of(out: Path) -> str | None:
    """The batch whose results this folder holds."""
    written = Record.of(out).files.get("results.jsonl")
    return written.batch if written else None


def other_holder(batch: str, out: Path) -> str | None:
    """The batch that has since exported its own results to this folder."""
    holder = holder_of(out)
    return holder if holder != batch else None
