"""Prints the report at the end of a run: a short table, where the results are, and what to do next."""

import contextlib
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from itertools import islice
from pathlib import Path
from typing import Any

from click import echo

from queueloop.api import exports
from queueloop.api.accepting import is_unchecked
from queueloop.api.projection import project
from queueloop.api.runs import RunResult
from queueloop.cli.advice import advice_on_failure, advice_on_stop, counts_line
from queueloop.cli.escalation_view import start_line
from queueloop.cli.projection_report import report_projection
from queueloop.cli.route_report import route_lines
from queueloop.cli.tables import show_table
from queueloop.cli.text import command, model_name
from queueloop.core.formatting import counted, printable
from queueloop.core.results import Row, Summary, numbered
from queueloop.errors import BatchStop
from queueloop.export.destinations import Destination
from queueloop.export.reports import counts_in_sums
from queueloop.ingest.producer import ScanReport
from queueloop.jobs.job import Overview
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_MAX_OVERVIEW_ROWS = 50
_MAX_PLAIN_ROWS = 10
_MAX_LISTED = 20
_STATUS = {"needs_review": "to review"}


def report_start(batch: str, spec: Spec, moves: Mapping[str, str] | None = None) -> None:
    """Names the model, since a batch keeps the last one that it was given and the user may not expect it."""
    label = (spec.retry_model or spec.model).label
    on_need = ", and loads it only if an item needs it" if label == "local" and spec.job.propose else ""
    echo(printable(f"{batch} uses {model_name(label)}{on_need}."))
    if spec.batch_api:
        echo("The Batch API can take a day. You can press Ctrl-C, and run this again later.")
    if spec.escalation:
        echo(start_line(spec.escalation))
    if notice := _unchecked_notice(spec):
        echo(notice, err=True)
    if moves:
        echo(f"Following {counted(len(moves), 'moved file')} that the batch knew under another path.")


def _unchecked_notice(spec: Spec) -> str | None:
    """What to say at the start if no check will judge the local model's answers."""
    # A plain specialist is a part of the job that names it, and is judged by that job's checks.
    plain = {each.job for job in spec.all_jobs for each in job.specialists.values() if each.is_plain}
    for job in (spec, *(child for name, child in spec.children.items() if name not in plain)):
        models = (job.model, job.fallback, *job.role_models.values())
        models = (job.escalation.model,) if job.escalation else models
        if not job.job.checks and any(model and model.provider == "local" for model in models):
            name = "This job" if job is spec else f"The job {job.name}"
            return (
                f"{name} has no checks, and the local model is often wrong, so its answers will wait for "
                "your review. --model NAME brings a better model."
            )
    return None


def report_run(session: Session, run: RunResult, *, only: str | None = None, batch_api: bool = False) -> None:
    """`only` is the id of the one item that the command was about. `batch_api` is for a projection."""
    summary = run.summary
    with contextlib.suppress(BatchStop), session.connection.short_retries():  # the cause is printed below
        _report_items(session, summary, only)
    echo(f"{printable(summary.batch)}: {counts_line(summary)}")
    with contextlib.suppress(BatchStop), session.connection.short_retries():
        for line in route_lines(session, summary):
            echo(line)
    if run.scanned:
        report_scan(run.scanned.report)
        is_empty = not (summary.total or run.scanned.report.deleted)
        if is_empty and not summary.stopped_by and not run.outcome.interrupted:
            echo("The sources hold no items.")
    report_export(run.exported, run.destination)
    if run.exported.problem:
        echo(f"The results could not be written: {printable(run.exported.problem)}", err=True)
    if run.delivered.to:
        echo(printable(f"The digest went to {', '.join(run.delivered.to)}."))
    for problem in run.delivered.problems:
        echo(f"{printable(problem)} The next digest tells of these items again.", err=True)
    if summary.outdated:
        echo(
            f"{counted(summary.outdated, 'item')} outdated: the job or model has changed since. "
            "Add --redo-outdated to `run` to do them again."
        )
    if run.scanned and run.scanned.population is not None and summary.total and not summary.left:
        report_projection(project(session, summary, run.scanned.population, batch_api=batch_api), batch_api)
    elif run.scanned and summary.enqueuing and not (run.outcome.interrupted or summary.stopped_by):
        echo("Another producer has not finished filling this batch, so it is not done.", err=True)
    if run.outcome.interrupted:
        echo("Interrupted. Nothing is lost: run the same command again to continue.", err=True)
    elif summary.stopped_by:
        echo(advice_on_stop(summary), err=True)


