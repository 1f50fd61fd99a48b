"""Creating and listing one leased item's sub-tasks in the tracker, for the orchestrating loop."""

import asyncio
import contextlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter

from queueloop.core.formatting import shortened
from queueloop.core.job_api import Item, Part
from queueloop.core.verdict import UNCHECKED
from queueloop.ingest.sources.bundles import Member
from queueloop.item_work import reading
from queueloop.item_work.interfaces import Worker
from queueloop.item_work.job_code import JobCode
from queueloop.item_work.job_context import JobContext, has_checks
from queueloop.loop.interfaces import Interrupted, Journal
from queueloop.loop.kinds.context import SubTask, SubTaskRequest, SynthesisCost
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.leases import Lease
from queueloop.tracker.records import ItemRecord

_PARTS = TypeAdapter(list[Part])
_LONGEST_PART = 6000  # characters
_START = 160  # characters of a part that a planner sees


class ItemSubTasks:
    def __init__(
        self,
        worker: Worker,
        context: JobContext,
        lease: Lease,
        item: Item,
        code: JobCode,
        journal: Journal,
    ) -> None:
        self.is_folder = lease.item.is_folder
        self.rests_on: dict[str, str] | None = None  # once this attempt has planned
        self._worker = worker
        self._context = context
        self._lease = lease
        self._item = item
        self._code = code
        self._journal = journal

    @property
    def specialists(self) -> Mapping[str, str]:
        spec = self._context.spec
        is_deepest = self._lease.item.count("depth") >= spec.job.limits.depth
        return {} if is_deepest else {name: each.does for name, each in spec.specialists.items()}

    async def begin(self) -> None:
        self.rests_on = {}
        name = f"team:{self._lease.item.count('attempts') + 1}"
        if not self._journal.get(name):  # an attempt that is under way goes on with those that it has
            if not await self._worker.leases.supersede_subtasks(self._lease, self._context.fingerprint):
                raise Interrupted
            self._journal.note(name, True)

    async def parts(self) -> list[Part]:
        if not self.is_folder:
            texts = enumerate(self._pages().items(), 1)
            return [Part(number, name, "text", _start_of(text)) for number, (name, text) in texts]
        if entry := self._journal.get("parts"):
            with contextlib.suppress(FileNotFoundError):
                return _PARTS.validate_json(await asyncio.to_thread(self._context.blobs.get, entry["blob"]))
        members = enumerate(await self._members(), 1)
        parts = [await self._described(number, member) for number, member in members]
        blob = await asyncio.to_thread(self._context.blobs.put, _PARTS.dump_json(parts))
        self._journal.note("parts", {"blob": blob})
        await self._journal.flush()
        return parts

    async def planned_by_code(self) -> list[dict[str, Any]] | None:
        return await self._code.plan(await self.parts()) if self._context.spec.job.plan else None

    async def start(self, requests: Sequence[SubTaskRequest]) -> list[str]:
        if not requests:
            return []
        members = {member.name: member for member in await self._members()} if self.is_folder else {}
        pages = {} if self.is_folder else self._pages()
        children = [await asyncio.to_thread(self._child, request, members, pages) for request in requests]
        if (ids := await self._worker.leases.add_children(self._lease, children, as_tasks=True)) is None:
            raise Interrupted
        return ids

    async def tasks(self) -> list[SubTask]:
        records = {
            each.id: each for each in await self._worker.leases.tasks(self._lease) if not each.superseded
        }
        return list(map(_sub_task, records.values()))

    async def reserve_for_synthesis(self, synthesis: SynthesisCost) -> None:
        byte = {unit: amount / 1000 for unit, amount in vars(synthesis.per_kilobyte).items()}
        terms = vars(synthesis.base) | {"byte": byte, "reply_bytes": synthesis.reply_bytes}
        await self._worker.leases.reserve_for_synthesis(self._lease, terms)

    def depend_on(self, tasks: Sequence[SubTask]) -> None:
        self.rests_on = {task.id: task.ended for task in tasks if task.ended}

    def _child(
        self, request: SubTaskRequest, members: Mapping[str, Member], pages: Mapping[str, str]
    ) -> tuple[str, dict[str, str]]:
        """Blocks. The id is a digest of its inputs, so a replay cannot create it twice."""
        record, specialist = self._lease.item, self._context.spec.specialists[request.specialist]
        names = [part.name for part in request.parts]
        if self.is_folder:
            name, fields = names[0], self._file_fields(members[names[0]])
        else:
            name = shortened(" ".join((request.goal or request.specialist).split()), 60)
            name = f"{_span(names)}: {name}" if names else name
            fields = self._text_fields("\n\n".join(f"[{each}]\n{pages[each]}" for each in names))
        # A folder that has changed is a new item, which takes over the sub-tasks of the files that have not.
        family = f"folder {record.origin}" if self.is_folder else record.id
        # A job reads a file in the same way whatever the goal, and must not count it twice.
        goal = "" if self.is_folder and not specialist.is_plain else request.goal
        identity = [family, specialist.job, names, fields["content"], goal, request.replaces]
        fields |= {
            "job": specialist.job,
            "source": f"{record.source}/{name}",
            "family": family,
            "goal": request.goal,
            "parts": json.dumps(names),
            "replaces": request.replaces or "",
            # A plain specialist can have no checks of its own. The parent's checks judge the synthesis.
            "checked_above": "1"
            if specialist.is_plain and has_checks(self._context, self._lease.item)
            else "",
        }
        return digest_of(json.dumps(identity).encode())[:16], fields

    def _file_fields(self, member: Member) -> dict[str, str]:
        fields = {"content": self._context.blobs.put(member.content)}
        if member.error:
            fields["refusal"] = json.dumps({"kind": member.error.kind, "message": member.error.message})
        return (
            fields
            | ({"key": member.key} if member.key else {})
            | ({"facts": json.dumps(member.facts)} if member.facts else {})
        )

    def _text_fields(self, text: str) -> dict[str, str]:
        """With no text the sub-task gets the whole item, or as much as the job's `input` lets a model see."""
        job, fields = self._context.spec.job, self._lease.item.fields
        if not text and job.input is None:
            return {name: fields[name] for name in ("content", "blob", "row", "facts") if name in fields}
        text = text or f"[item]\n{reading.text_of(job, self._item)}"
        return {"content": self._context.blobs.put(text.encode(errors="replace"))}

    def _pages(self) -> dict[str, str]:
        """By name. None for an item that is too short to share out."""
        found = {}
        for number, text in reading.pages_of(self._context.spec.job, self._item):
            pieces = _cut(text)
            for index, piece in enumerate(pieces, 1):
                found[f"page {number}" if len(pieces) == 1 else f"page {number}.{index}"] = piece
        return found if len(found) > 1 else {}

    async def _members(self) -> list[Member]:
        return await reading.members_of(self._context, self._lease.item)

    async def _described(self, number: int, member: Member) -> Part:
        found, text = await reading.preview_of(self._worker, member)
        return Part(number, member.name, found, _start_of(text))


