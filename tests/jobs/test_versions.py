"""What a batch keeps, refuses and takes over when its job or its flags change."""

import threading
from unittest.mock import Mock

import pytest
import yaml

from queueloop.api import manage, questions
from queueloop.api.ceilings import limits_of
from queueloop.errors import UsageError
from queueloop.jobs.versions import stored_spec
from tests.support.model_server import submit
from tests.support.project import JOB, TEAMS, wait_until

MOODS = {"type": "object", "properties": {"mood": {"enum": ["calm", "angry"]}}, "required": ["mood"]}


def by_prompt(call):
    return submit({"mood": "calm"} if "mood" in call.text else {"team": "tech"})


def other_job(rig, **more):
    job = rig.files.write("other.yaml", yaml.safe_dump({"instructions": "Tell the mood.", "output": MOODS}))
    return rig.enqueue(job, rig.files.tickets([7], "other.jsonl"), settings=rig.scripted, **more)


def test_another_job_is_refused_while_the_batch_is_worked_on_or_has_items_left(rig):
    go = threading.Event()
    rig.start(lambda call: go.wait(60) and by_prompt(call), 3, settings={"concurrency": 1})
    wait_until(lambda: rig.model.calls)
    with pytest.raises(UsageError, match="being worked on with another job"):
        other_job(rig)
    manage.pause(rig.session, rig.batch)
    go.set()
    with pytest.raises(UsageError, match="unfinished items of another job"):
        other_job(rig)

    manage.resume(rig.session, rig.batch)
    assert [row.result for row in rig.wait()] == [{"team": "tech"}] * 3


def test_an_item_is_judged_and_retried_under_the_job_that_it_ran_with(rig):
    rig.run(lambda call: submit({"team": "tech" if "ticket 0" in call.text else "none"}), 2)
    rig.model.script = by_prompt
    other_job(rig, redo=True)
    rig.wait()

    questions.correct(rig.session, rig.batch, "rows.jsonl:1", {"team": "billing"})
    manage.retry(rig.session, rig.batch)

    rows = rig.wait()
    assert [row.result for row in rows] == [{"team": "billing"}, {"team": "tech"}, {"mood": "calm"}]
    assert [row.outdated for row in rows] == [True, True, False]
    assert rows[0].job_version == rows[1].job_version != rows[2].job_version
    assert {row.model for row in rows} == {stored_spec(rig.session, rig.batch).model.label}
    with pytest.raises(UsageError, match="no field 'mood'"):
        questions.correct(rig.session, rig.batch, "rows.jsonl:1", {"mood": "calm"})


def test_a_value_that_only_the_edited_job_allows_can_be_given(rig):
    rig.run(by_prompt)
    rig.run(by_prompt, output=TEAMS | {"properties": {"team": {"enum": ["tech", "sales"]}}})

    questions.correct(rig.session, rig.batch, "rows.jsonl:1", {"team": "sales"})

    assert [(row.result, row.outdated) for row in rig.wait()] == [({"team": "sales"}, False)]


def test_an_earlier_job_that_no_longer_loads_costs_no_result_and_stops_nothing(rig):
    rig.run(by_prompt, code="def fine(result): ...\n", checks=["rules:fine"])
    (rig.files.folder / "rules.py").unlink()
    rig.run(by_prompt)

    questions.correct(rig.session, rig.batch, "rows.jsonl:1", {"team": "billing"})
    (row,) = rig.wait()
    assert (row.status, row.result, rig.summary.stopped_by) == ("needs_review", {"team": "tech"}, None)

    assert [(row.status, row.result) for row in rig.run(by_prompt, redo=True)] == [
        ("completed", {"team": "billing"})
    ]


