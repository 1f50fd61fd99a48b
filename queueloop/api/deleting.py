"""Deleting single items for good, and letting their inputs in again."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import structlog

from queueloop.api.books import forget_documents
from queueloop.api.change_log import log_change
from queueloop.api.exports import refresh_folders
from queueloop.api.item_families import Families, Family
from queueloop.api.item_versions import EarlierVersions
from queueloop.api.memories import forget_lessons
from queueloop.api.retention import drop_copies_of, finish_erasing, replaced_homes
from queueloop.core.formatting import as_text, counted, printable
from queueloop.errors import NotFound, UsageError
from queueloop.export.destinations import refreshed_destination
from queueloop.ingest.deleted_inputs import COLUMNS, tombstones_of
from queueloop.ingest.identity import UPLOADS
from queueloop.ingest.sources import piped
from queueloop.jobs.versions import stored_spec
from queueloop.loop.trace import blobs_in
from queueloop.tracker.item_deletion import Removal, remove_items
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_FAMILIES_AT_ONCE = 200
_ITEMS_LISTED = 20

log = structlog.get_logger()


def delete_items(session: Session, batch: str, items: Iterable[str]) -> int:
    """Returns how many items were named, once no file holds them. If a name is wrong, none is deleted."""
    if records := named_items(session, batch, items):
        drop_items(session, batch, records)
        try:
            finish_erasing(session)
        finally:
            refresh_results(session, batch)
    return len(records)


def named_items(session: Session, batch: str, items: Iterable[str]) -> list[ItemRecord]:
    """By id, given id or source. Not by the start of an id, as a deleted item's name might be one."""
    batches = session.batches
    batches.state(batch)
    found = {name: batches.item_by_either_id(batch, name) for name in items}
    by_source = defaultdict(list)
    if missing := {name for name, record in found.items() if not record}:
        for record in batches.all_items(batch):
            if record.source in missing:
                by_source[record.source].append(record)
    shared = [record for same in by_source.values() if len(same) > 1 for record in same]
    versions = EarlierVersions(session, batch, shared) if shared else None
    for name, same in by_source.items():
        found[name] = _latest_version(name, same, versions) if versions and len(same) > 1 else same[0]
    if unknown := [name for name, record in found.items() if not record]:
        raise NotFound(
            f"The batch {batch} has no item {unknown[0]!r}. Give a whole id or a source from its results."
        )
    return list({record.id: record for record in found.values() if record}.values())


def _latest_version(name: str, same: Sequence[ItemRecord], versions: EarlierVersions) -> ItemRecord:
    """Refuses a source that unrelated items have had, such as a line to which another row has moved."""
    same = [one for one in same if not (one.is_child and one.superseded)] or same
    for record in same:
        if {one.id for one in same} <= {one.id for one in (record, *versions.of(record))}:
            return record
    lines = "".join(f"\n  {line}" for line in described(same, with_input=True))
    raise UsageError(f"{name!r} could be any of these items. Give the id of each that is to go:{lines}")


def earlier_versions(session: Session, batch: str, records: Sequence[ItemRecord]) -> list[ItemRecord]:
    """The superseded items that go with these."""
    tops, ids = [record for record in records if not record.is_child], {record.id for record in records}
    versions = EarlierVersions(session, batch, tops)
    return list({old.id: old for top in tops for old in versions.of(top) if old.id not in ids}.values())


def described(records: Sequence[ItemRecord], *, with_input: bool) -> list[str]:
    """A line for each of the first items. Of a row it shows first what sets it apart from the others."""
    rows = [record.json("row") or {} if with_input else {} for record in records[:_ITEMS_LISTED]]
    lines = []
    for record, row in zip(records, rows, strict=False):
        cells = []
        for column, value in row.items():
            others = {as_text(other.get(column)) for other in rows}
            alike = os.path.commonprefix(list(others))  # noqa: RUF071 (these are no paths)
            start = max(0, len(alike) - 20) if len(others) > 1 else 0
            text = "…" * bool(start) + printable(as_text(value)[start:], limit=60)
            cells.append((len(others) == 1, f"{column}: {text}"))
        shown = ", ".join(text for _, text in sorted(cells, key=lambda cell: cell[0]))
        state = "superseded" if record.superseded else "an earlier file" if record.detached else record.status
        lines.append(
            f"{record.id}  {printable(record.source)} ({state})  {printable(shown, limit=200)}".rstrip()
        )
    return lines + [f"and {len(records) - len(rows):,} more"] * (len(records) > len(rows))


