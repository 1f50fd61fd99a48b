"""Running the candidates one after another, under one cost ceiling, and comparing what they give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from queueloop.api import runs
from queueloop.api.expiry import delete_expired
from queueloop.comparison.candidates import Candidate, inputs_of
from queueloop.comparison.deleted_rows import deleted_by_name, readmit_expired
from queueloop.comparison.labelled_table import LabelledRow, LabelledTable, row_key
from queueloop.comparison.outcomes import families, outcome_of
from queueloop.comparison.result import Comparison
from queueloop.comparison.scoring import CandidateRun, RowOutcome, differs, score_runs
from queueloop.comparison.wording import candidate_notes
from queueloop.core.formatting import counted
from queueloop.core.money import NANO, usd
from queueloop.core.progress import Watcher
from queueloop.errors import QueueloopError, UsageError
from queueloop.export.destinations import Destination
from queueloop.tracker.session import Session

_LEFT_OUT = RowOutcome("deleted")


def run_candidates(
    session: Session,
    candidates: Sequence[Candidate],
    table: LabelledTable,
    rows: list[LabelledRow],
    watcher: Watcher,
) -> Comparison:
    is_sample = len(rows) < len(table.labelled)
    rows, done, deletions = _run_all(session, candidates, table, rows, watcher)
    scores, compared = score_runs(rows, done)
    differences, shared_misses = [], []
    for row in compared:
        if differs(candidates[0].table, row):
            differences.append(row)
        elif all(answer.verdict == "wrong" for answer in row.answers.values()):
            shared_misses.append(row)
    notes = [*table.notes, *deletions, *_unnamed_labels(candidates), *_enum_notes(candidates, rows)]
    if is_sample:
        notes.append(f"This is a sample of the {len(table.labelled):,} labelled rows.")
    notes += [note for score in scores for note in candidate_notes(score)]
    return Comparison(table.name, list(table.fields), len(rows), scores, differences, shared_misses, notes)


def _run_all(
    session: Session,
    candidates: Sequence[Candidate],
    table: LabelledTable,
    rows: list[LabelledRow],
    watcher: Watcher,
) -> tuple[list[LabelledRow], list[CandidateRun], list[str]]:
    """Returns the rows that are compared, each candidate's outcomes for them, and notes on the other rows."""
    delete_expired(session)
    deleted = {each.plan.batch: deleted_by_name(session, each, rows) for each in candidates}
    ceiling, done = _SharedCeiling(session, candidates, table), []
    for candidate in candidates:
        own = deleted[candidate.plan.batch]
        # Its scan must meet its own deleted rows, or it would take others that are like them for those.
        others = set().union(*deleted.values()) - own
        given = [row for row in rows if row.number not in others]
        run = _run(session, candidate, ceiling, given, watcher)
        outcomes = dict(zip((row.number for row in given), run.outcomes, strict=True))
        own.update(number for number, outcome in outcomes.items() if outcome is _LEFT_OUT)
        done.append((run, outcomes))
    gone, notes = set().union(*deleted.values()), _deletion_notes(deleted)
    if not (kept := [row for row in rows if row.number not in gone]):
        raise UsageError(" ".join(["No row is left to compare.", *notes]))
    return kept, [replace(run, outcomes=[of[row.number] for row in kept]) for run, of in done], notes


def _deletion_notes(deleted: Mapping[str, set[int]]) -> list[str]:
    return [
        f"Left out for all candidates: {counted(len(numbers), 'row')} deleted from {batch}, such as row "
        f"{min(numbers)}. To run them again: queueloop readmit {batch}"
        for batch, numbers in deleted.items()
        if numbers
    ]


def _enum_notes(candidates: Sequence[Candidate], rows: Sequence[LabelledRow]) -> list[str]:
    names: dict[str, list[str]] = {}
    for candidate in candidates:
        for note in candidate.table.enum_notes(rows):
            names.setdefault(note, []).append(candidate.name)
    return [note if len(of) == len(candidates) else f"{', '.join(of)}: {note}" for note, of in names.items()]


