"""Peers write, critique and revise one result, until it scores well enough or stops getting better."""

import json
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from queueloop.core.formatting import shortened
from queueloop.core.verdict import DOUBT, Candidate
from queueloop.loop import doubts, endings
from queueloop.loop.attempt import MAX_IDLE_STEPS
from queueloop.loop.kinds.context import Peer
from queueloop.loop.kinds.forms import ResultCode
from queueloop.loop.kinds.stages import FilledForm, Stages, run_without_losing_progress
from queueloop.loop.prompt import bullets
from queueloop.loop.prompt_texts import prompt_text
from queueloop.loop.task import Completed, Ending, Failed, NeedsReview, Task, TryAgain

_LONGEST_VIEW = 600  # characters, in a question
_LONGEST_SCHEMA = 2000  # that a critic is shown


class Critique(BaseModel):
    objections: list[Annotated[str, Field(max_length=2000)]] = Field(
        default_factory=list, max_length=20, description="What is wrong, and what would be right."
    )
    score: float = Field(ge=0, le=1)


class ShortCritique(BaseModel):
    """For the local model, which a grammar can keep to a list of numbers but not to a range."""

    objections: list[Annotated[str, Field(max_length=200)]] = Field(max_length=1)
    score: Literal[0, 1]


@dataclass(frozen=True)
class Version:
    author: Peer
    reason: str
    ending: Completed | NeedsReview
    critiques: list[tuple[Peer, Critique]]

    @property
    def score(self) -> float:
        return min(critique.score for _, critique in self.critiques)

    @property
    def draft(self) -> Candidate:
        assert self.ending.candidate
        return self.ending.candidate


async def collaborate(stages: Stages) -> Ending:
    task, peers = stages.task, stages.context.peers
    author, briefing = peers[0], ""
    versions: list[Version] = []
    for number in count(1):
        own = replace(_task_for(author, task), briefing=briefing, may_rebut=bool(versions))
        writing = stages.attempt(
            replace(own, is_last_attempt=True, has_fallback=False) if versions else own,
            f"Round {number}: {author.name}",
            code=ResultCode(stages.code, own, is_revision=True) if versions else None,
            role=author.name,
            reserved_steps=len(peers) - 1,
        )
        ending = await (run_without_losing_progress(writing) if versions else writing.run())
        if not (draft := _draft_in(ending)):
            is_asking = isinstance(ending, NeedsReview) and not ending.candidate
            return (
                ending if not versions else _without_agreement(task, versions, ending if is_asking else None)
            )
        assert isinstance(ending, Completed | NeedsReview)
        reason = next((seen.action.thought for seen in reversed(writing.observations) if seen.action), "")
        stages.note_remarks([{"kind": "result", "text": _shown(task, draft)}])
        if any(draft.verdict.result == earlier.draft.verdict.result for earlier in versions):
            same = [v.draft.verdict.result == draft.verdict.result for v in versions].index(True)
            versions[same] = replace(versions[same], reason=reason or versions[same].reason)
            break

        version = Version(author, reason, ending, [])
        for critic in (peer for peer in peers if peer != author):
            critique = await _critique(stages, critic, draft, f"Round {number}: {critic.name}")
            if not isinstance(critique, FilledForm):
                return _without_critique(stages, versions, critic, draft, critique)
            unread = [f"The {critic.name} judged it from a part. {doubt}" for doubt in critique.unread]
            version = replace(version, ending=replace(ending, candidate=doubts.added(version.draft, unread)))
            version.critiques.append((critic, Critique.model_validate(critique.form.model_dump())))
        if version.score >= task.limits.quality:
            return version.ending

        stages.step_budget.is_progressing = all(version.score > earlier.score for earlier in versions)
        versions.append(version)
        idle = len(versions) - 1 - versions.index(max(versions, key=lambda each: each.score))
        objecting = [peer for peer, critique in version.critiques if critique.objections]
        if not objecting or idle >= MAX_IDLE_STEPS or stages.step_budget.left < len(peers):
            break
        author = next((peer for peer in objecting if peer.revises), peers[0])
        objections = bullets(
            [f"{p.name}: {text}" for p, given in version.critiques for text in given.objections]
        )
        phrase = "revise_local" if author.model == "local" else "revise"
        briefing = prompt_text(phrase, result=_shown(task, draft), objections=objections)
    return _without_agreement(task, versions)