def drop_items(session: Session, batch: str, records: Sequence[ItemRecord]) -> None:
    """They leave Redis and the books now. Its files and the blob store follow with `finish_erasing`."""
    _refuse_parts(session, batch, records)
    tops = [record for record in records if not record.is_child]
    # The named ones last, so that after a crash the same command finds the rest.
    doomed = {record.id: record for record in chain(earlier_versions(session, batch, tops), tops)}
    for earlier in replaced_homes(session):
        if same := [record for item in doomed if (record := earlier.batches.item(batch, item))]:
            drop_items(earlier, batch, same)
            finish_erasing(earlier)
    families = Families(session, batch)
    remove_families(session, batch, [families.of(record, doomed) for record in doomed.values()])
    ids = " ".join(record.id for record in records[:10])  # for `readmit`
    log_change(session, batch, "delete", f"{counted(len(records), 'item')}: {ids}")


def remove_families(
    session: Session, batch: str, families: Sequence[Family], due: float | None = None
) -> int:
    """With `due` they have expired, and one that has been reopened meanwhile stays. Returns how many went."""
    members = [member for family in families for member in family.members]
    forget_documents(session, batch, members)
    forget_lessons(session, batch, members)
    removal_of, gone = _Removals(session, batch, is_named=due is None), []
    for start in range(0, len(families), _FAMILIES_AT_ONCE):
        part = families[start : start + _FAMILIES_AT_ONCE]
        removed = remove_items(session.connection, batch, [*map(removal_of, part)], due)
        gone += [family.members[0] for family, is_gone in zip(part, removed, strict=True) if is_gone]
    if gone:
        drop_copies_of(session, batch, {record.origin for record in gone})
    return len(gone)


def refresh_results(session: Session, batch: str) -> None:
    """Writes the folders that queueloop keeps up to date again. Filed documents are the user's, and stay."""
    destination = refreshed_destination(session, batch)
    summary = session.batches.state(batch).summary
    if problem := refresh_folders(session, summary, replace(destination, file_to=None, move=False)).problem:
        log.warning("export_not_refreshed", batch=batch, advice=problem)


def readmit(session: Session, batch: str, items: Sequence[str] = ()) -> int:
    """The next run takes these deleted items' inputs as new. Without `items`, all of them."""
    session.batches.state(batch)
    tombstones = session.batches.tombstones(batch)
    if unknown := next((item for item in items if not tombstones.has(item)), None):
        raise NotFound(f"The batch {batch} has no deleted item with the id {unknown!r}.")
    names = set(items) or {name for name, _ in tombstones}
    tombstones.drop(names)
    if count := sum(not name.startswith(COLUMNS) for name in names):
        log_change(session, batch, "readmit", counted(count, "item"))
    return count


def _refuse_parts(session: Session, batch: str, records: Sequence[ItemRecord]) -> None:
    ids = {record.id for record in records}
    for record in records:
        if record.is_given:
            advice = "It comes from a bank statement, which `queueloop match --forget` removes."
            raise UsageError(f"{record.source} cannot be deleted. {advice}")
        top = record
        while top.is_child and (parent := session.batches.item(batch, top.fields["parent"])):
            top = parent
        if top.id not in ids:
            raise UsageError(
                f"{record.source} came out of {top.source}, which holds its input too. Delete that item, "
                f"{top.id}, with all that came out of it."
            )


class _Removals:
    def __init__(self, session: Session, batch: str, *, is_named: bool) -> None:
        self._batches, self._batch, self._is_named = session.batches, batch, is_named
        self._job = stored_spec(session, batch).job
        self._origins = session.batches.origins(batch)
        self._has_blobs = not session.blobs(batch).is_empty()

    def __call__(self, family: Family) -> Removal:
        top, removal = family.members[0], Removal([one.id for one in family.members], adopted=family.adopted)
        if self._needs_tombstone(top):
            removal.tombstones = tombstones_of(top, self._job, is_named=self._is_named)
        for member in family.members if self._has_blobs else ():
            removal.blobs += [*member.blobs, *blobs_in(self._batches.journal(self._batch, member.id))]
        return removal

    def _needs_tombstone(self, top: ItemRecord) -> bool:
        """Not for what only a user's own act brings again, or what has expired before it was done."""
        origin = self._origins.get(top.origin, "")
        if piped.saved_names_in([origin]):
            return False
        is_done = top.status in ("completed", "failed")
        return self._is_named or (is_done and not Path(origin).is_relative_to(UPLOADS))
