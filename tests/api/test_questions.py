"""An item with several questions."""

import pytest
from click.testing import CliRunner

from queueloop.api import bulk, manage, questions
from queueloop.cli.main import cli
from queueloop.core.results import OpenQuestion
from queueloop.errors import UsageError
from tests.support.model_server import submit, tool

RULES = """
from queueloop import Finding, Proposal, Question

def guess(item):
    return Proposal({"team": "tech", "fee": "8.50"}, exact="exact" in item.row)

def doubts(result, item):
    if not item.answer("fee"):
        yield Question("It is smudged. What is the fee?", ["8.50", "3.50"], "fee")
    if not item.answer("team"):
        yield Question("Which team?", ["billing", "tech"], "team")
    if not item.answer("fee"):
        yield Question("It is unusual. What is the fee?", ["3.50", "85.00"], "fee")
    if not item.answer("po"):
        yield Question("Which order?", key="po")

def freely(result):
    return Question("Is it urgent?")

def act(outcome):
    return outcome.result
"""
OUTPUT = {"type": "object", "properties": {"team": {"enum": ["billing", "tech"]}, "fee": {"type": "string"}}}
JOB = {"code": RULES, "output": OUTPUT, "propose": "rules:guess", "checks": ["rules:doubts"]}
ALL = [
    OpenQuestion("It is smudged. It is unusual. What is the fee?", ["8.50", "3.50", "85.00"], "fee"),
    OpenQuestion("Which team?", ["billing", "tech"], "team"),
    OpenQuestion("Which order?"),
]


def asking(rig, **job):
    return rig.one(None, rows=[{"exact": 1}], **JOB | job)


def test_all_are_stored_and_any_of_them_can_be_answered_together(rig):
    row = asking(rig, act="rules:act")
    assert (row.questions, row.question, row.options) == (ALL, ALL[0].text, ALL[0].options)
    manage.undo(rig.session, rig.batch, row.id)
    assert rig.wait()[0].questions == ALL
    for texts, refusal in (
        (["1", "3"], "Question 2: There is no option 3"),
        ([None, None], "at least one"),
        (["1"] * 4, "has 3 questions"),
    ):
        with pytest.raises(UsageError, match=refusal):
            questions.answer_each(rig.session, rig.batch, row.id, texts)

    questions.answer_each(rig.session, rig.batch, row.id, [None, "1", "2"])
    assert rig.wait()[0].questions == ALL[:1]
    questions.answer(rig.session, rig.batch, row.id, "2")

    assert [(row.status, row.result) for row in rig.wait()] == [
        ("completed", {"team": "billing", "fee": "3.50"})
    ]


def test_accepting_takes_every_shown_value_and_a_correction_is_literal(rig):
    row = asking(rig)
    bulk.accept(rig.session, rig.batch, [row.id])
    assert [(row.questions, row.result) for row in rig.wait()] == [(ALL[2:], {"team": "tech", "fee": "8.50"})]
    questions.correct(rig.session, rig.batch, row.id, {"fee": "2"})
    assert rig.wait()[0].result["fee"] == "2"


def test_free_words_reach_the_model_though_other_answers_follow_them(rig):
    row = rig.one(lambda _: submit({"team": "tech"}), **JOB | {"checks": ["rules:freely", "rules:doubts"]})
    questions.answer_each(rig.session, rig.batch, row.id, ["only on Fridays", "1", "1", "77"])
    assert rig.wait()[0].status == "completed"
    assert "only on Fridays" in rig.model.calls[-1].text


def test_a_model_s_own_question_is_asked_alone(rig):
    assert rig.one(lambda _: tool("ask", question="Whose?"), **JOB).questions == [OpenQuestion("Whose?")]


def test_review_shows_them_together_and_does_not_ask_a_skipped_one_again(rig):
    asking(rig)
    runner = CliRunner(env={"QUEUELOOP_HOME": str(rig.session.settings.home)})

    shown = runner.invoke(cli, ["review", rig.batch], input="4\n3\nsales\nteam=billing\n\n").output

    before, _, after = shown.partition("Answer to question 1 (fee)")
    assert "Question 3 of 3: Which order?" in before and "  3) 85.00\n" in before
    assert "write 4.00 or fee=4" in after and "'sales' is not one of" in after and "[1 of 1]" not in after
    assert [(row.questions, row.result) for row in rig.rows] == [
        (ALL[2:], {"team": "billing", "fee": "85.00"})
    ]
