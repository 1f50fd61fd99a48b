"""One round of research: code searches, the model takes notes, and code checks them."""

import asyncio
import json
from dataclasses import dataclass, field, replace

from queueloop.core.formatting import shortened
from queueloop.loop.actions import Observation
from queueloop.loop.kinds import extraction
from queueloop.loop.kinds.evidence import Evidence, ToolResult
from queueloop.loop.kinds.research_state import DroppedClaim, Notes, ResearchState, VerifiedClaim
from queueloop.loop.kinds.search_tools import PASSAGES, READ, SEARCH, SearchTools, listing
from queueloop.loop.kinds.stages import FilledForm, Stages
from queueloop.loop.prompt_texts import prompt_text
from queueloop.loop.task import Failed, NeedsReview
from queueloop.loop.toolset import ASK, BUILT_IN, SUBMIT, Action
from queueloop.tools.search.passages import Passage

_MAX_STATE_CHARACTERS = 6000  # characters


@dataclass(frozen=True)
class RoundResult:
    found: list[VerifiedClaim]
    dropped: list[DroppedClaim]
    coverage: float | None
    done: bool = False


@dataclass
class RoundRunner:
    stages: Stages
    question: str
    context: str  # the item, when the question is a sub-task's goal
    search_tools: SearchTools | None
    research_state: ResearchState = field(default_factory=ResearchState)
    was_shortened: bool = False  # some round did not show the model all of its passages
    _just_dropped: list[DroppedClaim] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._evidence = Evidence(self.question, self.search_tools.index if self.search_tools else None)

    async def take(self, title: str) -> RoundResult | NeedsReview | Failed:
        is_local = self.stages.task.model == "local" and self.search_tools is not None
        passages = await self._search(title, extraction.PASSAGES if is_local else PASSAGES)
        noted = await (self._extract if is_local else self._take_notes)(title, passages)
        self._just_dropped = noted.dropped if isinstance(noted, RoundResult) else []
        return noted

    async def _search(self, title: str, most: int) -> list[Passage]:
        if self.search_tools is None:
            return []
        research_state, found, done = self.research_state, [], []
        queries = research_state.next_queries(self.question)
        for query in queries:
            passages = await asyncio.to_thread(
                self.search_tools.index.search,
                query,
                limit=-(-most // len(queries)),
                skip=set(research_state.passages_seen),
            )
            research_state.passages_seen.update(passage.id for passage in passages)
            research_state.tried += [query] * (query not in research_state.tried)
            found += passages
            output = await asyncio.to_thread(self.search_tools.stored, listing(passages))
            done.append((Action(SEARCH, {"words": query}, "Plain code searches first."), output))
        self.stages.note_code_step(title, done)
        return found

    async def _take_notes(self, title: str, passages: list[Passage]) -> RoundResult | NeedsReview | Failed:
        stages, research_state = self.stages, self.research_state
        parts = [self.question, research_state.for_round(_MAX_STATE_CHARACTERS, self._just_dropped)]
        parts += [prompt_text("passages", passages=listing(passages))] if self.search_tools else []
        parts.append(
            self.context and prompt_text("context", text=shortened(self.context, _MAX_STATE_CHARACTERS))
        )
        task = replace(
            stages.task,
            instructions=prompt_text("researcher", instructions=stages.task.instructions),
            text="\n\n".join(filter(None, parts)),
            goal="",
        )
        tools = await asyncio.to_thread(self.search_tools.tools) if self.search_tools else ()
        filled = await stages.fill(title, Notes, task, tools=tools, shows_item=False)
        if not isinstance(filled, FilledForm):
            return filled
        self.was_shortened |= bool(filled.unread)
        for observation in filled.observations:
            await self._keep(observation)
        notes = filled.form
        research_state.open_questions = [text.strip() for text in notes.open_questions if text.strip()]
        checked = [await asyncio.to_thread(self._evidence.verify, claim) for claim in notes.findings]
        found = [each for each in checked if isinstance(each, VerifiedClaim)]
        return RoundResult(
            found, [each for each in checked if isinstance(each, DroppedClaim)], notes.coverage, notes.done
        )

    async def _keep(self, observation: Observation) -> None:
        action, output = observation.action, observation.output
        if action is None or action.tool in (SUBMIT, ASK, *BUILT_IN):
            return
        self.research_state.tried.append(f"{action.tool} {json.dumps(action.args, ensure_ascii=False)}")
        # What these two show is checked in the index itself.
        if not output.failed and action.tool not in (SEARCH, READ):
            text = (await self.stages.context.stored(output.blob)).decode() if output.blob else output.head
            self._evidence.outputs.append(ToolResult(observation.ref, action, text))

    async def _extract(self, title: str, passages: list[Passage]) -> RoundResult | NeedsReview | Failed:
        if not passages:
            return RoundResult([], [], 0, done=True)
        assert self.search_tools
        found, passages = (
            passages,
            await asyncio.to_thread(
                extraction.worth_reading, self.search_tools.index, self.question, passages
            ),
        )
        self.research_state.passages_seen -= {passage.id for passage in found if passage not in passages}
        task = replace(
            self.stages.task,
            instructions=prompt_text("researcher_local"),
            text="\n\n".join(f"{passage.title}\n{passage.text}" for passage in passages),
            briefing=prompt_text("question", question=self.question),
            goal="",
            cut_off=None,
            lists_tools=False,
        )
        filled = await self.stages.fill(title, extraction.answer_form(self.question), task, shows_item=False)
        if not isinstance(filled, FilledForm):
            return filled
        self.was_shortened |= bool(filled.unread)
        return await asyncio.to_thread(self._verify_answer, filled.form.answer, passages)

    def _verify_answer(self, answer: str, passages: list[Passage]) -> RoundResult:
        """The model answers whatever it is given, so it reads on only while better passages may be left."""
        assert self.search_tools
        index, question, research_state = self.search_tools.index, self.question, self.research_state
        found = extraction.locate(index, question, answer, passages)
        if isinstance(found, DroppedClaim):
            return RoundResult([], [found], 0)
        unread = index.search(question, limit=extraction.PASSAGES, skip=research_state.passages_seen)
        best = max(each.fit or 0 for each in (found, *research_state.findings))
        is_done = max(extraction.fits(index, question, unread), default=0) <= best
        # No coverage is claimed: words from the right sentence may still answer another question.
        return RoundResult([found], [], 0, is_done)
