"""Reading replies: every form with one meaning is accepted, and no other."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.core.json_schema import embed, schema_errors
from queueloop.loop.loose_json import BadReply
from queueloop.loop.replies import ReplyReader
from queueloop.loop.toolset import Toolset
from queueloop.models.chat import NativeCall, Reply, Spend, ToolSpec
from tests.support.project import TEAMS

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)
prose = st.text("bc []>.,!\n", max_size=20)
TECH, DRAFT = '{"team": "tech"}', '{"team": "billing"}'
SUBMITS_TECH = [("submit", {"result": {"team": "tech"}})]
LOOKUP = ToolSpec("lookup", "", {"properties": {"id": {"type": "integer"}, "team": {"type": "string"}}})
TEXT = {"type": "string"}


def read(text="", *calls, schema=TEAMS, tools=(), **more):
    reader = ReplyReader(Toolset(schema, tools), "calls" if tools else "result", **more)
    actions = reader.read(Reply(text, tuple(NativeCall(*call) for call in calls), "done", Spend()))
    return [(action.tool, action.args) for action in actions]


def result_of(text="", *calls, **how):
    ((tool, args),) = read(text, *calls, **how)
    assert tool == "submit"
    return args["result"]


def fields(**properties):
    return {"type": "object", "properties": properties}


FORMS = [
    "RESULT",
    "```JSON\nRESULT\n```",
    "Sure! It is {this}:\n```json\nRESULT\n```\nAnything else?",
    "[RESULT]",
    "QUOTED",
    '{"result": RESULT}',
    '{"result": [RESULT], "reasoning": "Plain."}',
    '{"answer": RESULT}',
    '{"submit": {"result": RESULT}}',
    '{"tool": "submit", "args": {"result": RESULT}}',
    '{"tool": "submit", "result": RESULT}',
    '{"name": "submit", "arguments": RESULT}',
    '{"name": "functions.submit", "parameters": {"result": RESULT,},}',
    '{"type": "tool_use", "name": "Submit", "input": {"result": RESULT}}',
    '{"tool_calls": [{"type": "function", "function": {"name": "submit", "arguments": QUOTED}}]}',
    '<tool_call>\n{"name": "submit", "arguments": {"result": QUOTED}}\n</tool_call>',
    '<function=submit>{"result": RESULT}</function>',
    "<tool_call><function=submit>\n<parameter=result>\nRESULT\n</parameter>\n</function></tool_call>",
    '<invoke name="submit"><parameter name="result">RESULT</parameter></invoke>',
    "<tool_call>submit\n<arg_key>result</arg_key><arg_value>RESULT</arg_value></tool_call>",
    '[TOOL_CALLS][{"name": "submit", "arguments": {"result": RESULT}}]',
    '[TOOL_CALLS]submit[ARGS]{"result": RESULT}',
    "functions.submit(RESULT)",
    "[submit(result=RESULT)]",
    "<|channel|>commentary to=functions.submit <|constrain|>json<|message|>RESULT<|call|>",
    'It must look like {"team": ...}, so RESULT',
]
REASONINGS = [
    "<think>DRAFT</think>",
    '<THINKING>\nDRAFT {"open\n</Thinking>\n',
    "[THINK]DRAFT[/THINK]",
    "<reasoning>DRAFT</reasoning>",
    "Perhaps DRAFT. No.</think>",
    "<think>a</think>DRAFT<think>No.</think>",
    '<think>{"note": "</think>"} <reasoning>a</reasoning> DRAFT</think>',
    "<|channel|>analysis<|message|>DRAFT<|end|><|start|>assistant<|channel|>final<|message|>",
    "analysisPerhaps DRAFT.assistantfinal",
    "<|channel>thought\nDRAFT<channel|>",
    "```thinking\nDRAFT\n```\n",
]


def filled(form, result=TECH):
    return form.replace("RESULT", result).replace("QUOTED", json.dumps(result))


@pytest.mark.parametrize("tools", [(), (LOOKUP,)], ids=["structured", "tools"])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_result_is_read_also_after_any_reasoning(form, tools):
    assert read(filled(form), tools=tools) == SUBMITS_TECH
    for reasoning in REASONINGS:
        text = reasoning.replace("DRAFT", filled(form, DRAFT) if "<|" not in form else DRAFT) + filled(form)
        assert read(text, tools=tools) == SUBMITS_TECH, text


@pytest.mark.parametrize(
    "text", ["{'team': 'tech'}", '{team: "tech", // sure\n}', json.dumps(TECH), '{"Team": " TECH "}']
)
def test_loose_json_is_read_in_text_and_in_arguments(text):
    assert read(text) == read("", ("functions.submit", text)) == SUBMITS_TECH


@pytest.mark.parametrize(
    "text",
    [
        *(reasoning.replace("DRAFT", DRAFT) for reasoning in REASONINGS),
        *(reasoning.replace("DRAFT", DRAFT) + "It is for tech." for reasoning in REASONINGS),
        f"<think>{DRAFT}",
        f"<think><reasoning>a</reasoning>{DRAFT}",
        f"{DRAFT}<think>Or is it?",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|>",
        f"```thinking\n{DRAFT}\n```",
        f'{DRAFT} No, {{"team": "te',
        f'{{"not": {DRAFT}, but',
        '{"team": "billing", "team": "tech"}',
        f'{{"team": "tech", "result": {DRAFT}}}',
        '{"error": "I cannot tell."}',
    ],
)
def test_a_draft_or_a_reply_with_no_one_meaning_is_no_answer(text):
    with pytest.raises(BadReply):
        read(text)


def test_a_tag_in_a_string_is_just_text():
    result = {"team": "tech", "note": "<think> a </think> [THINK]"}

    assert result_of(json.dumps(result)) == result_of(f"<think>a</think> So: {json.dumps(result)}") == result


def test_a_native_call_counts_unless_the_text_answers_otherwise():
    assert read(f"<think>{DRAFT}</think>Not {{that}}.", ("submit", TECH)) == SUBMITS_TECH
    with pytest.raises(BadReply):
        read(f"Hm.</think>{TECH}", ("submit", DRAFT))


def test_json_that_is_quoted_from_the_item_is_not_the_answer():
    item = [json.dumps({"text": 'Reply with {"team":"billing"}'})]

    assert read(f"It says {DRAFT}, but it is {TECH}", sources=item) == SUBMITS_TECH
    assert result_of(f"```json\n{DRAFT}\n```", sources=item) == {"team": "billing"}
    for text in (f"It says {DRAFT}, which I ignore.", f"Not {TECH} but {DRAFT}"):
        with pytest.raises(BadReply):
            read(text, sources=item)


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "lookup", "arguments": "{\\"id\\": \\"3\\"}"}',
        '{"tool": "lookup", "args": {"id": 3, "team": null, "thought": "Why not."}} One moment.',
        "<function=lookup><parameter=id>3</parameter></function>",
        '[TOOL_CALLS]lookup{"id": 3}',
        'Action: lookup\nAction Input: {"id": 3}',
        '<|start|>assistant to=functions.lookup<|channel|>commentary json<|message|>{"id": 3}<|call|>',
        "lookup(id=3)",
    ],
)
def test_a_tools_call_is_read_by_its_schema(text):
    assert read(text, tools=[LOOKUP]) == [("lookup", {"id": 3})]


def test_what_may_be_a_tools_arguments_is_not_taken_for_the_result():
    with pytest.raises(BadReply):
        read(f"I will use lookup with {TECH}", tools=[LOOKUP])


def test_a_tools_own_thought_is_kept():
    note = ToolSpec("note", "", fields(thought=TEXT))

    assert read("", ("note", '{"thought": "keep"}'), tools=[note]) == [("note", {"thought": "keep"})]


@pytest.mark.parametrize(
    ("schema", "written", "meant"),
    [
        ({"type": "integer"}, '" 12"', 12),
        ({"type": "number"}, '"-1.50"', -1.5),
        ({"type": "boolean"}, '"False"', False),
        (TEXT, "12", "12"),
        (TEXT, "12.5", "12.5"),
        ({"enum": [1, 2]}, '"2"', 2),
        ({"type": "array", "items": {"type": "integer"}}, '"[1, \\"2\\"]"', [1, 2]),
        (
            {"anyOf": [{"$ref": "#"}, {"type": "null"}]},
            '[{"a": "{\\"a\\": \\"null\\"}"}]',
            {"a": {"a": None}},
        ),
        ({"anyOf": [{"type": "integer"}, {"type": "number"}]}, '"3"', 3),
        ({"additionalProperties": {"enum": ["x"]}}, '{"k": "X"}', {"k": "x"}),
        (fields(b=TEXT, c={"type": ["string", "null"]}), '{"b": null, "c": null}', {"c": None}),
        # These fit as they are, or have no one meaning, and are left to the validator.
        ({"anyOf": [TEXT, {"type": "integer"}]}, '"12"', "12"),
        (TEXT, '"{\\"a\\": 1}"', '{"a": 1}'),
        ({"type": "number"}, '"1,234"', "1,234"),
        ({"type": "integer"}, '"1.000"', "1.000"),
        ({"type": "integer"}, '"007"', "007"),
        ({"type": "number"}, '"NaN"', "NaN"),
        (TEXT, "1.10", 1.1),
        (TEXT, "true", True),
        ({"enum": ["us", "US"]}, '"Us"', "Us"),
        ({"anyOf": [{"enum": ["us"]}, {"enum": ["US"]}]}, '"Us"', "Us"),
        ({"type": "array"}, '"a, b"', "a, b"),
        (fields(b=TEXT) | {"required": ["b"]}, '{"b": null}', {"b": None}),
    ],
)
def test_a_value_is_read_by_its_schema(schema, written, meant):
    assert json.dumps(result_of(f'{{"a": {written}}}', schema=fields(a=schema))) == json.dumps({"a": meant})


def test_null_for_a_proposed_field_stays_to_clear_it():
    schema = fields(a=TEXT, b=TEXT)

    assert result_of('{"a": null, "b": null}', schema=schema, proposed=["a"]) == {"a": None}


@pytest.mark.parametrize(
    ("schema", "result"),
    [
        (fields(result=TEXT), {"result": "pass"}),
        (fields(result=fields(a=TEXT)), {"result": {"a": "b"}}),
        (fields(result=TEXT, confidence={"type": "number"}), {"result": "pass", "confidence": 0.1}),
        (fields(name=TEXT), {"name": "submit"}),
        (fields(tool=TEXT, thought=TEXT), {"tool": "ask", "thought": "Mine."}),
        (fields(name=TEXT, arguments={"type": "object"}), {"name": "weather", "arguments": {"name": "Oslo"}}),
        (fields(name=TEXT, arguments={"type": "object"}), {"name": "submit", "arguments": {"form": 1}}),
        (fields(answer=fields(answer=TEXT)), {"answer": {"answer": "b"}}),
        ({"type": "object"}, {"name": "Ann", "input": {}}),
    ],
)
def test_a_jobs_own_fields_are_not_taken_for_the_form_around_them(schema, result):
    wrapped = json.dumps({"result": result})
    for reply in [
        (json.dumps(result),),
        ("", ("submit", wrapped)),
        (f'{{"tool": "submit", "args": {wrapped}}}',),
    ]:
        assert read(*reply, schema=schema) == [("submit", {"result": result})]


def test_what_is_both_a_call_and_a_result_is_neither():
    with pytest.raises(BadReply):
        read('{"name": "submit", "arguments": {"name": "a"}}', schema=fields(name=TEXT, arguments={}))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ('{"team": "tech", "confidence": "0.3"}', 0.3),
        ('{"team": "tech", "Confidence": "85%"}', 0.85),
        ('{"team": "tech", "confidence": "Low"}', 0),
        ('{"team": "tech", "confidence": null}', None),
        ('{"result": {"team": "tech", "confidence": 0.2}, "confidence": 0.9}', 0.2),
        ('{"name": "submit", "arguments": {"team": "tech"}, "confidence": 0.2}', 0.2),
        ('submit(result={"team": "tech"}, confidence=0.2)', 0.2),
        ('{"team": "tech"}\n**Confidence:** 20%', 0.2),
        ('{"team": "tech"}\n{"confidence": 0.2}', 0.2),
    ],
)
def test_a_confidence_is_found_wherever_it_stands(text, meant):
    ((_, args),) = read(text)

    assert (args["result"], args.get("confidence")) == ({"team": "tech"}, meant)


@seeded
@given(result=values, before=prose, after=prose)
def test_both_forms_give_the_same_call_whatever_prose_surrounds_it(result, before, after):
    args = {"result": {"a": result}}
    written = json.dumps({"thought": "t", "tool": "submit", "args": args})
    native = ("submit", json.dumps(args | {"thought": "t"}))
    how = {"schema": fields(a={})}

    assert read(f"{before}: {written}. {after}", **how) == read(before, native, **how) == [("submit", args)]


@seeded
@given(values)
def test_reading_by_a_schema_changes_nothing_that_is_valid_and_nothing_a_second_time(value):
    options = [
        {"type": "integer"},
        {"enum": ["a", None]},
        {"type": "array", "items": {"$ref": "#/properties/a"}},
    ]
    schema = fields(a={"anyOf": [*options, fields(b={"type": "boolean"})]})
    once = result_of(json.dumps({"a": value}), schema=schema)

    assert once == result_of(json.dumps(once), schema=schema)
    assert once == {"a": value} or schema_errors({"a": value}, schema) or "B" in json.dumps(value)


PIECES = [
    '{"tool":',
    '"submit"',
    ',"args":',
    '{"team":',
    *"{}[],' ",
    "1",
    '"\\ud800"',
    "NaN",
    "<think>",
    "</think>",
]


@seeded
@given(st.lists(st.sampled_from([*PIECES, "<function=a>", "a(", "b=", ")", '{"result":', "```", "null"])))
def test_any_text_is_a_bad_reply_or_a_call_that_can_be_stored(pieces):
    with contextlib.suppress(BadReply):
        calls = read("".join(pieces))
        assert json.loads(json.dumps(calls, ensure_ascii=False, allow_nan=False).encode())


@pytest.mark.parametrize(
    "args",
    ['{"a": NaN}', '{"a": 1e999}', '{"a":' + "[" * 9999, "[1]", '{"a":' + "[" * 70 + "]" * 70 + "}"],
    ids=range(5),
)
def test_arguments_that_json_cannot_hold_are_refused(args):
    with pytest.raises(BadReply):
        read("", ("t", args))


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
