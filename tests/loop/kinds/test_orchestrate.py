import asyncio
import re
import time

import pytest
import yaml

from queueloop.api import manage, projection, questions
from queueloop.api.ceilings import set_ceilings
from queueloop.api.retention import _needed_blobs
from tests.loop.kinds.stages import RYE, by_stage, library, notes, plan, stage_of, stages, top, tree
from tests.support.model_server import say, submit, tool
from tests.support.pages import text_pdf
from tests.support.project import JOB, REPOSITORY, wait_until

DONE, REFUSED = submit({"team": "tech"}), say("", finish="content_filter")


def goal_of(call):
    return re.search(r"Your sub-task: (.*)", call.text)[1]


def worker(call):
    match goal := goal_of(call):
        case "bad":
            return REFUSED
        case "unclear" if "Their answer" not in call.text:
            return tool("ask", question="Which year?")
    return submit({"answer": f"did {goal}"})


def orchestrate(rig, *plans, task=worker, wait=True, **job):
    script = by_stage(plan=[*plans, plan()], task=task, result=DONE)
    return (rig.run if wait else rig.start)(script, loop="orchestrate", **job)


def test_sub_tasks_are_items_and_their_parent_holds_no_slot(rig):
    rows = orchestrate(rig, plan("a", "b"), limits={"concurrency": 1})
    parent = top(rows)
    assert [(row.status, row.job, row.parent) for row in rows if row.parent] == [
        ("completed", "task", parent.id)
    ] * 2
    assert (parent.status, parent.attempts) == ("completed", 1)
    assert stages(rig.model) == ["plan", "task", "task", "plan", "result"]
    assert "ticket 0" in rig.model.calls[1].text
    assert all("did a" in call.text and "did b" in call.text for call in rig.model.calls[3:])
    whole = tree(rig, parent)
    assert [(node.text, node.calls) for node in whole.children] == [
        ("Plan 1", 3),
        ("Plan 2", 1),
        ("Synthesis", 1),
    ]
    assert whole.cost == pytest.approx(rig.summary.cost) == sum(row.cost for row in rows)


def test_sub_tasks_run_side_by_side(rig):
    async def together(call):
        while rig.model.peak < 3:
            await asyncio.sleep(0.01)
        return worker(call)

    assert top(orchestrate(rig, plan("a", "b", "c"), task=together)).status == "completed"


def test_the_planner_sees_a_failure_and_replaces_the_sub_task(rig):
    rows = orchestrate(rig, plan("bad"), plan({"goal": "better", "replaces": 1}))
    assert "[failed] task" in rig.model.calls[2].text and "refused" in rig.model.calls[2].text
    assert top(rows).status == "completed"


def test_a_failure_that_nothing_replaced_holds_the_result_back(rig):
    parent = top(orchestrate(rig, plan("a", "bad")))
    assert (parent.status, parent.result) == ("needs_review", {"team": "tech"})
    assert "1 sub-task did not complete: rows.jsonl:1/bad (failed)" in parent.question
    questions.answer(rig.session, rig.batch, parent.id, "accept")
    assert top(rig.wait()).status == "completed"


def test_an_answer_to_a_sub_task_has_its_parent_done_again(rig):
    rows = orchestrate(rig, plan("a", "unclear"))
    assert top(rows).status == "needs_review"
    questions.answer(rig.session, rig.batch, "rows.jsonl:1/unclear", "2026")
    assert {row.status for row in rig.wait()} == {"completed"}
    assert stages(rig.model)[5:] == ["task", "plan", "result"]
    assert "did unclear" in rig.model.calls[-1].text


def test_the_same_sub_task_is_never_made_twice(rig):
    rows = rig.run(by_stage(plan=plan("a", "a"), task=worker, result=DONE), loop="orchestrate")
    assert (len(rows), stages(rig.model)) == (2, ["plan", "task", "plan", "result"])


