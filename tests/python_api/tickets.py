from typing import Literal

from pydantic import BaseModel

from tests.support.model_server import submit
from tests.support.project import ticket


class Ticket(BaseModel):
    team: Literal["billing", "tech"]


def tickets(numbers):
    numbers = range(numbers) if isinstance(numbers, int) else numbers
    return [{"n": number, "text": f"ticket {number}"} for number in numbers]


def team_of(number):
    return "tech" if number % 2 else "billing"


def by_parity(call):
    return submit({"team": team_of(ticket(call) or 0)})
