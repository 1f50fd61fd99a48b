"""Finds the existing batch that a command continues, and the settings that it inherits from that batch."""

import os
import re
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from queueloop.api.configure import has_home_moved, is_same_job
from queueloop.api.moved_files import MoveFinder, Moves, is_within
from queueloop.api.plan import BatchPlan, slug
from queueloop.api.row_batches import batch_for_rows
from queueloop.api.selection import WHERE_FIELD
from queueloop.ingest.identity import BATCHES, PYTHON_ROWS, UPLOADS
from queueloop.jobs.escalation import chosen_escalation, with_escalation
from queueloop.jobs.spec import Escalation, Spec
from queueloop.models.choice import ModelChoice, parse_price
from queueloop.settings import Settings
from queueloop.tracker.batches import BatchState
from queueloop.tracker.session import Session


@dataclass(frozen=True)
class _Candidate:
    state: BatchState
    spec: Spec
    moves: Moves

    @property
    def name(self) -> str:
        return self.state.summary.batch


def continued_plan(
    session: Session, plan: BatchPlan, *, keeps_model: bool = True, by_version: bool = False
) -> BatchPlan:
    """The plan for the batch that has these sources already, if there is one. Nothing is stored yet.

    With `by_version`, and without a name, each version of the job and each model has a batch of its own.
    """
    if plan.rows and plan.default_name:
        asked = _escalating(session.settings, plan, None)
        name = batch_for_rows(session, asked, plan.rows, by_version=by_version)
        plan = replace(plan.named(name), default_name=None)
    finder = MoveFinder(session, plan)
    first = _find_by_name(session, plan, finder)
    found = [first] if first else _find_by_sources(session, plan, finder)
    if not found:
        plan = _escalating(session.settings, plan, None)
        return plan.named(_free_name(session, plan.default_name)) if plan.default_name else plan
    resumed = _inherit_from(session.settings, plan, found[0], keeps_model)
    # Like its price, a model's escalation stays, so that a forgotten flag lets no unchecked result through.
    is_named_in_full = not keeps_model or (by_version and session.settings.model)
    stays = not is_named_in_full and resumed.spec.model.key == found[0].spec.model.key
    stored = found[0].spec.escalation
    was_only_sampled = stored and stored.samples_all
    resumed = _escalating(session.settings, resumed, stored if stays and not was_only_sampled else None)
    if not (by_version and plan.default_name) or _is_same_version(resumed.spec, found[0].spec):
        return resumed
    for other in _find_by_sources(session, plan, finder):
        if _is_same_version(resumed.spec, other.spec):
            return replace(resumed.named(other.name), moves=other.moves)
    name = _free_name(session, f"{plan.default_name}-{resumed.spec.fingerprint[:6]}")
    return replace(resumed.named(name), moves={})


def _find_by_name(session: Session, plan: BatchPlan, finder: MoveFinder) -> _Candidate | None:
    state = session.batches.find(plan.batch)
    # If the batch's sources have moved, other files at their old paths do not belong to it.
    if state is None or plan.default_name not in (None, state.fields.get("default_name", plan.batch)):
        return None
    return _candidate(session, state, finder)


def _find_by_sources(session: Session, plan: BatchPlan, finder: MoveFinder) -> list[_Candidate]:
    """The batches with a generated name that have this job and these sources, oldest first."""
    if not plan.default_name:
        return []
    pattern = re.compile(rf"{re.escape(slug(plan.spec.name))}.*(^|-)[0-9a-f]{{6}}(-\d+)?")
    states = filter(None, map(session.batches.find, filter(pattern.fullmatch, session.batches.names())))
    found = []
    for state in sorted(states, key=lambda state: state.number("created") or 0):
        is_known = state.fields.get("default_name", state.summary.batch) == plan.default_name
        if is_known or _may_have_moved(session, plan, state):
            each = _candidate(session, state, finder)
            if is_known or each.moves or _has_only_job_moved(session, plan, each):
                found.append(each)
    return found


