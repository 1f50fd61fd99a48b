from collections import Counter

import pytest

from queueloop.api import manage, questions, runs
from queueloop.api.strong_share import projected_strong_share
from queueloop.cli.escalation_view import escalation_lines
from queueloop.errors import UsageError
from queueloop.jobs.escalation import default_fields
from tests.support.model_server import say, submit
from tests.support.project import ticket, wait_until

STRONG = {"escalate_to": "strong", "escalate_price": "10,20", "agreement": 0.7}
BILLING, OTHER = {"team": "billing"}, {"team": "tech"}


def models(cheap=lambda n: submit(BILLING, 0.9), strong=lambda n: submit(BILLING)):
    return lambda call: (strong if call.body["model"] == "strong" else cheap)(ticket(call))


def calls(rig):
    return Counter((call.body["model"], ticket(call)) for call in rig.model.calls)


def by_strong(rows):
    return {number for number, row in enumerate(rows) if row.model.startswith("strong")}


def stop_at_the_sample(rig, rows=30):
    """The ceiling pays for the cheap model's calls, but for none of the strong one's."""
    settings = STRONG | {"escalate_price": "1000,2000", "max_cost": 1}
    rows = rig.run(models(), rows, settings=settings)
    assert rig.summary.stopped_by == "cost"
    assert {(row.status, row.result) for row in rows} == {("pending", None)}


def test_a_model_that_agrees_is_only_sampled_and_later_rows_get_a_sample_of_their_own(rig):
    stop_at_the_sample(rig)
    assert escalation_lines(rig.summary.escalation)[-1] == "Waiting for the threshold: 19 rows."
    rows = rig.run(models(), 30, settings={"max_cost": 100})  # the batch keeps its strong model
    totals = rig.summary.escalation
    assert [row.status for row in rows] == ["completed"] * 30
    assert (totals.sampled, totals.agreed, totals.kept, totals.threshold) == (11, 11, 19, 0.9)
    assert len(by_strong(rows)) == 11
    assert escalation_lines(totals)[0].startswith("11 rows went to the strong model: 11 as the sample")

    rows = rig.run(models(), 32, settings=STRONG)
    assert {30, 31} <= by_strong(rows)
    assert (len(rig.model.calls), set(calls(rig).values()), rig.summary.outdated) == (45, {1}, 0)


def test_failed_and_doubted_rows_get_fresh_attempts_and_never_fall_back_on_the_cheap_result(rig):
    cheap = [submit(OTHER, 0.1), say("Hm."), say("No.", finish="content_filter"), submit(OTHER, 0.9)]
    script = models(cheap.__getitem__, lambda n: say("Hm.") if n == 3 else submit(BILLING))
    rows = rig.run(script, 4, settings=STRONG, limits={"steps": 1, "attempts": 2})
    assert [(row.status, row.result) for row in rows] == [("completed", BILLING)] * 3 + [("failed", None)]
    assert calls(rig) == {(model, n): 1 for model in ("scripted", "strong") for n in range(4)} | {
        ("strong", 3): 2
    }
    first = [call for call in rig.model.calls if call.body["model"] == "strong" and ticket(call) < 3]
    assert len({call.text.replace(f"ticket {ticket(call)}", "") for call in first}) == 1
    totals = rig.summary.escalation
    assert (totals.failed, totals.sampled, totals.agreed) == (3, 1, 0)

    rig.model.script = models()
    manage.retry(rig.session, rig.batch)
    assert by_strong(rig.wait()) == {0, 1, 2, 3}


def test_a_strong_model_in_doubt_confirms_nothing_and_gets_the_answers(rig):
    rows = rig.run(models(strong=lambda n: submit(BILLING, 0.1)), 12, settings=STRONG)
    assert {row.status for row in rows} == {"needs_review"}
    rig.model.script = models(strong=lambda n: submit(OTHER))
    questions.answer(rig.session, rig.batch, rows[0].id, "It is technical.")
    assert (rig.wait()[0].result, rig.summary.escalation.agreed) == (OTHER, 0)


