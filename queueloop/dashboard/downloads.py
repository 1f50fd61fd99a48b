"""Generates a batch's export files on request, for download."""

import asyncio
import os
import shutil
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from queueloop.api import exports
from queueloop.api.books import open_books
from queueloop.api.settling import settle
from queueloop.core.progress import Watcher
from queueloop.core.results import Export
from queueloop.errors import NotFound, QueueloopError
from queueloop.export.column_types import column_types
from queueloop.export.destinations import Destination
from queueloop.export.manifest import MANIFEST_NAME
from queueloop.export.out_folder import BUILT_IN_REPORTS
from queueloop.export.reports import write_reports
from queueloop.export.result_files import write_result_file, write_summary
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import batch_rows, stored_spec
from queueloop.runtime.isolation import IsolatedFailure, Isolation
from queueloop.settings import Settings
from queueloop.tracker.session import Session, open_session

_ARCHIVE_NAME = "all.zip"
_EXPORT_SECONDS = 3600
_STANDARD_EXPORTS = ("results.csv", "results.xlsx", "results.parquet", "results.jsonl", "summary.json")
_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".jsonl": "application/x-ndjson",
    ".md": "text/markdown",
    ".parquet": "application/vnd.apache.parquet",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    size: int
    file: BinaryIO  # open and already unlinked; the caller closes it


def names(session: Session, batch: str) -> list[str]:
    return _names(stored_spec(session, batch))


def download(session: Session, batch: str, name: str) -> Download:
    """Uses a temporary folder, so the batch's exports and the time for `export --new` stay unchanged."""
    spec = stored_spec(session, batch)
    if name not in (known := _names(spec)):
        raise NotFound(f"There is no export named {name[:100]!r}. There are: {', '.join(known)}.")
    settle(session, batch, Watcher())
    try:
        with tempfile.TemporaryDirectory(prefix="queueloop-") as folder:
            file = _write(session, batch, spec, name, Path(folder, "out")).open("rb")
    except OSError as error:
        raise QueueloopError(f"Cannot write {name} to a temporary folder: {error.strerror}.") from error
    return Download(name, _MEDIA_TYPES[Path(name).suffix], os.fstat(file.fileno()).st_size, file)


def _names(spec: Spec) -> list[str]:
    reports = [name for name, function in BUILT_IN_REPORTS.items() if function in spec.job.reports]
    return [*_STANDARD_EXPORTS, *reports, _ARCHIVE_NAME]


def _write(session: Session, batch: str, spec: Spec, name: str, out: Path) -> Path:
    summary = session.batches.state(batch).summary
    whole = Export(out, summary, spec.job.options, partial(batch_rows, session, batch))
    out.mkdir()
    if name == _ARCHIVE_NAME:
        asyncio.run(_export_in_subprocess(session.settings, batch, out))
        (out / MANIFEST_NAME).unlink()
        return Path(shutil.make_archive(str(out), "zip", out))
    if name in BUILT_IN_REPORTS:
        _, own = next(exports.job_exports(session, summary, out, open_books(session, batch)))
        write_reports(spec, None, own, [BUILT_IN_REPORTS[name]])
    elif name == "summary.json":
        write_summary(whole)
    else:
        write_result_file(whole, out / name, column_types(session, batch))
    return out / name


async def _export_in_subprocess(settings: Settings, batch: str, out: Path) -> None:
    """A job's report code may hang or crash, which must not take the server down."""
    isolation = Isolation(processes=1, memory_mb=settings.process_memory_mb)
    try:
        await isolation.call(f"{__name__}:_export", settings, batch, out, timeout=_EXPORT_SECONDS)
    except IsolatedFailure as failure:
        raise QueueloopError(f"Cannot write {_ARCHIVE_NAME}. {failure}") from failure
    finally:
        await isolation.close()


def _export(settings: Settings, batch: str, out: Path) -> None:
    with open_session(settings) as session:
        exports.export(session, session.batches.state(batch).summary, Destination(out))
