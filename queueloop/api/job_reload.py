"""Reloads a batch's job file, so that `retry` picks up edits."""

from pathlib import Path

import structlog

from queueloop.api.plan import make_batch_spec
from queueloop.api.search_indexes import indexed_spec
from queueloop.jobs.escalation import with_escalation
from queueloop.jobs.job_file import Assignments, JobFile, load_job
from queueloop.jobs.spec import Spec
from queueloop.tracker.session import Session

log = structlog.get_logger()


def reloaded_spec(session: Session, batch: str, stored: Spec) -> Spec:
    """Keeps the user's options. Without the file, or with code in a script, returns `stored`."""
    if stored.script or not (file := _file_of(stored)):
        if stored.file and not stored.script:
            advice = "The job is used as it was stored. To take an edit, first `run` the moved file."
            log.warning("job_file_not_found", batch=batch, file=stored.file, advice=advice)
        return stored
    declared = load_job(str(file), {}, Assignments()).job.options
    names = stored.job.options if stored.set_options is None else stored.set_options
    values = {name: stored.job.options[name] for name in names if name in declared}
    return spec_with_job(session, batch, stored, load_job(str(file), {}, Assignments(values=values)))


def spec_with_job(session: Session, batch: str, stored: Spec, loaded: JobFile) -> Spec:
    """Keeps the batch's model and routes."""
    routes = {"batch_api": stored.batch_api, "pack": stored.pack}
    spec = make_batch_spec(session.settings.model_copy(update=routes), loaded, stored.model)
    job = spec.job.model_copy(update={"memory": spec.memory_after(stored)})
    kept = {name: getattr(stored, name) for name in ("lineage", "server", "encoding")}
    spec = with_escalation(spec.model_copy(update={"job": job, **kept}), stored.escalation)
    return indexed_spec(session, batch, spec, exclude=[session.settings.home], refresh=False)


def _file_of(spec: Spec) -> Path | None:
    """A spec in format 2 has no `file`, so the path is guessed from its folder and name."""
    folder = spec.folder if spec.set_options is None else None
    guesses = [Path(folder, spec.name + ending) for ending in (".yaml", ".yml")] if folder else []
    return next((path for path in ([Path(spec.file)] if spec.file else guesses) if path.is_file()), None)
