"""Several rows in one request, and its reply divided among them."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice, repeat
from typing import Any

from queueloop.loop import loose_json
from queueloop.loop.prompt_texts import prompt_text
from queueloop.loop.reply_text import answer_in
from queueloop.loop.surroundings import is_last_word
from queueloop.models.chat import Message, Reply, Request

MAX_ROW_BYTES = 4000  # a longer row saves little in a pack, and distracts from the others
_OUTPUT_TOKENS_A_ROW = 256
_MAX_OUTPUT_TOKENS = 16_000  # which every current model can write
_LOWEST_ID, _ID_STEPS = 301, range(2, 9)
_ROWS = "rows"
_OPENING = re.compile(r'\s*\{\s*"rows"\s*:\s*\[\s*')
_SEPARATOR = re.compile(r"[\s,]*")


def may_pack(request: Request) -> bool:
    schema = request.reply_schema
    if request.tools or request.images or not schema or "properties" not in schema:
        return False
    return len(request.messages[0].text.encode(errors="replace")) <= MAX_ROW_BYTES


def row_ids(rows: Sequence[str]) -> list[int]:
    """Numbers that no row holds, falling by uneven steps.

    A model that counts for itself, slips by one or copies a row's own id then hits no other row's.
    """
    held = {number for row in rows for number in re.findall(r"\d+", row)}
    numbers = accumulate(map(random.Random(0).choice, repeat(_ID_STEPS)), initial=_LOWEST_ID)
    return list(islice((number for number in numbers if str(number) not in held), len(rows)))[::-1]


def packed(prefix: Request, rows: Mapping[int, str]) -> Request:
    """Each row is a JSON string, so that no text in it can pass for the start of another."""
    assert prefix.reply_schema
    schema = dict(prefix.reply_schema)
    definitions: dict[str, Any] = {
        name: schema.pop(name) for name in ("$defs", "definitions") if name in schema
    }
    id_field = _id_field(schema)
    schema["properties"] = {id_field: {"type": "integer"}, **schema["properties"]}
    schema["required"] = [id_field, *schema.get("required", ())]
    properties = {_ROWS: {"type": "array", "items": schema}}
    lines = (
        json.dumps({id_field: number, "item": row}, ensure_ascii=False, separators=(",", ":"))
        for number, row in rows.items()
    )
    limit = prefix.output_tokens
    needed = min(min(limit, _OUTPUT_TOKENS_A_ROW) * len(rows), _MAX_OUTPUT_TOKENS)
    return replace(
        prefix,
        system=f"{prefix.system}\n\n{prompt_text('pack', id=id_field)}",
        messages=(Message("user", "\n".join(lines)),),
        output_tokens=max(limit, needed),
        reply_schema={"type": "object", "properties": properties, "required": [_ROWS], **definitions},
    )


def id_field_of(pack: Request) -> str:
    assert pack.reply_schema
    return str(pack.reply_schema["properties"][_ROWS]["items"]["required"][0])


def unpacked(reply: Reply, id_field: str) -> dict[int, str]:
    """Each row's part as JSON, by its id. An id that comes twice has no clear answer, and is left out."""
    try:
        rows = list(_rows_in(_values_in(reply), id_field))
        ids = [str(row.pop(id_field)).strip() for row in rows]
        times = Counter(ids)
        return {
            int(number): loose_json.dumps(row)
            for number, row in zip(ids, rows, strict=True)
            if times[number] == 1 and re.fullmatch("[0-9]{1,9}", number)
        }
    except (ValueError, RecursionError):
        return {}


def _values_in(reply: Reply) -> list[Any]:
    if reply.finish != "done":
        return list(_whole_rows(reply.text)) if reply.finish == "truncated" else []
    answer = answer_in(reply.text)
    if answer.broken or (answer.written and not is_last_word(answer, len(answer.written) - 1)):
        return []
    return [
        *(loose_json.loads(call.arguments) for call in reply.calls),
        *(each.value for each in answer.written),
    ]


def _rows_in(value: Any, id_field: str) -> Iterator[dict[str, Any]]:
    """The objects that have an id, whatever stands around them."""
    if isinstance(value, dict) and id_field in value:
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _rows_in(part, id_field)
    elif isinstance(value, str) and value.lstrip().startswith(("{", "[{")):
        yield from _rows_in(loose_json.loads(value), id_field)


def _whole_rows(text: str) -> Iterator[Any]:
    """Those before the cut are paid for. Text that opens in any other way may be reasoning."""
    found = _OPENING.match(text)
    while found:
        try:
            row, end = loose_json.value_at(text, found.end())
        except ValueError:
            return
        yield row
        found = _SEPARATOR.match(text, end)


def _id_field(schema: Mapping[str, Any]) -> str:
    name = "id"
    while name in schema["properties"]:
        name = f"row_{name}"
    return name
