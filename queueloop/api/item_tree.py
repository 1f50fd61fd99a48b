"""An item's plans, sub-tasks, rounds and findings as a tree, with what each cost."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from queueloop.core.results import Status
from queueloop.loop.trace import remarks_name, steps_in
from queueloop.tracker.records import ItemRecord, cost_in_usd
from queueloop.tracker.session import Session

_STOP_REASONS = {
    "goal": "the goal is met",
    "quality": "the quality threshold is met",
    "exhausted": "there is no more to find",
    "stagnation": "nothing new was found",
    "steps": "the step limit is reached",
    "planned": "no more sub-tasks are needed",
}


@dataclass(frozen=True)
class Node:
    # item, attempt or stage; or what came of a stage: finding, dropped, open, result, score, objection, stop
    kind: str
    text: str
    detail: str | None = None  # a finding's quotation, a sub-task's error or question, a stage's reason
    source: str | None = None  # of a finding
    item: str | None = None  # the id of an item, or of the one that a stage belongs to
    job: str | None = None
    status: Status | None = None
    step: str | None = None  # a stage's last step that asked a model, as ATTEMPT.STEP
    calls: int | None = None  # includes all descendants, as `cost` does
    cost: float | None = None  # USD; with `calls`, None means that the price is unknown
    children: list["Node"] = field(default_factory=list)


def tree_of(session: Session, batch: str, record: ItemRecord) -> Node:
    """The node has no children if the job uses the plain `task` loop."""
    tasks = {task.id: task for task in session.batches.tasks(batch, record.id) if not task.superseded}

    def subtree(task: ItemRecord) -> Node:
        node = tree_of(session, batch, task)
        added = [subtree(tasks[each]) for each in task.json("added") or () if each in tasks]
        node = _with_totals(replace(node, children=[*node.children, *added]), [node, *added])
        return replace(node, text=task.source.removeprefix(f"{parent_of(task).source}/"))

    def parent_of(task: ItemRecord) -> ItemRecord:
        return tasks.get(task.fields["parent"], record)

    nodes = {each: subtree(tasks[each]) for each in record.json("tasks") or () if each in tasks}
    unplaced = dict(nodes)
    journal = session.batches.journal(batch, record.id)
    attempts = [
        (number, list(_stages(record.id, list(steps), journal, unplaced)))
        for number, steps in groupby(steps_in(journal), lambda step: step["attempt"])
    ]
    if len(attempts := [(number, stages) for number, stages in attempts if stages]) == 1:
        children = attempts[0][1]
    else:
        children = [
            _with_totals(Node("attempt", f"Attempt {n}", children=stages), stages) for n, stages in attempts
        ]
    row = record.to_row()
    replies = [entry for name, entry in journal.items() if name.startswith("reply:")]
    own = Node(
        "item",
        row.source,
        detail=f"{row.error.kind}: {row.error.message}" if row.error else row.question,
        item=row.id,
        job=row.job,
        status=row.status,
        calls=max(row.steps, len(replies)) - sum(reply.get("reused", False) for reply in replies),
        cost=cost_in_usd(record.fields),
        children=[*unplaced.values(), *children],  # retention may have dropped the plans
    )
    return _with_totals(own, [own, *nodes.values()])


def _stages(
    item: str, steps: list[dict[str, Any]], journal: Mapping[str, Any], unplaced: dict[str, Node]
) -> Iterator[Node]:
    for title, grouped in groupby((step for step in steps if step["stage"]), lambda step: step["stage"]):
        own, children = list(grouped), list[Node]()
        for step in own:
            for remark in journal.get(remarks_name(step["attempt"], step["step"]), ()):
                if remark["kind"] != "task":
                    text = _STOP_REASONS[remark["text"]] if remark["kind"] == "stop" else remark["text"]
                    children.append(Node(remark["kind"], text, remark.get("quote"), remark.get("source")))
                elif remark["item"] in unplaced:
                    children.append(unplaced.pop(remark["item"]))
        asked = [step for step in own if step["model"]]
        stage = Node(
            "stage",
            title,
            detail=(asked[-1]["why"] or None) if asked else "by code",
            item=item,
            step=f"{asked[-1]['attempt']}.{asked[-1]['step']}" if asked else None,
            children=children,
        )
        paid = [Node("step", "", calls=int(not step["reused"]), cost=step["cost"]) for step in asked]
        yield _with_totals(stage, [*paid, *children])


def _with_totals(node: Node, parts: Iterable[Node]) -> Node:
    paid = [part for part in parts if part.calls is not None]
    costs = [part.cost for part in paid]
    cost = None if None in costs else round(sum(each or 0 for each in costs), 9)
    return replace(node, calls=sum(part.calls or 0 for part in paid), cost=cost)
