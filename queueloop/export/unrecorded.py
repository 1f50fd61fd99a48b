"""Recognising an export that has no record: one of an earlier release, or a copy without hidden files."""

import csv
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from queueloop.core.formatting import as_text

_SUMMARY_KEYS = {"batch", "total", "completed", "failed", "needs_review", "pending", "running", "stopped_by"}
_KNOWN = (
    "results.*",
    "summary.json",
    "documents.xlsx",
    "bills.csv",
    "bills-part-*.csv",
    "report.html",
    "report.md",
    "digest.html",
    "digest.txt",
)
_LARGEST_SUMMARY = 2**20
_SECONDS, _SECONDS_AN_ITEM = 30, 0.005  # how far from summary.json in time an export's files lie
_FAULTS = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error, BadZipFile)


@dataclass(frozen=True)
class Unrecorded:
    batch: str
    start: float
    end: float

    def was_written_with(self, path: Path) -> bool:
        return self.start <= path.stat().st_mtime <= self.end

    def may_hold_report(self, path: Path) -> bool:
        """A job's own report can have any name and content, so only its time tells."""
        return not any(map(path.match, _KNOWN)) and self.was_written_with(path)


def recognise(folder: Path) -> tuple[Unrecorded | None, list[Path]]:
    """The export in a folder, and those of its files that show no sign of an edit."""
    summary, export = folder / "summary.json", None
    with suppress(*_FAULTS):
        if summary.is_file() and (facts := summary.stat()).st_size < _LARGEST_SUMMARY:
            values = json.loads(summary.read_bytes())
            if values.keys() >= _SUMMARY_KEYS:
                spread = _SECONDS + _SECONDS_AN_ITEM * values["total"]
                export = Unrecorded(str(values["batch"]), facts.st_mtime - spread, facts.st_mtime + spread)
    paths = _passing(lambda path: _is_digest(path, export), folder / "digest.html", folder / "digest.txt")
    if export:
        paths += _passing(lambda _: True, summary)
        paths += _passing(_is_result, folder / "results.jsonl", folder / "results.csv")
        paths += _passing(_is_workbook, folder / "results.xlsx")
        for within in ("", "*/"):  # a child's reports
            paths += _passing(_is_workbook, *folder.glob(within + "documents.xlsx"))
            bills = (*folder.glob(within + "bills.csv"), *folder.glob(within + "bills-part-*.csv"))
            paths += _passing(partial(_is_bills, export=export), *bills)
            pages = (*folder.glob(within + "report.html"), *folder.glob(within + "report.md"))
            paths += _passing(partial(_is_page, export=export), *pages)
    return export, paths


def _passing(test: Callable[[Path], bool], *paths: Path) -> list[Path]:
    passed = []
    for path in paths:
        with suppress(*_FAULTS):
            if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK) and test(path):
                passed.append(path)
    return passed


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**16)


def _is_bills(path: Path, export: Unrecorded) -> bool:
    return _opening(path).startswith(b"*ContactName,EmailAddress,") and export.was_written_with(path)


def _is_page(path: Path, export: Unrecorded) -> bool:
    """Each has the batch's name as its title."""
    text, batch = _opening(path).decode(errors="replace"), re.escape(export.batch)
    title = rf"# {batch}\n" if path.suffix == ".md" else rf"(?s)\s*<!doctype html>.*?<title>[^<]*{batch}"
    return bool(re.match(title, text.replace("\\", ""))) and export.was_written_with(path)


def _is_digest(path: Path, export: Unrecorded | None) -> bool:
    """They are written as a pair: after the results, or with the cause of a run that failed."""
    page, text = path.with_suffix(".html"), path.with_suffix(".txt")
    if not (page.is_file() and text.is_file()):
        return False
    if path.stat().st_mtime > min(page.stat().st_mtime, text.stat().st_mtime) + _SECONDS:
        return False
    return b'<p id="queueloop-cause"' in _opening(page) or bool(export and path.stat().st_mtime <= export.end)


def _is_workbook(path: Path) -> bool:
    """Ours is streamed, so it cannot state a sheet's size, as every editor does on saving."""
    with ZipFile(path) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
        opening = sheet.read(4096)
    return b"<dimension" not in opening and b'state="frozen"' in opening


def _is_result(path: Path) -> bool:
    """The two files hold the same rows. If they do not, the one that is newer than summary.json is edited."""
    pair = (path.with_suffix(".jsonl"), path.with_suffix(".csv"))
    exported = path.with_name("summary.json").stat().st_mtime
    later = [each for each in pair if each.is_file() and each.stat().st_mtime > exported]
    # One of them may be gone, or have a cell that is too long for the reader.
    with suppress(OSError, csv.Error):
        if (agree := _agree(*pair)) or not later:  # the times of a copy say nothing
            return agree
    marks = b'"attempts": ' if path.suffix == ".jsonl" else b"incomplete,"
    with path.open("rb") as file:
        return path not in later and marks in file.readline()


def _agree(jsonl: Path, table: Path) -> bool:
    with (
        suppress(ValueError, LookupError, TypeError, AttributeError),
        jsonl.open("rb") as lines,
        table.open(encoding="utf-8-sig", newline="") as file,
    ):
        rows = csv.reader(file)
        width = len(next(rows, ()))
        return all(
            len(cells) == width and _holds(cells, json.loads(line))
            for line, cells in zip(lines, rows, strict=True)
        )
    return False


def _holds(cells: list[str], record: dict[str, Any]) -> bool:
    def texts(*values: object) -> set[str]:
        return {
            as_text(each).encode(errors="backslashreplace").decode().replace("'", "") for each in values
        } - {""}

    data = texts(*(record.get("input") or {}).values(), *(record["result"] or {}).values())
    data |= texts(record["id"], record["source"], record["status"], record["question"])
    more = texts(*cells) - data - texts(*map(record.get, ("model", "job_version", "outdated")))
    derived = bool(record["error"]) + bool(record["incomplete"]) + (record["cost"] is not None)
    return data <= texts(*cells) and len(more) <= derived