def _sub_task(record: ItemRecord) -> SubTask:
    """One that waits only for acceptance counts as completed, so accepting it does not rerun its parent."""
    row, fields, outcome = record.to_row(), record.fields, record.json("outcome") or {}
    is_unchecked = outcome.get("question", {}).get("key") == UNCHECKED
    return SubTask(
        id=row.id,
        source=row.source,
        job=row.job or "",
        goal=fields.get("goal", ""),
        parts=record.json("parts") or [],
        replaces=fields.get("replaces") or None,
        status="completed" if is_unchecked else row.status,
        result=row.result,
        error=f"{row.error.kind}: {row.error.message}" if row.error else None,
        question=None if is_unchecked else row.question,
        ended=fields.get("ended"),
        doubts=tuple(outcome.get("doubts", ())),
    )


def _cut(text: str) -> list[str]:
    """At line ends where it can be."""
    pieces, start = [], 0
    while len(text) - start > _LONGEST_PART:
        limit = start + _LONGEST_PART
        end = (
            max(text.rfind("\n", limit - _LONGEST_PART // 2, limit), 0)
            or max(text.rfind(" ", start + 1, limit), 0)
            or limit
        )
        pieces.append(text[start:end])
        start = end
    return [piece.strip("\n") for piece in (*pieces, text[start:]) if piece.strip()]


def _start_of(text: str) -> str:
    return shortened(" ".join(text[: _START * 20].split()), _START)


def _span(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} to {names[-1].removeprefix('page ')}"
