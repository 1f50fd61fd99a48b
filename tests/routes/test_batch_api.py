from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from queueloop.api import manage, runs
from queueloop.api.provider_batches import overview_of
from queueloop.cli.route_report import route_lines
from queueloop.core.progress import Watcher
from queueloop.errors import UsageError
from tests.support.batch_apis import BatchService
from tests.support.model_server import drop, http_error, say, tool
from tests.support.project import JOB, wait_until
from tests.support.tickets import are_right, right_answers, tickets_in

PROVIDERS = ["openai", "anthropic", "google"]
every_provider = pytest.mark.parametrize("service", PROVIDERS, indirect=True)
TOOL = 'def look(text: str) -> str:\n    """Look it up."""\n    return "found it"\n'


@pytest.fixture
def service(request, rig):
    with BatchService(getattr(request, "param", "openai"), right_answers) as rig.model:
        yield rig.model
        rig.model.hold = False
        manage.delete(rig.session, rig.batch)  # while the provider is still there


def start(rig, rows, script=right_answers, settings=None, **job):
    flags = {"model": rig.model.model, "batch_api": True} | (settings or {})
    rig.start(script, rows, settings=flags, **job)


def run(rig, *args, **more):
    start(rig, *args, **more)
    rows = rig.wait()
    wait_until(lambda: rig.summary.stopped_by or not rig.summary.provider_batches)
    return rows


def sizes(service):
    return [len(batch.requests) for batch in service.batches]


def half_price(service):
    return pytest.approx((service.input_tokens + 2 * service.output_tokens) / 2e6, rel=1e-4)


def times_run(service):
    return set(Counter(number for call in service.calls for number in set(tickets_in(call))).values())


def submitted(rig):
    return wait_until(lambda: [each for each in overview_of(rig.session, rig.batch).records if each.id])


@every_provider
def test_rows_go_in_one_provider_batch_at_half_price_although_its_creation_gets_no_reply(rig, service):
    service.lose_create_reply = 1
    service.add_other_batch(12)
    rows = run(rig, 12)
    assert are_right(rows)
    assert sizes(service) == [12]
    assert sum(row.cost for row in rows) == half_price(service) == rig.summary.cost
    assert rig.trace(rows[0])[0]["provider_batch"] == service.batches[0].id
    wait_until(lambda: service.batches[0].deleted or not service.files)


def test_a_creation_that_never_arrived_is_sent_again(rig, service):
    service.fail_next("/batches", drop(), "POST")
    assert are_right(run(rig, 3))
    assert sizes(service) == [3]


@every_provider
def test_what_an_expired_provider_batch_left_goes_into_the_next(rig, service):
    service.expire(after=4)
    assert are_right(run(rig, 10))
    assert sizes(service) == [10, 10 if service.provider == "google" else 6]
    assert (times_run(service), rig.summary.cost) == ({1}, half_price(service))


@every_provider
def test_work_is_divided_to_fit_the_providers_queue(rig, service):
    service.queue_limit = 5
    assert are_right(run(rig, 12))
    assert times_run(service) == {1}


def test_a_queue_that_takes_nothing_stops_the_batch(rig, service):
    service.queue_limit = 0
    run(rig, 2)
    assert (rig.summary.stopped_by, rig.summary.pending, rig.summary.cost) == ("quota", 2, 0)


def test_failed_checks_and_tool_steps_go_into_a_further_round(rig, service):
    def script(call):
        (number,) = set(tickets_in(call))
        if number == 0 and "found it" not in call.text:
            return tool("look", text="a")
        return say('{"team": "sales"}') if number == 1 and len(service.batches) == 1 else right_answers(call)

    rows = run(rig, 4, script, code=TOOL, tools=["rules:look"])
    assert are_right(rows)
    assert (sizes(service), [row.steps for row in rows]) == ([4, 2], [2, 2, 1, 1])


def test_each_error_costs_its_own_row_and_a_passing_one_only_a_round(rig, service):
    def script(call):
        errors = {
            1: http_error(400, "Bad input"),
            2: http_error(500, "Oops") if len(service.batches) == 1 else None,
        }
        return errors.get(tickets_in(call)[0]) or right_answers(call)

    rows = run(rig, 4, script)
    assert [row.error and row.error.kind for row in rows] == [None, "rejected", None, None]
    assert (sizes(service), rows[2].attempts) == ([4, 1], 1)


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (http_error(400, "Unknown parameter"), "model"),
        (http_error(429, "", "insufficient_quota"), "quota"),
        (http_error(500, "Oops"), "outage"),
    ],
)
def test_an_error_that_every_row_gets_stops_the_batch_and_fails_none(rig, service, error, cause):
    run(rig, 3, lambda call: error)
    assert (rig.summary.stopped_by, rig.summary.pending) == (cause, 3)
    assert are_right(run(rig, 3))


def test_a_strong_model_that_rejects_every_request_stops_the_batch(rig, service):
    def script(call):
        return http_error(400, "Unknown parameter") if "terra" in call.body["model"] else right_answers(call)

    run(rig, 4, script, {"escalate_to": "openai:gpt-6.1-terra"})
    assert (rig.summary.stopped_by, rig.summary.pending) == ("model", 4)


