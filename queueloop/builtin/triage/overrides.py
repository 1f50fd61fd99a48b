"""Overrides: validated values from a rule, a model or the user that replace the heuristics' values."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationInfo, field_validator

from queueloop.builtin.triage.cues import is_cue
from queueloop.builtin.triage.deadlines import parse_day
from queueloop.builtin.triage.mail_text import one_line
from queueloop.builtin.triage.options import Rule, TriageOptions, match_name
from queueloop.builtin.triage.schema import Decision, Priority
from queueloop.builtin.triage.sender_type import domain_of, is_forged, list_name
from queueloop.core.mail import Mail

_ANY_CASE = BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)
_NOTHING = ("", "none", "null", "no")


@dataclass(frozen=True)
class OverrideContext:
    options: TriageOptions
    sent: datetime.date | None


class Overrides(BaseModel):
    """The writable fields of a result. Only those that are set override anything."""

    category: str = ""
    priority: Annotated[Priority, _ANY_CASE] = "normal"
    spam: bool = False
    needs_reply: bool = False
    summary: Annotated[str, AfterValidator(one_line)] = ""
    deadline: datetime.date | None = None
    decision: Annotated[Decision, _ANY_CASE] = "none"
    template: str | None = None
    reason: Annotated[str, AfterValidator(one_line)] = ""

    @field_validator("category")
    @classmethod
    def _is_a_category(cls, given: str, info: ValidationInfo) -> str:
        categories = _context(info).options.categories
        if not (name := match_name(given, categories)) and not is_cue("spam_category", given):
            raise ValueError(f"choose one of {', '.join(categories)}")
        return name or given

    @field_validator("template")
    @classmethod
    def _is_a_template(cls, given: str | None, info: ValidationInfo) -> str | None:
        templates = _context(info).options.templates
        if not (name := match_name(given or "", templates)) and (given or "").lower() not in _NOTHING:
            raise ValueError(f"choose one of {', '.join([*templates, 'none'])}")
        return name

    @field_validator("deadline", mode="before")
    @classmethod
    def _as_a_day(cls, given: Any, info: ValidationInfo) -> datetime.date | None:
        if str(given).lower() in _NOTHING:
            return None
        if day := parse_day(str(given), _context(info).sent):
            return day
        raise ValueError("give a day as YYYY-MM-DD, or none")


def _context(info: ValidationInfo) -> OverrideContext:
    assert isinstance(info.context, OverrideContext)
    return info.context


def parse_overrides(values: Mapping[str, Any], context: OverrideContext) -> dict[str, Any]:
    """Validates the values, and adds those that they imply. Raises ValidationError."""
    stated = Overrides.model_validate(values, context=context).model_dump(exclude_unset=True)
    implied: dict[str, Any] = {}
    if stated.get("template"):
        implied["decision"] = "reply"
    if (decision := (implied | stated).get("decision")) in ("reply", "none"):
        implied["needs_reply"] = decision == "reply"
    elif stated.get("needs_reply") is False:
        implied["decision"] = "none"
    if is_cue("spam_category", stated.get("category", "")):
        implied["spam"] = True
        if stated["category"] not in context.options.categories:
            del stated["category"]
    return implied | stated


def values_from_rules(mail: Mail, rules: list[Rule]) -> dict[str, Any]:
    """What the user's rules set. For each field, the first rule that applies wins."""
    values: dict[str, Any] = {}
    for rule in rules:
        if _applies(rule, mail):
            values = rule.settings | values
    return values


def _applies(rule: Rule, mail: Mail) -> bool:
    # A rule for a trusted address must not apply to mail that forges that address.
    if (rule.sender or rule.domain) and is_forged(mail) and not rule.spam:
        return False
    return (
        (not rule.sender or rule.sender == mail.sender.lower())
        and (not rule.domain or f".{domain_of(mail.sender)}".endswith(f".{rule.domain.lstrip('@*.')}"))
        and (not rule.subject or rule.subject in mail.subject.lower())
        and (not rule.list or rule.list in list_name(mail))
    )
