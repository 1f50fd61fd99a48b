"""The stored state and log of one item's actions. Intent is written first, so a crash loses nothing."""

from typing import Literal

from pydantic import BaseModel

from queueloop.core.job_api import Memory

Action = Literal["move", "flag", "draft", "send"]
Status = Literal["done", "undone", "skipped", "failed"]

_MAX_LOG_ENTRIES = 50


class ActionLogEntry(BaseModel):
    action: Action
    status: Status
    detail: str


class ActionRecord(BaseModel):
    moved_to: str | None = None
    moving_to: str | None = None
    flag: Literal["setting", "set"] | None = None
    has_replied: bool = False  # this item may have claimed a reply in its thread
    log: list[ActionLogEntry] = []


class ActionState:
    def __init__(self, memory: Memory, key: str) -> None:
        self._memory = memory
        self._key = key
        self.record = ActionRecord.model_validate(memory.get(key) or {})

    def update(self, **changes: object) -> None:
        self.record = self.record.model_copy(update=changes)
        self._memory.set(self._key, self.record.model_dump())

    def log(self, action: Action, status: Status, detail: str, **changes: object) -> None:
        """Logs and stores `changes` in one write. A repeat of the action's last entry is not logged."""
        line, log = ActionLogEntry(action=action, status=status, detail=detail), self.record.log
        is_new = line != next((earlier for earlier in reversed(log) if earlier.action == action), None)
        self.update(log=[*log, line][-_MAX_LOG_ENTRIES:] if is_new else log, **changes)
