"""Validates a job, its models and its sources into a plan for a batch, before anything is queued."""

import datetime
import io
import os
import re
import shutil
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from queueloop.api.selection import Selection, split_selection
from queueloop.core.encoding import AUTO
from queueloop.core.validation import check_batch_name
from queueloop.errors import UsageError
from queueloop.ingest.entries import Entry, ScanEvent
from queueloop.ingest.given_ids import with_given_ids
from queueloop.ingest.identity import PYTHON_ROWS
from queueloop.ingest.python_rows import PythonRows
from queueloop.ingest.sources.bundles import bundle_entries
from queueloop.ingest.sources.piped import save_piped
from queueloop.ingest.sources.scan import check_sources, scan
from queueloop.jobs.job import Job
from queueloop.jobs.job_file import Assignments, JobFile, PythonJob, load_job
from queueloop.jobs.spec import Spec
from queueloop.jobs.spec_builder import make_spec
from queueloop.jobs.templates import render_input, row_values
from queueloop.mailbox.address import Mailbox, check_credentials, is_mailbox, parse_mailbox
from queueloop.models.choice import PREFIXES, UNNAMED, ModelChoice, choose_model
from queueloop.models.keys import missing_key
from queueloop.runtime.blobs import Blobs, digest_of
from queueloop.settings import Settings, settings_file

DEFAULT_OUT = Path("results")
_TEMPLATE_TEST_ROWS = 20


@dataclass(frozen=True)
class BatchPlan:
    batch: str
    job_file: JobFile
    spec: Spec
    sources: list[Path]
    own_paths: list[Path]  # queueloop's own files and folders, which are never items
    mailboxes: list[Mailbox] = field(default_factory=list)
    since: datetime.date | None = None
    default_name: str | None = None  # generated from the job and the sources, if no name was given
    moves: Mapping[str, str] = field(default_factory=dict)  # old path -> new, of the batch's moved files
    selection: Selection = field(default_factory=Selection)  # other batches as sources, and --where
    rows: PythonRows | None = None  # in place of sources
    id_column: str | None = None  # of the tables among the sources

    @property
    def has_mailbox(self) -> bool:
        return bool(self.mailboxes)

    @property
    def origins(self) -> list[Path]:
        if self.rows:
            return [PYTHON_ROWS]
        return [*self.sources, *(mailbox.origin for mailbox in self.mailboxes), *self.selection.origins]

    def named(self, batch: str) -> "BatchPlan":
        return replace(self, batch=batch, own_paths=[*self.own_paths, (DEFAULT_OUT / batch).resolve()])

    def with_model(self, settings: Settings, model: ModelChoice) -> "BatchPlan":
        if model == self.spec.model:
            return self
        return replace(self, spec=make_batch_spec(settings, self.job_file, model))

    def as_sample(self) -> "BatchPlan":
        """A sample is too small for a threshold, so under --escalate-to both models do all its rows."""
        escalation = self.spec.escalation and self.spec.escalation.model_copy(update={"samples_all": True})
        return replace(self, spec=self.spec.model_copy(update={"escalation": escalation}))

    def entries_on_disk(self, paths: Sequence[Path] | None = None) -> Iterator[ScanEvent]:
        job, paths = self.spec.job, paths or self.sources
        if job.folders == "whole":
            return bundle_entries(paths, exclude=self.own_paths, encoding=self.spec.encoding)
        return scan(
            paths,
            split_tables=job.tables != "files",
            exclude=self.own_paths,
            split_lines=job.tables == "lines",
            encoding=self.spec.encoding,
        )

    def entries(self, bookmark_of: Callable[[Path], Any]) -> Iterator[ScanEvent]:
        found = self.rows.entries() if self.rows else self.entries_on_disk()
        yield from with_given_ids(found, self.id_column) if self.id_column else found
        for mailbox in self.mailboxes:
            from queueloop.ingest.sources.imap import mailbox_entries

            yield from mailbox_entries(mailbox, bookmark_of(mailbox.origin), self.since)


