"""The parser of replies, and schemas that are nested in others."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.core.json_schema import embed, schema_errors
from queueloop.loop.replies import BadReply, parse_reply
from queueloop.models.chat import NativeCall, Reply, Spend

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)
prose = st.text(st.characters(codec="utf-8", exclude_characters='"'))


def reply(text="", *calls):
    return Reply(text, calls, "done", Spend())


@seeded
@given(result=values, before=prose, after=prose)
def test_both_forms_give_the_same_call_whatever_prose_surrounds_it(result, before, after):
    args = {"result": result}
    written = json.dumps({"thought": "t", "tool": "submit", "args": args})
    native = NativeCall("submit", json.dumps(args | {"thought": "t"}))

    assert parse_reply(reply(before + written + after)) == parse_reply(reply(before, native))
    assert parse_reply(reply(written))[0].args == args


@seeded
@given(
    st.lists(
        st.sampled_from(['{"tool":', '"a"', ',"args":', "{", "}", "[", "]", "1", '"\\ud800"', "NaN", " "])
    )
)
def test_any_text_is_a_bad_reply_or_a_call_that_can_be_stored(pieces):
    with contextlib.suppress(BadReply):
        for action in parse_reply(reply("".join(pieces))):
            assert json.loads(action.as_json().encode(), parse_constant=pytest.fail)["tool"] == action.tool


@pytest.mark.parametrize(
    "args",
    ['{"a": NaN}', '{"a": 1e999}', '{"a":' + "[" * 9999, "[1]", '{"a":' + "[" * 70 + "]" * 70 + "}"],
    ids=range(5),
)
def test_arguments_that_json_cannot_hold_are_refused(args):
    with pytest.raises(BadReply):
        parse_reply(reply("", NativeCall("t", args)))


def test_reasoning_is_not_acted_on_and_a_tools_own_thought_is_kept():
    text = '<think>{"tool": "wipe"}</think>{"tool": "note", "args": {"thought": "keep"}}'

    assert [(a.tool, a.args) for a in parse_reply(reply(text), frozenset({"note"}))] == [
        ("note", {"thought": "keep"})
    ]


def test_a_nested_schema_keeps_its_references_and_a_field_named_title():
    tree = {
        "properties": {"title": {"$ref": "#/definitions/word"}, "next": {"$ref": "#"}},
        "definitions": {"word": {"type": "string"}},
    }
    definitions = {}
    outer = {"properties": {"result": embed(tree, "result", definitions)}, "$defs": definitions}

    assert schema_errors({"result": {"next": {"title": "a"}}}, outer) == []
    assert schema_errors({"result": {"next": {"next": {"title": 1}}}}, outer) == [
        "result.next.next.title: 1 is not of type 'string'"
    ]
