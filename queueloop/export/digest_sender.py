"""Telling a person how a run went, also when it failed."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from queueloop.core.paths import real_path
from queueloop.core.results import Digest, Export, Row, Summary
from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop, UsageError
from queueloop.export.delivery import DIGEST_NAMES, Target, files_in
from queueloop.export.digest import general_digest, led_by, write_digest
from queueloop.export.out_folder import known_outputs
from queueloop.export.ownership import OutputFolder
from queueloop.export.record import Record
from queueloop.export.reports import job_function
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions, stored_spec
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.session import Session

log = structlog.get_logger()


@dataclass
class Delivered:
    to: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass
class DigestSender:
    """Takes one run's digest to its targets. It exists before the plan, since planning can fail too."""

    batch: str
    out: Path | None
    targets: Sequence[Target] = ()
    job_has_digest: bool = False
    sources: Sequence[Path] = ()

    @property
    def is_wanted(self) -> bool:
        return bool(self.targets or (self.job_has_digest and self.out))

    @property
    def files(self) -> list[Path]:
        return [target for target in self.targets if isinstance(target, Path)]

    def use_plan(self, batch: str, spec: Spec, sources: Sequence[Path], out: Path | None) -> None:
        self.batch, self.out, self.sources, self.job_has_digest = batch, out, sources, bool(spec.job.digest)

    def check(self, session: Session, spec: Spec) -> None:
        """Refuses a digest file that could not be written, before the run has cost anything."""
        if not self.is_wanted:
            return
        outputs = known_outputs(session, self.batch, spec, self.out, self.sources) if self.out else []
        copies = self._copies()
        for path in map(real_path, (*self._own_files, *self.files)):
            if path in map(real_path, outputs):
                raise UsageError(f"--digest-to: the results are written to {path}. Give another path.")
            self._folder_of(path, copies).check([path])

    def report(self, session: Session, summary: Summary, problem: str | None = None) -> Delivered:
        """The digest of a run that has ended. Its items count as told only if every target got it."""
        cause = "\n".join(filter(None, (summary.stop_message, problem))) or None
        try:
            with session.connection.impatient():
                spec, news = stored_spec(session, self.batch), _news(session, self.batch)
            export = Export(self.out or Path(), summary, spec.job.options, lambda: self._rows(session, news))
            digest, fault = _compose(spec, export)
        except BatchStop as stop:
            return self.report_failure(cause or session.cause_of(stop).message, summary)
        cause = "\n".join(filter(None, (cause, fault))) or None
        delivered = self._deliver(digest, cause, summary, has_news=bool(news))
        if fault:
            delivered.problems.append(fault)
        if not delivered.problems:
            with contextlib.suppress(BatchStop):  # the next digest then tells of them again
                session.batches.mark_digested(self.batch, news)
        return delivered

    def report_failure(self, cause: str, summary: Summary | None = None) -> Delivered:
        """The cause alone. What the run did finish waits for the next digest."""
        had_digest = self.out is not None and any(map(Record.of(self.out).is_unchanged, DIGEST_NAMES))
        if not (self.is_wanted or had_digest):
            return Delivered()
        return self._deliver(Digest(f"{self.batch}: the run failed", "", ""), cause, summary, has_news=False)

    @contextlib.contextmanager
    def reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            with contextlib.suppress(OSError, UsageError):  # the run's own error matters more
                self.report_failure(explain(error))
            raise

    @property
    def _own_files(self) -> list[Path]:
        return files_in(self.out) if self.out else []

    def _copies(self) -> set[str]:
        """A target without a record is still ours if it is empty, or equal to the digest in `out`."""
        recorded = Record.of(self.out).files if self.out else {}
        written = (recorded[name].digests or () for name in DIGEST_NAMES if name in recorded)
        return {digest_of(b"")}.union(*written)

    def _folder_of(self, path: Path, copies: set[str]) -> OutputFolder:
        return OutputFolder(path.parent, self.batch, sources=self.sources, copies=copies)

    def _rows(self, session: Session, news: dict[str, str]) -> Iterator[Row]:
        versions = JobVersions(session, self.batch)
        for record in session.batches.items(self.batch):
            is_due = record.status == "needs_review" or (record.id in news and "ended" in record.fields)
            # A job's own digest knows only that job's fields.
            if is_due and (
                not versions.present.job.digest or versions.is_exported_by(record, versions.present)
            ):
                yield versions.row(record)

    def _deliver(
        self, digest: Digest, cause: str | None, summary: Summary | None, *, has_news: bool
    ) -> Delivered:
        digest, delivered = led_by(cause, digest), Delivered()
        copies = self._copies()
        for target in dict.fromkeys((*self._own_files, *self.targets)):
            try:
                if isinstance(target, Path):
                    folder = self._folder_of(path := real_path(target), copies)
                    folder.check([path])
                    with folder.guarding():
                        write_digest(target, digest, cause, has_news=has_news)
                else:
                    target.send(digest, summary)
            except Exception as error:  # no target may keep the digest from the next
                why = explain(error).removesuffix(" Choose another --out.")
                log.error("digest_not_delivered", batch=self.batch, target=str(target), cause=why)
                delivered.problems.append(f"The digest did not reach {target}: {why}")
            else:
                delivered.to.append(str(target))
        return delivered


def _news(session: Session, batch: str) -> dict[str, str]:
    """The endings that no digest has told of. Each is marked by itself, as a clock may be set back."""
    return {
        record.id: ended
        for record in session.batches.items(batch)
        if (ended := record.fields.get("ended")) and ended != record.fields.get("digested")
    }


def _compose(spec: Spec, export: Export) -> tuple[Digest, str | None]:
    """The job's digest, or else the general one with what went wrong."""
    if not spec.job.digest:
        return general_digest(export), None
    try:
        digest = job_function(spec, spec.job.digest)(export)
    except BatchStop:
        raise
    except Exception as error:  # the job's own code, also as it is imported
        return general_digest(export), f"The job's digest could not be made: {error}"
    if isinstance(digest, Digest) and all(isinstance(part, str) for part in vars(digest).values()):
        return digest, None
    return general_digest(export), f"{spec.job.digest} must return a Digest of three texts."
