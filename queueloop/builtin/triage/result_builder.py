"""Builds the Triage result: values from the user, rules or a model, and the rest from heuristics."""

import datetime
import re
from collections.abc import Mapping
from typing import Any

from queueloop.builtin.triage import mail_text
from queueloop.builtin.triage.analysis import MailAnalysis
from queueloop.builtin.triage.cues import cue, has_cue, is_cue
from queueloop.builtin.triage.deadlines import find_deadline
from queueloop.builtin.triage.schema import Decision, Priority, Triage
from queueloop.builtin.triage.sender_type import SenderType, is_forged

_SOON = datetime.timedelta(days=2)
_DECISION_FIELDS = ("spam", "needs_reply", "decision", "template")
# Mail from these types of sender is never answered from a template.
_NOT_A_PERSON: dict[SenderType, str] = {
    "me": "It is your own mail.",
    "list": "It came through a mailing list.",
    "bulk": "It is bulk mail.",
    "machine": "A program sent it.",
    "bounce": "A mail of yours was not delivered.",
    "auto_reply": "It is an automatic reply.",
    "invitation": "It is an invitation, which your calendar answers.",
}


def build_result(analysis: MailAnalysis, by_model: Mapping[str, Any]) -> Triage:
    mail, given = analysis.mail, {**by_model, **analysis.user_overrides}
    spam = given.get("spam", analysis.spam_score.is_spam)
    is_waiting = bool(analysis.requests) and not analysis.item.facts.get("answered")
    result = Triage(
        category=_category(analysis, given.get("category"), spam),
        spam=spam,
        needs_reply=not spam and given.get("needs_reply", is_waiting),
        summary=given.get("summary") or mail_text.summary(mail, analysis.requests),
        deadline=given.get("deadline", None if spam else _deadline(analysis)),
        subject=mail.subject,
        sender=mail.sender,
        attachments=[attached.name for attached in mail.attachments if attached.name],
        date=mail.date,
    )
    result.priority = given.get("priority") or _priority(analysis, result)
    result.decision, result.template, reason = _decide(analysis, result, given)
    # A reason that was given for another decision would mislead.
    is_upheld = all(by_model.get(name, value) == value for name, value in result if name in _DECISION_FIELDS)
    model_reason = by_model.get("reason") if is_upheld else None
    result.reason = analysis.answer_overrides.get("reason") or model_reason or reason
    return result


def _category(analysis: MailAnalysis, given: str | None, spam: bool) -> str:
    for_spam = next((name for name in analysis.options.categories if is_cue("spam_category", name)), None)
    if given and (spam or given != for_spam):
        return given
    return for_spam if spam and for_spam else analysis.ranking.names[0]


def _deadline(analysis: MailAnalysis) -> datetime.date | None:
    # The end of a sale or of somebody's holiday is not a deadline for the user.
    is_list_news = analysis.sender_type == "list" and not analysis.requests
    if is_list_news or analysis.sender_type in ("bulk", "auto_reply", "bounce"):
        return None
    written = [part for part in mail_text.sentences(analysis.mail) if not has_cue("no_deadline", part)]
    return find_deadline(" | ".join([mail_text.bare_subject(analysis.mail), *written]), analysis.sent)


def _priority(analysis: MailAnalysis, result: Triage) -> Priority:
    if result.spam or (analysis.sender_type in ("list", "bulk", "auto_reply") and not result.needs_reply):
        return "low"
    text = " ".join([mail_text.excerpt(analysis.mail), *analysis.requests])
    text = re.sub(cue("not_urgent"), "", text, flags=re.I)
    is_due = result.deadline and analysis.sent and result.deadline - analysis.sent <= _SOON
    return "high" if is_due or has_cue("urgent", text) or analysis.sender_type == "bounce" else "normal"


def _decide(
    analysis: MailAnalysis, result: Triage, given: Mapping[str, Any]
) -> tuple[Decision, str | None, str]:
    if result.spam:
        return "none", None, f"Spam: {_spam_reason(analysis)}."
    if given.get("decision") == "escalate":
        return "escalate", None, "It needs a person's attention."
    objection = _reason_against_template(analysis)
    if not result.needs_reply:
        return "none", None, objection or "It needs no reply."
    if objection:
        return "escalate", None, f"It needs a reply, but not from a template. {objection}"
    if "template" not in given and result.priority == "high":
        return "escalate", None, "It needs a reply, and is pressing."
    if template := given.get("template", analysis.template):
        return "reply", template, f"The template {template} answers it."
    return "escalate", None, "It needs a reply, and no template clearly fits."


def _reason_against_template(analysis: MailAnalysis) -> str | None:
    """This overrules both the user's rules and the model."""
    if analysis.item.facts.get("answered"):
        return "You have answered in its thread."
    if not analysis.mail.sender or is_forged(analysis.mail):
        return "Its sender is missing or forged."
    return _NOT_A_PERSON.get(analysis.sender_type)


def _spam_reason(analysis: MailAnalysis) -> str:
    if analysis.user_overrides.get("spam"):
        return "by your rule or correction"
    return analysis.spam_score.reasons if analysis.spam_score.is_spam else "the model judged it so"
