"""`queueloop run` and the commands around it, as a user types them."""

import csv
import json
import os
import pty
import subprocess

import pytest

from tests.support.model_server import http_error, say, submit, tool
from tests.support.project import COMMAND, step_of, ticket, wait_until

DONE = submit({"team": "tech"}, usage=(100, 10))
KEY = "sk-test-0123456789abcdefghijklmnop"


def test_a_run_writes_the_contracts_files_and_leaves_no_process(project, provider):
    replies = {1: say("", finish="content_filter"), 2: tool("ask", question="Which one?", options=["a", "b"])}
    provider.script = lambda call: replies.get(ticket(call), DONE)
    project.forks = False  # so that each of these commands does its own imports
    project.job()
    project.tickets(3)

    done = project.run(provider, expect=1)

    assert project.processes() == []
    completed, failed, asked = project.results()
    assert completed | {"id": "", "job_version": ""} == {
        "id": "",
        "source": "rows.jsonl:1",
        "status": "completed",
        "result": {"team": "tech"},
        "error": None,
        "question": None,
        "options": [],
        "questions": [],
        "attempts": 1,
        "steps": 1,
        "cost": 0.00012,
        "incomplete": [],
        "input": {"text": "ticket 0"},
        "model": f"scripted at {provider.url.split('/')[2]}",
        "job_version": "",
        "outdated": False,
        "answered": False,
    }
    assert (failed["error"]["kind"], asked["question"]) == ("refused", "Which one?")
    counts = {"total": 3, "completed": 1, "failed": 1, "needs_review": 1, "pending": 0, "running": 0}
    assert project.summary().items() >= (counts | {"stopped_by": None, "outdated": 0}).items()
    assert project.status() == project.summary()
    with (project.folder / "out" / "results.csv").open(encoding="utf-8-sig") as file:
        assert [(row["text"], row["team"]) for row in csv.DictReader(file)][0:1] == [("ticket 0", "tech")]
    assert "Results are in out" in done.stdout
    assert f"queueloop answer b {asked['id']}" in done.stdout
    assert "queueloop retry b --kind refused" in done.stdout
    assert "no checks" not in done.stderr  # that warning is about the local model

    # Nothing is left, and nothing fails in this run.
    project.run(provider)
    assert len(provider.calls) == 3

    provider.script = lambda _: DONE
    project.cli("answer", "b", "rows.jsonl:3", "-5 is right")
    project.cli("retry", "b", "--model", "stronger", "--price", "5,10")
    assert [row["status"] for row in project.results()] == ["completed"] * 3
    assert "-5 is right" in provider.calls[3].text
    assert (provider.calls[4].body["model"], project.summary()["outdated"]) == ("stronger", 0)
    assert project.processes() == []


def test_questions_are_listed_in_the_order_of_the_input(project, provider):
    ask = tool("ask", question="Which one?", options=["a", "b"])
    provider.script = lambda call: say("", finish="content_filter") if ticket(call) == 0 else ask
    project.job()
    project.tickets(4)
    project.run(provider, expect=1)
    provider.script = lambda _: ask
    project.cli("retry", "b")  # so the first row is the last to ask

    lines = project.run(provider).stdout.splitlines()

    listed = [line.split(": ")[1] for line in lines if line.startswith("To review")]
    assert listed == [f"rows.jsonl:{number}" for number in (1, 2, 3, 4)]


def test_logs_are_json_with_batch_item_and_attempt_and_hold_no_key_or_text(project, provider):
    provider.script = lambda call: http_error(500, f"Oops, {KEY}") if call.number == 1 else DONE
    project.job()
    project.write("rows.jsonl", '{"text": "ticket 1, strictly private"}\n')

    done = project.cli(*project.arguments(provider), QUEUELOOP_API_KEY=KEY, QUEUELOOP_LOG_LEVEL="debug")

    lines = [json.loads(line) for line in done.stderr.splitlines()]
    (ended,) = [line for line in lines if line["event"] == "attempt_ended"]
    assert (ended["batch"], ended["item"], ended["attempt"]) == ("b", project.results()[0]["id"], 1)
    assert provider.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "strictly private" not in done.stderr
    assert KEY not in done.stderr
    assert not [
        path for path in project.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]


