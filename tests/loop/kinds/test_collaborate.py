import pytest

from queueloop.api import questions
from queueloop.errors import UsageError
from tests.loop.kinds.stages import by_stage, critique, stages, tree
from tests.support.model_server import say, submit, tool

TECH, BILLING = submit({"team": "tech"}, thought="It names a server."), submit({"team": "billing"})


def test_with_no_roles_a_critic_evaluates_the_result(rig):
    row = rig.one(by_stage(result=TECH, critic=critique(0.6)), loop="collaborate")
    assert (row.status, row.result, stages(rig.model)) == (
        "completed",
        {"team": "tech"},
        ["result", "critic"],
    )
    assert '{"team": "tech"}' in rig.model.calls[1].text and "ticket 0" in rig.model.calls[1].text


def test_the_author_revises_on_the_objections(rig):
    script = by_stage(result=[TECH, BILLING], critic=[critique(0.2, "It is about a refund."), critique(0.9)])
    row = rig.one(script, loop="collaborate")
    assert (row.status, row.result) == ("completed", {"team": "billing"})
    assert "critic: It is about a refund." in rig.model.calls[2].text
    whole = tree(rig, row)
    assert [stage.text for stage in whole.children] == [
        f"Round {n}: {who}" for n in (1, 2) for who in ("author", "critic")
    ]
    assert sum(stage.cost for stage in whole.children) == pytest.approx(whole.cost) == row.cost


def test_lasting_disagreement_is_a_question_with_both_views(rig):
    row = rig.one(by_stage(result=TECH, critic=critique(0.2, "Refunds go to billing.")), loop="collaborate")
    assert (row.status, stages(rig.model)) == ("needs_review", ["result", "critic", "result"])
    for view in ('{"team": "tech"} It names a server.', "scores it 0.2, under 0.6: Refunds go to billing."):
        assert view in row.question
    questions.answer(rig.session, rig.batch, row.id, "accept")
    assert (rig.wait()[0].status, len(rig.model.calls)) == ("completed", 3)


def test_an_answer_in_words_reaches_every_peer(rig):
    row = rig.one(by_stage(result=TECH, critic=critique(0.2, "No.")), loop="collaborate")
    rig.model.script = by_stage(result=BILLING, critic=critique(1))
    questions.answer(rig.session, rig.batch, row.id, "The critic is right.")
    assert rig.wait()[0].result == {"team": "billing"}
    assert all("The critic is right." in call.text for call in rig.model.calls[3:])


def test_the_version_that_scored_best_is_kept(rig):
    script = by_stage(result=[TECH, BILLING, TECH], critic=[critique(0.5, "Hm."), critique(0.1, "Worse.")])
    assert rig.one(script, loop="collaborate").result == {"team": "tech"}


@pytest.mark.parametrize(
    "critic",
    [critique(0.3), say("Looks good!"), submit({"score": 7}), TECH, say("", finish="content_filter")],
)
def test_nothing_completes_without_a_passing_score(rig, critic):
    row = rig.one(by_stage(result=TECH, critic=critic), loop="collaborate", limits={"attempts": 2})
    assert (row.status, row.result) == ("needs_review", {"team": "tech"})


def test_a_critic_cannot_pass_what_a_check_fails(rig):
    code = "def billing(result):\n    return result['team'] == 'billing'\n"
    row = rig.one(
        by_stage(result=TECH, critic=critique(1)), code=code, checks=["rules:billing"], loop="collaborate"
    )
    assert row.error.kind == "stuck" and "critic" not in stages(rig.model)


def test_roles_have_their_own_instructions_and_models_and_may_revise(rig):
    roles = {
        "clerk": "Be quick.",
        "lawyer": {"instructions": "Mind the law.", "model": "strong", "price": "10,20", "revises": True},
        "editor": None,
    }
    critics = [critique(0.1, "Unlawful."), critique(1), critique(1), critique(1)]
    row = rig.one(by_stage(result=[TECH, BILLING], critic=critics), loop="collaborate", roles=roles)
    assert (row.status, row.result) == ("completed", {"team": "billing"})
    models = [call.body["model"] for call in rig.model.calls]
    assert models == ["scripted", "strong", "scripted", "strong", "scripted", "scripted"]
    assert [step["stage"] for step in rig.trace(row)][3:] == [
        "Round 2: lawyer",
        "Round 2: clerk",
        "Round 2: editor",
    ]
    assert "Mind the law." in rig.model.calls[3].text and "Be quick." not in rig.model.calls[3].text


def test_a_critic_gets_no_tool_that_changes_anything(rig):
    code = "def look() -> str:\n    return 'seen'\ndef pay() -> str:\n    return 'paid'\n"
    tools = ["rules:look", {"function": "rules:pay", "effects": True}]
    script = by_stage(result=TECH, critic=[tool("pay"), tool("look"), critique(1)])
    row = rig.one(script, code=code, tools=tools, loop="collaborate")
    seen = [step["actions"][0]["observation"] for step in rig.trace(row)[1:3]]
    assert "There is no tool 'pay'" in seen[0] and seen[1] == "seen"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"roles": {"a": "", "b": ""}}, "`roles` goes with `loop: collaborate`"),
        ({"loop": "collaborate", "roles": {"a": ""}}, "at least one other"),
        ({"loop": "collaborate", "limits": {"steps": 1}}, "one for each role"),
        ({"loop": "collaborate", "roles": {"a": "", "b": {"model": "other"}}}, "roles.b.price"),
        ({"specialists": ["invoices"]}, "`specialists` goes with `loop: orchestrate`"),
        ({"loop": "orchestrate", "specialists": ["invoice"]}, "specialists: .*invoices"),
        ({"extends": "research"}, "--set search=DIR"),
    ],
)
def test_mistakes_in_the_keys_of_a_kind_are_found_before_anything_is_queued(rig, keys, message):
    with pytest.raises(UsageError, match=message):
        rig.start(None, **keys)
