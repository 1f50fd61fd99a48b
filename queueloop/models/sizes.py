"""Fitting the output limit to a server's context and to the largest output that it allows."""

import re
from dataclasses import dataclass

LEAST_OUTPUT = 32  # tokens; an input that leaves fewer is too large

_CAP = r"max_?(?:completion_?|output_?|new_)?tokens"
_NUMBER = r"(\d{1,9})\b"
# How vLLM, SGLang, TGI, OpenRouter, OpenAI, Anthropic, Gemini, Groq and DeepSeek word each size.
_CONTEXT = (
    rf"context (?:length|window|size) (?:is|of) (?:only )?{_NUMBER}",
    rf"tokens \+ `?max_new_tokens`? must be <= {_NUMBER}",
    rf"context limit: \d+ \+ \d+ > {_NUMBER}",
    rf"max_model_len ?[=(](?:max_total_tokens=)?{_NUMBER}",
)
_INPUT = (rf"{_NUMBER} `?inputs?`? tokens", rf"context limit: {_NUMBER} \+")
_TOTAL = (rf"requested (?:about |a total of )?{_NUMBER} tokens",)
_LARGEST_OUTPUT = (
    rf"at most {_NUMBER} (?:completion|output) tokens",
    rf"{_CAP}: \d+ > {_NUMBER}",
    rf"{_CAP}\W{{0,3}} (?:must|should) be (?:<=|less than or equal to|at most) `?{_NUMBER}",
    rf"range of {_CAP} (?:is|should be) \[1, ?{_NUMBER}",
    rf"{_CAP}.{{0,80}} to {_NUMBER} \(exclusive",
)
_BLAMES_OUTPUT = re.compile(rf"{_CAP}|output tokens|(in|for) the (completion|output)", re.IGNORECASE)


@dataclass(frozen=True)
class Sizes:
    """What a server has said of itself, in tokens."""

    context: int | None = None
    largest_output: int | None = None
    cuts_silently: bool = False  # else it rejects what does not fit, at no charge

    def output_limit(self, wanted: int, likely_input: int) -> int:
        """The estimate of the input is cautious, so a server that checks is left to judge a long one."""
        limit = min(wanted, self.largest_output or wanted)
        if self.context is None:
            return limit
        room = self.context - likely_input
        return min(limit, room if self.cuts_silently else max(room, self.context // 2))

    def after_rejection(self, error: str, sent: int, likely_input: int) -> "tuple[Sizes, int] | None":
        """What the error teaches, and a lower output limit to try. None if no lower limit can help."""
        if not _BLAMES_OUTPUT.search(error):
            return None
        if context := _stated(_CONTEXT, error):
            sizes = Sizes(context, self.largest_output)
            total = _stated(_TOTAL, error)
            counted = total - sent if total else _stated(_INPUT, error)
            # vLLM stops counting at one token too many, which says nothing about the rest.
            if counted and context - counted < sent - 1:
                limit = context - counted
            elif (limit := sizes.output_limit(sent, likely_input)) == sent:
                limit = max(sent // 2, LEAST_OUTPUT)
            return (sizes, limit) if LEAST_OUTPUT <= limit < sent else None
        largest = _stated(_LARGEST_OUTPUT, error) - ("(exclusive" in error)
        return (Sizes(self.context, largest), largest) if 0 < largest < sent else None


def _stated(wordings: tuple[str, ...], error: str) -> int:
    found = (re.search(wording, error, re.IGNORECASE) for wording in wordings)
    return next((int(match[1]) for match in found if match), 0)
