"""A candidate result, and the checks' verdict on it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from queueloop.core.job_api import Finding, Question

Author = Literal["proposal", "local model", "model"]

# Keys of the questions that queueloop itself asks.
DOUBT = "queueloop.doubt"
UNCHECKED = "queueloop.unchecked"  # asks only because no check has judged the local model's answer
CORRECTION = "queueloop.correction"
ACT_FAILED = "queueloop.act"


@dataclass(frozen=True)
class Verdict:
    result: dict[str, Any] | None  # None when it does not fit the job's schema
    findings: list[Finding] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


@dataclass(frozen=True)
class Candidate:
    verdict: Verdict
    author: Author
    submitted: dict[str, Any]  # the model's own part of the result
    confidence: float | None = None
    doubts: tuple[str, ...] = ()  # why it may not complete before a person accepts or corrects it
    accepted: tuple[str, ...] = ()  # the doubts that a person has settled

    def beats(self, other: "Candidate | None") -> bool:
        """Fewer findings win. A tie goes to this newer one, whose author had seen the older."""
        if self.verdict.result is None:
            return False
        return other is None or len(self.verdict.findings) <= len(other.verdict.findings)
