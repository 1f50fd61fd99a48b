"""Remembering a batch's output folders, so that later commands refresh them even after they have moved."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import structlog

from queueloop.errors import UsageError
from queueloop.export.out_folder import batch_in_folder, check_out, other_batch_in_folder, output_folder
from queueloop.export.result_files import FORMATS, format_of
from queueloop.jobs.spec import Spec
from queueloop.tracker.session import Session

log = structlog.get_logger()


@dataclass(frozen=True)
class Destination:
    out: Path | None = None
    file_to: Path | None = None
    move: bool = False
    formats: tuple[str, ...] = ()  # to write in `out`, besides those that it gets anyway
    file: Path | None = None  # one file of results, in the format of its suffix


def destination_at(
    out: Path | None, formats: Sequence[str] = (), file_to: Path | None = None, move: bool = False
) -> Destination:
    """`out` is a folder, unless it ends like a file of results, as `sorted.parquet` does."""
    if unknown := [each for each in formats if each not in FORMATS]:
        raise UsageError(f"--format: give {', '.join(FORMATS[:-1])} or {FORMATS[-1]}, not {unknown[0]!r}.")
    if not (out and format_of(out)) or os.path.isdir(out):  # noqa: PTH112
        return Destination(out, file_to, move, tuple(formats))
    if other := [each for each in formats if each != format_of(out)]:
        raise UsageError(f"--format {other[0]} does not go with --out {out.name}. Give --out a folder.")
    return Destination(None, file_to, move, file=out)


def check_unprotected(
    session: Session, batch: str, spec: Spec, destination: Destination, sources: Sequence[Path] = ()
) -> None:
    """Raises ProtectedFile if an export to there would overwrite one."""
    check_out(session, batch, spec, destination.out, sources, destination.formats)
    if file := destination.file:
        output_folder(session, batch, file.parent, sources).check([file])


def remember_destination(session: Session, batch: str, destination: Destination) -> None:
    """Stores it so that `answer`, `correct` and `retry` refresh the same folders."""
    home = session.own_home
    stored: dict[str, Any] = {"move": destination.move, "home": home and str(home)}
    stored["formats"] = destination.formats
    for name, path in (
        ("out", destination.out),
        ("file_to", destination.file_to),
        ("file", destination.file),
    ):
        if path:
            stored[name] = str(path := path.absolute())
            stored[f"{name}_within"] = str(next(filter(os.path.isdir, path.parents), path))
    session.batches.set_field(batch, "destination", json.dumps(stored))


def remembered_destination(session: Session, batch: str) -> Destination:
    return _locate(session, batch, _stored(session, batch))


def refreshed_destination(session: Session, batch: str) -> Destination:
    """The last run's destination, minus any folder that is gone or now holds another batch's results."""
    stored = _stored(session, batch)
    last = _locate(session, batch, stored)
    out, file_to, file = last.out, last.file_to, last.file
    has_out_moved = out != _path(stored, "out")
    if out and not has_out_moved and _is_gone(stored, "out"):
        advice = "It has moved, or its disk is not mounted. Run the batch again, or use `queueloop export`."
        log.warning("export_not_refreshed", batch=batch, folder=str(out), advice=advice)
        out = None
    if out and (other := other_batch_in_folder(batch, out)):
        advice = f"It now holds the results of {other}. Use `queueloop export` with another --out."
        log.warning("export_not_refreshed", batch=batch, folder=str(out), advice=advice)
        out = None
    # Filing also needs to know where the sources are now, which only a run finds out.
    if file_to and (has_out_moved or _has_home_moved(session, stored) or _is_gone(stored, "file_to")):
        advice = "The batch's folders have moved. Run the batch again, which files what is left."
        log.warning("documents_not_filed", batch=batch, folder=str(file_to), advice=advice)
        file_to = None
    is_taken = file and batch_in_folder(file.parent, file.name) not in (batch, None)
    if file and (is_taken or _has_home_moved(session, stored) or _is_gone(stored, "file")):
        advice = "It has moved, or holds the results of another batch. Use `queueloop export`."
        log.warning("export_not_refreshed", batch=batch, file=str(file), advice=advice)
        file = None
    return replace(last, out=out, file_to=file_to, file=file)


def remember_matches_folder(session: Session, batch: str, out: Path) -> None:
    session.batches.set_field(batch, "matches_out", json.dumps(str(out.resolve())))


def matches_folder(session: Session, batch: str) -> Path | None:
    """Where `match` last wrote, if that folder still holds this batch's results."""
    stored = session.batches.state(batch).fields.get("matches_out")
    out = Path(json.loads(stored)) if stored else None
    return out if out and batch_in_folder(out) == batch else None


def _locate(session: Session, batch: str, stored: dict[str, Any]) -> Destination:
    if out := _path(stored, "out"):
        candidates = _candidate_folders(session, stored, out)
        out = next((folder for folder in candidates if batch_in_folder(folder) == batch), out)
    formats = tuple(stored.get("formats", ()))
    return Destination(
        out, _path(stored, "file_to"), stored.get("move", False), formats, _path(stored, "file")
    )


def _candidate_folders(session: Session, stored: dict[str, Any], out: Path) -> Iterator[Path]:
    """Where `out` may be now: at the same path relative to a moved home, or under the working folder."""
    if _has_home_moved(session, stored):
        yield (session.settings.home.resolve() / os.path.relpath(out.resolve(), stored["home"])).resolve()
    if not os.path.isdir(out):  # noqa: PTH112 (Path.is_dir raises where permission is missing)
        with suppress(OSError):  # the working folder may be gone too
            yield from (Path.cwd().joinpath(*out.parts[start:]) for start in range(1, len(out.parts) + 1))


def _is_gone(stored: dict[str, Any], name: str) -> bool:
    """Whether its parent is missing. A deleted folder is recreated, but a missing parent suggests a move."""
    return not os.path.isdir(stored.get(f"{name}_within") or Path(stored[name]).parent)  # noqa: PTH112


def _has_home_moved(session: Session, stored: dict[str, Any]) -> bool:
    return bool(stored.get("home")) and session.own_home not in (None, _path(stored, "home"))


def _stored(session: Session, batch: str) -> dict[str, Any]:
    return dict(json.loads(session.batches.state(batch).fields.get("destination", "{}")))


def _path(stored: dict[str, Any], name: str) -> Path | None:
    return Path(stored[name]) if stored.get(name) else None
