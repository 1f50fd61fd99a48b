"""The class for the peers that take a Pydantic model, with the check as a validator if the case has one."""

from typing import Self

import routing
from files import CHECKED
from pydantic import model_validator


class Routing(routing.Routing):
    if CHECKED:

        @model_validator(mode="after")
        def check_number(self) -> Self:
            routing.check_number(self)
            return self
