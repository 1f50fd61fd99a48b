"""JSON that a reply only mentions is not its answer, and no value is lost between a reply and its result."""

import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import pytest
from pydantic import AliasChoices, BaseModel, Field

from queueloop.jobs import hooks
from queueloop.loop.loose_json import BadReply
from queueloop.models.chat import ToolSpec
from queueloop.routes.packing import unpacked
from tests.loop.in_process import Loop, says
from tests.loop.test_replies import DRAFT, LOOKUP, SUBMITS_TECH, TECH, TEXT, fields, read, result_of

TICKET = fields(team={"enum": ["billing", "tech", "other"]}, note=TEXT) | {"required": ["team"]}
CALL = '{"name": "lookup", "arguments": {"id": 3}}'
REASONINGS = [
    "Thought: maybe DRAFT, but no.\nFinal Answer: ",
    "Here is my thought process: DRAFT Hm. Here is my response: ",
    "My steps:\nDRAFT\n[BEGIN FINAL RESPONSE]",
    "<unused94>thought\nDRAFT<unused95>",
    "<|inner_prefix|>DRAFT<|inner_suffix|>",
    "## Thinking\nDRAFT\n## Final Response\n",
    "Thinking...\nDRAFT\n...done thinking.\n\n",
    '<details type="reasoning"><summary>Thought</summary>DRAFT</details>',
    "&lt;think&gt;DRAFT&lt;/think&gt;",
    "DRAFT no.\n<answer>",
]


@pytest.mark.parametrize("reasoning", REASONINGS)
def test_after_a_mark_of_the_final_answer_only_json_counts(reasoning):
    text = reasoning.replace("DRAFT", DRAFT)

    assert read(text + TECH, schema=TICKET) == SUBMITS_TECH
    for final in ("tech", "Ask the engineers.", ""):
        with pytest.raises(BadReply):
            read(text + final, schema=TICKET)


@pytest.mark.parametrize(
    "text",
    [
        "My first guess was DRAFT, but that is wrong. The team is tech.",
        "I cannot classify this. Once you send the text I will reply like DRAFT.",
        "Zuerst dachte ich an DRAFT. Das stimmt nicht.",
        "DRAFT\n不对，应该是tech。",
        'DRAFT\nBesser: submit(team="engineers")',
        "DRAFT\nBesser:\n```yaml\nqueue: engineers\n```",
        "DRAFT\nWait, that cannot be.",
        "<|pensée|>DRAFT<|réponse|>Les ingénieurs.",
        "```thinking\nA draft:\n```\nDRAFT\n```\n```",
        'DRAFT, "note": "lost"}',
        'DRAFT\n"note": "lost"}',
        'DRAFT, {"name": "lost"}]}',
        "Answer: DRAFT\nTicket: another\nAnswer: it is unclear",
        '{"rejected": DRAFT}',
        '{"team": "billing", "Team": "tech"}',
    ],
)
def test_json_that_is_mentioned_or_taken_back_is_no_answer(text):
    with pytest.raises(BadReply):
        read(text.replace("DRAFT", DRAFT), schema=TICKET)


@pytest.mark.parametrize(
    "text",
    [
        "Sure! Here it is: TECH",
        "The answer is TECH.",
        "```json\nTECH\n```\nLet me know if you have any other questions.",
        "TECH Hope that helps!",
        "TECH\n\nThe router is broken, so it is for tech, not billing.\nNote: it is urgent.",
        "TECH\n- **team**: tech, as the router is broken",
        "TECH\nThe customer has low confidence in our router.",
        "<answer>TECH</answer> Anything else?",
        "[BEGIN FINAL RESPONSE]TECH[END FINAL RESPONSE]",
        'The format is {"team": "..."}. Answer: TECH',
        '{"type": "object", "properties": TECH, "required": ["team"]}',
        '{"ticket": TECH}',
        "{“team”: “tech”}",
        '{"team": ["Tech"]}',
    ],
)
def test_a_clear_answer_is_taken(text):
    assert read(text.replace("TECH", TECH), schema=TICKET) == SUBMITS_TECH


