"""One attempt under --escalate-to: which model makes it, and what becomes of its result."""

import json
from collections.abc import Awaitable
from dataclasses import dataclass, replace
from typing import Any

from queueloop.errors import ItemError
from queueloop.item_work.interfaces import Tracker
from queueloop.item_work.job_context import JobContext
from queueloop.jobs.spec import Escalation
from queueloop.loop import doubts, trace
from queueloop.loop.interfaces import Journal, Parked
from queueloop.loop.task import Completed, Ending, Task
from queueloop.models.choice import ModelChoice
from queueloop.tracker.leases import Lease

_TO_STRONG = ("sample", "threshold", "failed")


@dataclass(frozen=True)
class EscalatedAttempt:
    escalation: Escalation
    context: JobContext
    leases: Tracker
    lease: Lease
    journal: Journal
    attempt: int

    @property
    def model(self) -> ModelChoice:
        return self.context.spec.model if self._is_cheap else self.escalation.model

    def adjusted(self, task: Task) -> Task:
        if not self._is_cheap:
            return task
        # The sample is the check on a local model's answers.
        return replace(task, wants_confidence=True, is_last_attempt=True, has_checks=True)

    async def ending(self, attempt: Awaitable[Ending], task: Task) -> Ending:
        """Raises Parked for the cheap model's attempt, unless the threshold has let its result stand."""
        if not self._is_cheap:
            return await self._compared(await attempt)
        try:
            ending = doubts.put_to_review(await attempt, task)
        except ItemError:
            raise self._parked(None) from None
        if not isinstance(ending, Completed):
            raise self._parked(None)
        needed_no_model = ending.candidate.author == "proposal" and not self._first_reply
        if needed_no_model or (self._route == "kept" and self._agrees(ending)):
            return ending
        raise self._parked(ending)

    @property
    def _first_reply(self) -> dict[str, Any]:
        return self.journal.get(trace.reply_name(self.attempt, 1)) or {}

    @property
    def _route(self) -> str | None:
        """What was decided for the row holds only while the row, the job and the models stay the same."""
        fields = self.lease.item.fields
        decided_for = (fields.get("cheap_under"), fields.get("cheap_content"))
        return fields.get("route") if decided_for == (self.context.fingerprint, fields["content"]) else None

    @property
    def _is_cheap(self) -> bool:
        if self._route in _TO_STRONG:
            return False
        # A row that a person has answered, or one of an earlier job, belongs in no sample.
        is_apart = self.lease.item.fields.keys() & {"reviewed", "pinned"}
        return not is_apart or self._first_reply.get("model") == self.context.spec.model.label

    async def _compared(self, ending: Ending) -> Ending:
        is_sampled = self._route == "sample" and "reviewed" not in self.lease.item.fields
        if is_sampled and isinstance(ending, Completed) and self._agrees(ending):
            await self.leases.threshold_groups.record_agreement(self.lease.token)
        return ending

    def _agrees(self, ending: Completed) -> bool:
        return bool(self._compared_part(ending) == self.lease.item.json("cheap"))

    def _compared_part(self, ending: Completed) -> dict[str, Any]:
        result = ending.candidate.verdict.result or {}
        names = self.escalation.fields or result
        return {name: result[name] for name in names if result.get(name) is not None}

    def _parked(self, ending: Completed | None) -> Parked:
        confidence = ending and ending.candidate.confidence
        fields = {
            "cheap": json.dumps(self._compared_part(ending)) if ending else "",
            "confidence": "" if confidence is None else str(confidence),
            "cheap_under": self.context.fingerprint,
            "cheap_content": self.lease.item.fields["content"],
            "route": "",
            "agrees": "",
        }
        return Parked("threshold", fields)
