"""Scripts that sort numbered tickets, alone or in packs."""

import json
import re

from tests.support.model_server import say


def team_of(number):
    return "tech" if number % 2 else "billing"


def rows_in(call):
    """A pack's rows, as (id, the ticket's number). Empty for a row that came alone."""
    lines = re.findall(r'^\{"id":\d+,"item":.*\}$', call.last, re.MULTILINE)
    return [(row["id"], int(re.search(r"ticket (\d+)", row["item"])[1])) for row in map(json.loads, lines)]


def tickets_in(call):
    return [int(number) for number in re.findall(r"ticket (\d+)", call.text)]


def right_answers(call):
    if rows := rows_in(call):
        return say(json.dumps({"rows": [{"id": id, "team": team_of(number)} for id, number in rows]}))
    return say(json.dumps({"team": team_of((tickets_in(call) or [0])[0])}))


def are_right(rows):
    return [(row.status, row.result) for row in rows] == [
        ("completed", {"team": team_of(n)}) for n in range(len(rows))
    ]
