"""The state of a piece of research, and the compact view of it that a model gets."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any

from pydantic import BaseModel, Field

from queueloop.core.formatting import shortened
from queueloop.loop.prompt import bullets
from queueloop.loop.prompt_texts import prompt_text
from queueloop.tools.search.quotations import normalize_text

_LATEST_TRIED = 12


class Claim(BaseModel):
    claim: str = Field(max_length=400)
    quote: str = Field(max_length=600, description="The words that show it, copied exactly.")
    source: str = Field(max_length=500, description="The name in brackets, or the tool's name or link.")


class Notes(BaseModel):
    findings: list[Claim] = Field(max_length=10, description="New ones only.")
    open_questions: list[Annotated[str, Field(max_length=200)]] = Field(
        default_factory=list, max_length=5, description="All that are still open. They are searched next."
    )
    coverage: float | None = Field(default=None, ge=0, le=1, description="How fully all findings answer it.")
    done: bool = Field(default=False, description="More searching would add nothing.")


@dataclass(frozen=True)
class VerifiedClaim:
    """A claim whose quotation is in its source."""

    claim: str
    quote: str
    source: str
    page: int | None
    title: str
    fit: float | None = (
        None  # of the local model's: the share of the question's words that the quotation holds
    )
    values: str | None = None  # of a query's rows: the part of the quotation that the model did not write
    subject: str | None = None  # and the query's tables, columns and conditions

    @property
    def cited(self) -> str:
        return f"{self.source}, page {self.page}" if self.page else self.source


@dataclass(frozen=True)
class DroppedClaim:
    claim: str
    why: str


@dataclass
class ResearchState:
    findings: list[VerifiedClaim] = field(default_factory=list)
    dropped: list[DroppedClaim] = field(default_factory=list)
    open_questions: list[str] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    passages_seen: set[int] = field(default_factory=set)

    def add(self, found: Sequence[VerifiedClaim]) -> list[VerifiedClaim]:
        """Returns those that are new. The same words under another claim are not."""
        new = []
        for each in found:
            if not any(
                old.source == each.source and normalize_text(each.quote) in normalize_text(old.quote)
                for old in self.findings
            ):
                self.findings.append(each)
                new.append(each)
        return new

    def next_queries(self, question: str) -> list[str]:
        """With no untried follow-up, the question itself gives the next passages down the list."""
        return [query for query in self.open_questions if query not in self.tried][:3] or [question]

    def for_round(self, room: int, just_dropped: Sequence[DroppedClaim]) -> str:
        """Claims without their quotations. The oldest are left out when there is no room."""
        claims = [f"{each.claim} [{each.cited}]" for each in self.findings]
        kept = len(claims)
        while sum(map(len, claims[len(claims) - kept :])) > room:
            kept -= 1
        older = [f"({len(claims) - kept} earlier findings)"] * (kept < len(claims))
        parts = {
            "findings": [*older, *claims[len(claims) - kept :]],
            "dropped": [f"{each.claim} ({each.why})" for each in just_dropped],
            "open": self.open_questions,
            "tried": [shortened(each, 120) for each in self.tried[-_LATEST_TRIED:]],
        }
        return "\n\n".join(prompt_text(name, lines=bullets(lines)) for name, lines in parts.items() if lines)

    def for_synthesis(self) -> str:
        lines = [
            f'[{each.cited}] {each.title}: "{each.quote}"'
            + (f" So: {each.claim}" if each.claim != each.quote else "")
            for each in self.findings
        ]
        parts = {"findings": lines, "open": self.open_questions}
        return "\n\n".join(prompt_text(name, lines=bullets(lines)) for name, lines in parts.items() if lines)

    def gathered(self) -> dict[str, Any]:
        return {
            "findings": [asdict(each) for each in self.findings],
            "dropped": [asdict(each) for each in self.dropped],
            "open_questions": self.open_questions,
            "tried": self.tried,
        }
