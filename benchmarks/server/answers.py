"""What the scripted model says: a ticket's result, in the shape that the request's schema requires."""

import json
import random

from benchmarks.server.calls import Json, Prompt
from benchmarks.task import SCHEMA, TEAMS, TICKET, right_result

CHEAP_MODEL = "gpt-6-luna-cheap"  # an invented name; under any other, the model is always right
_WRONG_SHARE = 0.06
# The cheap model's confidence is triangular over one range, so no value of it proves an answer wrong.
CONFIDENCE_RANGE, PEAK_IF_RIGHT, PEAK_IF_WRONG = (0.5, 1.0), 0.95, 0.7
_PROBE_RESULT = {"name": "Jason", "age": 25}  # Curator asks for this, to test for structured output


def opinion(model: str, number: int) -> Json:
    """The result's fields and a confidence. They depend on nothing else, such as the route or the pack."""
    if model != CHEAP_MODEL:
        return right_result(number) | {"confidence": PEAK_IF_RIGHT}
    seeded, result = random.Random(number), right_result(number)
    if wrong := seeded.random() < _WRONG_SHARE:
        result["team"] = seeded.choice([team for team in TEAMS if team != result["team"]])
    confidence = seeded.triangular(*CONFIDENCE_RANGE, PEAK_IF_WRONG if wrong else PEAK_IF_RIGHT)
    return result | {"confidence": round(confidence, 2)}


def answer(model: str, prompt: Prompt) -> tuple[str | None, Json, list[int]]:
    """The tool that is called, if any; its arguments or the structured output; and the tickets' numbers."""
    tool = _chosen_tool(prompt)
    schema = prompt.tools[tool] if tool else prompt.schema or SCHEMA
    text = "\n".join(prompt.texts)
    if not (found := TICKET.search(text.encode())):
        return tool, _PROBE_RESULT, []
    if "rows" not in schema.get("properties", ()):
        return tool, _filled(schema, opinion(model, int(found[1])), schema), [int(found[1])]
    numbers, row = _packed_tickets(text), _resolved(schema["properties"]["rows"], schema)["items"]
    rows = [_filled(row, {"id": id, **opinion(model, number)}, schema) for id, number in numbers.items()]
    return tool, {"rows": rows}, list(numbers.values())


def _chosen_tool(prompt: Prompt) -> str | None:
    """queueloop's `submit`, else structured output, else the first tool on offer."""
    if "submit" in prompt.tools:
        return "submit"
    return None if prompt.schema else next(iter(prompt.tools), None)


def _packed_tickets(text: str) -> dict[int, int]:
    """By the row's id, from lines such as {"id": 1, "item": "Ticket 7: ..."}."""
    lines = (line for line in text.split("\n") if line.startswith("{"))
    return {
        json.loads(line)["id"]: int(found[1]) for line in lines if (found := TICKET.search(line.encode()))
    }


def _resolved(schema: Json, root: Json) -> Json:
    return root["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _filled(schema: Json, known: Json, root: Json) -> Json:
    """The task's fields and whatever else is required. Strict schemas require null for what is optional."""
    schema = _resolved(schema, root)
    filled: Json = {}
    for name, part in schema["properties"].items():
        if name == "result":
            filled[name] = _filled(part, known, root)
        elif name in SCHEMA["required"] or name in schema.get("required", ()):
            filled[name] = known.get(name)
    return filled
