"""`queueloop review`: answering open questions interactively in the terminal."""

import click

from queueloop.api import accepting, manage, questions, runs
from queueloop.cli.progress import showing_progress
from queueloop.cli.run_report import report_run, report_start
from queueloop.cli.text import printable
from queueloop.core.formatting import counted
from queueloop.errors import UsageError
from queueloop.jobs.versions import JobVersions
from queueloop.loop.endings import ACCEPT
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_HELP = "Type an answer or an option's number. FIELD=VALUE corrects, Enter skips; also /dismiss and /quit."
_ACCEPT_ALL = "/accept-all"


def review_batches(session: Session, batches: list[str]) -> int:
    waiting = [batch for batch in batches if session.batches.state(batch).summary.needs_review]
    click.echo(_HELP if waiting else "There are no open questions.")
    status = 0
    for batch in waiting:
        review = _Review(session, batch)
        status = max(status, review.run())
        if review.has_quit:
            break
    return status


class _Review:
    def __init__(self, session: Session, batch: str) -> None:
        self.has_quit = False
        self._session = session
        self._batch = batch
        self._versions = JobVersions(session, batch)
        self._origins = session.batches.origins(batch)
        self._skipped: set[str] = set()
        self._has_changed = False  # in this round

    def run(self) -> int:
        """Works in rounds, since an answer can raise a further question or resolve another item's."""
        failures = self._session.batches.state(self._batch).failures_ever
        finished = None
        while not self.has_quit and self._round():
            if finished is None:
                report_start(self._batch, self._versions.present)
            with showing_progress() as watcher:
                finished = runs.finish_work(self._session, self._batch, watcher, failures)
            if finished.exit_status > 1:
                break
        if finished is None:
            return 0
        click.echo()
        report_run(self._session, finished)
        return finished.exit_status

    def _round(self) -> bool:
        records = [
            r for r in self._session.batches.items(self._batch, "needs_review") if r.id not in self._skipped
        ]
        self._has_changed = False
        try:
            for number, listed in enumerate(sorted(records, key=lambda record: record.count("place")), 1):
                record = self._session.batches.item(self._batch, listed.id)
                if record and record.status == "needs_review":  # an earlier answer may have reopened it
                    self._show_question(record, f"{number} of {len(records)}")
                    self._has_changed = self._prompt_for_answer(record) or self._has_changed
        except click.Abort:  # /quit, Ctrl-C or the end of the input
            self.has_quit = True
        return self._has_changed

    def _show_question(self, record: ItemRecord, count: str) -> None:
        row, overview = record.to_row(), self._versions.spec_of(record).job.overview
        where = self._origins[record.origin]
        click.secho(printable(f"\n[{count}] {row.source}  ({where})"), bold=True)
        result = row.result or row.input or {}
        for field in overview.columns if overview else list(result)[:8]:
            click.echo(f"  {printable(field)}: {printable(result.get(field), limit=200)}")
        click.echo(printable(row.question, lines=True))
        for number, option in enumerate(row.options, 1):
            click.echo(f"  {number}) {printable(option)}")
        if accepting.is_unchecked(record):
            click.echo(
                f"  {_ACCEPT_ALL} accepts all the local model's unchecked answers, but none that you skipped."
            )

    def _accept_all(self, shown: ItemRecord) -> bool:
        """Returns whether the item that is shown was among them."""
        records = self._session.batches.items(self._batch, "needs_review")
        count = accepting.accept_unchecked(
            self._session, self._batch, (r for r in records if r.id not in self._skipped)
        )
        click.echo(f"Accepted {counted(count, 'item')}.")
        self._has_changed |= count > 0
        return accepting.is_unchecked(shown)

    def _prompt_for_answer(self, record: ItemRecord) -> bool:
        options = record.to_row().options
        numbered = {str(number): option for number, option in enumerate(options, 1)}
        fields = self._versions.spec_of(record).writable_fields
        while True:
            text = click.prompt("Answer", default="", show_default=False).strip()
            field, equals, value = text.partition("=")
            try:
                if not text:
                    self._skipped.add(record.id)
                    return False
                if text == "/quit":
                    raise click.Abort
                if text == _ACCEPT_ALL:
                    if not self._accept_all(record):
                        continue
                elif accepting.is_unchecked(record) and numbered.get(text, text).lower() == ACCEPT:
                    accepting.accept_named(self._session, self._batch, [record])
                elif text == "/dismiss":
                    manage.dismiss(self._session, self._batch, record.id)
                elif equals and field.strip() in fields:
                    questions.correct(self._session, self._batch, record.id, {field.strip(): value})
                else:
                    questions.answer(self._session, self._batch, record.id, numbered.get(text, text))
            except UsageError as error:
                click.echo(printable(str(error)), err=True)
            else:
                return True
