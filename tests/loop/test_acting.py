"""What a job does once it has a result: its action, its children, and taking things back."""

from queueloop.api import manage, questions
from tests.support.model_server import submit

DONE = submit({"team": "tech"}, usage=(100, 10))


def test_children_are_added_once_and_spend_their_batchs_ceiling(rig):
    code = "def hand_on(outcome, item):\n    item.services.add_child('part.yaml', 'part.txt', b'ticket 9')\n"
    rig.files.write("part.yaml", "instructions: Read the part.\noutput: {type: object}\n")
    job = {"code": code, "act": "rules:hand_on", "children": ["part.yaml"], "settings": {"concurrency": 1}}

    for _ in range(2):  # a second scan neither sets the child aside nor adds it again
        rows = rig.run(lambda _: DONE, rows=2, **job)

    (child,) = [row for row in rows if row.parent]
    assert (child.source, child.job, child.status) == ("rows.jsonl:1/part.txt", "part.yaml", "completed")
    assert ["Read the part." in call.text for call in rig.model.calls] == [False, True, False]
    assert (rig.summary.total, rig.summary.cost, rig.summary.outdated) == (3, 0.00036, 0)


def test_an_action_that_fails_is_no_completed_item_and_one_that_worked_can_be_undone(rig):
    code = """
def move(outcome, item):
    if item.memory.setdefault("first", item.answers == []) and not item.answers:
        raise RuntimeError("the shelf is stuck")
    return outcome.result | {"moves": (outcome.earlier or {}).get("moves", []) + [not outcome.undo]}
"""
    row = rig.one(lambda _: DONE, code=code, act="rules:move")
    assert (row.status, row.result) == ("needs_review", {"team": "tech"})
    assert "the shelf is stuck" in row.question

    questions.answer(rig.session, rig.batch, row.id, "try again")
    assert rig.wait()[0].result["moves"] == [True]
    manage.undo(rig.session, rig.batch)

    assert [(row.status, row.result["moves"]) for row in rig.wait()] == [("completed", [True, False])]
    assert len(rig.model.calls) == 1