def make_plan(
    settings: Settings,
    job: str | PythonJob,
    sources: Sequence[str],
    *,
    rows: PythonRows | None = None,
    id_column: str | None = None,
    name: str | None = None,
    assignments: Assignments,
    outputs: Sequence[Path] = (),
    since: str | None = None,
    where: Sequence[str] = (),
    may_be_empty: bool = False,
) -> BatchPlan:
    """`outputs` are the folders that the command writes to. With `may_be_empty`, a name needs no sources."""
    loaded = load_job(job, settings.options, assignments)
    check_search(loaded.job)
    if rows and rows.count and loaded.job.reads_files:
        raise UsageError(f"The job {loaded.name} reads files, not rows. Give their paths, or a folder.")
    may_be_empty = may_be_empty and name is not None
    if loaded.job.tables == "lines" and not rows and (sources or not may_be_empty or _has_piped_input()):
        sources = _with_standard_input(sources, settings)
    selection, sources = split_selection(loaded.job, sources, where)
    paths = check_sources([source for source in sources if not is_mailbox(source)])
    mailboxes = list(dict.fromkeys(map(parse_mailbox, filter(is_mailbox, sources))))
    if rows and where:
        raise UsageError("`where` chooses rows of a file or a batch. Filter these rows before you give them.")
    if not (paths or mailboxes or rows or selection.batches or may_be_empty):
        raise UsageError("SOURCE: give at least one file, folder or mailbox.")
    if since and not mailboxes:
        raise UsageError("--since goes with a mailbox, such as imaps://user@host/INBOX.")
    for mailbox in mailboxes:
        check_credentials(mailbox)
    for folder in outputs:
        if folder.resolve() in paths:
            raise UsageError(f"{folder} is also a source. Write to another folder, such as one inside it.")
    if name is not None:
        check_batch_name(name)
    Blobs(settings.blob_location, "")  # refuses a URL that cannot be used
    # Exclude only folders that hold an export: the user may have sources in a folder called `results`.
    earlier = [path.parent for path in DEFAULT_OUT.glob("*/summary.json")]
    own = [settings.home, Path(settings.blob_location), *outputs, *earlier, loaded.path, settings_file()]
    origins = [PYTHON_ROWS] if rows else [*paths, *(mailbox.origin for mailbox in mailboxes)]
    batch = name or _default_name(loaded, origins, selection)
    own_paths = [path.resolve() for path in (*own, DEFAULT_OUT / batch) if path]
    plan = BatchPlan(
        batch,
        loaded,
        make_batch_spec(settings, loaded, model_of(settings)),
        paths,
        own_paths,
        mailboxes,
        _parse_since(since) if since else None,
        None if name else batch,
        selection=selection,
        rows=rows,
        id_column=id_column,
    )
    check_input_template(plan.spec.job, rows.entries_so_far() if rows else plan.entries_on_disk())
    if id_column:
        deque(with_given_ids(plan.entries_on_disk(), id_column), maxlen=0)
    return plan


def make_batch_spec(settings: Settings, loaded: JobFile, model: ModelChoice) -> Spec:
    """The job's spec, with what `retry` needs to read its file again."""
    written = load_job(str(loaded.path), {}, Assignments()).job.options if loaded.path else {}
    return make_spec(settings, loaded, model).model_copy(
        update={
            "file": loaded.path and str(loaded.path.resolve()),
            "set_options": [name for name in written if loaded.job.options[name] != written[name]],
            "server": model.base_url if model.name == UNNAMED else None,
            "encoding": None if settings.encoding == AUTO else settings.encoding,
        }
    )


def model_of(settings: Settings) -> ModelChoice:
    return choose_model(
        settings.model,
        settings.base_url,
        settings.price,
        context_tokens=settings.context_tokens,
        vision=settings.vision,
    )


