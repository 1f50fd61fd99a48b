"""Composing a run's digest and delivering it to its targets, also when the run failed."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from queueloop.core.paths import real_path
from queueloop.core.results import Digest, Export, Row, Summary
from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop, UsageError
from queueloop.export.digest import default_digest, with_cause_banner, write_digest
from queueloop.export.digest_targets import DIGEST_NAMES, Target, digest_paths
from queueloop.export.manifest import ExportManifest
from queueloop.export.out_folder import known_outputs
from queueloop.export.overwrite_guard import OutputFolder
from queueloop.export.reports import load_job_function
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions, stored_spec
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.session import Session

log = structlog.get_logger()


@dataclass
class DeliveryReport:
    to: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass
class DigestSender:
    """Sends one run's digest. It is created before planning, so that it can report a failure there too."""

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
        own_hashes = self._own_hashes()
        for path in map(real_path, (*self._default_files, *self.files)):
            if path in map(real_path, outputs):
                raise UsageError(f"--digest-to: the results are written to {path}. Give another path.")
            self._output_folder(path, own_hashes).check([path])

    def report(self, session: Session, summary: Summary, problem: str | None = None) -> DeliveryReport:
        """Sends a finished run's digest. Its items are marked as digested only if every target got it."""
        cause = "\n".join(filter(None, (summary.stop_message, problem))) or None
        try:
            with session.connection.short_retries():
                spec, new_items = stored_spec(session, self.batch), _undigested_items(session, self.batch)
            export = Export(
                self.out or Path(), summary, spec.job.options, lambda: self._rows(session, new_items)
            )
            digest, error_message = _compose(spec, export)
        except BatchStop as stop:
            return self.report_failure(cause or session.with_outage_reason(stop).message, summary)
        cause = "\n".join(filter(None, (cause, error_message))) or None
        delivered = self._deliver(digest, cause, summary, has_new_items=bool(new_items))
        if error_message:
            delivered.problems.append(error_message)
        if not delivered.problems:
            with contextlib.suppress(BatchStop):  # if this fails, the next digest repeats the items
                session.batches.mark_digested(self.batch, new_items)
        return delivered

    def report_failure(self, cause: str, summary: Summary | None = None) -> DeliveryReport:
        """Sends only the cause. Items that the run did finish go in the next digest."""
        had_digest = self.out is not None and any(map(ExportManifest.of(self.out).is_unchanged, DIGEST_NAMES))
        if not (self.is_wanted or had_digest):
            return DeliveryReport()
        return self._deliver(
            Digest(f"{self.batch}: the run failed", "", ""), cause, summary, has_new_items=False
        )

    @contextlib.contextmanager
    def reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            with contextlib.suppress(OSError, UsageError):  # the run's own error matters more
                self.report_failure(explain(error))
            raise

    @property
    def _default_files(self) -> list[Path]:
        return digest_paths(self.out) if self.out else []

    def _own_hashes(self) -> set[str]:
        """Hashes of content that may be overwritten without a manifest: nothing, or the digest in `out`."""
        recorded = ExportManifest.of(self.out).files if self.out else {}
        written = (recorded[name].digests or () for name in DIGEST_NAMES if name in recorded)
        return {digest_of(b"")}.union(*written)

    def _output_folder(self, path: Path, own_hashes: set[str]) -> OutputFolder:
        return OutputFolder(path.parent, self.batch, sources=self.sources, own_hashes=own_hashes)

    def _rows(self, session: Session, new_items: dict[str, str]) -> Iterator[Row]:
        versions = JobVersions(session, self.batch)
        for record in session.batches.items(self.batch):
            is_due = record.status == "needs_review" or (record.id in new_items and "ended" in record.fields)
            # A job's own digest knows only that job's fields.
            if is_due and (
                not versions.present.job.digest or versions.is_exported_by(record, versions.present)
            ):
                yield versions.row(record)

    def _deliver(
        self, digest: Digest, cause: str | None, summary: Summary | None, *, has_new_items: bool
    ) -> DeliveryReport:
        digest, delivered = with_cause_banner(cause, digest), DeliveryReport()
        own_hashes = self._own_hashes()
        for target in dict.fromkeys((*self._default_files, *self.targets)):
            try:
                if isinstance(target, Path):
                    folder = self._output_folder(path := real_path(target), own_hashes)
                    folder.check([path])
                    with folder.guarding():
                        write_digest(target, digest, cause, has_new_items=has_new_items)
                else:
                    target.send(digest, summary)
            except Exception as error:  # one failing target must not block the others
                why = explain(error).removesuffix(" Choose another --out.")
                log.error("digest_not_delivered", batch=self.batch, target=str(target), cause=why)
                delivered.problems.append(f"The digest did not reach {target}: {why}")
            else:
                delivered.to.append(str(target))
        return delivered


def _undigested_items(session: Session, batch: str) -> dict[str, str]:
    """The end time of each item not yet in a digest. Items are marked singly, as the clock may go back."""
    return {
        record.id: ended
        for record in session.batches.items(batch)
        if (ended := record.fields.get("ended")) and ended != record.fields.get("digested")
    }


def _compose(spec: Spec, export: Export) -> tuple[Digest, str | None]:
    """The job's own digest or, if that fails, the default digest and the error."""
    if not spec.job.digest:
        return default_digest(export), None
    try:
        digest = load_job_function(spec, spec.job.digest)(export)
    except BatchStop:
        raise
    except Exception as error:  # importing or running the job's code may raise anything
        return default_digest(export), f"The job's digest could not be made: {error}"
    if isinstance(digest, Digest) and all(isinstance(part, str) for part in vars(digest).values()):
        return digest, None
    return default_digest(export), f"{spec.job.digest} must return a Digest of three texts."
