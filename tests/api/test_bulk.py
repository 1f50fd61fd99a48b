"""What an operator changes on a batch that a real worker serves, and the log of it."""

import getpass

import pytest

from queueloop.api import bulk, ceilings, change_log, manage, questions
from queueloop.api.listing import ItemFilter
from queueloop.dashboard.views import history, overview
from queueloop.errors import NotFound, UsageError
from tests.support.model_server import submit, tool
from tests.support.project import ticket

DONE = submit({"team": "tech"}, usage=(980, 10))
RULES = """
from queueloop import ItemError

def judge(result, item):
    number = int(item.row["text"].split()[1])
    if result["team"] == "billing" and number < 4:
        raise ItemError("odd" if number % 2 else "even", f"No team takes number {number}.")
"""


@pytest.fixture
def mixed_rig(rig):
    """Tickets 0 to 3 have failed, 4 is in review and 5 is completed. From now on all would complete."""

    def script(call):
        return tool("ask", question="Whose is it?") if ticket(call) == 4 else submit({"team": "billing"})

    rig.run(script, 6, code=RULES, checks=["rules:judge"])
    rig.model.script = lambda _: DONE
    return rig


def states(rig):
    return " ".join(row.error.kind if row.error else row.status for row in rig.wait())


def log(rig):
    return [(change.action, change.detail) for change in change_log.changes(rig.session, rig.batch)][::-1]


def test_a_group_a_search_or_picked_items_are_retried_and_dismissed(mixed_rig):
    rig, session, batch, rows = mixed_rig, mixed_rig.session, mixed_rig.batch, mixed_rig.rows
    assert {cause.kind: cause.count for cause in history.causes(session, batch)} == {"odd": 2, "even": 2}

    assert bulk.retry(session, batch, ItemFilter(cause="odd", search="number 3.")) == 1
    assert states(rig) == "even odd even completed needs_review completed"
    assert bulk.dismiss(session, batch, ItemFilter(cause="even")) == 2
    assert bulk.retry(session, batch, ItemFilter()) == 1
    assert states(rig) == "dismissed completed dismissed completed needs_review completed"
    assert bulk.dismiss(session, batch, [rows[0].id, rows[5].id]) == 0
    assert bulk.retry(session, batch, [rows[0].id, rows[0].id, rows[4].id, rows[5].id]) == 2
    assert bulk.retry(session, batch, ItemFilter(cause="dismissed")) == 1
    assert states(rig) == " ".join(["completed"] * 6)
    assert log(rig)[1:3] == [("retry", "1 item, cause odd, by a search"), ("dismiss", "2 items, cause even")]


def test_a_mistake_in_a_bulk_change_changes_nothing(mixed_rig):
    session, batch, before = mixed_rig.session, mixed_rig.batch, states(mixed_rig)
    for change in (bulk.retry, bulk.dismiss):
        assert change(session, batch, []) == 0
        with pytest.raises(NotFound):
            change(session, batch, [mixed_rig.rows[0].id, "gone"])
        with pytest.raises(UsageError, match="at most"):
            change(session, batch, ["x"] * 10_001)
    with pytest.raises(UsageError, match="Only failed"):
        bulk.retry(session, batch, ItemFilter("completed"))

    assert (states(mixed_rig), log(mixed_rig)) == (before, [("run", "")])


def test_an_answer_to_an_earlier_question_is_refused_and_no_answer_is_logged(mixed_rig):
    session, batch, row = mixed_rig.session.acting_as("Ines"), mixed_rig.batch, mixed_rig.rows[4]
    with pytest.raises(UsageError, match="just been changed"):
        questions.answer(session, batch, row.id, "a private matter", seen=row.ended - 1)
    questions.answer(session, batch, row.id, "a private matter", seen=row.ended)
    mixed_rig.wait()
    questions.correct(session, batch, row.id, {"team": "billing"})
    mixed_rig.wait()
    manage.delete(session, batch)

    logged = change_log.changes(session, batch)
    assert [(change.who, change.action, change.detail, change.item) for change in logged[:3]] == [
        ("Ines", "delete", "", None),
        ("Ines", "correct", "team", row.id),
        ("Ines", "answer", "", row.id),
    ]
    assert logged[3].who.startswith(f"{getpass.getuser()} on ")


def test_a_raised_ceiling_lets_the_batch_go_on_but_lifts_no_pause(rig):
    rig.run(lambda _: DONE, 3, settings={"max_cost": 0.000001})
    session, batch = rig.session, rig.batch
    assert [reason.cause for reason in overview.batch_view(session, batch).reasons] == ["cost"]
    manage.pause(session, batch)
    ceilings.set_ceilings(session, batch, {"max_cost": 2, "max_time": "2h"})
    assert rig.summary.stopped_by == "user"
    manage.cancel(session, batch)

    assert bulk.retry(session, batch, ItemFilter(cause="cancelled")) == 3

    assert states(rig) == "completed completed completed"
    shown = overview.batch_view(session, batch)
    assert (shown.ceilings[0].limit, shown.ceilings[0].used, shown.limits["max_time"]) == (2, 0.003, 7200)
    assert (shown.phase, shown.columns, shown.job) == ("ended", ["team"], "job")
    assert sum(point.cost for point in history.history(session, batch).points) == pytest.approx(0.003)
    assert log(rig)[1:4] == [("pause", ""), ("ceilings", "max_cost 2, max_time 7200"), ("cancel", "3 items")]


def test_a_ceiling_that_cannot_hold_is_refused(rig):
    rig.run(lambda _: DONE, settings={"price": None})
    before = overview.batch_view(rig.session, rig.batch)
    assert [(c.setting, c.used) for c in before.ceilings] == [("max_cost", None), ("max_tokens", 990)]
    for values, message in [
        ({}, "at least one"),
        ({"max_cost": None}, "at least one"),
        ({"max_cost": 1}, "needs the price"),
        ({"max_tokens": -1}, "max_tokens: "),
        ({"max_time": float("nan")}, "max_time: "),
        ({"model": "other"}, "no ceiling named"),
    ]:
        with pytest.raises(UsageError, match=message):
            ceilings.set_ceilings(rig.session, rig.batch, values)

    assert overview.batch_view(rig.session, rig.batch).limits == before.limits
