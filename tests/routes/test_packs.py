import asyncio
import json
import threading
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.errors import UsageError
from queueloop.models.chat import NativeCall, Reply, Request, Spend
from queueloop.routes import packing
from tests.support.model_server import http_error, say
from tests.support.project import TEAMS
from tests.support.tickets import are_right, right_answers, rows_in, team_of, tickets_in

PREFIX = Request("Sort it.", (), 100, reply_schema=TEAMS)
ROWS = '{"rows": [{"id": 701, "team": "tech"}, {"id": 702, "team": "billing"}]}'
BOTH = {701: {"team": "tech"}, 702: {"team": "billing"}}


def unpacked(text, finish="done", calls=()):
    parts = packing.unpacked(Reply(text, calls, finish, Spend()), "id")
    return {number: json.loads(part) for number, part in parts.items()}


def test_each_row_of_a_pack_is_judged_journaled_and_charged_by_itself(rig):
    rows = rig.run(right_answers, 47, settings={"pack": 10})
    assert are_right(rows)
    assert sorted(len(tickets_in(call)) for call in rig.model.calls) == [7, 10, 10, 10, 10]
    billed = (rig.model.input_tokens + 2 * rig.model.output_tokens) / 1e6
    assert sum(row.cost for row in rows) == pytest.approx(billed) == rig.summary.cost
    (step,) = rig.trace(rows[3])
    assert (step["cost"], json.loads(step["reply"]["text"])) == (rows[3].cost, {"team": "tech"})
    assert step["packed"] in (7, 10)
    assert "ticket 4" not in json.dumps(step)


def test_a_row_that_is_missing_doubled_or_wrong_goes_again_alone(rig):
    def script(call):
        if not (rows := rows_in(call)):
            return right_answers(call)
        answers = [{"id": id, "team": "sales" if n == 3 else team_of(n)} for id, n in rows if n != 1]
        answers += [{"id": id, "team": "tech"} for id, n in rows if n == 2]
        return say(json.dumps({"rows": [*answers, {"id": 1, "team": "tech"}]}))

    assert are_right(rig.run(script, 6, settings={"pack": 6}))
    assert sorted(tickets_in(call) for call in rig.model.calls[1:]) == [[1], [2], [3]]


@pytest.mark.parametrize("failure", [say("No.", "content_filter"), http_error(400, "Bad input")])
def test_one_row_that_spoils_a_pack_fails_alone(rig, failure):
    rows = rig.run(
        lambda call: failure if 2 in tickets_in(call) else right_answers(call), 4, settings={"pack": 4}
    )
    assert [row.status for row in rows] == ["completed", "completed", "failed", "completed"]


def test_rows_that_change_while_their_pack_is_in_flight_do_not_take_its_reply(rig):
    released = threading.Event()

    async def script(call):
        while not released.is_set():
            await asyncio.sleep(0.01)
        team = "tech" if "urgent" in call.text else "billing"
        return say(
            json.dumps({"rows": [{"id": id, "team": team} for id, _ in rows_in(call)]} | {"team": team})
        )

    rows = [{"text": f"ticket {n}"} for n in range(6)]
    rig.start(script, rows, settings={"pack": 10})
    rig.model.wait_for(lambda: rig.model.in_flight)
    rig.start(script, [row | {"flag": "urgent"} for row in rows], settings={"pack": 10})
    released.set()
    assert [row.result["team"] for row in rig.wait()] == ["tech"] * 6


@pytest.mark.parametrize(
    "renumbered",
    [lambda ids: [id + 1 for id in ids], lambda ids: range(ids[0], ids[0] + 9), lambda ids: range(9)],
)
def test_a_model_that_numbers_rows_its_own_way_gives_none_the_result_of_another(rig, renumbered):
    def script(call):
        if not (rows := rows_in(call)):
            return right_answers(call)
        ids = renumbered([id for id, _ in rows])
        answered = [rows[0], *rows[2:]]
        return say(
            json.dumps(
                {"rows": [{"id": id, "team": team_of(n)} for id, (_, n) in zip(ids, answered, strict=False)]}
            )
        )

    assert are_right(rig.run(script, 8, settings={"pack": 8}))


