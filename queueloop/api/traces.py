"""An item's trace, and the full outputs that it refers to."""

from dataclasses import asdict
from functools import cache, partial
from typing import Any

from queueloop.api.manage import find_item
from queueloop.errors import NotFound
from queueloop.jobs.versions import JobVersions
from queueloop.loop.trace import outputs_in, read_trace
from queueloop.tools.outputs import incomplete_notes
from queueloop.tracker.session import Session


def trace_of(session: Session, batch: str, item: str) -> dict[str, Any]:
    """The item's row of the results, with its steps and the answers that it was given."""
    record = find_item(session, batch, item)
    steps = read_trace(
        session.batches.journal(batch, record.id), cache(partial(session.batches.shared_text, batch))
    )
    answers = [
        {"question": given["question"]["text"], "answer": given["text"]}
        for given in record.json("answers") or ()
    ]
    return asdict(JobVersions(session, batch).row(record)) | {
        "answers": answers,
        "trace": steps,
        "trace_dropped": "pruned" in record.fields,
    }


def pick_step(trace: dict[str, Any], label: str) -> dict[str, Any]:
    """Finds a step that called a model. `label` is ATTEMPT.STEP, or STEP for its latest attempt."""
    asked = {f"{step['attempt']}.{step['step']}": step for step in trace["trace"] if step["input"]}
    found = [step for name, step in asked.items() if label in (name, name.partition(".")[2])]
    if not found:
        raise NotFound(f"No model was asked in a step {label}. It was in: {', '.join(asked) or 'none'}.")
    return dict(found[-1])


def full_output(session: Session, batch: str, item: str, ref: str) -> tuple[str, list[str]]:
    """The whole stored text of one tool output, and notes on what it lacks."""
    journal = session.batches.journal(batch, find_item(session, batch, item).id)
    outputs = {found: output for found, _, output in outputs_in(journal)}
    if ref not in outputs:
        raise NotFound(f"The item has no output {ref!r}. It has: {', '.join(sorted(outputs)) or 'none'}.")
    output = outputs[ref]
    try:
        text = session.blobs(batch).get(output.blob).decode() if output.blob else output.head
    except FileNotFoundError as error:
        raise NotFound(
            f"The output {ref} is not in the blob store at {session.settings.blob_location}."
        ) from error
    return text, incomplete_notes(output)