def report_scan(report: ScanReport) -> None:
    for note in report.notes:
        echo(printable(note), err=note.startswith("Warning"))
    if report.superseded:
        echo(f"Set aside {counted(report.superseded, 'item')} whose file or row was edited or removed.")
    if report.deleted:
        echo(f"Left out {counted(report.deleted, 'deleted item')}. `queueloop readmit` lets them in again.")
    if report.problem:
        echo(printable(report.problem), err=True)
    for folder in report.replaced:
        echo(printable(f"{folder} is empty, and is not the folder that held the files. Is its disk mounted?"))
    for skipped in report.skipped[:_MAX_LISTED]:
        echo(f"{printable(skipped.source)} waits for a later run: {skipped.reason}.")
    if len(report.skipped) > _MAX_LISTED:
        echo(f"So do {len(report.skipped) - _MAX_LISTED} more files.")


def report_export(exported: exports.Exported, destination: Destination) -> None:
    if destination.file and destination.file in exported.files:
        echo(printable(f"Results are in {_relative_to_cwd(destination.file)}"))
    if destination.out and (files := [path for path in exported.files if path != destination.file]):
        names = ", ".join(os.path.relpath(path, destination.out) for path in files)
        echo(printable(f"Results are in {_relative_to_cwd(destination.out)}: {names}"))
    for notice in exported.notices:
        echo(printable(notice))
    if (filing := exported.filing) and destination.file_to:
        folder = printable(str(_relative_to_cwd(destination.file_to)))
        echo(f"Filed {counted(filing.filed, 'document')} in {folder}; {filing.unchanged} were there already.")
        for problem in filing.problems:
            echo(printable(problem), err=True)