class _SharedCeiling:
    """What all the candidates together may cost on the table's rows, across restarts. In nano-USD."""

    def __init__(self, session: Session, candidates: Sequence[Candidate], table: LabelledTable) -> None:
        self._session = session
        self._given = candidates[0].settings.max_cost
        highest = max(each.plan.spec.job.limits.cost for each in candidates)
        self.limit = round(NANO * (highest if self._given is None else self._given))
        keys = {row.key for row in table.rows}
        self._for_other_tables = {
            each.plan.batch: self._spent_outside(each.plan.batch, keys) for each in candidates
        }

    @property
    def spent(self) -> int:
        return sum(map(self._spent_by, self._for_other_tables))

    def of_batch(self, candidate: Candidate) -> float:
        """In USD: what the others have left, and without a flag at most its job's own ceiling."""
        batch = candidate.plan.batch
        allowed = self.limit - self.spent + self._spent_by(batch)
        if self._given is None:
            allowed = min(allowed, round(NANO * candidate.plan.spec.job.limits.cost))
        return (max(allowed, 0) + self._for_other_tables[batch]) / NANO

    def _spent_by(self, batch: str) -> int:
        """A call that was in flight at a crash counts with its reservation."""
        state = self._session.batches.find(batch)
        booked = sum(int(state.fields.get(name, 0)) for name in ("cost", "held_cost")) if state else 0
        return booked - self._for_other_tables[batch]

    def _spent_outside(self, batch: str, keys: set[str]) -> int:
        found = families(self._session.batches.all_items(batch))
        others = (family for family in found if row_key(family[0].json("row")) not in keys)
        return sum(record.count("cost") for family in others for record in family)


def _run(
    session: Session,
    candidate: Candidate,
    ceiling: _SharedCeiling,
    rows: Sequence[LabelledRow],
    watcher: Watcher,
) -> CandidateRun:
    plan = candidate.plan
    assert plan.rows
    given = plan.rows if plan.rows.count == len(rows) else inputs_of(rows)
    plan = replace(plan, rows=given)
    readmit_expired(session, plan.batch)
    # Rows that expired now would be left out again.
    update = {"max_cost": ceiling.of_batch(candidate), "delete_after_days": None}
    settings = candidate.settings.model_copy(update=update)
    finished = runs.run(replace(session, settings=settings), plan, Destination(None), watcher, redo=True)
    if finished.outcome.interrupted:
        raise KeyboardInterrupt
    if finished.problem:
        raise QueueloopError(finished.problem)
    # Superseded items count too: they are the rows of a larger sample, or of another table.
    by_item = {
        family[0].id: outcome_of(session, plan.batch, family, plan.spec)
        for family in families(session.batches.all_items(plan.batch))
    }
    items = {stored.position: stored.item for stored in given.stored()}
    pending = RowOutcome("pending")
    unstored = _LEFT_OUT if len(items) + given.left_out == len(rows) else pending
    outcomes = [
        by_item.pop(items[at], pending) if at in items else unstored for at in range(1, len(rows) + 1)
    ]
    summary, message = finished.summary, finished.summary.stop_message
    if summary.stopped_by == "cost" and "monthly" not in (message or ""):
        message = _cost_message(candidate, ceiling)
    return CandidateRun(
        candidate.name,
        plan.spec.name,
        plan.spec.model.label,
        plan.batch,
        candidate.table,
        outcomes,
        list(by_item.values()),
        summary.stopped_by,
        message,
    )


def _cost_message(candidate: Candidate, ceiling: _SharedCeiling) -> str:
    own = candidate.plan.spec.job.limits.cost
    is_own_lower = candidate.settings.max_cost is None and own * NANO < ceiling.limit
    return (
        f"The ceiling of all candidates together is {usd(ceiling.limit / NANO)}"
        + (f", and that of its job {usd(own)}" if is_own_lower else "")
        + f". With {usd(ceiling.spent / NANO)} used, its next call could have passed that."
    )


def _unnamed_labels(candidates: Sequence[Candidate]) -> list[str]:
    """A column that has the name of a result's field may be a label that the user forgot to name."""
    shown_whole = (each for each in candidates if each.plan.spec.job.input is None)
    fields = {field for each in shown_whole for field in each.plan.spec.fields}
    return [
        f"The model sees the column {column}, which is also a field of the result. If it holds right "
        "answers, name it as a label."
        for column in candidates[0].table.input_columns
        if column in fields
    ]