def _task_for(peer: Peer, task: Task) -> Task:
    return replace(task, instructions=f"{task.instructions}\n\n{peer.instructions}".strip(), model=peer.model)


def _draft_in(ending: Ending) -> Candidate | None:
    """A result that its author submitted, and that has no findings."""
    if isinstance(ending, Completed):
        return ending.candidate
    if isinstance(ending, NeedsReview) and (best := ending.candidate) and not best.verdict.findings:
        return best if ending.question.key == DOUBT or ending.question in best.verdict.questions else None
    return None


async def _critique(
    stages: Stages, critic: Peer, draft: Candidate, title: str
) -> FilledForm[Any] | NeedsReview | Failed:
    task, is_local = stages.task, critic.model == "local"
    schema = json.dumps(task.schema, ensure_ascii=False, separators=(",", ":"))
    instructions = prompt_text(
        "critic_local" if is_local else "critic",
        role=critic.instructions,
        instructions=task.instructions,
        schema=schema if len(schema) <= _LONGEST_SCHEMA else ", ".join(task.schema.get("properties", ())),
        quality=task.limits.quality,
    )
    briefing = prompt_text("critique", result=_shown(task, draft))
    own = replace(task, instructions=instructions, briefing=briefing, model=critic.model)
    form: type[Critique | ShortCritique] = ShortCritique if is_local else Critique
    filled = await stages.fill(title, form, own, tools=None if is_local else (), role=critic.name)
    if isinstance(filled, FilledForm):
        objections = [{"kind": "objection", "text": text} for text in filled.form.objections]
        stages.note_remarks([{"kind": "score", "text": f"{filled.form.score:g}"}, *objections])
    return filled


def _without_critique(
    stages: Stages, versions: list[Version], critic: Peer, draft: Candidate, ending: NeedsReview | Failed
) -> Ending:
    if isinstance(ending, NeedsReview):
        return NeedsReview(ending.question, draft)
    if versions:
        return _without_agreement(stages.task, versions)
    if isinstance(again := stages.retry_or_give_up(ending.failure), TryAgain):
        return again
    return endings.doubt(
        draft, f"The {critic.name} gave no critique. {shortened(ending.failure.message, 300)}"
    )


def _without_agreement(task: Task, versions: list[Version], asked: Ending | None = None) -> Ending:
    """The version that scored best, with both views of it."""
    best = max(reversed(versions), key=lambda version: version.score)
    if isinstance(asked, NeedsReview):
        return NeedsReview(asked.question, best.draft)
    views = [
        f"The {peer.name} scores it {critique.score:g}, under {task.limits.quality:g}: "
        + shortened(" ".join(critique.objections) or "no reason was given.", _LONGEST_VIEW)
        for peer, critique in best.critiques
        if critique.score < task.limits.quality
    ]
    holds = f"The {best.author.name} holds: {shortened(_shown(task, best.draft), _LONGEST_VIEW)}"
    lines = [f"{holds} {shortened(best.reason, _LONGEST_VIEW)}".strip(), *views]
    return endings.hold_for_review(best.ending, "They do not agree.\n" + "\n".join(lines) + "\n", fields=())


def _shown(task: Task, draft: Candidate) -> str:
    result = draft.verdict.result or {}
    visible = {*draft.submitted, *(task.schema.get("properties") or result)}  # not what code derives
    return json.dumps({name: value for name, value in result.items() if name in visible}, ensure_ascii=False)