def _relative_to_cwd(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _report_items(session: Session, summary: Summary, only: str | None) -> None:
    batch, versions = summary.batch, JobVersions(session, summary.batch)
    spec = versions.present

    def rows(set_name: str, limit: int | None) -> list[Row]:
        records = (record for record in session.batches.items(batch, set_name) if only in (None, record.id))
        records = (record for record in records if not (set_name == "order" and record.is_given))
        return _first_rows(records, limit)

    overview = spec.job.overview
    limit = _MAX_OVERVIEW_ROWS if overview else _MAX_PLAIN_ROWS
    if only and (record := session.batches.item(batch, only)) and record.is_given and not record.superseded:
        echo(printable(f"{record.source}: {' '.join(record.json('given_result')['notes'])}"))
    if shown := rows("order", limit):
        for job in dict.fromkeys(row.job for row in shown if row.job in (None, *spec.children)):
            columns = Overview(columns=list(spec.of(job).fields)[:4])
            _report_table(
                [row for row in shown if row.job == job], spec.of(job), spec.of(job).job.overview or columns
            )
        if not only and summary.total > len(shown) == limit:
            echo(f"... and {summary.total - len(shown):,} more.")
        echo()
    if overview and overview.sum and not only:
        own = (
            r
            for r in session.batches.items(batch)
            if not (r.job or r.is_given or versions.is_of_another_job(r))
        )
        _report_sums((record.to_row() for record in own), spec, overview)
    to_review = rows("needs_review", _MAX_LISTED)
    unchecked = {
        r.id for r in islice(session.batches.items(batch, "needs_review"), _MAX_LISTED) if is_unchecked(r)
    }
    if unchecked and not only:
        to_review = [row for row in to_review if row.id not in unchecked]
        echo(
            f"The local model's answers wait for review. Read them, then: {command('accept', batch, '--all')}"
        )
    _report_open_items(summary, to_review, rows("failed", _MAX_LISTED), only)


def report_questions(session: Session, summary: Summary) -> None:
    to_review = _first_rows(session.batches.items(summary.batch, "needs_review"), _MAX_LISTED)
    _report_open_items(replace(summary, failed=0), to_review, [], None)


def _first_rows(records: Iterable[ItemRecord], limit: int | None) -> list[Row]:
    """In the input's order."""
    return [record.to_row() for record in sorted(islice(records, limit), key=lambda r: r.count("place"))]


def _status_of(row: Row, counts: Callable[[dict[str, Any]], bool]) -> str:
    if row.status == "completed" and row.result and not counts(row.result):
        return "not counted"
    return _STATUS.get(row.status, row.status)


def _report_table(rows: list[Row], spec: Spec, overview: Overview) -> None:
    counts = counts_in_sums(spec)
    cells = (
        [
            printable(row.source, limit=60),
            _status_of(row, counts),
            *(printable((row.result or {}).get(column), limit=40) for column in overview.columns),
        ]
        for row in rows
    )
    header = [column.replace("_", " ") for column in overview.columns]
    show_table(["source", "status", *header], cells, right=[(overview.sum or "").replace("_", " ")])


def _report_sums(rows: Iterable[Row], spec: Spec, overview: Overview) -> None:
    counts, field, by = counts_in_sums(spec), overview.sum or "", overview.by
    sums: dict[str, Decimal] = defaultdict(Decimal)
    items: Counter[str] = Counter()
    left_out = 0
    for row in rows:
        try:
            if row.status == "completed" and row.result and counts(row.result):
                amount, group = Decimal(str(row.result.get(field))), printable(row.result.get(by or ""))
                sums[group] += amount - Decimal(str(row.result.get(overview.less or "") or 0))
                items[group] += 1
                continue
        except InvalidOperation:
            pass
        left_out += 1
    if sums:
        cells = ([group or "unknown", items[group], f"{total:,f}"] for group, total in sorted(sums.items()))
        show_table([by or "", "items", field], cells, right=["items", field])
        if left_out:
            echo(f"Not in these sums: {counted(left_out, 'item')} (not completed, or not to be counted).")
        echo()


def _report_open_items(summary: Summary, to_review: list[Row], failed: list[Row], only: str | None) -> None:
    batch = summary.batch
    for row in to_review:
        for question in row.questions:
            options = " | ".join(numbered(printable(option, limit=120) for option in question.options))
            text = printable(question.text, limit=600)
            echo(f"To review: {printable(row.source)}: {text}{options and f' [{options}]'}")
        echo(f"    {command('answer', batch, row.id)} ANSWER{'  # to the first' * (len(row.questions) > 1)}")
    if summary.needs_review > 1 or any(row.questions[1:] for row in to_review):
        echo(f"Go through all the questions with: {command('review', batch)}")
    given_up = Counter(
        row.error.kind for row in failed if row.error and row.error.kind in ("cancelled", "dismissed")
    )
    for row in failed:
        if row.error and row.error.kind not in given_up:
            echo(printable(f"Failed ({row.error.kind}): {row.source}: {row.error.message}", limit=700))
            echo(f"    {advice_on_failure(batch, row.id, row.error.kind)}")
    for kind in given_up:
        echo(f"Some items were {kind}. To work on them after all: {command('retry', batch, '--kind', kind)}")
    if not only and summary.failed > len(failed):
        echo(f"{summary.failed - len(failed):,} more failed; results.csv gives each cause.")
    if to_review or failed:
        echo()