@pytest.mark.parametrize("instructions", [JOB["instructions"], "Everything is tech."], ids=["same", "edited"])
def test_a_retry_waits_for_what_a_cancelled_provider_batch_still_brings(rig, service, instructions):
    def script(call):
        return say('{"team": "tech"}' if "Everything" in call.text else '{"team": "billing"}')

    service.hold, service.run_before_cancel = True, 2
    rows = [{"text": f"ticket {n % 3}"} for n in range(6)]
    start(rig, rows, script)
    submitted(rig)
    rig.session.batches.abandon(rig.batch, "cancelled", "")
    wait_until(lambda: service.batches[0].cancelling)
    rig.files.job(instructions=instructions)
    rig.session = replace(rig.session, settings=rig.session.settings.model_copy(update={"batch_api": None}))
    manage.retry(rig.session, rig.batch)
    wait_until(lambda: overview_of(rig.session, rig.batch).queued == 3)
    service.hold = False
    is_edited = instructions != JOB["instructions"]
    assert [row.result["team"] for row in rig.wait()] == ["tech" if is_edited else "billing"] * 6
    assert sizes(service) == [3, 3 if is_edited else 1]


def test_only_what_fits_under_the_ceiling_is_submitted(rig, service):
    def script(call):
        return right_answers(call).using((300, 2000))

    run(rig, 12, script, {"max_cost": 0.015})
    assert rig.summary.stopped_by == "cost"
    assert 0.012 < rig.summary.cost == half_price(service)
    assert rig.summary.cost <= 0.015
    assert are_right(run(rig, 12, script, {"max_cost": 1}))
    assert times_run(service) == {1}


def test_equal_rows_are_submitted_once_and_the_rest_in_packs(rig, service):
    rows = run(rig, [{"text": f"ticket {n % 10}"} for n in range(20)], settings={"pack": 4})
    assert are_right(rows)
    assert (sizes(service), times_run(service), rig.summary.reused) == ([3], {1}, 10)
    assert sum(row.cost for row in rows) == half_price(service)


def test_a_pause_collects_what_was_submitted_and_submits_no_more(rig, service):
    service.hold = True
    service.expire(after=2)
    start(rig, 5)
    (record,) = submitted(rig)
    assert f"provider batch {record.id}: 5 requests" in next(route_lines(rig.session, rig.summary))
    manage.pause(rig.session, rig.batch)
    service.hold = False
    wait_until(lambda: not rig.summary.provider_batches)
    assert "next provider batch: 3 items" in next(route_lines(rig.session, rig.summary))
    manage.resume(rig.session, rig.batch)
    assert are_right(rig.wait())
    assert sizes(service) == [5, 3]


@pytest.mark.parametrize("service", ["openai", "anthropic"], indirect=True)
def test_cancel_ends_the_provider_batch_and_keeps_what_was_paid_for(rig, service):
    service.hold, service.run_before_cancel = True, 2
    start(rig, 5)
    submitted(rig)
    with ThreadPoolExecutor() as thread:
        cancelled = thread.submit(manage.cancel, rig.session, rig.batch)
        wait_until(lambda: service.batches[0].cancelling)
        service.hold = False
    assert cancelled.result() == 5
    assert (rig.summary.provider_batches, rig.summary.cost, len(service.calls)) == (0, half_price(service), 2)
    manage.retry(rig.session, rig.batch)
    assert are_right(rig.wait())
    assert (times_run(service), sizes(service)) == ({1}, [5, 3])


def test_an_edit_of_the_prompt_cancels_what_was_submitted_and_an_edit_of_the_limits_does_not(rig, service):
    service.hold = True
    start(rig, 3)
    submitted(rig)
    start(rig, 3, limits={"steps": 4})
    assert submitted(rig)[0].items == 3
    start(rig, 3, instructions="Anew.")
    wait_until(lambda: service.batches[0].cancelling)
    service.hold = False
    assert are_right(rig.wait())
    assert (times_run(service), rig.summary.outdated) == ({1}, 0)


def test_a_row_that_keeps_failing_gets_three_rounds(rig, service):
    rows = run(rig, 2, lambda call: http_error(500, "Oops") if 1 in tickets_in(call) else right_answers(call))
    assert (rows[1].error.kind, sizes(service)) == ("provider", [2, 1, 1])


def test_an_answer_does_not_wait_for_the_rows_at_the_provider(rig, service):
    service.hold = True
    start(rig, 2)
    submitted(rig)
    assert runs.finish_work(rig.session, rig.batch, Watcher(), 0).exit_status == 0


def test_without_the_flag_the_rest_goes_live_and_what_was_submitted_is_still_collected(rig, service):
    service.hold = True
    service.expire(after=2)
    start(rig, 5)
    submitted(rig)
    start(rig, 5, settings={"batch_api": False})
    service.hold = False
    assert are_right(rig.wait())
    assert [call.in_batch for call in service.calls] == [True, True, False, False, False]


@pytest.mark.parametrize("job", [{}, {"input": "{{ text }}"}], ids=["seen", "unseen"])
def test_a_column_that_is_added_meanwhile_is_asked_about_only_if_the_model_sees_it(rig, service, job):
    def script(call):
        return say('{"team": "tech"}') if "urgent" in call.text else say('{"team": "billing"}')

    service.hold = True
    rows = [{"text": f"ticket {n}"} for n in range(3)]
    start(rig, rows, script, **job)
    submitted(rig)
    start(rig, [row | {"flag": "urgent"} for row in rows], script, **job)
    service.hold = False
    assert [row.result["team"] for row in rig.wait()] == ["billing" if job else "tech"] * 3
    assert len(service.batches) == (1 if job else 2)


def test_a_provider_batch_that_cannot_be_found_is_not_submitted_again(rig, service):
    service.hold = True
    start(rig, 2)
    submitted(rig)
    service.batches[0].deleted = True
    rig.wait()
    assert (rig.summary.stopped_by, sizes(service)) == ("model", [2])
    manage.cancel(rig.session, rig.batch)
    assert rig.summary.cost > 0  # it may have been billed


def test_a_model_without_a_batch_api_is_refused(rig):
    with pytest.raises(UsageError, match="--batch-api needs"):
        rig.start(right_answers, settings={"model": "ollama:small", "batch_api": True})
