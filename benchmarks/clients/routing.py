"""The task's schema as a Pydantic model, and its check. queueloop's job names both."""

from typing import Literal

from pydantic import BaseModel


class Routing(BaseModel):
    number: int
    team: Literal["billing", "tech", "sales"]


def check_number(result: Routing) -> None:
    if result.number < 1:
        raise ValueError("Tickets are numbered from 1.")