def retry_model_from(spec: Spec, settings: Settings, flags: Mapping[str, Any]) -> ModelChoice | None:
    """The model that `retry` was told to use. A bare name stays on the batch's server."""
    name, base_url, price = (flags.get(flag) for flag in ("model", "base_url", "price"))
    if not (name or base_url):
        if price:
            raise UsageError("--price goes with --model here. To change the batch's price, run it again.")
        return None
    text = name or ""
    names_provider = text.partition(":")[0] in (*PREFIXES, "local", "none") or text.endswith(".gguf")
    if not base_url and not names_provider and spec.model.provider == "compatible":
        base_url = spec.model.base_url
    model = choose_model(
        name, base_url, price, context_tokens=settings.context_tokens, vision=settings.vision
    )
    if model.pricing == "unknown" and spec.model.pricing == "priced":
        raise UsageError(
            f"The batch's cost ceiling needs the price of {model.label}. Give it with --price IN,OUT."
        )
    return model


def check_keys(*models: ModelChoice | None) -> None:
    for model in models:
        if model and (problem := missing_key(model)):
            raise UsageError(problem)


def _parse_since(text: str) -> datetime.date:
    try:
        if days := re.fullmatch(r"(\d+)d", text):
            return datetime.date.today() - datetime.timedelta(int(days[1]))
        return datetime.date.fromisoformat(text)
    except (ValueError, OverflowError):
        raise UsageError("--since takes a date such as 2026-01-31, or days such as 30d.") from None


def check_search(job: Job) -> None:
    if job.search_sources:
        from queueloop.ingest.search_index.index_builder import check_search_sources  # slow to import

        check_search_sources(job.search_sources)
    elif job.loop == "research" and job.tables == "lines" and not (job.tools or job.mcp or job.fetch):
        raise UsageError("Say what to search, with --set search=DIR or the name of an earlier batch.")


def _has_piped_input() -> bool:
    stream = sys.stdin and not sys.stdin.isatty() and sys.stdin.buffer
    return isinstance(stream, io.BufferedReader) and bool(stream.peek(1))


def _with_standard_input(sources: Sequence[str], settings: Settings) -> list[str]:
    if not sources and sys.stdin and not sys.stdin.isatty():
        sources = ["-"]
    return [
        str(save_piped(sys.stdin.buffer, settings.home)) if each == "-" else each
        for each in dict.fromkeys(sources)
    ]


def check_input_template(job: Job, entries: Iterable[ScanEvent]) -> None:
    """Fails if the `input` template cannot be rendered for any of the first rows."""
    errors = []
    if job.input is None or job.reads_files:
        return
    for entry in islice(entries, _TEMPLATE_TEST_ROWS):
        if isinstance(entry, Entry) and not entry.error:
            try:
                if entry.row is not None:
                    render_input(job.input, entry.source, job.options, row_values(entry.row))
                return
            except ValueError as error:
                errors.append(f"input: it cannot be filled in for {entry.source}: {error}")
    if errors:
        raise UsageError(errors[0])


def check_runnable(spec: Spec) -> None:
    """Checks API keys and MCP programs. Only for a command that starts its worker on this machine."""
    check_keys(*spec.models)
    for name, server in spec.job.mcp.items():
        command = server.command or "python"
        program = str(Path(spec.folder or "", command)) if "/" in command else command
        if command not in ("python", "python3") and "PATH" not in server.env and not shutil.which(program):
            raise UsageError(f"mcp.{name}.command: there is no program {command}.")


def _default_name(loaded: JobFile, sources: Sequence[Path], selection: Selection) -> str:
    sources, where = [*sources, *selection.origins], map(str, selection.where.conditions)
    job = loaded.path.resolve() if loaded.path else loaded.name
    parts: list[str | Path] = [job, *sorted(sources), *loaded.job.search_sources, *where]
    suffix = digest_of(b"\0".join(map(os.fsencode, parts)))[:6]
    words = map(slug, (loaded.name, min(sources).stem))
    return "-".join(filter(None, dict.fromkeys((*words, suffix))))


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-")[:30]
