"""Assembling a step's input, and compacting it to the model's context.

Providers cache a prefix. So what items share comes first, and a step only adds to the input of the last.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from queueloop.core.job_api import Finding, Proposal
from queueloop.errors import ItemError
from queueloop.loop.prompt_texts import prompt_text
from queueloop.loop.result_form import Extras
from queueloop.loop.step_budget import StepPosition
from queueloop.loop.task import Task
from queueloop.loop.toolset import ToolSchema, Toolset
from queueloop.loop.trace import storable_message, text_name
from queueloop.models.chat import Message, Request
from queueloop.models.settings import ModelSettings
from queueloop.runtime.blobs import digest_of

SHORTEST_VIEW = 1000  # characters of an item below which shortening it is pointless


@dataclass(frozen=True)
class HistoryEntry:
    """What the model said in one step, and what came back. History is only ever cut between rounds."""

    position: StepPosition
    messages: Sequence[Message]


@dataclass(frozen=True)
class AssembledInput:
    tool_schema: ToolSchema
    messages: tuple[Message, ...]
    output_tokens: int
    images: tuple[bytes, ...]
    item_shortened: int | None  # to this many characters
    settings: ModelSettings

    @cached_property
    def request(self) -> Request:
        tool_schema = self.tool_schema
        return Request(
            tool_schema.system,
            self.messages,
            self.output_tokens,
            tool_schema.tools,
            tool_schema.reply_schema,
            self.images,
            self.settings,
        )

    @cached_property
    def texts(self) -> dict[str, Any]:
        """The messages and the reply's schema, by the names under which the journal stores each once."""
        name = self.stored.get("reply_schema")
        return dict(self._named_messages) | ({name: self.tool_schema.reply_schema} if name else {})

    @cached_property
    def stored(self) -> dict[str, Any]:
        """As a reply's journal entry refers to it."""
        schema = self.tool_schema.is_per_item and self.tool_schema.reply_schema
        names = {"offer": self.tool_schema.stored[0], "messages": [name for name, _ in self._named_messages]}
        optional = {
            "reply_schema": schema and text_name(schema),
            "images": len(self.images),
            "item_shortened": self.item_shortened,
        }
        return names | {key: value for key, value in optional.items() if value}

    @cached_property
    def digest(self) -> str:
        """Equal for equal requests, whose replies can then be reused."""
        settings = self.settings.model_dump(mode="json", exclude={"headers"}, exclude_defaults=True)
        parts = [self.stored, [*map(digest_of, self.images)], *([settings] if settings else [])]
        return digest_of(json.dumps(parts).encode())[:24]

    @cached_property
    def _named_messages(self) -> list[tuple[str, Any]]:
        return [(text_name(value), value) for value in map(storable_message, self.messages)]