@pytest.mark.parametrize(
    "text",
    [
        f"I will not call {CALL} as it is not due.\n{TECH}",
        f"I must not call {CALL}",
        f"{CALL} would be of no use.",
        f"{CALL}\n{TECH}",
        f'{CALL}\nFinal answer: {{"name": "submit", "arguments": {TECH}}}',
    ],
)
def test_a_call_in_a_sentence_or_beside_a_result_is_not_made(text):
    with pytest.raises(BadReply):
        read(text, tools=[LOOKUP])


@pytest.mark.parametrize("text", [f"I will look:\n{CALL}\nOne moment.", f"Let me see <tool_call>{CALL}"])
def test_a_call_that_stands_apart_is_made(text):
    assert read(text, tools=[LOOKUP]) == [("lookup", {"id": 3})]


def test_a_packs_draft_answers_no_row():
    rows = '{"rows": [{"id": 701, "team": "billing"}]}'

    assert list(unpacked(says(f"{rows}\nHope that helps!"), "id")) == [701]
    assert unpacked(says(f"Maybe {rows}\nFinal answer: all are for tech"), "id") == {}


def test_native_calls_in_odd_forms_are_read():
    assert read("", ("submit", TECH + TECH)) == read("", ("json", TECH)) == SUBMITS_TECH
    assert read("Confidence: 0.2", ("submit", TECH))[0][1]["confidence"] == 0.2
    assert result_of(r'{"team": "tech", "note": "it\'s \\"}', schema=TICKET)["note"] == "it's \\"


def test_null_for_a_field_of_another_branch_is_dropped():
    branches = [fields(id=TEXT) | {"required": ["id"]}, fields(email=TEXT) | {"required": ["email"]}]
    find = ToolSpec("find", "", {"anyOf": branches})

    assert read("", ("find", '{"id": null, "email": "a"}'), tools=[find]) == [("find", {"email": "a"})]


@pytest.mark.parametrize(("text", "calls"), [(TECH + "\n" * 99, 1), (f"Maybe {TECH} ", 2)])
def test_a_whole_object_with_white_space_up_to_the_limit_is_taken(text, calls):
    loop = Loop(says(text, "truncated"), says(TECH))
    loop.run()

    assert len(loop.requests) == calls


def test_two_results_are_sent_back_with_no_word_of_tools():
    loop = Loop(says(f"{DRAFT}\n{TECH}"), says(TECH))
    loop.run()

    assert loop.requests[1].messages[-1].text.count("Give only one") == 1
    assert "submit" not in loop.requests[1].messages[-1].text


@dataclass
class Line:
    name: str
    qty: int = 1


class Order(BaseModel):
    total: Decimal = Decimal(0)
    day: date | None = None
    email: str | None = Field(None, validation_alias=AliasChoices("email", "address"))
    lines: list[Line] = []


def judged(text):
    schema = Order.model_json_schema()
    job = SimpleNamespace(output=f"{__name__}:Order", refine=None, checks=())
    return hooks.judge(
        job, schema, result_of(text, schema=schema), SimpleNamespace(proposal=None, answers=())
    )


@pytest.mark.parametrize(
    ("text", "field", "meant"),
    [
        ('{"total": 12345678901234567.89}', "total", "12345678901234567.89"),
        ('{"total": 12.10}', "total", "12.10"),
        ("submit(total=12.10)", "total", "12.10"),
        ('{"day": "null"}', "day", None),
        ('{"e-mail": "a@b.c"}', "email", "a@b.c"),
        ('{"contact": {"email": "a@b.c"}}', "email", "a@b.c"),
        ('{"total": 1, "address": "a@b.c", "reasoning": "Plain.", "fax": null}', "email", "a@b.c"),
        ('{"lines": [{"name": "x", "qty": 5, "unit": "kg"}]}', "lines", [{"name": "x", "qty": 5}]),
    ],
)
def test_a_value_reaches_a_pydantic_result(text, field, meant):
    verdict = judged(text)

    assert (verdict.result[field], verdict.findings) == (meant, [])


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"lines": [{"name": "x", "quantity": 5}]}, "lines.0.quantity"),
        ({"total": 1, "contact": {"email": "a@b.c"}}, "contact"),
    ],
)
def test_an_unknown_key_in_place_of_a_field_goes_back_once(given, named):
    (finding,) = judged(json.dumps(given)).findings

    assert finding.once and finding.message.startswith(f"{named} is not a field")


@pytest.mark.parametrize("day", [0, "0", 86400])
def test_a_number_is_no_date(day):
    assert judged(json.dumps({"day": day})).result is None
