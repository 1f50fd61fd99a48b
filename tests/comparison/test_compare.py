import csv
import json
import re

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

import queueloop
from queueloop.api import deleting, manage, questions, runs
from queueloop.api.work import work_until_done
from queueloop.cli.main import cli
from queueloop.errors import UsageError
from tests.support.model_server import http_error, submit
from tests.support.project import JOB, ticket, wait_until

CALL = 0.001  # USD: 1,000 tokens in, at 1 a million
ROWS = [{"text": f"ticket {n}", "team": "tech" if n % 2 else "Billing"} for n in range(1, 9)]


def answer(call):
    """A job or a model that is called `good` is always right, and the others always say billing."""
    is_good = "good" in call.text + call.body["model"]
    return submit({"team": "tech" if is_good and ticket(call) % 2 else "billing"}, usage=(1000, 0))


class Trial:
    def __init__(self, rig):
        self.rig, self.calls = rig, rig.model.calls

    def job(self, name, **keys):
        return self.rig.files.write(
            f"{name}.yaml", yaml.safe_dump(JOB | {"instructions": f"Be {name}."} | keys)
        )

    def compare(self, jobs, rows=ROWS, **more):
        flags = {"label": "team", "model": "m", "base_url": self.rig.model.url, "price": (1, 0)}
        return queueloop.compare(jobs, rows, **flags | more)


@pytest.fixture
def trial(rig, monkeypatch):
    """The standing worker does the work, so that no test starts one."""
    monkeypatch.setenv("QUEUELOOP_HOME", str(rig.session.settings.home))
    monkeypatch.chdir(rig.files.folder)
    monkeypatch.setattr(
        runs, "work_until_done", lambda *args, **more: work_until_done(*args, **more | {"is_served": True})
    )
    rig.model.script = answer
    yield Trial(rig)
    queueloop.shutdown()
    for batch in rig.session.batches.names():
        if batch.startswith("compare-"):
            manage.delete(rig.session, batch)


def test_the_command_scores_jobs_without_showing_them_the_labels(trial):
    rows = "".join(f"{row['text']} <script>,{row['team']}\n" for row in ROWS)
    trial.rig.files.write("labelled.csv", f"text,gold\n{rows}ticket 9,\n")
    jobs = [str(trial.job(name)) for name in ("lazy", "good")]
    flags = ["--label", "gold=team", "--model", "m", "--base-url", trial.rig.model.url, "--price", "1,0"]

    done = CliRunner().invoke(
        cli, ["compare", *jobs, "labelled.csv", *flags, "--out", "out"], standalone_mode=False
    )

    assert done.return_value == 0, done.exception
    assert re.search(r"lazy +50.0% +21.5-78.5% +4 +4 +0 +0 +\$0.0080 +\$1.00", done.stdout)
    assert "lazy may be worse by chance alone (p = 0.125)" in done.stdout
    assert len(trial.calls) == 16
    assert not any("gold" in call.text or "Billing" in call.text for call in trial.calls)
    out = trial.rig.files.folder / "out"
    with (out / "differences.csv").open(encoding="utf-8-sig") as file:
        differences = [(row["row"], row["gold"], row["lazy: gold"]) for row in csv.DictReader(file)]
    assert differences == [(number, "tech", "billing") for number in "1357"]
    page = (out / "comparison.html").read_text()
    assert (page.count("<circle"), "<script" in page, "&lt;script&gt;" in page) == (2, False, True)
    assert json.loads((out / "comparison.json").read_text())["best"] == "good"


def test_another_run_pays_only_for_what_is_new_and_reports_the_real_cost(trial):
    job, frame = trial.job("any"), pd.DataFrame(ROWS)
    trial.compare(job, frame, sample=3)
    first = trial.compare(job, frame)
    assert len(trial.calls) == 8

    frame.loc[0, "team"] = "billing"
    found = trial.compare(job, frame[::-1], model=["m", "good"], price=[(1, 0), "3,0"])

    assert len(trial.calls) == 16
    table = found.to_pandas()
    assert table[["right", "cost"]].to_dict("index") == {
        "m": {"right": 5, "cost": 8 * CALL},
        "good": {"right": 7, "cost": 24 * CALL},
    }
    assert found["m"].seconds == first["any"].seconds > 0
    assert [row.input for row in found.differences] == [{"text": f"ticket {n}"} for n in (7, 5, 3, 1)]
    assert "<html" not in found._repr_html_()


def test_all_candidates_stay_under_one_ceiling_across_runs_and_a_stopped_one_has_no_score(trial):
    jobs = [
        trial.job(name, limits={"output_tokens": 1, "concurrency": 1}) for name in ("lazy", "good", "last")
    ]
    for _ in range(2):
        found = trial.compare(jobs, max_cost=12.5 * CALL)
        assert 8 < len(trial.calls) <= 12

    assert [(each.accuracy, each.stopped_by) for each in found.candidates] == [
        (0.5, None),
        (None, "cost"),
        (None, "cost"),
    ]
    assert (found.best, found.is_complete, found.to_html().count("<circle")) == (None, False, 1)
    assert trial.compare(jobs, max_cost=1).best.name == "good"
    assert len(trial.calls) == 24


def test_reused_replies_do_not_make_a_candidate_look_cheap_or_fast(trial):
    found = trial.compare([trial.job("shares"), trial.job("asks", reuse=False)], ROWS[:2] * 3)
    assert [(each.cost, each.reused) for each in found.candidates] == [(2 * CALL, 4), (6 * CALL, 0)]
    assert [each.cost_per_row for each in found.candidates] == pytest.approx([CALL, CALL])
    assert found["shares"].seconds_per_row == pytest.approx(found["shares"].seconds / 2, abs=0.001)


