"""Results that wait for a person: from part of a source, or from the local model with no checks."""

import json
import re

import pytest
import yaml

from queueloop.api import accepting, bulk, manage, questions
from queueloop.api.listing import ItemFilter
from queueloop.errors import UsageError
from tests.loop.kinds.stages import RYE, by_stage, critique, library, notes, plan, top
from tests.support.model_server import http_error, submit, tool, tools
from tests.support.project import JOB

DONE = submit({"team": "tech"})
UNREAD = "the text after 1,000,000 characters was not read"
CUT = "The contract." + " " * 1_000_000 + "It is void."
TOO_LONG = http_error(
    400, "maximum context length exceeded", "invalid_request_error", "context_length_exceeded"
)
RULES = """
from queueloop import Proposal, Question

def exact(item):
    return Proposal({"team": "tech"}, exact=True)

def ask(result, item):
    return None if item.answer("po") else Question("Which order?", key="po")

def ask_freely(result):
    return Question("Is it urgent?")

def act(outcome, item):
    return outcome.result | {"acted": outcome.completed}
"""


def answered(rig, row, text):
    questions.answer(rig.session, rig.batch, row.id, text)
    return top(rig.wait())


def test_only_accepting_or_correcting_completes_a_cut_off_document(rig):
    job = {"code": RULES, "propose": "rules:exact", "checks": ["rules:ask"], "act": "rules:act"}
    row = rig.one(
        DONE,
        source=rig.files.write("a.txt", CUT),
        settings={"model": "none", "base_url": None, "price": None},
        **job,
    )
    assert UNREAD in row.question and row.question.endswith("Which order?")
    for text in ("4711", "the total is on the last page"):
        row = answered(rig, row, text)
        assert (row.status, row.result["acted"], row.question.count(UNREAD)) == ("needs_review", False, 1)
    assert bulk.accept(rig.session, rig.batch, ItemFilter()) == 0
    for team in ("billing", "tech"):
        questions.correct(rig.session, rig.batch, row.id, {"team": team})
        assert [(row.status, row.result) for row in rig.wait()] == [
            ("completed", {"team": team, "acted": True})
        ]


def test_a_check_s_question_in_free_words_is_asked_once(rig):
    source = rig.files.write("a.txt", CUT)
    row = rig.one(lambda _: DONE, source=source, code=RULES, checks=["rules:ask_freely"])
    row = answered(rig, row, "no")
    assert UNREAD in row.question and "urgent" not in row.question
    assert answered(rig, row, "accept").status == "completed"


def test_a_folder_says_what_its_sub_task_did_not_read(rig):
    rig.files.write("sort.yaml", yaml.safe_dump(JOB))
    source = rig.files.write("month/a.txt", CUT).parent
    script = by_stage(plan=[plan({"specialist": "sort.yaml", "parts": [1]}), plan()], result=DONE)
    rows = rig.run(script, source=source, loop="orchestrate", folders="whole", specialists=["sort.yaml"])
    assert [UNREAD in row.question for row in rows] == [True, True]
    assert bulk.accept(rig.session, rig.batch, [row.id for row in rows if row.parent]) == 1
    assert [row.status for row in rig.wait()] == ["completed"] * 2


def test_research_says_which_source_it_did_not_read_whole(rig):
    rig.files.write("library/long.txt", CUT)
    script = by_stage(round=notes(RYE, done=True), result=submit({"answer": "£22.40"}))
    row = rig.one(script, rows=[{"question": "What does rye cost?"}], **library(rig.files))
    assert f"Part of long.txt is unread: {UNREAD}" in row.question
    assert answered(rig, row, "accept").status == "completed"


class TestShortenedItem:
    def run(self, rig, script, **job):
        def refusing(call):
            return TOO_LONG if len(call.body["messages"][1]["content"]) > 9000 else script(call)

        return rig.one(refusing, rows=[{"text": "wört " * 3000}], limits={"shown_bytes": 4000}, **job)

    def read_on(self, call):
        offset = re.search(r"at offset (\d+)\)", call.last) or re.search(r"from offset (\d+)", call.last)
        return tool("read_output", ref="item", offset=int(offset[1])) if offset else DONE

    def test_it_completes_when_the_model_has_read_all_of_the_rest(self, rig):
        assert self.run(rig, self.read_on).status == "completed"

    @pytest.mark.parametrize("args", [{}, {"offset": 17_000}, {"pattern": "wört"}])
    def test_one_look_is_not_enough(self, rig, args):
        look = tool("read_output", ref="item", **args)
        row = self.run(rig, lambda call: look if "step 1 of" in call.last else DONE)
        assert (row.status, "did not read" in row.question) == ("needs_review", True)

    def test_what_is_read_beside_the_submission_was_never_shown(self, rig):
        reads = [tool("read_output", ref="item", offset=offset) for offset in range(0, 18_000, 3000)]
        assert self.run(rig, lambda _: tools(*reads, DONE)).status == "needs_review"

    def test_the_doubt_outlasts_another_question(self, rig):
        row = self.run(rig, lambda _: DONE, code=RULES, checks=["rules:ask"])
        assert "did not read" in answered(rig, row, "4711").question

    def test_a_critic_must_read_it_too(self, rig):
        row = self.run(rig, by_stage(result=self.read_on, critic=critique(1)), loop="collaborate")
        assert row.question.startswith("The critic judged it from a part.")


class TestAccepting:
    """The scripted model stands in for the local one, as the author of a result."""

    def run(self, rig, rows, **job):
        rig.run(lambda _: submit({"team": "tech"}, confidence=0.1), rows, **job)
        records = list(rig.session.batches.items(rig.batch))
        for record in records[1:]:
            outcome = record.json("outcome") | {"author": "local model", "confidence": None}
            asked = {
                "question": {"text": "Which order?", "options": [], "field": None, "key": "po"},
                "text": "1",
            }
            fields = {"reviewed": json.dumps(outcome), "answers": json.dumps([asked])}
            rig.session.batches.reopen(rig.batch, [record], fields)
        return rig.wait()

    @pytest.mark.parametrize("act", [{}, {"code": RULES, "act": "rules:act"}])
    def test_a_filter_takes_only_unchecked_answers_and_asks_no_model(self, rig, act):
        rows = self.run(rig, 3, **act)
        assert ["has no checks" in row.question for row in rows] == [False, True, True]
        assert [bulk.accept(rig.session, rig.batch, ItemFilter()) for _ in range(2)] == [2, 0]
        assert [row.status for row in rig.wait()] == ["needs_review", "completed", "completed"]
        assert bulk.accept(rig.session, rig.batch, [row.id for row in rows]) == 1
        result = {"team": "tech"} | ({"acted": True} if act else {})
        assert [(row.status, row.result) for row in rig.wait()] == [("completed", result)] * 3
        questions.correct(rig.session, rig.batch, rows[1].id, {"team": "billing"})
        assert (rig.wait()[1].status, len(rig.model.calls)) == ("completed", 3)

    def test_an_item_that_has_changed_since_it_was_listed_is_left(self, rig):
        self.run(rig, 2)
        listed = list(rig.session.batches.items(rig.batch))
        manage.dismiss(rig.session, rig.batch, listed[1].id)
        assert accepting.accept_unchecked(rig.session, rig.batch, listed) == 0

    def test_a_question_with_nothing_to_accept_is_refused(self, rig):
        row = rig.one(lambda _: tool("ask", question="Which year?"))
        with pytest.raises(UsageError, match="needs an answer: Which year"):
            bulk.accept(rig.session, rig.batch, [row.id])
