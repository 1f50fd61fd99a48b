"""Structured output on each route, and tools' schemas."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer

from queueloop.models.chat import ToolSpec
from queueloop.models.strict import strict_for_openai
from queueloop.models.tool_schemas import with_object_root
from tests.models.wire_formats import NAMES, TICKET, reply, request
from tests.support.model_server import http_error

TEXT = {"type": "string"}


def object_of(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


FREE = object_of(notes={"type": "object"})
TREE = object_of(top={"$ref": "#/$defs/N"}) | {"$defs": {"N": object_of(next={"$ref": "#/$defs/N"})}}
UNIONS = object_of(**{f"f{n}": {"anyOf": [TEXT, {"type": "null"}]} for n in range(17)})


@pytest.fixture
def sent(server, open_model):
    async def send(name, schema, wire=None, url=None, **changes):
        server.script = lambda call: reply(wire or name, "{}")
        await open_model(name, url).ask(request(reply_schema=schema, **changes), 30)
        return server.calls[-1].body

    return send


@pytest.mark.parametrize("name", ["compatible", "ollama"])
async def test_another_server_gets_the_schema_as_given_and_no_temperature(name, sent):
    body = await sent(name, TICKET)
    assert body["response_format"] == {"type": "json_schema", "json_schema": {"name": "r", "schema": TICKET}}
    assert not body.keys() & {"temperature", "tools"}


async def test_openais_models_get_a_strict_schema_on_both_routes(sent, server):
    chat = (await sent("gpt-4o", TICKET, url=server.url))["response_format"]
    own = (await sent("openai", TICKET))["text"]["format"]
    assert own == {"type": "json_schema", **chat["json_schema"]}
    assert (own["strict"], own["schema"]["required"]) == (True, ["number", "team", "confidence"])
    assert own["schema"]["properties"]["confidence"] == {"type": ["number", "null"]}
    assert len(json.dumps(chat, separators=",:")) / 4 <= 80


async def test_anthropic_and_gemini_get_structured_output(sent):
    bounded = object_of(["n"], n={"type": "integer", "minimum": 1}, note=TEXT)
    schema = (await sent("anthropic", bounded))["output_config"]["format"]["schema"]
    assert (schema["additionalProperties"], schema["required"]) == (False, ["n"])
    assert "minimum" in schema["properties"]["n"]["description"]
    config = (await sent("google", bounded))["generationConfig"]
    assert config["responseMimeType"] == "application/json"
    assert config["responseJsonSchema"] == bounded | {"title": "r"}


@pytest.mark.parametrize(
    ("name", "schema"),
    [
        *(("anthropic", each) for each in (FREE, TREE, UNIONS)),
        ("anthropic:claude-x", TICKET),
        ("google", FREE),
    ],
)
async def test_a_schema_that_cannot_be_strict_becomes_a_submit_tool(name, schema, sent):
    body = await sent(name, schema, name.partition(":")[0])
    [tool] = body["tools"][0].get("functionDeclarations", body["tools"])
    assert tool["name"] == "submit" and schema in tool.values()
    assert "output_config" not in body and "responseJsonSchema" not in body.get("generationConfig", {})


async def test_openai_gets_a_free_object_unclosed(sent):
    output = (await sent("openai", FREE))["text"]["format"]
    assert (output["strict"], output["schema"]) == (False, FREE)


@pytest.mark.parametrize("name", ["openai", "anthropic", "google"])
async def test_a_schema_with_no_object_at_its_root_goes_in_the_system_text(name, sent):
    assert "fits this schema" in json.dumps(await sent(name, {"anyOf": [TICKET, FREE]}))


async def test_one_schema_that_is_too_complex_does_not_loosen_others(server, open_model):
    rejection = http_error(400, "Schema is too complex for compilation.")
    server.script = lambda call: rejection if call.number == 1 else reply("anthropic", "{}")
    model = open_model("anthropic")
    for schema in (TICKET, TICKET, object_of(a=TEXT)):
        await model.ask(request(reply_schema=schema), 30)
    assert ["tools" in call.body for call in server.calls] == [False, True, True, False]


@pytest.mark.parametrize(
    "part",
    [
        {},
        True,
        {"type": "object"},
        {"type": ["object", "null"], "additionalProperties": TEXT},
        object_of(a=TEXT) | {"additionalProperties": True},
        object_of(a=TEXT) | {"patternProperties": {"^x": TEXT}},
        object_of(["b"], a=TEXT),
        object_of(a=TEXT) | {"anyOf": [{"required": ["a"]}]},
        {"type": "array"},
        {"type": "array", "items": [TEXT]},
        {"allOf": [TEXT]},
        {"enum": [{"a": 1}]},
        {"enum": list(range(1001))},
        {"$ref": "#/properties/other"},
    ],
    ids=lambda part: str(part)[:60],
)
def test_a_schema_is_not_made_strict_if_that_would_change_its_meaning(part):
    assert strict_for_openai(object_of(field=part, other=TEXT)) is None


def as_object(fields):
    """A schema, a value that fits it, and that value with null for what it leaves out."""
    required = [name for name, (_, use) in fields.items() if use == "required"]
    return (
        object_of(required, **{name: case[0] for name, (case, _) in fields.items()}),
        {name: case[1] for name, (case, use) in fields.items() if use != "absent"},
        {name: None if use == "absent" else case[2] for name, (case, use) in fields.items()},
    )


def objects(inner):
    fields = st.tuples(inner, st.sampled_from(["required", "given", "absent"]))
    names = st.sampled_from(["a", "type", "properties", "$ref"])
    return st.dictionaries(names, fields, min_size=1, max_size=3).map(as_object)


LEAVES = st.sampled_from(
    [
        ({"type": "string", "minLength": 1, "format": "uri", "default": "x"}, "a:b", "a:b"),
        ({"type": ["integer", "null"], "minimum": 1, "title": "N"}, None, None),
        ({"type": ["string", "null"], "enum": ["x"]}, "x", "x"),
        ({"enum": ["x", 1]}, 1, 1),
        ({"const": True}, True, True),
        ({"oneOf": [{"type": "string", "pattern": "^(?!y)"}, {"type": "number"}]}, "x", "x"),
        ({"$ref": "#/$defs/Text", "description": "A text"}, "x", "x"),
    ]
)
CASES = st.recursive(
    LEAVES,
    lambda inner: objects(inner) | inner.map(lambda c: ({"type": "array", "items": c[0]}, [c[1]], [c[2]])),
    max_leaves=4,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(objects(CASES))
def test_a_strict_schema_keeps_openais_rules_and_allows_what_the_job_does(case):
    schema, value, with_nulls = case
    schema = schema | {"$defs": {"Text": TEXT}}
    Draft202012Validator(schema).validate(value)
    strict = strict_for_openai(schema)
    Draft202012Validator(strict).validate(with_nulls)
    rules = OpenAIJsonSchemaTransformer(strict)
    assert (rules.walk(), rules.is_strict_compatible) == (strict, True)


@pytest.mark.parametrize("provider", NAMES)
async def test_a_union_at_the_root_of_a_tool_is_merged_into_one_object(provider, sent):
    by_id = object_of(["id", "kind"], id=TEXT, kind={"enum": ["id"]})
    schema = {
        "oneOf": [{"$ref": "#/$defs/ById"}, object_of(["name", "kind"], name=TEXT, kind={"enum": ["name"]})],
        "allOf": [object_of(["limit"], limit={"type": "integer"})],
        "$defs": {"ById": by_id},
    }
    [tool] = (await sent(provider, None, tools=(ToolSpec("find", "Find.", schema),)))["tools"]
    tool = tool.get("function") or tool.get("functionDeclarations", [tool])[0]
    [flat] = [part for part in tool.values() if isinstance(part, dict) and "properties" in part]
    assert not flat.keys() & {"anyOf", "oneOf", "allOf"}
    assert (flat["type"], sorted(flat["required"])) == ("object", ["kind", "limit"])
    for arguments in ({"id": "7", "kind": "id", "limit": 1}, {"name": "Ann", "kind": "name", "limit": 1}):
        Draft202012Validator(flat).validate(arguments)
        assert arguments.keys() <= flat["properties"].keys()
    assert '["id", "kind"] or ["name", "kind"]' in tool["description"]


@pytest.mark.parametrize(
    ("given", "start"), [("Find", "Find. "), ("Find.\n", "Find. "), ("Who?", "Who? "), ("", "")]
)
def test_the_alternatives_are_a_sentence_of_their_own(given, start):
    tool = ToolSpec("find", given, {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]})
    assert with_object_root(tool).description == f'{start}Give the arguments ["a"] or ["b"].'