def test_show_prints_the_three_logs_and_a_steps_exact_input(project, provider):
    provider.script = lambda call: (
        DONE if step_of(call) == 2 else tool("guess", thought="Worth a [bold]try\x1b[2J")
    )
    project.job()
    project.tickets(1)
    project.run(provider)

    shown = project.cli("show", "b", "rows.jsonl:1").stdout
    exact = project.cli("show", "b", project.results()[0]["id"][:6], "--step", 2).stdout

    for words in (
        "what it did",
        "what it saw",
        "why",
        "ERROR: There is no tool",
        "Worth a [bold]try",
        "no change",
    ):
        assert words in shown
    assert "\x1b" not in shown
    assert all(message["content"] in exact for message in provider.calls[1].body["messages"])
    assert len(json.loads(project.cli("show", "b", "rows.jsonl:1", "--json").stdout)["trace"]) == 2
    assert "no item" in project.cli("show", "b", "nothing", expect=2).stderr
    assert "no batch" in project.cli("status", "c", expect=2).stderr


def test_a_terminal_gets_a_progress_bar(project, provider):
    provider.latency = 0.3
    project.job()
    project.tickets(20)
    reader, terminal = pty.openpty()
    env = project.env | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(
        [*COMMAND, *project.arguments(provider)],
        cwd=project.folder,
        env=env,
        stdout=terminal,
        stderr=terminal,
    ) as run:
        os.close(terminal)
        screen = b""
        with pytest.raises(OSError, match="Input/output"):  # how a terminal ends
            while True:
                screen += os.read(reader, 65536)
    os.close(reader)

    assert run.returncode == 0
    for words in ("completed", "0 failed", "0 to review", "pending", "spend $", "s left"):
        assert words.encode() in screen
    assert b'"event"' not in screen


def test_without_a_name_the_same_job_and_sources_are_the_same_batch(project, provider):
    project.job()
    project.tickets(2, "in/rows.jsonl")
    flags = ["--model", "m", "--base-url", provider.url]

    project.cli("run", "job.yaml", "in", *flags)
    project.cli("run", project.folder / "job.yaml", "./in/", *flags)

    (summary,) = json.loads(project.cli("status", "--json").stdout)
    assert len(project.results(f"results/{summary['batch']}")) == len(provider.calls) == 2


def test_our_own_files_in_a_source_folder_are_no_items(project, provider):
    project.job()
    project.tickets(2)
    project.write("queueloop.toml", "concurrency = 2\n")

    for _ in range(2):
        project.run(provider, source=".")

    assert project.summary()["total"] == 2


def test_enqueue_and_a_standing_worker_do_what_run_does(project, provider):
    project.job()
    project.tickets(20)
    project.cli(*project.arguments(provider, command="enqueue"))
    assert (project.status()["pending"], provider.calls) == (20, [])

    worker = project.start("worker")
    wait_until(lambda: project.status()["completed"] == 20)
    project.cli("export", "b", "--out", "out")
    worker.terminate()

    assert (worker.wait(30), len(project.results()), project.processes()) == (0, 20, [])


def test_a_standing_worker_with_a_bad_key_does_not_stop_a_run_with_a_good_one(project, provider):
    provider.script = lambda call: DONE if "good" in call.headers["Authorization"] else http_error(401)
    project.job()
    project.tickets(20)
    project.start("worker", QUEUELOOP_API_KEY="bad")
    project.cli(*project.arguments(provider, command="enqueue"))
    wait_until(lambda: project.status()["stopped_by"] == "auth")

    project.cli(*project.arguments(provider), QUEUELOOP_API_KEY="good")

    assert project.summary()["completed"] == 20


def test_a_changed_job_outdates_items_and_a_flag_redoes_them(project, provider):
    project.job()
    project.tickets(3)
    project.run(provider)
    project.job(limits={"steps": 3})
    project.run(provider)
    assert project.summary()["outdated"] == 0

    project.job(instructions="Sort it better.")
    assert "--redo-outdated" in project.run(provider).stdout
    assert (project.summary()["outdated"], len(provider.calls)) == (3, 3)

    project.run(provider, "--redo-outdated")
    assert (project.summary()["outdated"], len(provider.calls)) == (0, 6)
    assert "Sort it better." in provider.calls[-1].text