def test_fan_out_is_bounded_over_all_plans(rig):
    script = by_stage(plan=lambda call: plan(f"a{call.number}", f"b{call.number}"), task=worker, result=DONE)
    rows = rig.run(script, loop="orchestrate", limits={"fan_out": 5})
    assert (len(rows), top(rows).status) == (5, "needs_review")
    assert any("may have 5 sub-tasks in all" in call.last for call in rig.model.calls)


def test_depth_is_bounded_for_a_job_that_is_its_own_specialist(rig):
    def planner(call):
        return (
            plan()
            if "Sub-tasks:" in call.text
            else plan(*({"specialist": "job.yaml", "goal": g} for g in "ab"))
        )

    script = by_stage(plan=planner, result=DONE)
    rows = rig.run(script, loop="orchestrate", specialists=["job.yaml"], limits={"concurrency": 1})
    assert [row.status for row in rows] == ["completed"] * 7
    assert tree(rig, top(rows)).calls == len(rig.model.calls)


def test_sub_tasks_spend_their_parents_ceiling_on_one_item(rig):
    def costly(call):
        return worker(call).using((1000, 1000))

    rows = orchestrate(rig, plan(*"abcdefgh"), task=costly, limits={"item_cost": 0.02})
    assert 0 < rig.summary.cost <= 0.02
    assert {row.error.kind for row in rows if row.error} == {"item_cost"}
    assert "completed" in [row.status for row in rows]
    assert (top(rows).status, top(rows).result) == ("needs_review", {"team": "tech"})


@pytest.mark.parametrize(
    ("limit", "status"),
    [({"item_cost": 0.022}, "needs_review"), ({"cost": 0.022}, "pending"), ({"tokens": 16_500}, "pending")],
)
def test_a_ceiling_that_refuses_the_planner_leaves_enough_for_the_synthesis(rig, limit, status):
    def costly(call):
        return worker(call).using((3000, 2000))

    parent = top(orchestrate(rig, plan("a").using((3000, 2000)), task=costly, limits=limit))
    assert (parent.status, parent.result) == (status, {"team": "tech"})
    assert stages(rig.model) == ["plan", "task", "result"]
    if status == "pending":
        set_ceilings(rig.session, rig.batch, {"max_cost": 1, "max_tokens": 10**6})
        assert top(rig.wait()).status == "completed" and stages(rig.model).count("task") == 1


def test_results_that_outgrow_the_sum_are_shortened_and_the_parent_says_so(rig):
    long = submit({"answer": "word " * 4000}).using((100, 100))
    parent = top(orchestrate(rig, plan("a"), task=long, limits={"item_cost": 0.025}))
    assert (parent.result, "only the start of each" in parent.question) == ({"team": "tech"}, True)


@pytest.mark.parametrize("kind", ["cancelled", "dismissed"])
def test_giving_up_on_a_parent_reaches_its_sub_tasks_and_can_be_undone(rig, kind):
    released = []

    async def slow(call):
        while not released:
            await asyncio.sleep(0.01)
        return worker(call)

    orchestrate(rig, plan("a", "b", "c"), task=slow, wait=False, limits={"concurrency": 2})
    wait_until(lambda: rig.model.in_flight == 2 and stages(rig.model).count("task") == 2)
    parent = top(rig.rows)
    if kind == "cancelled":
        manage.cancel(rig.session, rig.batch)
    else:
        manage.dismiss(rig.session, rig.batch, parent.id)
    assert [row.error.kind for row in rig.rows] == [kind] * 4
    released.append(True)
    manage.retry_items(rig.session, rig.batch, [manage.find_item(rig.session, rig.batch, parent.id)], "")
    assert [row.status for row in rig.wait()] == ["completed"] * 4


def test_a_long_document_is_shared_out_by_its_pages(rig):
    source = rig.files.write(
        "statement.txt", "".join(f"Entry {n}: paid 10.00 to shop {n}\n" for n in range(800))
    )
    wrong, right = (
        plan({"goal": "a", "parts": ["1-99"]}),
        plan({"goal": "a", "parts": ["1-2"]}, {"goal": "b", "parts": ["3, 4", 5]}),
    )
    rows = orchestrate(rig, wrong, right, source=source)
    assert "They are numbered 1 to 5" in rig.model.calls[1].last
    read = [
        re.findall(r"Entry (\d+): paid 10.00 to shop \1\b", c.text)
        for c in rig.model.calls
        if stage_of(c) == "task"
    ]
    assert sorted(map(int, read[0] + read[1])) == list(range(800))
    assert top(rows).status == "completed" and "Entry 799" not in rig.model.calls[-1].text