def test_ending_the_escalation_completes_the_waiting_rows_at_no_cost(rig):
    stop_at_the_sample(rig)
    rig.run(models(), 30, settings={"escalate_to": "none"})
    summary = rig.summary
    assert (summary.completed, summary.outdated, summary.escalation) == (30, 0, None)
    assert len(rig.model.calls) == 30 + 11  # only the rows that had left for the sample are asked again


def test_an_edited_job_does_not_complete_with_the_old_result(rig):
    stop_at_the_sample(rig, 12)
    script = models(*[lambda n: submit(OTHER, 0.9)] * 2)
    assert [row.result for row in rig.run(script, 12, settings=STRONG, instructions="Anew.")] == [OTHER] * 12


def test_act_sees_only_the_final_result(rig):
    log = rig.files.write("acted.txt", "")
    code = f"def act(outcome, item):\n    print(outcome.result['team'], file=open({str(log)!r}, 'a'))\n"
    script = models(cheap=lambda n: submit(BILLING, 0.9) if n else submit(OTHER, 0.1))
    rig.run(script, 12, settings=STRONG, code=code, act="rules:act")
    assert rig.summary.escalation.kept > 0
    assert log.read_text().split() == ["billing"] * 12


def test_a_sample_is_done_by_both_models_though_its_scan_stays_open(rig):
    rig.start(models(), 0, settings=STRONG)
    rig.files.tickets(200)
    runs.set_up_batch(rig.session, rig.plan.as_sample())
    runs.SourceScanner(rig.session, rig.plan, sample=15, redo=False, watch=False).outcome.result()
    wait_until(lambda: rig.summary.completed == 15)
    assert (rig.summary.enqueuing, rig.summary.escalation.agreed) == (True, 15)
    low, high = projected_strong_share(rig.session, rig.batch, 200)
    assert 0.05 < low <= high < 0.3


@pytest.mark.parametrize(
    ("settings", "job", "message"),
    [
        ({"escalate_price": None}, {}, "--escalate-price IN,OUT"),
        ({"escalate_price": "much"}, {}, "--escalate-price must be"),
        ({"escalate_to": "scripted"}, {}, "another model"),
        ({"escalate_to": None}, {}, "go with --escalate-to"),
        ({"agree_on": "teem"}, {}, "no field teem"),
        ({}, {"loop": "collaborate"}, "`loop: task`"),
        ({}, {"mcp": {"crm": {"command": "python"}}}, "mcp.crm must have no effects"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_queued(rig, settings, job, message):
    with pytest.raises(UsageError, match=message):
        rig.start(models(), settings=STRONG | settings, **job)
    assert rig.session.batches.find(rig.batch) is None


def test_free_text_is_compared_only_if_there_is_nothing_else(rig):
    text, label = {"type": "string"}, {"$ref": "#/$defs/Label"}
    fields = {
        "why": text,
        "label": {"anyOf": [label, {"type": "null"}]},
        "tags": {"type": "array", "items": label},
        "quotes": {"type": "array", "items": {"type": "object", "properties": {"text": text}}},
        "score": {"type": ["number", "null"]},
        "day": text | {"format": "date"},
        "replyType": text,
        "shortSummary": {"type": ["string", "null"]},
    }
    output = {"properties": fields, "$defs": {"Label": {"enum": ["a", "b"]}}}
    script = models(lambda n: submit({"why": "x", "score": 1}), lambda n: submit({"why": "y", "score": 1.0}))
    rig.run(script, settings=STRONG, output=output)
    assert (rig.plan.spec.escalation.fields, rig.summary.escalation.agreed) == (
        ("label", "tags", "score", "day", "replyType"),
        1,
    )
    only_text = rig.plan.spec.model_copy(update={"result_schema": {"properties": {"why": text}}})
    assert default_fields(only_text) == ("why",)
