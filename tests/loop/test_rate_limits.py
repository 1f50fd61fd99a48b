"""A hidden rate limit, through a real worker. tracker/test_rate_limit_learning.py has the kinds of limit."""

from queueloop.api import manage
from tests.support.model_server import http_error, submit
from tests.support.project import Project, ticket, wait_until
from tests.support.rate_limits import Bucket, Gate

DONE = submit({"team": "tech"})


def limited(gate):
    async def script(_):
        return await gate.refusal() or DONE

    return script


def test_a_limited_batch_is_held_back_says_so_and_goes_free_when_the_limit_lifts(rig, tmp_path):
    gate = Gate(Bucket(20, 10), latency=0.05)
    rig.start(limited(gate), rows=250, settings={"concurrency": 32})
    wait_until(lambda: len(gate.admitted) >= 50)
    refused = gate.refused
    user = Project(tmp_path)
    status = user.cli("status", rig.batch, QUEUELOOP_HOME=str(rig.session.settings.home))
    wait_until(lambda: len(gate.admitted) >= 100)

    assert "The provider's rate limit holds it to about" in status.stdout
    assert gate.refused - refused < 0.2 * (len(gate.admitted) - 50)

    gate.limit = None
    assert {(row.status, row.attempts) for row in rig.wait()} == {("completed", 1)}
    assert (rig.summary.held_to, len(gate.admitted)) == (None, 250)


def test_a_pause_reaches_the_calls_that_a_rate_limit_holds(rig):
    rig.start(
        lambda _: http_error(429, headers={"Retry-After": "600"}), rows=40, settings={"concurrency": 32}
    )
    wait_until(lambda: rig.summary.held_to and rig.summary.running == 32)

    manage.pause(rig.session, rig.batch)

    assert {(row.status, row.attempts) for row in rig.wait()} == {("pending", 0)}


def test_an_item_that_is_always_refused_does_not_hold_up_the_others(rig):
    rig.start(lambda call: http_error(429) if ticket(call) == 0 else DONE, rows=60)

    wait_until(lambda: rig.summary.completed == 59)
    assert rig.summary.failed == 0