def test_a_jobs_input_decides_what_its_sub_tasks_see(rig):
    script = by_stage(plan=[plan("a"), plan()], task=worker, result=DONE)
    rig.run(script, [{"text": "public", "salary": "secret"}], loop="orchestrate", input="{{ text }}")
    assert all("public" in call.text and "secret" not in call.text for call in rig.model.calls)


class TestFolder:
    def start(self, rig, *plans):
        rig.files.write("sort.yaml", yaml.safe_dump(JOB))
        keys = {"folders": "whole", "specialists": ["sort.yaml"]}
        return orchestrate(rig, *plans, source=rig.files.folder / "month", **keys)

    def all_of(self, parts, **more):
        return plan({"specialist": "sort.yaml", "parts": [parts]}, **more)

    def test_no_file_is_passed_over_in_silence(self, rig):
        rig.files.write("month/a.txt", "ticket 1")
        rig.files.write("month/b.pdf", text_pdf(["ticket 2 of the long list"]))
        rows = self.start(rig, self.all_of(1), self.all_of(1, leave_out=[2]), plan(leave_out=[2]))
        assert "2. b.pdf: ticket 2" in rig.model.calls[0].text and "Missing: 2." in rig.model.calls[1].last
        assert "No sub-task read b.pdf." in top(rows).question

    def test_a_changed_folder_pays_only_for_its_new_files_and_counts_none_twice(self, rig):
        rig.files.write("month/a.txt", "ticket 1")
        rig.files.write("month/b.txt", "ticket 2")
        self.start(rig, self.all_of("1-2"))
        rig.files.write("month/b.txt", "ticket 3")
        rig.model.calls.clear()
        rows = self.start(rig, self.all_of("1-2"))
        assert sorted((row.source, row.status) for row in rows) == [
            (f"month{n}", "completed") for n in ("", "/a.txt", "/b.txt")
        ]
        assert {row.parent for row in rows} == {None, top(rows).id}
        # The new sub-task's result equals the old one's, so the synthesis is a request that was answered.
        assert ["ticket 3" in call.text for call in rig.model.calls[:2]] == [True, True]
        assert len(rig.model.calls) == 3

        rig.files.write("month/b.txt", "ticket 2")
        assert [row.status for row in self.start(rig)] == ["completed"] * 3
        assert len(rig.model.calls) == 3


def test_the_month_end_example_turns_a_mixed_folder_into_one_report(project):
    example = REPOSITORY / "examples/month-end"
    arguments = [example / "job.yaml", example / "november", "--model", "none", "--concurrency", 1]
    project.cli("run", *arguments, "--name", "b", "--out", "out", "--file-to", "filed")
    assert sorted(path.suffix for path in (project.folder / "filed").glob("*/*/*")) == [
        ".html",
        ".html",
        ".pdf",
        ".png",
        ".txt",
        ".txt",
    ]
    (report,) = [row["result"] for row in project.results() if row["source"] == "november"]
    assert (report["spent"], report["needs_reply"]) == (
        {"EUR": "94.00", "GBP": "561.60"},
        ["mail-customer.eml"],
    )
    assert "174.00 GBP  Clearflue" in (project.folder / "out/month-end.txt").read_text()
    assert "│  │  └─ CF-0946.pdf: invoices, completed" in project.cli("show", "b", "november").stdout


COUNTING = """
from queueloop import Proposal

def plan(item):
    if item.parts:
        return [{"specialist": "task", "goal": "a", "parts": [part.number]} for part in item.parts]
    return [{"specialist": "task", "goal": goal} for goal in item.options["goals"]]

def propose(item):
    answers = [task["result"]["answer"] for task in item.gathered.get("tasks", ()) if task["result"]]
    return Proposal({"team": "tech", "answers": answers}, exact=True)
"""


