"""One scheduled run: what `queueloop run` does, in a subprocess of `queueloop worker`."""

import contextlib
import os
import pickle
import re
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from queueloop.api import runs
from queueloop.api.batch_lookup import continued_plan
from queueloop.api.exports import check_destination
from queueloop.api.plan import DEFAULT_OUT, BatchPlan, check_keys, make_plan, model_of
from queueloop.core.logs import configure_logs
from queueloop.core.progress import Watcher
from queueloop.core.tracebacks import explain
from queueloop.core.validation import check_batch_name
from queueloop.errors import BatchStop, UsageError
from queueloop.export.destinations import Destination, destination_at
from queueloop.export.digest_sender import DigestSender
from queueloop.export.digest_targets import parse_targets
from queueloop.ingest.batch_source import PREFIX
from queueloop.jobs.job_file import Assignments, built_in_jobs, load_job
from queueloop.mailbox.address import is_mailbox
from queueloop.scheduler.schedule import Schedule
from queueloop.settings import Settings
from queueloop.tracker.schedules import DueRun
from queueloop.tracker.session import open_session

RunResult = tuple[int, str]  # the exit status that `run` would have, and a line about it
# Flags and arguments in the error messages of `run`, to be replaced by a schedule's keys.
_FLAG = re.compile(r"--([a-z-]+)|^(JOB|SOURCE)")


@dataclass(frozen=True)
class ScheduledRun:
    name: str
    schedule: Schedule
    folder: Path  # that of the settings file
    settings: Settings

    @classmethod
    def of(cls, name: str, schedule: Schedule, folder: Path, settings: Settings) -> "ScheduledRun":
        flags = schedule.flags
        if schedule.model and schedule.model.endswith(".gguf"):
            flags["model"] = str(_resolve(folder, schedule.model))
        return cls(name, schedule, folder, settings.overridden(flags))

    @property
    def destination(self) -> Destination:
        given = (self.schedule.out, self.schedule.file_to)
        out, file_to = (_resolve(self.folder, path) if path else None for path in given)
        asked = destination_at(out, file_to=file_to)
        return replace(asked, out=asked.out or _resolve(self.folder, str(DEFAULT_OUT / self.name)))

    def digest_sender(self) -> DigestSender:
        targets = parse_targets(self.schedule.digest_to, self.settings, self.schedule.sources, self.folder)
        return DigestSender(self.name, self.destination.out, targets)

    def check(self) -> list[str]:
        """Raises UsageError. Returns missing sources, which are no error: a disk may be mounted later."""
        with self._errors_as_settings_keys(None):
            check_batch_name(self.name)
        with self._errors_as_settings_keys("job"):
            load_job(self._job, self.settings.options, Assignments(values=self.schedule.options))
        with self._errors_as_settings_keys("model"):
            check_keys(model_of(self.settings))
        paths = [source for source in self._sources if not (is_mailbox(source) or source.startswith(PREFIX))]
        absent = [source for source in paths if not os.path.exists(source)]  # noqa: PTH110
        with self._errors_as_settings_keys("digest_to"):
            digest_sender = self.digest_sender()
        if not absent:
            with self._errors_as_settings_keys(None):
                self._plan(digest_sender)
        return absent

    def run(self, due_run: DueRun) -> RunResult:
        try:
            digest_sender = self.digest_sender()
            with digest_sender.reporting_failure():
                with self._errors_as_settings_keys(None):
                    plan = self._plan(digest_sender)
                with open_session(self.settings, waits=True) as session:
                    plan = continued_plan(session, plan, keeps_model=False)  # the schedule names the model
                    run = runs.run(
                        session,
                        plan,
                        self.destination,
                        Watcher(),
                        digest_sender=digest_sender,
                        due_run=due_run,
                    )
        except Exception as error:
            status = 2 if isinstance(error, UsageError) else 3 if isinstance(error, BatchStop) else 1
            return status, explain(error)
        problems = (run.summary.stop_message, run.problem, *run.delivered.problems)
        counts = {
            "failed": run.outcome.failed,
            "to review": run.summary.needs_review,
            "left": run.summary.left,
        }
        done = "".join(f", {count:,} {word}" for word, count in counts.items() if count)
        return run.exit_status, " ".join(filter(None, problems)) or f"Done{done}."

    @property
    def _job(self) -> str:
        job = self.schedule.job
        return job if job in built_in_jobs() else str(_resolve(self.folder, job))

    @property
    def _sources(self) -> list[str]:
        given = self.schedule.sources
        return [
            text if "://" in text or text.startswith(PREFIX) else str(_resolve(self.folder, text))
            for text in given
        ]

    def _plan(self, digest_sender: DigestSender) -> BatchPlan:
        destination = self.destination
        outputs = (destination.out, destination.file, destination.file_to, *digest_sender.files)
        plan = make_plan(
            self.settings,
            self._job,
            self._sources,
            name=self.name,
            assignments=Assignments(values=self.schedule.options),
            outputs=[path for path in outputs if path],
            since=self.schedule.since,
            where=self.schedule.where,
        )
        digest_sender.use_plan(plan.batch, plan.spec, plan.sources, destination.out)
        check_keys(*plan.spec.models)
        check_destination(plan.spec, destination)
        return plan

    @contextlib.contextmanager
    def _errors_as_settings_keys(self, key: str | None) -> Iterator[None]:
        """Rewrites a UsageError to name the schedule's key: the one in its message, or else `key`."""
        try:
            yield
        except UsageError as error:
            message = _FLAG.sub(_as_key, str(error).removeprefix("--name: "))
            if re.split("[ :.]", message)[0] in Schedule.model_fields:
                raise UsageError(f"schedules.{self.name}.{message}") from None
            raise UsageError(f"schedules.{self.name}: {f'{key}: ' if key else ''}{message}") from None


def _as_key(flag: re.Match[str]) -> str:
    key = flag[1].replace("-", "_") if flag[1] else {"JOB": "job", "SOURCE": "sources"}[flag[2]]
    return key if key in Schedule.model_fields else flag[0]


def _resolve(folder: Path, path: str) -> Path:
    return folder / os.path.expanduser(path)  # noqa: PTH111 - Path's raises for an unknown user


def main() -> None:
    """The subprocess's entry point. Arguments come on stdin, where other users cannot see their secrets."""
    scheduled, due_run = pickle.load(sys.stdin.buffer)
    configure_logs(scheduled.settings.log_level or "info", terminal=sys.stderr.isatty())
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # keep whatever a job prints out of the pickled result

    def exit_with_parent() -> None:
        while os.read(0, 1):
            pass
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    with output:
        status, message = scheduled.run(due_run)
        pickle.dump((status, message[:2000]), output)
    os._exit(0)  # do not wait for a scan thread that hangs
