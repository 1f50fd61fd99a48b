"""Recognising an export that has no manifest: one from an earlier release, or a copy without hidden files."""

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

PARQUET_MARK = "queueloop.results"

_MAX_FOOTER_BYTES = 2**26
_SUMMARY_KEYS = {"batch", "total", "completed", "failed", "needs_review", "pending", "running", "stopped_by"}
_REPORTS = ("documents.xlsx", "bills.csv", "bills-part-*.csv", "report.html", "report.md")
_KNOWN_NAMES = ("results.*", "summary.json", "digest.html", "digest.txt", *_REPORTS)
_MAX_SUMMARY_BYTES = 2**20
_SLACK_SECONDS, _SLACK_PER_ITEM = 30, 0.005  # how far an export's mtimes may be from summary.json's
_ERRORS = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error, BadZipFile)


@dataclass(frozen=True)
class DetectedExport:
    batch: str
    start: float
    end: float

    def covers_mtime(self, path: Path) -> bool:
        return self.start <= path.stat().st_mtime <= self.end

    def may_include_report(self, path: Path) -> bool:
        """A job's own report can have any name and content, so only its modification time identifies it."""
        return not any(map(path.match, _KNOWN_NAMES)) and self.covers_mtime(path)


def detect_export(folder: Path) -> tuple[DetectedExport | None, list[Path]]:
    """The export in a folder, and those of its files that show no sign of an edit."""
    summary, export = folder / "summary.json", None
    with suppress(*_ERRORS):
        if summary.is_file() and (stat := summary.stat()).st_size < _MAX_SUMMARY_BYTES:
            values = json.loads(summary.read_bytes())
            if values.keys() >= _SUMMARY_KEYS:
                slack = _SLACK_SECONDS + _SLACK_PER_ITEM * values["total"]
                export = DetectedExport(str(values["batch"]), stat.st_mtime - slack, stat.st_mtime + slack)
    paths = _files_where(lambda path: _is_digest(path, export), folder / "digest.html", folder / "digest.txt")
    if export:
        paths += _files_where(lambda _: True, summary)
        paths += _files_where(_is_result, folder / "results.jsonl", folder / "results.csv")
        paths += _files_where(_is_workbook, folder / "results.xlsx")
        paths += _files_where(partial(_is_parquet, export=export), folder / "results.parquet")
        for within in ("", "*/"):  # a child's reports
            paths += _files_where(_is_workbook, *folder.glob(within + "documents.xlsx"))
            bills = (*folder.glob(within + "bills.csv"), *folder.glob(within + "bills-part-*.csv"))
            paths += _files_where(partial(_is_bills, export=export), *bills)
            pages = (*folder.glob(within + "report.html"), *folder.glob(within + "report.md"))
            paths += _files_where(partial(_is_page, export=export), *pages)
    return export, paths


def _files_where(test: Callable[[Path], bool], *paths: Path) -> list[Path]:
    passed = []
    for path in paths:
        with suppress(*_ERRORS):
            if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK) and test(path):
                passed.append(path)
    return passed


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**16)


def _is_bills(path: Path, export: DetectedExport) -> bool:
    return _head(path).startswith(b"*ContactName,EmailAddress,") and export.covers_mtime(path)


def _is_page(path: Path, export: DetectedExport) -> bool:
    """Each has the batch's name as its title."""
    text, batch = _head(path).decode(errors="replace"), re.escape(export.batch)
    title = rf"# {batch}\n" if path.suffix == ".md" else rf"(?s)\s*<!doctype html>.*?<title>[^<]*{batch}"
    return bool(re.match(title, text.replace("\\", ""))) and export.covers_mtime(path)


def _is_digest(path: Path, export: DetectedExport | None) -> bool:
    """digest.html and digest.txt are written together, after the results or with a failed run's cause."""
    page, text = path.with_suffix(".html"), path.with_suffix(".txt")
    if not (page.is_file() and text.is_file()):
        return False
    if path.stat().st_mtime > min(page.stat().st_mtime, text.stat().st_mtime) + _SLACK_SECONDS:
        return False
    return b'<p id="queueloop-cause"' in _head(page) or bool(export and path.stat().st_mtime <= export.end)


def _is_workbook(path: Path) -> bool:
    """Our workbooks are streamed and so lack <dimension>, which every editor adds on saving."""
    with ZipFile(path) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
        head = sheet.read(4096)
    return b"<dimension" not in head and b'state="frozen"' in head


def _is_parquet(path: Path, export: DetectedExport) -> bool:
    """Our mark is among the footer's keys, which pandas, polars and Spark drop on saving."""
    with path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        length = min(int.from_bytes(file.read(4), "little"), _MAX_FOOTER_BYTES)
        file.seek(-8 - length, os.SEEK_END)
        return PARQUET_MARK.encode() in file.read() and export.covers_mtime(path)


def _is_result(path: Path) -> bool:
    """results.jsonl and results.csv must agree. If not, one newer than summary.json counts as edited."""
    pair = (path.with_suffix(".jsonl"), path.with_suffix(".csv"))
    exported = path.with_name("summary.json").stat().st_mtime
    later = [each for each in pair if each.is_file() and each.stat().st_mtime > exported]
    # One of them may be gone, or have a cell that is too long for the reader.
    with suppress(OSError, csv.Error):
        if (agree := _have_same_rows(*pair)) or not later:  # content first: copying changes mtimes
            return agree
    marks = b'"attempts": ' if path.suffix == ".jsonl" else b"incomplete,"
    with path.open("rb") as file:
        return path not in later and marks in file.readline()


def _have_same_rows(jsonl: Path, table: Path) -> bool:
    with (
        suppress(ValueError, LookupError, TypeError, AttributeError),
        jsonl.open("rb") as lines,
        table.open(encoding="utf-8-sig", newline="") as file,
    ):
        rows = csv.reader(file)
        width = len(next(rows, ()))
        return all(
            len(cells) == width and _row_matches(cells, json.loads(line))
            for line, cells in zip(lines, rows, strict=True)
        )
    return False


def _row_matches(cells: list[str], record: dict[str, Any]) -> bool:
    def texts(*values: object) -> set[str]:
        return {
            as_text(each).encode(errors="backslashreplace").decode().replace("'", "") for each in values
        } - {""}

    data = texts(*(record.get("input") or {}).values(), *(record["result"] or {}).values())
    data |= texts(record["id"], record["source"], record["status"], record["question"])
    more = texts(*cells) - data - texts(*map(record.get, ("model", "job_version", "outdated")))
    derived = bool(record["error"]) + bool(record["incomplete"]) + (record["cost"] is not None)
    return data <= texts(*cells) and len(more) <= derived