def _candidate(session: Session, state: BatchState, finder: MoveFinder) -> _Candidate:
    moves = finder.in_batch(state.summary.batch, lambda path: _is_gone(session, state, path))
    return _Candidate(state, Spec.model_validate_json(state.fields["spec"]), moves)


def _may_have_moved(session: Session, plan: BatchPlan, state: BatchState) -> bool:
    """Whether the batch has this job, and each of its paths is either gone or among this command's."""
    spec, here = Spec.model_validate_json(state.fields["spec"]), plan.origins
    search_sources = set(spec.job.search_sources) - set(plan.spec.job.search_sources)
    paths = [path for path in session.batches.origins(state.summary.batch).values() if not _is_upload(path)]
    return (
        spec.name == plan.spec.name
        and state.fields.get(WHERE_FIELD) == plan.selection.stored_where
        and is_same_job(session, state, spec, plan.spec)
        and all(os.path.isabs(place) and _is_gone(session, state, place) for place in search_sources)  # noqa: PTH117
        and all(is_within(path, here) or _is_gone(session, state, path) for path in paths)
    )


def _has_only_job_moved(session: Session, plan: BatchPlan, found: _Candidate) -> bool:
    paths = session.batches.origins(found.name).values()
    spec, state = found.spec, found.state
    left = [
        place
        for place in (spec.folder, *spec.job.search_sources)
        if place and _is_gone(session, state, place)
    ]
    has_moved = (spec.folder, spec.job.search_sources) != (plan.spec.folder, plan.spec.job.search_sources)
    is_file_gone = spec.file is not None and not Path(spec.file).exists()
    return (
        has_moved
        and bool(left or is_file_gone)
        and all(any(is_within(path, [source]) for path in paths) for source in plan.origins)
    )


def _is_upload(path: str) -> bool:
    return is_within(path, [UPLOADS])


def _is_gone(session: Session, state: BatchState, path: str) -> bool:
    """If the home was moved or copied, files count as gone, though the originals may still exist."""
    is_file = not (_is_upload(path) or is_within(path, [Path("/imaps:"), PYTHON_ROWS, BATCHES]))
    return is_file and (has_home_moved(session, state) or not os.path.lexists(path))


def _inherit_from(settings: Settings, plan: BatchPlan, found: _Candidate, keeps_model: bool) -> BatchPlan:
    if keeps_model:
        plan = plan.with_model(settings, _inherited_model(settings, plan.spec.model, found.spec.model))
    if plan.spec.model.key == found.spec.model.key:
        plan = replace(plan, spec=plan.spec.model_copy(update={"server": found.spec.server}))
    if not settings.encoding:  # or a run without --encoding would undo an earlier fix
        plan = replace(plan, spec=plan.spec.model_copy(update={"encoding": found.spec.encoding}))
    return replace(plan.named(found.name), moves=found.moves)


def _escalating(settings: Settings, plan: BatchPlan, stored: Escalation | None) -> BatchPlan:
    return replace(plan, spec=with_escalation(plan.spec, chosen_escalation(settings, plan.spec, stored)))


def _inherited_model(settings: Settings, asked: ModelChoice, stored: ModelChoice) -> ModelChoice:
    """Keeps the batch's model, price and limits, except where a flag or setting gives another."""
    if (settings.model or settings.base_url) and asked.key != stored.key:
        return asked
    changes: dict[str, object] = {"context_tokens": settings.context_tokens, "vision": settings.vision}
    if settings.price and stored.provider not in ("none", "local"):
        changes["price"] = parse_price(settings.price)
    kept = asked if settings.model or settings.base_url else stored
    kept = kept.model_copy(update={name: getattr(stored, name) for name in (*changes, "price")})
    return kept.model_copy(update={name: value for name, value in changes.items() if value is not None})


def _is_same_version(planned: Spec, stored: Spec) -> bool:
    """Ignores the search index: it is not built yet, and new documents do not change the job."""
    return planned.fingerprint == stored.without_indexes().fingerprint


def _free_name(session: Session, wanted: str) -> str:
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if not session.batches.find(name))