class TestCodeThatAddsUp:
    def run(self, rig, *goals, **job):
        keys = {
            "code": COUNTING,
            "plan": "rules:plan",
            "propose": "rules:propose",
            "options": {"goals": list(goals)},
        }
        return top(orchestrate(rig, **keys | job))

    def test_the_result_that_is_accepted_is_the_one_that_was_shown(self, rig):
        parent = self.run(rig, "a", "bad")
        questions.answer(rig.session, rig.batch, parent.id, "accept")
        assert (top(rig.wait()).status, top(rig.rows).result["answers"]) == ("completed", ["did a"])

    def test_an_accepted_parent_still_follows_a_sub_task_that_is_answered_next(self, rig):
        parent = self.run(rig, "a", "unclear")
        manage.pause(rig.session, rig.batch)
        questions.answer(rig.session, rig.batch, parent.id, "accept")
        questions.answer(rig.session, rig.batch, "rows.jsonl:1/unclear", "2026")
        manage.resume(rig.session, rig.batch)
        assert top(rig.wait()).result["answers"] == ["did a", "did unclear"]

    def test_a_new_plan_does_not_count_the_old_ones_sub_tasks(self, rig):
        self.run(rig, "a", "b")
        self.run(rig, "b", "c")
        manage.redo_outdated(rig.session, rig.plan)
        assert (top(rig.wait()).result["answers"], len(rig.rows), rig.summary.outdated) == (
            ["did b", "did c"],
            3,
            0,
        )

    def test_a_folder_that_returns_follows_what_was_corrected_meanwhile(self, rig):
        folder = {"source": rig.files.write("month/a.txt", "ticket 1").parent, "folders": "whole"}
        self.run(rig, **folder)
        added = rig.files.write("month/b.txt", "ticket 2")
        self.run(rig, **folder)
        questions.correct(rig.session, rig.batch, "month/a.txt", {"answer": "corrected"})
        rig.wait()
        added.unlink()
        assert self.run(rig, **folder).result["answers"] == ["corrected"]

    def test_retention_keeps_the_file_of_a_parent_that_may_be_done_again(self, rig):
        source = rig.files.write("month/a.txt", "ticket 1").parent
        parent = self.run(rig, source=source, folders="whole", task=REFUSED)
        questions.answer(rig.session, rig.batch, parent.id, "accept")
        rig.wait()
        rig.session.batches.prune(rig.batch, 0)
        rig.session.blobs(rig.batch).sweep(_needed_blobs(rig.session, rig.batch), older_than=time.time())
        rig.model.script = worker
        manage.retry(rig.session, rig.batch)
        assert top(rig.wait()).result["answers"] == ["did a"]


def test_replacing_does_not_get_round_the_fan_out(rig):
    again = plan(*({"goal": "a", "replaces": number} for number in (1, 2)))
    assert len(orchestrate(rig, plan("a", "b"), again, limits={"fan_out": 3})) == 3


def test_a_sample_projects_the_cost_of_its_sub_tasks(rig):
    orchestrate(rig, plan("a", "b", "c"))
    assert projection.project(rig.session, rig.summary, 10).cost == pytest.approx(10 * rig.summary.cost)


def test_a_research_specialist_researches_its_goal(rig):
    rig.files.write("ask.yaml", yaml.safe_dump(library(rig.files)))
    asked = plan({"specialist": "ask.yaml", "goal": "What does rye flour cost?"})
    script = by_stage(
        plan=[asked, plan()], round=notes(RYE, done=True), result=[submit({"answer": "£22.40"}), DONE]
    )
    rows = rig.run(script, loop="orchestrate", specialists=["ask.yaml"])
    assert [row.result["question"] for row in rows if row.parent] == ["What does rye flour cost?"]
    assert RYE["quote"] in rig.model.calls[1].text and "ticket 0" in rig.model.calls[1].text
