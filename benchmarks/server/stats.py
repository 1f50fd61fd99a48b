"""What the server counts."""

from dataclasses import dataclass, field


@dataclass
class Tokens:
    """Of the calls to one model by one route."""

    model: str
    protocol: str
    batch_api: bool
    calls: int = 0
    input: int = 0
    output: int = 0


@dataclass
class Stats:
    """Times are `time.monotonic()`, which the processes of one machine share. They are of live calls."""

    tokens: list[Tokens] = field(default_factory=list)
    tickets: int = 0  # that some call was about
    first_call: float = 0.0
    last_reply: float = 0.0
    in_flight: int = 0
    peak_in_flight: int = 0
    cpu_seconds: float = 0.0

    @property
    def calls(self) -> int:
        return sum(each.calls for each in self.tokens)

    @property
    def input_tokens(self) -> int:
        return sum(each.input for each in self.tokens)

    @property
    def output_tokens(self) -> int:
        return sum(each.output for each in self.tokens)

    @property
    def rate(self) -> float:
        """Tickets a second, from the first call to the last reply."""
        return self.tickets / (self.last_reply - self.first_call)

    def count(self, model: str, protocol: str, batch_api: bool, tokens_in: int, tokens_out: int) -> None:
        for line in self.tokens:
            if line.model == model and line.protocol == protocol and line.batch_api == batch_api:
                break
        else:
            self.tokens.append(line := Tokens(model, protocol, batch_api))
        line.calls += 1
        line.input += tokens_in
        line.output += tokens_out