def test_a_long_row_goes_alone(rig):
    rows = [{"text": f"ticket {n} " + "x" * 5000 * (n == 1)} for n in range(3)]
    assert are_right(rig.run(right_answers, rows, settings={"pack": 5}))
    assert sorted(sorted(tickets_in(call)) for call in rig.model.calls) == [[0, 2], [1]]


def test_packs_stay_under_the_ceiling_and_go_on_when_it_is_raised(rig):
    def script(call):
        return right_answers(call).using((1000, 2000))

    rig.run(script, 40, settings={"pack": 4, "max_cost": 0.02})
    assert rig.summary.stopped_by == "cost"
    assert 0 < rig.summary.cost <= 0.02
    assert rig.summary.completed == 4 * len(rig.model.calls)  # what was paid for is judged first
    assert are_right(rig.run(script, 40, settings={"pack": 4, "max_cost": 1}))
    assert set(Counter(number for call in rig.model.calls for number in tickets_in(call)).values()) == {1}


def test_no_rows_are_packed_by_default(rig):
    rig.run(right_answers, 5)
    assert [len(tickets_in(call)) for call in rig.model.calls] == [1] * 5


def test_a_job_with_tools_cannot_be_packed(rig):
    with pytest.raises(UsageError, match="--pack needs a job without tools"):
        rig.start(right_answers, settings={"pack": 5}, fetch={"hosts": ["example.com"]})


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        f"Here they are:\n```json\n{ROWS}\n```",
        json.dumps(json.loads(ROWS)["rows"]),
        ROWS.replace("701", '"701"'),
        f'{{"rows": [{{"id": 701, "team": "billing"}}]}}</think>{ROWS}',
    ],
)
def test_a_reply_with_one_meaning_is_divided(text):
    assert unpacked(text) == BOTH


def test_a_pack_may_be_answered_by_a_call():
    assert unpacked("", calls=(NativeCall("submit", ROWS),)) == BOTH


def test_a_row_keeps_the_spelling_of_its_numbers():
    reply = Reply('{"rows": [{"id": 701, "version": 1.10}]}', (), "done", Spend())
    assert packing.unpacked(reply, "id") == {701: '{"version":1.10}'}


def test_two_answers_for_a_pack_are_no_answer():
    assert unpacked(f"{ROWS}\nOr rather:\n{ROWS.replace('tech', 'billing')}") == {}


def test_the_whole_rows_of_a_cut_off_reply_are_kept_unless_they_may_be_a_draft():
    assert unpacked(ROWS[:-12], "truncated") == {701: {"team": "tech"}}
    assert unpacked(f"<think>{ROWS}", "truncated") == {}


def test_a_job_with_a_field_called_id_keeps_it():
    schema = {
        "type": "object",
        "properties": {"id": {"$ref": "#/$defs/n"}},
        "$defs": {"n": {"type": "integer"}},
    }
    pack = packing.packed(Request("", (), 100, reply_schema=schema), {701: "a"})
    assert pack.reply_schema["$defs"] == schema["$defs"]
    reply = Reply('{"rows": [{"row_id": 701, "id": 5}]}', (), "done", Spend())
    assert packing.unpacked(reply, packing.id_field_of(pack)) == {701: '{"id":5}'}


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.text() | st.sampled_from(['"}\n{"id":702,"item":"x', "id 301, 309,"]), min_size=2, max_size=6)
)
def test_no_text_can_pass_for_another_row_or_its_id(texts):
    ids = packing.row_ids(texts)
    (message,) = packing.packed(PREFIX, dict(zip(ids, texts, strict=True))).messages
    rows = [json.loads(line) for line in message.text.split("\n")]
    assert [(row["id"], row["item"]) for row in rows] == list(zip(ids, texts, strict=True))
    assert not any(f" {number}," in text or f":{number}," in text for number in ids for text in texts)
