"""`queueloop review`: answering open questions interactively in the terminal."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import click

from queueloop.api import accepting, manage, questions, runs
from queueloop.api.progress import showing_progress
from queueloop.cli.run_report import report_run, report_start
from queueloop.core.formatting import counted, printable
from queueloop.core.job_api import Answer, Question
from queueloop.core.results import numbered
from queueloop.errors import UsageError
from queueloop.export.item_webhook import listen_for_items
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


@dataclass
class _Replies:
    """What has been typed for one item."""

    answers: list[Answer] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    is_settled: bool = False  # the item was accepted or dismissed


class _Review:
    def __init__(self, session: Session, batch: str) -> None:
        self.has_quit = False
        self._session = session
        self._batch = batch
        self._versions = JobVersions(session, batch)
        self._origins = session.batches.origins(batch)
        self._skipped: set[tuple[str, str]] = set()  # an item's id, and a question's text
        self._has_changed = False  # in this round

    def run(self) -> int:
        """Works in rounds, since an answer can raise a further question or resolve another item's."""
        failures = self._session.batches.state(self._batch).failures_ever
        listen_for_items(self._session, self._batch)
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
        records = list(self._open_items())
        self._has_changed = False
        answered: set[str] = set()
        try:
            for number, listed in enumerate(sorted(records, key=lambda record: record.count("place")), 1):
                record = self._session.batches.item(self._batch, listed.id)
                # An earlier answer may have reopened it, or may settle it once the workers have seen that.
                if record and record.status == "needs_review" and self._group_of(record) not in answered:
                    self._show_item(record, f"{number} of {len(records)}")
                    self._take_answers(record)
                    now = self._session.batches.item(self._batch, record.id)
                    if (
                        (group := self._group_of(record))
                        and now
                        and now.json("answers") != record.json("answers")
                    ):
                        answered.add(group)
        except click.Abort:  # /quit, Ctrl-C or the end of the input
            self.has_quit = True
        return self._has_changed

    def _group_of(self, record: ItemRecord) -> str | None:
        field = self._versions.spec_of(record).job.related_by
        value = (record.to_row().result or {}).get(field) if field else None
        return value if isinstance(value, str) else None

    def _open_items(self) -> Iterator[ItemRecord]:
        """Those with a question that has not been skipped."""
        for record in self._session.batches.items(self._batch, "needs_review"):
            if any(
                (record.id, asked.text) not in self._skipped for asked in accepting.open_questions(record)
            ):
                yield record

    def _show_item(self, record: ItemRecord, count: str) -> None:
        row, overview = record.to_row(), self._versions.spec_of(record).job.overview
        where = "" if record.is_given else f"  ({self._origins[record.origin]})"
        click.secho(printable(f"\n[{count}] {row.source}{where}"), bold=True)
        result = row.result or row.input or {}
        for name in [] if record.is_given else overview.columns if overview else list(result)[:8]:
            click.echo(f"  {printable(name)}: {printable(result.get(name), limit=200)}")
        for number, question in enumerate(row.questions, 1):
            title = f"Question {number} of {len(row.questions)}: " if row.questions[1:] else ""
            click.echo(title + printable(question.text, lines=True))
            for option in numbered(question.options):
                click.echo(f"  {printable(option)}")
        if accepting.is_unchecked(record):
            click.echo(
                f"  {_ACCEPT_ALL} accepts all the local model's unchecked answers, but none that you skipped."
            )

    def _take_answers(self, record: ItemRecord) -> None:
        asked, replies = accepting.open_questions(record), _Replies()
        try:
            for number, question in enumerate(asked, 1):
                about = f" ({printable(question.field)})" if question.field else ""
                prompt = f"Answer to question {number}{about}" if asked[1:] else "Answer"
                if not replies.is_settled and question.field not in replies.values:
                    self._prompt(prompt, record, question, replies)
        finally:  # quitting keeps what has been typed
            self._give(record, replies)

    def _prompt(self, prompt: str, record: ItemRecord, question: Question, replies: _Replies) -> None:
        while text := click.prompt(prompt, default="", show_default=False).strip():
            try:
                if self._take(text, record, question, replies):
                    return
            except UsageError as error:
                click.echo(printable(str(error)), err=True)
        self._skipped.add((record.id, question.text))

    def _take(self, text: str, record: ItemRecord, question: Question, replies: _Replies) -> bool:
        """Returns whether the question is dealt with."""
        session, batch = self._session, self._batch
        name, equals, value = (part.strip() for part in text.partition("="))
        if text == "/quit":
            raise click.Abort
        if text == _ACCEPT_ALL:
            replies.is_settled = self._accept_all(record)
            return replies.is_settled
        if text == "/dismiss":
            manage.dismiss(session, batch, record.id)
            replies.is_settled = True
        elif equals and name in self._versions.spec_of(record).writable_fields:
            questions.check(session, batch, record, [], {name: value})
            replies.values[name] = value
        elif (answer := questions.answer_to(question, text)).text == ACCEPT and accepting.is_unchecked(
            record
        ):
            accepting.accept_named(session, batch, [record])
            replies.is_settled = True
        else:
            questions.check(session, batch, record, [answer], {})
            replies.answers.append(answer)
        return True

    def _give(self, record: ItemRecord, replies: _Replies) -> None:
        if replies.is_settled:
            self._has_changed = True
        elif replies.answers or replies.values:
            self._has_changed = True  # also if it is refused, so that the next round shows the item as it is
            try:
                questions.give(self._session, self._batch, record, replies.answers, replies.values)
            except UsageError as error:
                click.echo(printable(str(error)), err=True)

    def _accept_all(self, shown: ItemRecord) -> bool:
        """Returns whether the item that is shown was among them."""
        count = accepting.accept_unchecked(self._session, self._batch, self._open_items())
        click.echo(f"Accepted {counted(count, 'item')}.")
        self._has_changed |= count > 0
        return accepting.is_unchecked(shown)
