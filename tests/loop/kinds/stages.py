"""Scripts for the kinds of loop, which answer by the stage that a call belongs to."""

from queueloop.api import item_tree, manage
from tests.support.model_server import submit
from tests.support.rig import in_turn

_SIGNS = {
    "You research one item": "round",
    "You plan the work": "plan",
    "You review a result": "critic",
    "Do one sub-task": "task",
}
DOCUMENTS = {
    "mill.txt": "Thornfield Mill\n\nOur prices rise in March. A sack of rye flour will cost £22.40.",
    "dairy.txt": "Meadow Dairy\n\nButter rises by 4% in May. Orders close at 2 pm.",
    "eggs.txt": "Hill Eggs\n\nWe will not raise the price of eggs this year.",
    "purchases.csv": "supplier,total\nThornfield Mill,0.10\nThornfield Mill,1200.20\nMeadow Dairy,55.00\n",
}
RYE = {"claim": "Rye costs £22.40.", "quote": "A sack of rye flour will cost £22.40", "source": "mill.txt"}
BUTTER = {"claim": "Butter rises by 4%.", "quote": "Butter rises by 4% in May", "source": "dairy.txt"}
EGGS = {"claim": "Eggs stay the same.", "quote": "We will not raise the price of eggs", "source": "eggs.txt"}


def stage_of(call):
    """`result` is every stage that writes the job's own result."""
    return next((stage for sign, stage in _SIGNS.items() if sign in call.text), "result")


def by_stage(**answers):
    """For each stage a script, one answer, or a list of answers in turn."""
    scripts = {
        stage: given if callable(given) else in_turn(*given if isinstance(given, list) else [given])
        for stage, given in answers.items()
    }
    return lambda call: scripts[stage_of(call)](call)


def stages(model):
    return [stage_of(call) for call in model.calls]


def notes(*findings, **more):
    return submit({"findings": list(findings), **more})


def plan(*tasks, **more):
    given = [{"specialist": "task"} | ({"goal": task} if isinstance(task, str) else task) for task in tasks]
    return submit({"tasks": given, **more})


def critique(score, *objections):
    return submit({"score": score, "objections": list(objections)})


def library(project, documents=DOCUMENTS):
    for name, text in documents.items():
        project.write(f"library/{name}", text)
    return {"extends": "research", "options": {"search": "library"}}


def tree(rig, row):
    return item_tree.tree_of(rig.session, rig.batch, manage.find_item(rig.session, rig.batch, row.id))


def top(rows):
    (row,) = [row for row in rows if not row.parent]
    return row