def test_retry_takes_an_edit_and_keeps_the_options_that_were_set(rig):
    def script(call):
        return submit({"team": "tech" if "ticket 0" in call.text or "edited" in call.text else "none"})

    options = {"tone": "cool", "size": "long"}
    rig.run(script, 2, options=options, settings={"options": {"job": {"tone": "warm"}}})
    rig.files.job(
        instructions="edited, {{ options.tone }}, {{ options.size }}", options=options | {"size": "short"}
    )

    manage.retry(rig.session, rig.batch)

    assert [(row.status, row.outdated) for row in rig.wait()] == [("completed", True), ("completed", False)]
    assert "edited, warm, short" in rig.model.calls[-1].text


def test_retry_says_when_the_job_file_is_no_longer_there(rig, monkeypatch):
    rig.run(lambda _: submit({"team": "none"}))
    (rig.files.folder / "job.yaml").rename(rig.files.folder / "moved.yaml")
    monkeypatch.setattr("queueloop.api.job_reload.log", log := Mock())

    manage.retry(rig.session, rig.batch)

    rig.wait()
    assert log.warning.call_args.args == ("job_file_not_found",)


def test_retry_asks_again_although_the_request_was_answered(rig):
    rig.run(lambda _: submit({"team": "tech"}, confidence=0.1))
    rig.model.script = by_prompt

    manage.retry(rig.session, rig.batch, ["needs_review"])

    assert [row.status for row in rig.wait()] == ["completed"]


def test_an_attempt_that_an_edit_interrupts_starts_again_under_the_new_job(rig):
    def pausing(_):
        manage.pause(rig.session, rig.batch)
        return submit({"team": "none"})

    rig.run(pausing)
    rig.start(by_prompt, instructions="Tell the mood.", output=MOODS)
    manage.resume(rig.session, rig.batch)

    assert [(row.result, row.outdated) for row in rig.wait()] == [({"mood": "calm"}, False)]
    assert "none" not in rig.model.calls[-1].last


def test_going_back_to_an_earlier_prompt_costs_nothing(rig):
    for job in (JOB, {"instructions": "Tell the mood.", "output": MOODS}, JOB):
        (row,) = rig.run(by_prompt, redo=True, **job)

    assert (row.result, row.outdated, len(rig.model.calls)) == ({"team": "tech"}, False, 2)


def test_a_batch_keeps_its_model_and_limits_until_something_names_others(rig):
    limits = {"concurrency": 3, "requests_per_minute": 6000, "max_cost": 2, "max_failures": 0.5}
    rig.run(by_prompt, settings=limits)
    model = stored_spec(rig.session, rig.batch).model

    def after(settings, **job):
        rig.enqueue(rig.files.job(**job), rig.files.tickets(2), settings=settings)
        stored = limits_of(rig.session.batches.state(rig.batch))
        return stored_spec(rig.session, rig.batch).model, {name: stored[name] for name in limits}

    assert after({}) == (model, limits)
    assert (len(rig.wait()), len(rig.model.calls), rig.summary.outdated) == (2, 2, 0)
    assert after({"max_cost": 3}, limits={"concurrency": 5}) == (
        model,
        limits | {"max_cost": 3, "concurrency": 5},
    )
    assert after({"price": "3,4"})[0] == model.model_copy(update={"price": (3, 4)})
    assert after({"model": "local"})[0].provider == "local"


def test_each_jobs_report_gets_that_jobs_items_and_runs_its_own_module(project, provider):
    provider.script = by_prompt
    report = """def write(export):
    values = [row.result[{field!r}] for row in export.rows()]
    (path := export.out / "values.txt").write_text(" ".join(values))
    return path
"""
    moods = {"instructions": "Tell the mood.", "output": MOODS}
    for number, (name, field, job) in enumerate((("teams", "team", JOB), ("moods", "mood", moods))):
        project.write(f"{name}/rules.py", report.format(field=field))
        file = project.write(f"{name}/{name}.yaml", yaml.safe_dump(job | {"reports": ["rules:write"]}))
        rows = project.tickets([number], f"{name}.jsonl")
        project.cli("run", file, rows, "--name", "march", "--out", "out", "--base-url", provider.url)

    assert (project.folder / "out/values.txt").read_text() == "calm"
    assert (project.folder / "out/teams/values.txt").read_text() == "tech"
