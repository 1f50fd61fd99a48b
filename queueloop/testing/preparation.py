"""A test's job as a spec and its item as an entry, without the user's settings or another process."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from queueloop.api.plan import check_search
from queueloop.core.document import Document
from queueloop.core.paths import displayable
from queueloop.errors import ItemError, UsageError
from queueloop.ingest.entries import Entry
from queueloop.ingest.sources.bundles import bundle_entries
from queueloop.ingest.sources.scan import check_sources, reader_of
from queueloop.jobs.inspection import Inspection, checked_schema
from queueloop.jobs.job import Job
from queueloop.jobs.job_file import JobFile
from queueloop.jobs.spec import Spec, StoredIndex
from queueloop.jobs.spec_builder import make_spec
from queueloop.models.choice import choose_model
from queueloop.python_api.inputs import inputs_of
from queueloop.runtime.blobs import Blobs
from queueloop.settings import Settings
from queueloop.testing.code_runner import InProcessRunner

DEFAULT_SETTINGS = Settings.model_construct(
    home=Path(os.devnull)
)  # the defaults, whatever the environment says
_NEVER_CALLED = "http://localhost"  # with an address, any name is a model, and needs no key or price


def spec_of(loaded: JobFile, model: str, runner: InProcessRunner) -> Spec:
    def inspect(_: Settings, each: JobFile, folder: str | None) -> Inspection:
        if each.job.mcp:
            raise UsageError(f"{each.name}: queueloop.testing cannot run `mcp`, which needs a server.")
        try:
            return Inspection(runner.call_here(partial(checked_schema, each.job), folder))
        except UsageError as error:
            raise UsageError(f"{each.path or each.name}: {error}") from error

    check_search(loaded.job)
    choice = choose_model(model, None if model == "local" else _NEVER_CALLED, "0,0")
    spec = make_spec(DEFAULT_SETTINGS, loaded, choice, inspect)
    return Spec.model_validate_json(spec.model_dump_json())  # as a worker gets it, with options as JSON


def with_indexes(spec: Spec, blobs: Blobs, exclude: Sequence[Path]) -> Spec:
    children = {name: with_indexes(child, blobs, exclude) for name, child in spec.children.items()}
    spec = spec.model_copy(update={"children": children})
    if not (sources := spec.job.search_sources):
        return spec
    if batches := [source for source in sources if not os.path.lexists(source)]:
        raise UsageError(f"search: {batches[0]} is no file or folder, and queueloop.testing has no batches.")
    from queueloop.ingest.search_index.index_builder import index_of_files  # slow to import

    with ThreadPoolExecutor(1) as thread:
        file, content = index_of_files(sources, exclude, lambda *file: thread.submit(_document, *file))
    return spec.model_copy(update={"index": StoredIndex(blob=blobs.put(file), content=content)})


def _document(content: bytes, is_mail: bool) -> Document | str:
    from queueloop.documents.read import read_document  # slow to import

    try:
        return read_document(content, True, is_mail)
    except ItemError as error:
        return error.message


def entry_of(item: object, job: Job) -> Entry:
    """Read as `Job.run([item])` reads it."""
    inputs = inputs_of([item], None, reads_files=job.reads_files)
    if inputs.rows is None:
        found = _entries_at(check_sources(inputs.paths)[0], job)
    elif job.reads_files:
        raise UsageError("The job reads files, not rows. Give a file's path.")
    else:
        while not inputs.is_read:
            inputs.read_some()
        found = list(islice(inputs.rows.entries_so_far(), 2))
    if len(found) != 1:
        what = f"{inputs.paths[0]} holds" if inputs.paths else "That is"
        raise UsageError(f"{what} {'several items' if found else 'no item'}, and queueloop.testing runs one.")
    return found[0]


def _entries_at(path: Path, job: Job) -> list[Entry]:
    """A scan would wait for a second, to see whether a file that the test has just written still grows."""
    if job.folders == "whole":
        return [entry for entry in bundle_entries([path], exclude=()) if isinstance(entry, Entry)]
    if path.is_dir():
        raise UsageError(f"{path} is a folder, and queueloop.testing runs one item. Give a file.")
    source = displayable(path.name)
    try:
        with path.open("rb") as file:
            read = reader_of(
                source, file, split_tables=job.tables != "files", split_lines=job.tables == "lines"
            )
            return list(islice(read(file, source, path, None), 2))
    except ItemError as error:
        return [Entry(source, path, error=error)]
