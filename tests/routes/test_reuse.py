from collections import Counter

import pytest

from queueloop.api import manage
from tests.support.model_server import http_error, say
from tests.support.project import ticket
from tests.support.tickets import right_answers, team_of, tickets_in

ROWS = [{"text": f"ticket {n % 3}"} for n in range(30)]
TOOL = 'def look(text: str) -> str:\n    """Look it up."""\n    return text\n'


@pytest.mark.parametrize("settings", [{}, {"pack": 2}])
def test_equal_requests_in_flight_are_paid_once(rig, settings):
    rig.model.latency = 0.3
    rows = rig.run(right_answers, ROWS, settings={"concurrency": 30} | settings)
    assert sorted(number for call in rig.model.calls for number in tickets_in(call)) == [0, 1, 2]
    assert [row.result for row in rows] == [{"team": team_of(n % 3)} for n in range(30)]
    assert (sum(row.cost > 0 for row in rows), rig.summary.reused) == (3, 27)


@pytest.mark.parametrize(
    "job",
    [{"reuse": False}, {"model_settings": {"temperature": 0.7}}, {"tools": ["rules:look"], "code": TOOL}],
    ids=["reuse", "temperature", "tools"],
)
def test_a_job_that_may_get_different_replies_asks_for_each_row(rig, job):
    rig.run(right_answers, ROWS[:6], **job)
    assert (len(rig.model.calls), rig.summary.reused) == (6, 0)


def test_a_temperature_of_zero_still_reuses(rig):
    rig.run(right_answers, ROWS[:6], model_settings={"temperature": 0})
    assert len(rig.model.calls) == 3


def test_rows_that_waited_share_a_refusal(rig):
    rig.model.latency = 0.3
    rows = rig.run(lambda call: say("No.", "content_filter"), ROWS[:1] * 6)
    assert [row.error.kind for row in rows] == ["refused"] * 6
    assert len(rig.model.calls) == 1


@pytest.mark.parametrize(
    "reply", [say('{"team": "te', "length"), say('{"team": "sales"}')], ids=["cut", "wrong"]
)
def test_equal_rows_that_fail_cost_what_one_does_and_retry_asks_again(rig, reply):
    rows = rig.run(lambda call: reply, ROWS[:1] * 12, settings={"concurrency": 4})
    assert ({row.status for row in rows}, len(rig.model.calls)) == ({"failed"}, 3)
    rig.model.script = right_answers
    manage.retry(rig.session, rig.batch)
    assert {row.status for row in rig.wait()} == {"completed"}


def test_rows_go_on_when_the_one_that_asked_gets_no_reply(rig):
    def script(call):
        return http_error(400, "content_filter") if call.number == 1 else right_answers(call)

    rig.model.latency = 0.2
    rows = rig.run(script, ROWS[:1] * 6)
    assert Counter(row.status for row in rows) == {"failed": 1, "completed": 5}
    assert [ticket(call) for call in rig.model.calls] == [0, 0]
