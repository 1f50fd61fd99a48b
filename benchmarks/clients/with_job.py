"""A user's script, with its class and its check in `__main__`, on rows from a generator."""

import json
import resource
import sys
import time

from pydantic import BaseModel

import queueloop
from benchmarks.task import INSTRUCTIONS, right_result, ticket


class Routing(BaseModel):
    number: int
    team: str


def check_number(routing: Routing, item: queueloop.Item) -> bool:
    return f"Ticket {routing.number}:" in item.row["text"]


def work(method: str, numbers: range, instructions: str = INSTRUCTIONS) -> float:
    started, total = time.monotonic(), 0
    job = queueloop.Job(instructions, output=Routing, input="{{ text }}", checks=[check_number])
    rows = ({"number": number, "text": ticket(number)} for number in numbers)
    model = {"model": "scripted", "base_url": url, "price": (1, 4), "max_cost": 10_000, "concurrency": 64}
    for row in getattr(job, method)(rows, id="number", **model):
        if row.result.model_dump() != right_result(row.input["number"]):
            raise ValueError(f"A wrong result: {row}")
        total += row.input["number"]
    if total != sum(numbers):
        raise ValueError("A row is missing, or came twice.")
    return time.monotonic() - started


url, method, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
seconds = [work(method, range(1, count + 1), f"{INSTRUCTIONS} ({call})") for call in range(int(sys.argv[4]))]
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps({"seconds": seconds, "peak_mb": peak}))
