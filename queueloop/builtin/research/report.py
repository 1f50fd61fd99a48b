"""The research job's result and hooks. The model writes only the answer; code fills in the rest."""

from typing import Any

from pydantic import BaseModel, Field

from queueloop.core.job_api import Item, Proposal, Question
from queueloop.tools.search.quotations import unsupported_terms

_READ_ONLY: dict[str, Any] = {"readOnly": True}


class Finding(BaseModel):
    claim: str
    quote: str
    source: str
    page: int | None


class Dropped(BaseModel):
    claim: str
    why: str


class Gap(BaseModel):
    source: str
    why: str


class Report(BaseModel):
    question: str = Field(json_schema_extra=_READ_ONLY)
    answer: str | None = Field(max_length=8000, description="null if the findings do not answer it")
    sources: list[str] = Field(json_schema_extra=_READ_ONLY)
    findings: list[Finding] = Field(json_schema_extra=_READ_ONLY)
    open_questions: list[str] = Field(json_schema_extra=_READ_ONLY)
    dropped: list[Dropped] = Field(json_schema_extra=_READ_ONLY)
    not_searched: list[Gap] = Field(json_schema_extra=_READ_ONLY)
    stopped_by: str = Field(json_schema_extra=_READ_ONLY)


def propose(item: Item) -> Proposal | None:
    """Proposes the best-fitting finding as the answer, since the local model garbles it in a write-up."""
    if answers := [each for each in item.gathered.get("findings", ()) if each["fit"] is not None]:
        return Proposal({"answer": max(answers, key=lambda each: each["fit"])["claim"]}, corroborated=True)
    return None


def refine(result: dict[str, Any], item: Item) -> dict[str, Any]:
    gathered, answer = item.gathered, result.get("answer")
    answer = (answer.strip() or None) if isinstance(answer, str) else answer
    still_open = gathered.get("open_questions") or [gathered.get("question", "")] * (answer is None)
    return {
        "question": gathered.get("question", ""),
        "answer": answer,
        "sources": list(dict.fromkeys(finding["source"] for finding in gathered.get("findings", ()))),
        "open_questions": still_open,
        "stopped_by": gathered.get("stopped_by", ""),
    } | {name: gathered.get(name, []) for name in ("findings", "dropped", "not_searched")}


def check_answer(result: Report, item: Item) -> str | Question | None:
    if item.answer("answer") is not None:
        return None
    if result.answer is None:
        return Question(f"What is the answer to: {result.question}", field="answer")
    findings = item.gathered.get("findings", ())
    # The model wrote the query, so its subject can support a name in the answer but not a number.
    subjects = [each.get("subject") or "" for each in findings]
    evidence = [
        each[name]
        for each in findings
        for name in (("claim", "values") if each.get("values") else ("claim", "quote", "title", "source"))
    ]
    user_answers = [answer.text for answer in item.answers]
    # A count of the findings or of their sources is no new figure.
    counts = f"{len(findings)} / {len(result.sources)}" if len(findings) > 1 else ""
    if missing := unsupported_terms(
        result.answer, " / ".join([*evidence, *user_answers, counts]), " / ".join(subjects), result.question
    ):
        return f"No finding shows {', '.join(missing[:10])}. Use only their figures and names."
    return None
