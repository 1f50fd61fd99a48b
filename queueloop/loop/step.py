"""One step of the loop: build the request, reserve, call, journal, act, judge."""

import asyncio
import time
from dataclasses import dataclass, replace
from typing import Any

from queueloop.errors import ItemError
from queueloop.loop import history, trace
from queueloop.loop.actions import ActionRunner, Observation, error
from queueloop.loop.calling import Caller
from queueloop.loop.interfaces import Journal, ModelHandle
from queueloop.loop.loose_json import BadReply, as_object
from queueloop.loop.prompt import HistoryEntry, Prompt
from queueloop.loop.prompt_texts import prompt_text
from queueloop.loop.replies import NoAnswer, ReplyReader
from queueloop.loop.retries import TooLarge
from queueloop.loop.step_budget import StepPosition
from queueloop.loop.toolset import SUBMIT, Action
from queueloop.models.chat import Reply
from queueloop.tools.outputs import store_output

NO_CALL = "(no call)"  # in the trace, the tool of a reply that could not be read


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
        self._latest: tuple[StepPosition, Reply, list[Action], list[Observation], bool] | None = None
        self._sources = [prompt.task.text]

    async def run(self, number: int, position: StepPosition) -> StepResult:
        if self._latest:  # only now, since most items need no second step
            self._add_to_history(*self._latest)
        name = trace.reply_name(self._task.attempt, number)
        # After a crash the journal may hold the reply already, and it is not paid for twice.
        while (entry := self._journal.get(name)) is None:
            built = self._prompt.assemble(position, self._model.client.fits)
            try:
                await self.caller.get_reply(name, built)
            except TooLarge as refusal:
                self._shrink_prompt(refusal)
        if is_shortened := bool(entry["input"].get("item_shortened")):
            await self._store_item()

        reply, started = _whole_if_padded(trace.stored_reply(entry)), time.monotonic()
        try:
            actions = self._actions_in(reply, is_shortened)
        except BadReply as bad:
            actions, seen = [], [Observation(f"{self._task.attempt}.{number}.1", None, error(str(bad)))]
        else:
            seen = await self._actions.run_tools(number, actions)
            seen += await self._actions.judge(number, actions, seen)
        self._latest = (position, reply, actions, seen, is_shortened)
        return StepResult(seen, reply.finish == "truncated", round(time.monotonic() - started, 3))

    def _shrink_prompt(self, refusal: TooLarge) -> None:
        try:
            self._prompt.shrink()
        except ItemError:
            raise ItemError("too_large", f"The input is too large for the model: {refusal}") from None

    def _actions_in(self, reply: Reply, is_shortened: bool) -> list[Action]:
        if reply.finish == "refused":
            raise ItemError("refused", f"The model refused this item. {reply.text[:300]}".strip())
        if reply.finish == "truncated":
            limit = self._task.limits.output_tokens
            raise BadReply(f"The reply was truncated at the limit of {limit} output tokens. Be briefer.")
        prompt = self._prompt
        is_structured = prompt.asks_for_result(is_shortened=is_shortened)
        proposed = prompt.proposal.result if prompt.proposal else ()
        reader = ReplyReader(prompt.toolset, "result" if is_structured else "calls", self._sources, proposed)
        try:
            return reader.read(reply)
        except NoAnswer:
            raise BadReply(prompt_text("no_result" if is_structured else "no_call")) from None

    def _add_to_history(
        self,
        position: StepPosition,
        reply: Reply,
        actions: list[Action],
        seen: list[Observation],
        is_shortened: bool,
    ) -> None:
        prompt = self._prompt
        self._sources += [each.output.head for each in seen if each.action and each.action.tool != SUBMIT]
        if reply.finish == "done":
            seen = [*seen[:-1], self._with_schema(seen[-1], is_shortened)]
        if self._task.model == "local":
            messages = history.as_text(reply, actions, seen)
        elif prompt.asks_for_result(is_shortened=is_shortened):
            messages = history.as_result(reply, actions, seen, prompt.toolset.result)
        else:
            messages = history.as_calls(reply, actions, seen)
        prompt.rounds.append(HistoryEntry(position, messages))
        prompt.has_more_to_read |= any(observation.output.blob for observation in seen)

    def _with_schema(self, seen: Observation, is_shortened: bool) -> Observation:
        """Some servers only decode under a schema, or ignore it. So a reply that does not fit is shown it."""
        prompt, is_submit = self._prompt, seen.action and seen.action.tool == SUBMIT
        if prompt.asks_for_result(is_shortened=is_shortened):
            is_valid = seen.candidate and seen.candidate.verdict.result is not None
            phrase = "must_fit" if (is_submit or not seen.action) and not is_valid else None
        else:
            is_wrong = seen.action and is_submit and prompt.toolset.validation_error(seen.action)
            phrase = "arguments_must_fit" if is_wrong else None
        if not phrase:
            return seen
        hint = prompt_text(phrase, schema=prompt.schema_text(is_shortened=is_shortened))
        return replace(seen, output=replace(seen.output, head=f"{seen.output.head}\n{hint}"))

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


def _whole_if_padded(reply: Reply) -> Reply:
    """Under a schema, some models follow a complete object with white space up to the output limit."""
    is_padded = reply.finish == "truncated" and not reply.calls and reply.text[-1:].isspace()
    return replace(reply, finish="done") if is_padded and as_object(reply.text) else reply


def note_step(
    journal: Journal, attempt: int, step: int, observations: list[Observation], **more: Any
) -> None:
    def storable(seen: Observation) -> dict[str, Any]:
        action = seen.action or Action(NO_CALL, {})
        stored = {"ref": seen.ref, "tool": action.tool, "args": action.args}
        if journal.get(f"output:{seen.ref}") is None:
            stored["output"] = trace.storable_output(seen.output)
        return stored

    thoughts = dict.fromkeys(seen.action.thought for seen in observations if seen.action)
    noted = {"why": " ".join(thoughts).strip() or None, "seen": list(map(storable, observations)), **more}
    journal.note(trace.step_name(attempt, step), {k: v for k, v in noted.items() if v is not None})
