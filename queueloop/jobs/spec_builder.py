"""Turning a job's file into the spec that a batch stores, with the jobs and models that it names."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from queueloop.core.formatting import shortened
from queueloop.core.masking import masked
from queueloop.errors import UsageError
from queueloop.jobs.code_digests import digests_here
from queueloop.jobs.inspection import Inspection, inspect_job
from queueloop.jobs.job import PLAIN, Job
from queueloop.jobs.job_file import Assignments, JobFile, built_in_jobs, load_job
from queueloop.jobs.spec import Spec, Specialist
from queueloop.jobs.templates import render
from queueloop.loop.prompt_texts import prompt_text
from queueloop.models.availability import check_not_retired, check_priced
from queueloop.models.batch_api.types import has_batch_api
from queueloop.models.choice import ModelChoice, choose_model
from queueloop.runtime.isolation import IsolatedFailure, Isolation, Scope
from queueloop.settings import Settings

_IMPORT_TIMEOUT_SECONDS = 120
_MAX_JOBS = 50
_INHERITED_KEYS = (
    "options",
    "tools",
    "mcp",
    "fetch",
    "memory",
    "limits",
    "fallback_model",
    "fallback_price",
    "model_settings",
)
_MAX_LOCAL_ANSWER = 300  # characters; unbounded, the local model may write until its call times out

Inspect = Callable[[Settings, JobFile, str | None], Inspection]  # given the job's folder

_inspections: dict[tuple[str, str | None], Inspection] = {}


def make_spec(
    settings: Settings, loaded: JobFile, model: ModelChoice, inspect: Inspect | None = None
) -> Spec:
    check_not_retired(model)
    _check_routes(settings, loaded.job, model)
    builder = _SpecBuilder(settings, model, loaded.job, inspect or _inspection)
    return builder.spec(loaded, None).model_copy(update={"children": builder.children})


class _SpecBuilder:
    """Collects all child jobs, however deep, in one flat mapping. That lets a job name itself as a child."""

    def __init__(self, settings: Settings, model: ModelChoice, top: Job, inspect: Inspect) -> None:
        self.children: dict[str, Spec] = {}
        self._settings = settings
        self._model = model
        self._top = top
        self._inspect = inspect
        self._files: dict[str, JobFile] = {}

    def spec(self, loaded: JobFile, key: str | None) -> Spec:
        job, model = loaded.job, self._model
        _check_model_suffices(job, model)
        given = self._settings.model_dump(exclude_none=True)
        check_priced(given, model)
        fallback = _named_model("fallback_", job.fallback_model, job.fallback_price, model)
        roles = {
            name: chosen
            for name, role in job.peers.items()
            if (chosen := _named_model(f"roles.{name}.", role.model, role.price, model))
        }
        check_priced(given, fallback, *roles.values())
        folder = str(loaded.folder.resolve()) if loaded.folder else None
        inspection = self._inspect(self._settings, loaded, folder)
        for name in job.children:
            if self._add_child("children", loaded, name).job.children:
                raise UsageError(f"children: {name} has children of its own, and jobs nest one deep.")
        return Spec(
            name=loaded.name,
            job=job,
            folder=folder,
            code=inspection.code,
            files=inspection.files,
            has_keyed_tool=inspection.has_keyed_tool,
            script=loaded.script and loaded.script.digest,
            instructions=_instructions(job),
            result_schema=inspection.result_schema,
            model=model,
            fallback=fallback,
            role_models=roles,
            batch_api=bool(self._settings.batch_api),
            pack=self._settings.pack or 1,
            specialists={name: self._specialist(loaded, key, name, does) for name, does in job.team.items()},
        )

    def _specialist(self, loaded: JobFile, key: str | None, name: str, does: str) -> Specialist:
        if name != PLAIN:
            child = self._add_child("specialists", loaded, name)
            return Specialist(
                job=name, does=does or shortened(" ".join(_instructions(child.job).split()), 300)
            )
        own = f"{key}/{PLAIN}" if key else PLAIN
        answer = {"type": "string"} | (
            {"maxLength": _MAX_LOCAL_ANSWER} if self._model.provider == "local" else {}
        )
        output = {"type": "object", "properties": {"answer": answer}, "required": ["answer"]}
        job = Job(instructions=prompt_text("plain_specialist"), output=output)
        job = job.model_copy(update={field: getattr(loaded.job, field) for field in _INHERITED_KEYS})
        self.children[own] = self.spec(replace(loaded, job=job, name=PLAIN), own)
        return Specialist(job=own, does=does or prompt_text("plain_specialist_does"), is_plain=True)

    def _add_child(self, key: str, parent: JobFile, name: str) -> JobFile:
        location = parent.folder / name if parent.folder and name not in built_in_jobs() else name
        try:
            child = load_job(str(location), self._settings.options, Assignments())
            if known := self._files.get(name):
                if (known.path and known.path.resolve()) != (child.path and child.path.resolve()):
                    raise UsageError(f"two different jobs are called {name}. Rename one.")
                return known
            if len(self._files) == _MAX_JOBS:
                raise UsageError(f"a batch may use {_MAX_JOBS} jobs.")
            self._files[name] = child = replace(child, job=self._within_top_limits(child.job))
            self.children[name] = self.spec(child, name)
        except UsageError as error:
            raise UsageError(f"{key}: {error}") from error
        return child

    def _within_top_limits(self, job: Job) -> Job:
        least = {
            name: min(getattr(each.limits, name) for each in (job, self._top))
            for name in ("depth", "fan_out")
        }
        return job.model_copy(update={"limits": job.limits.model_copy(update=least)})


def _instructions(job: Job) -> str:
    try:
        return render(job.instructions, {"options": job.options})
    except ValueError as error:
        raise UsageError(
            f"instructions: {error}. Only `options` is known here; an item's values go in `input`."
        ) from error


def _check_model_suffices(job: Job, model: ModelChoice) -> None:
    if model.provider != "none":
        return
    if job.loop in ("research", "collaborate") or (job.loop == "orchestrate" and not job.plan):
        needs = "a job with `plan`" if job.loop == "orchestrate" else "another kind of loop"
        raise UsageError(f"--model none needs {needs}; `loop: {job.loop}` cannot work without a model.")
    if not job.propose:
        raise UsageError(
            "--model none needs a job with `propose`; this one has nothing to work with but a model."
        )


def _check_routes(settings: Settings, job: Job, model: ModelChoice) -> None:
    packs = (settings.pack or 1) > 1
    if (packs or settings.batch_api) and job.loop != "task":
        raise UsageError(f"{'--pack' if packs else '--batch-api'} does not go with `loop: {job.loop}`.")
    if settings.batch_api and not has_batch_api(model):
        raise UsageError(f"--batch-api needs a model of OpenAI, Anthropic or Google, not {model.label}.")
    if packs and job.has_tools:
        raise UsageError("--pack needs a job without tools, since each row makes calls of its own.")
    if packs and model.provider in ("none", "local"):
        raise UsageError("--pack needs a model that is named with --model. The local one would mix rows up.")


def _named_model(prefix: str, name: str | None, price: str | None, model: ModelChoice) -> ModelChoice | None:
    key, price_key = f"{prefix}model", f"{prefix}price"  # the job file's keys, for messages
    if name is None or model.provider == "none":
        return None
    # A job file must not send documents to a server that the user did not choose, so reuse `base_url`.
    try:
        named = choose_model(name, model.base_url, price)
        if model.provider == "local" and named.provider not in ("local", "ollama", "none"):
            return None
        check_not_retired(named)
    except UsageError as error:
        message = re.sub("--model:?", lambda _: f"{key}:", str(error), count=1)
        raise UsageError(message.replace("--price", f"{price_key}:", 1)) from error
    if named.provider == "none":
        raise UsageError(f"{key}: name a model, or leave the key out.")
    if named.pricing == "unknown" and (model.pricing == "priced" or named.needs_price):
        raise UsageError(f"{price_key}: the cost ceiling needs the price of {named.label}, as IN,OUT.")
    return named


def _inspection(settings: Settings, loaded: JobFile, folder: str | None) -> Inspection:
    """It takes a process, so it is done again only when the job's code, schema or options have changed."""
    key = loaded.job.model_dump_json(exclude={"instructions", "input", "limits", "model_settings"}), folder
    # A job file's module may build its schema from other files, which no digest covers.
    may_have_changed = loaded.path and isinstance(loaded.job.output, str) and loaded.job.has_own_code
    known = None if may_have_changed else _inspections.get(key)
    if not (known and digests_here(known.files, folder) == known.files):
        # In a thread of its own, because the caller's may have an event loop running, as in a notebook.
        with ThreadPoolExecutor(1) as thread:
            known = _inspections[key] = thread.submit(
                asyncio.run, _inspect(settings, loaded, folder)
            ).result()
    return known


async def _inspect(settings: Settings, loaded: JobFile, folder: str | None) -> Inspection:
    isolation = Isolation(processes=1, memory_mb=settings.process_memory_mb)
    function = f"{inspect_job.__module__}:{inspect_job.__name__}"
    try:
        if not loaded.job.has_own_code:  # a second process would only repeat the imports
            return inspect_job(loaded.job, None)
        inspection: Inspection = await isolation.call(
            function, loaded.job, folder, timeout=_IMPORT_TIMEOUT_SECONDS, scope=Scope(folder)
        )
    except (UsageError, IsolatedFailure) as error:
        raise UsageError(f"{loaded.path or loaded.name}: {masked(str(error))}") from error
    finally:
        await isolation.close()
    return inspection