@dataclass
class Prompt:
    task: Task
    toolset: Toolset
    proposal: Proposal | None
    proposal_findings: Sequence[Finding]
    images: tuple[bytes, ...] = ()
    rounds: list[HistoryEntry] = field(default_factory=list)
    has_more_to_read: bool = False  # some output was shown only in part
    _rounds_left_out: int = 0
    _shown: int | None = None  # characters of the item, once it has had to be shortened

    def assemble(self, position: StepPosition, fits: Callable[[Request], bool]) -> AssembledInput:
        while not fits((assembled := self._input(position)).request):
            self.shrink()
        return assembled

    def shrink(self) -> None:
        """Give up the least useful part: old rounds, then the images, then the end of the item."""
        shown = len(self.text) if self._shown is None else self._shown
        if self._rounds_left_out < len(self.rounds) - 1:
            self._rounds_left_out += 1
        elif self.images:
            self.images = ()
        elif shown > SHORTEST_VIEW:
            self._shown = max(SHORTEST_VIEW, shown * 2 // 3)
        elif self._rounds_left_out < len(self.rounds):
            self._rounds_left_out += 1
        else:
            raise ItemError(
                "too_large",
                "Even cut to its shortest, the input is too large for the model. Use a model with a larger "
                "context, or lower limits.output_tokens.",
            )

    def asks_for_result(self, *, is_shortened: bool) -> bool:
        """Whether the model needs no tool, and so is asked for structured output."""
        needs_tools = self.toolset.has_own_tools or self.toolset.can_grow or is_shortened
        return self.task.model != "local" and not needs_tools

    def schema_text(self, *, is_shortened: bool) -> str:
        """What a result must fit, for a model whose reply did not."""
        if self.asks_for_result(is_shortened=is_shortened):
            schema = self.toolset.for_result(
                self.task.instructions, self._extras, is_item_marked=True
            ).reply_schema
        else:
            schema = self.toolset.result.as_parameters(self._extras)
        return json.dumps(schema, ensure_ascii=False, separators=(",", ":"))

    @property
    def _extras(self) -> Extras:
        return Extras(self.task.wants_confidence, self.task.may_rebut)

    @property
    def _is_structured(self) -> bool:
        return self.asks_for_result(is_shortened=self._shown is not None)

    @property
    def _choosing(self) -> Proposal | None:
        return (
            self.proposal if self.task.model == "local" and self.proposal and self.proposal.choices else None
        )

    @property
    def text(self) -> str:
        view = self.proposal.view if self.proposal and self.task.model == "local" else None
        return view or self.task.text

    def _input(self, position: StepPosition) -> AssembledInput:
        kept = self.rounds[self._rounds_left_out :]
        positions = [*(past.position for past in kept), position]
        notes = self._notes()
        # With nothing beside it, the item needs no tags to set it apart.
        is_item_marked = bool(notes) or not self._is_structured
        item = prompt_text("item", text=self.text[: self._shown]) if is_item_marked else self.text
        messages = [self._opening_step(Message("user", "\n\n".join([item, *notes])), positions, 0)]
        for index, past in enumerate(kept, 1):
            messages += [*past.messages[:-1], self._opening_step(past.messages[-1], positions, index)]
        limits = self.task.limits
        return AssembledInput(
            self._tool_schema(is_item_marked),
            tuple(messages),
            limits.output_tokens,
            self.images,
            self._shown,
            self.task.model_settings,
        )

    def _opening_step(self, message: Message, positions: Sequence[StepPosition], index: int) -> Message:
        """The message that opened step `index`, with the cache mark that the current step gives it."""
        step, steps = positions[index]
        if index == 0 and self._is_structured:  # one reply is all that is expected
            return message
        is_last = step == steps > 1 and not self._is_structured
        line = prompt_text("last_step" if is_last else "step", step=step, steps=steps)
        # Mark the last two: the older reads the cache that the previous step wrote, the newer extends it.
        is_cached = index >= len(positions) - 2 and step < steps and self._may_be_extended(index)
        return replace(message, text=f"{message.text}\n\n{line}", cached=is_cached)

    def _may_be_extended(self, index: int) -> bool:
        """Caching costs a quarter more and saves nine tenths, so it pays if one step in three has a next."""
        if self._rounds_left_out:
            return False
        return index > 0 or (self.toolset.has_own_tools and self.proposal is None)

    def _tool_schema(self, is_item_marked: bool) -> ToolSchema:
        instructions = self.task.instructions
        if self._choosing:
            return self.toolset.for_choices(instructions, self._choosing.choices)
        if not self.task.lists_tools:
            return self.toolset.for_submit_only(instructions, self.task.schema)
        if self._is_structured:
            return self.toolset.for_result(instructions, self._extras, is_item_marked=is_item_marked)
        can_read = self.has_more_to_read or self._shown is not None or self._rounds_left_out > 0
        if self.task.model == "local":
            return self.toolset.for_local_model(instructions, can_read=can_read)
        return self.toolset.for_native_tools(instructions, self._extras, can_read=can_read)

    def _notes(self) -> list[str]:
        """What follows the item in the first message."""
        task, text = self.task, self.text
        parts = []
        if self._shown is not None:
            offset = len(text[: self._shown].encode(errors="replace")) if text == task.text else 0
            parts.append(prompt_text("item_shortened", count=len(text) - self._shown, offset=offset))
        if task.goal:
            parts.append(prompt_text("goal", goal=task.goal))
        if task.briefing:
            parts.append(task.briefing)
        if task.cut_off:
            parts.append(prompt_text("source_cut_off", why=task.cut_off))
        if self._choosing:
            choices = self._choosing.choices.items()
            parts += [
                prompt_text("choices", field=name, values=_json(list(values))) for name, values in choices
            ]
        elif self.proposal:
            visible = task.schema.get("properties", self.proposal.result)
            shown = {name: value for name, value in self.proposal.result.items() if name in visible}
            phrase = "proposal_structured" if self._is_structured else "proposal"
            parts.append(prompt_text(phrase, result=_json(shown)))
        if self.proposal_findings:
            parts.append(
                prompt_text(
                    "proposal_findings", findings=bullets([f.message for f in self.proposal_findings])
                )
            )
        for attempt, errors in task.carried.errors:
            parts.append(prompt_text("earlier_attempt", attempt=attempt, errors=bullets(errors)))
        parts += [
            prompt_text("answer", question=answer.question.text, answer=answer.text)
            for answer in task.answers
        ]
        if self._rounds_left_out:
            phrase = "left_out_structured" if self._is_structured else "left_out"
            parts.append(prompt_text(phrase, last=self._rounds_left_out))
        return parts


def bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
