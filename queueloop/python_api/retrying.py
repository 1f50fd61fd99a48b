"""`Batch.retry`, which takes a script's code as it is now, as the command takes an edit of the job file."""

from collections.abc import Collection, Mapping
from typing import Any

from queueloop.api import exports, manage
from queueloop.api.configure import adjust_batch
from queueloop.api.job_reload import spec_with_job
from queueloop.api.plan import check_keys, retry_model_from
from queueloop.api.work import has_standing_worker
from queueloop.errors import UsageError
from queueloop.jobs.job_file import Assignments, JobFile, PythonJob, load_job
from queueloop.jobs.versions import stored_spec
from queueloop.models import availability
from queueloop.settings import Settings
from queueloop.tracker.session import Session


class JobCode:
    """Holds each version of a script's code that a batch has run with, so that workers can be sent it."""

    def __init__(self, job: PythonJob | None, *loaded: JobFile) -> None:
        self.job = job
        self._loaded = list(loaded)

    def load(self, settings: Settings, options: Mapping[str, Any]) -> JobFile:
        assert self.job
        self._loaded.append(load_job(self.job, settings.options, Assignments(values=options)))
        return self._loaded[-1]


def retry_failed(
    session: Session, batch: str, code: JobCode, kinds: Collection[str], options: Mapping[str, Any]
) -> None:
    settings, spec = session.settings, stored_spec(session, batch)
    flags = {
        name: getattr(settings, name) for name in options.keys() - {"progress"} if options[name] is not None
    }
    model = retry_model_from(spec, settings, flags)
    models = [model] if model else spec.models
    availability.check_not_retired(*models)
    availability.check_priced(set(flags), *models, stored=not model)
    exports.check_refresh(session, batch)
    if not has_standing_worker(session, batch):
        check_keys(*models)
    if code.job and (spec.script or not (spec.file or set(code.job.keys) == {"extends"})):
        if (declared := code.load(settings, {})).name != spec.name:
            raise UsageError(f"The batch {batch} is of another job ({spec.name}).")
        kept = {name: value for name, value in spec.job.options.items() if name in declared.job.options}
        edited = spec_with_job(session, batch, spec, code.load(settings, kept))
        adjust_batch(session, batch, edit=lambda _: edited)
    manage.retry(session, batch, kinds, model, set(flags))
