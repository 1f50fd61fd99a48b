"""One step of the loop: build the request, reserve, call, journal, act, judge."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

import structlog

from queueloop.errors import ItemError
from queueloop.loop import trace
from queueloop.loop.actions import ActionRunner, Observation, error
from queueloop.loop.calling import Caller
from queueloop.loop.interfaces import Journal, ModelHandle
from queueloop.loop.prompt import HistoryEntry, Prompt
from queueloop.loop.replies import Action, BadReply, parse_reply
from queueloop.loop.retries import TooLarge
from queueloop.loop.step_budget import StepPosition
from queueloop.models.chat import Reply
from queueloop.tools.outputs import render, store_output

_QUOTED_REPLY = 1000  # characters of an unusable reply that stay in the history

log = structlog.get_logger()


@dataclass(frozen=True)
class StepResult:
    observations: list[Observation]
    truncated: bool
    seconds: float  # that its tools and checks took


class StepRunner:
    def __init__(self, prompt: Prompt, model: ModelHandle, actions: ActionRunner, journal: Journal) -> None:
        self.caller = Caller(model, journal, prompt.task)
        self._task = prompt.task
        self._prompt = prompt
        self._model = model
        self._actions = actions
        self._journal = journal

    async def run(self, number: int, position: StepPosition) -> StepResult:
        name = trace.reply_name(self._task.attempt, number)
        # After a crash the journal may hold the reply already, and it is not paid for twice.
        while (entry := self._journal.get(name)) is None:
            built = self._prompt.assemble(position, self._model.client.fits)
            try:
                await self.caller.get_reply(name, built)
            except TooLarge as refusal:
                self._shrink_prompt(refusal)
        if entry["input"].get("item_shortened"):
            await self._store_item()

        reply, started = trace.stored_reply(entry), time.monotonic()
        try:
            actions = self._actions_in(reply)
        except BadReply as bad:
            actions, seen = [], [Observation(f"{self._task.attempt}.{number}.1", None, error(str(bad)))]
        else:
            seen = await self._actions.run_tools(number, actions)
            seen += await self._actions.judge(number, actions, seen)
        self._add_to_history(position, reply, actions, seen)
        return StepResult(seen, reply.finish == "truncated", round(time.monotonic() - started, 3))

    def _shrink_prompt(self, refusal: TooLarge) -> None:
        try:
            self._prompt.shrink()
        except ItemError:
            raise ItemError("too_large", f"The input is too large for the model: {refusal}") from None

    def _actions_in(self, reply: Reply) -> list[Action]:
        if reply.finish == "refused":
            raise ItemError("refused", f"The model refused this item. {reply.text[:300]}".strip())
        if reply.finish == "truncated":
            limit = self._task.limits.output_tokens
            raise BadReply(f"The reply was truncated at the limit of {limit} output tokens. Be briefer.")
        return parse_reply(reply, self._prompt.toolset.own_thought)

    def _add_to_history(
        self, position: StepPosition, reply: Reply, actions: list[Action], seen: list[Observation]
    ) -> None:
        said = "\n".join(action.as_json() for action in actions)
        if not actions:
            calls = "".join(f"{call.name} {call.arguments}" for call in reply.calls)
            said = (reply.text + calls)[:_QUOTED_REPLY]
        self._prompt.rounds.append(HistoryEntry(position, said.strip() or "(nothing)", _report(seen)))
        self._prompt.has_more_to_read |= any(observation.output.blob for observation in seen)

    async def _store_item(self) -> None:
        """The model was shown only the item's start, so `read_output` must be able to give it the rest."""
        if "item" not in self._actions.outputs:
            output = await asyncio.to_thread(
                store_output,
                self._task.text,
                self._actions.blobs,
                shown_bytes=64,
                stored_bytes=self._task.limits.stored_bytes,
                cut_off=self._task.cut_off,
            )
            self._actions.outputs["item"] = output
            self._journal.note("output:item", trace.storable_output(output))


def note_step(
    journal: Journal, attempt: int, step: int, observations: list[Observation], **more: Any
) -> None:
    def storable(seen: Observation) -> dict[str, Any]:
        action = seen.action or Action("(no call)", {})
        stored = {"ref": seen.ref, "tool": action.tool, "args": action.args}
        if journal.get(f"output:{seen.ref}") is None:
            stored["output"] = trace.storable_output(seen.output)
        return stored

    thoughts = dict.fromkeys(seen.action.thought for seen in observations if seen.action)
    noted = {"why": " ".join(thoughts).strip(), "seen": list(map(storable, observations))}
    journal.note(trace.step_name(attempt, step), noted | {k: v for k, v in more.items() if v is not None})


def _report(seen: list[Observation]) -> str:
    if len(seen) == 1:
        return render(seen[0].output, seen[0].ref) or "(no output)"
    return "\n\n".join(
        f"[{observation.action.tool if observation.action else 'reply'} {observation.ref}]\n"
        + render(observation.output, observation.ref)
        for observation in seen
    )