def test_a_sample_projects_the_whole_and_is_not_paid_for_again(project, provider):
    provider.script = lambda _: DONE
    project.job()
    project.tickets(100)

    done = project.run(provider, "--sample", 5)

    assert sorted(map(ticket, provider.calls)) == [0, 20, 40, 60, 80]
    assert "all 100 items: cost $0.0120, 11,000 tokens" in done.stdout
    project.run(provider)
    assert len(provider.calls) == 100
    assert [row["input"]["text"] for row in project.results()] == [f"ticket {n}" for n in range(100)]


def test_pause_ends_a_run_and_cancel_ends_its_items(project, provider):
    provider.latency = 0.5
    project.job()
    project.tickets(200)
    run = project.start(*project.arguments(provider, "--concurrency", 2))
    provider.wait_for(lambda: provider.in_flight)

    project.cli("pause", "b")

    assert (run.wait(60), project.summary()["stopped_by"]) == (3, "user")
    assert "queueloop resume b" in run.output()
    project.cli("cancel", "b")
    assert project.status()["failed"] == 200 - len(provider.calls)
    provider.latency = 0
    project.cli("retry", "b")
    assert project.summary()["completed"] == len(provider.calls) == 200


def test_review_goes_through_the_questions_and_dismiss_and_delete_tidy_up(project, provider):
    asks = tool("ask", question="Which team?", options=["billing", "tech"])
    provider.script = lambda call: DONE if "Their answer" in call.text else asks
    project.job()
    for number in range(4):
        project.write(f"in/{number}.txt", f"ticket {number}")
    project.run(provider, source="in")

    project.cli("review", input="2\n\nteam=billing\n/dismiss\n")

    outcomes = [(row["status"], row["result"]) for row in project.results()]
    assert outcomes == [
        ("completed", {"team": "tech"}),
        ("needs_review", None),
        ("completed", {"team": "billing"}),
        ("failed", None),
    ]
    project.cli("dismiss", "b", "1.txt")
    assert project.results()[1]["error"]["kind"] == "dismissed"
    assert "no failed items" in project.cli("retry", "b").stdout
    project.cli("delete", "b", expect=2)
    project.cli("delete", "b", "--yes")
    assert (json.loads(project.cli("status", "--json").stdout), list((project.home / "blobs").iterdir())) == (
        [],
        [],
    )


def test_retention_drops_traces_and_blobs_but_keeps_results_and_identities(project, provider):
    provider.script = lambda call: DONE if ticket(call) == 1 else tool("ask", question="Which?")
    project.job()
    project.write("in/done.txt", "ticket 1")
    project.write("in/open.txt", "ticket 2")
    project.write("queueloop.toml", "retention_days = 1e-9\n")

    for _ in range(2):
        project.run(provider, source="in")
        blobs = b"".join(path.read_bytes() for path in project.home.rglob("*") if path.is_file())
        assert (b"ticket 1" in blobs, b"ticket 2" in blobs) == (False, True)

    assert json.loads(project.cli("show", "b", "done.txt", "--json").stdout)["trace"] == []
    assert (project.results()[0]["result"], len(provider.calls)) == ({"team": "tech"}, 2)


def test_watch_takes_new_files_and_export_new_holds_only_those(project, provider):
    project.job()
    project.write("in/a.txt", "ticket 1")
    run = project.start(*project.arguments(provider, "--watch", source="in"))
    wait_until(
        lambda: (project.folder / "out" / "summary.json").exists() and project.summary()["completed"] == 1
    )
    project.cli("export", "b", "--out", "january")

    project.write("in/b.txt", "ticket 2")
    wait_until(lambda: project.summary()["completed"] == 2)
    run.terminate()

    assert run.wait(60) == 130
    project.cli("export", "b", "--out", "february", "--new")
    assert "Nothing" in project.cli("export", "b", "--out", "february", "--new").stdout
    assert [row["source"] for row in project.results("february")] == ["b.txt"]


def test_init_writes_a_job_that_runs_and_doctor_tests_the_key(project, provider):
    project.cli("init")
    project.cli("init", expect=2)
    project.tickets(1)
    project.run(provider)
    flags = ["--model", "m", "--base-url", provider.url]

    assert "answered a test call" in project.cli("doctor", *flags).stdout
    provider.script = lambda _: http_error(401, "Incorrect API key")
    assert "Incorrect API key" in project.cli("doctor", *flags, expect=1).stdout
    assert "ANTHROPIC_API_KEY" in project.cli("doctor", "--model", "anthropic:claude-x", expect=1).stdout