def test_a_label_outside_the_enum_is_named_by_compare_and_by_eval_of_the_batch(trial):
    table = trial.rig.files.write("t.csv", "text,team\nticket 1,tech\nticket 2,Biling\n")
    job = trial.job("good", output={"properties": {"team": {"enum": ["billing", "tech"]}}})
    found = trial.compare(job, table)
    shown = CliRunner().invoke(cli, ["eval", f"batch:{found['good'].batch}", str(table), "--label", "team"])

    (note,) = found.notes
    assert "1 row, such as t.csv:2 with 'Biling' (did you mean billing" in note
    assert note in shown.stdout
    assert "Right with no question: 1 of 2" in shown.stdout


def test_a_deleted_row_is_left_out_for_all_and_expired_rows_run_again(trial, monkeypatch):
    jobs, session = [trial.job("lazy"), trial.job("good")], trial.rig.session
    batch = trial.compare(jobs, ROWS[:3])["good"].batch
    deleting.delete_items(session, batch, ["row:1"])

    for calls in (6, 10):
        found = trial.compare(jobs, ROWS[:3])
        assert [(each.right, each.rows) for each in found.candidates] == [(1, 2), (2, 2)]
        assert (found.is_complete, len(trial.calls)) == (True, calls)
        assert f"queueloop readmit {batch}" in found.notes[0]
        monkeypatch.setenv("QUEUELOOP_DELETE_AFTER_DAYS", "1e-9")

    deleting.readmit(session, batch)
    assert trial.compare(jobs, ROWS[:3])["good"].right == 3


RULES = """
import pathlib, queueloop

def unaware(result, item):
    assert set(item.row) == {"text"}

def act(result, item):
    pathlib.Path(__file__).with_name("acted").touch()
"""


def test_only_what_the_model_completed_by_itself_is_right_and_nothing_acts(trial):
    def script(call):
        if ticket(call) == 2:
            return http_error(400, "no")
        return submit({"team": "billing"}, confidence=0.1 if ticket(call) == 4 else 1)

    trial.rig.model.script = script
    trial.rig.files.write("rules.py", RULES)
    job = trial.job("any", checks=["rules:unaware"], act="rules:act", limits={"attempts": 1, "steps": 1})
    (before,) = trial.compare(job).candidates
    assert (before.right, before.wrong, before.needs_review, before.failed) == (2, 4, 1, 1)

    session = trial.rig.session
    manage.retry(session, before.batch)
    for row, team in (("row:1", "billing"), ("row:1", "tech"), ("row:4", "billing")):
        questions.correct(session, before.batch, row, {"team": team})
        wait_until(lambda: not session.batches.state(before.batch).summary.left)

    (after,) = trial.compare(job).candidates
    assert (after.right, after.wrong, after.needs_review, after.failed, after.answered) == (2, 4, 1, 1, 2)
    assert not (trial.rig.files.folder / "acted").exists()


@pytest.mark.parametrize(
    ("keys", "more", "message"),
    [
        ({"input": "{{ text }} {{ team }}"}, {}, "shows the label column team"),
        ({"input": "{% if row.get('team') %}x{% endif %}"}, {}, "shows the label column team"),
        ({"input": "{{ row['team'] | default('') }}"}, {}, "shows the label column team"),
        ({"input": "{{ other }}"}, {}, "cannot be filled in"),
        ({"output": {"properties": {"queue": {}}}}, {}, "has no field 'team'"),
        (
            {"output": {"$ref": "#/$defs/a", "$defs": {"a": {"properties": {"queue": {}}}}}},
            {},
            "It has queue",
        ),
        ({}, {"rows": [{"team": "tech", "team_2": "Tech"}]}, "has only labels"),
        ({"tables": "files"}, {}, "reads files"),
        ({}, {"label": "teams"}, "no column 'teams'"),
        ({}, {"model": ["m", "anthropic:x"], "base_url": ["http://127.0.0.1:9", None]}, "ANTHROPIC_API_KEY"),
        ({}, {"model": ["a", "b", "c"], "price": ["1,2", "1,2"]}, "once for each"),
        ({}, {"price": None, "max_cost": 1}, "needs the price"),
        ({}, {"out": "."}, "is not a file that queueloop wrote"),
    ],
)
def test_a_mistake_in_the_last_candidate_is_refused_before_the_first_runs(
    trial, monkeypatch, keys, more, message
):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    trial.rig.files.write("differences.csv", "mine")
    with pytest.raises(UsageError, match=message):
        trial.compare([trial.job("first"), trial.job("second", **keys)], **more)
    assert not trial.calls


def test_jobs_may_be_objects_under_names_of_one_s_own(trial):
    jobs = {name: queueloop.Job(f"Be {name}.", output=JOB["output"]) for name in ("lazy", "good")}
    found = trial.compare(jobs, iter([{"text": f"ticket {n}", "team": "tech"} for n in range(1, 15, 2)]))
    assert (found.best.name, found["lazy"].against_best.is_significant) == ("good", True)
    assert found["lazy"].against_best.p_value == pytest.approx(2 / 2**7)


def test_jobs_of_one_name_never_share_results_and_a_late_price_is_applied(trial):
    jobs = [queueloop.Job("Sort.", output=JOB["output"], limits={"attempts": count}) for count in (1, 2, 2)]
    unpriced = trial.compare(jobs, ROWS[:2], price=None)
    assert "Accuracy against time" in unpriced.to_html()

    priced = trial.compare(jobs, ROWS[:2])

    assert (len(trial.calls), unpriced["job #1"].cost) == (6, None)
    assert [each.cost for each in priced.candidates] == [2 * CALL] * 3
