"""Builds the search indexes of a batch's research jobs, and stores them as blobs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from queueloop.api.plan import BatchPlan
from queueloop.core.progress import OnProgress
from queueloop.jobs.spec import Spec, StoredIndex
from queueloop.tracker.session import Session


def with_indexes(session: Session, plan: BatchPlan, on_progress: OnProgress | None = None) -> BatchPlan:
    exclude = [*plan.own_paths, *(path for path in plan.sources if path.is_file())]
    spec = indexed_spec(session, plan.batch, plan.spec, exclude=exclude, on_progress=on_progress)
    return replace(plan, spec=spec)


def indexed_spec(
    session: Session,
    batch: str,
    whole: Spec,
    *,
    exclude: Sequence[Path],
    refresh: bool = True,
    on_progress: OnProgress | None = None,
) -> Spec:
    """Each index is a blob, since workers may not share the producer's disk.

    Without `refresh`, an index that the batch already has is reused.
    """
    if not any(spec.job.search_sources for spec in whole.all_jobs):
        return whole
    from queueloop.ingest.search_index.index_builder import build_index  # slow to import

    blobs, state = session.blobs(batch), session.batches.find(batch)
    before = Spec.model_validate_json(state.fields["spec"]).all_jobs if state else []
    by_places = {tuple(s.job.search_sources): s.index for s in before if s.index and blobs.has(s.index.blob)}
    known = {index.content: index for index in by_places.values()}

    def indexed(spec: Spec) -> Spec:
        if not (search_sources := spec.job.search_sources):
            return spec
        if not refresh and tuple(search_sources) in by_places:
            return spec.model_copy(update={"index": by_places[tuple(search_sources)]})
        file, content = build_index(
            session,
            search_sources,
            exclude=exclude,
            encoding=whole.encoding,
            on_progress=on_progress,
            for_batch=batch,
        )
        if content not in known:
            known[content] = StoredIndex(blob=blobs.put(file), content=content)
        return spec.model_copy(update={"index": known[content]})

    children = {name: indexed(child) for name, child in whole.children.items()}
    return indexed(whole).model_copy(update={"children": children})
