"""One consistent result, from what others have said about a mail and what code finds for the rest."""

import datetime
import re
from collections.abc import Mapping
from typing import Any

from queueloop.builtin.triage import prose
from queueloop.builtin.triage.cues import cue, is_called, says
from queueloop.builtin.triage.deadlines import find_deadline
from queueloop.builtin.triage.origin import Origin, is_forged
from queueloop.builtin.triage.reading import Reading
from queueloop.builtin.triage.schema import Decision, Priority, Triage

_SOON = datetime.timedelta(days=2)
_DECIDING = ("spam", "needs_reply", "decision", "template")
# Mail of these origins is never answered from a template.
_NOT_A_PERSON: dict[Origin, str] = {
    "me": "It is your own mail.",
    "list": "It came through a mailing list.",
    "bulk": "It is bulk mail.",
    "machine": "A program sent it.",
    "bounce": "A mail of yours was not delivered.",
    "auto_reply": "It is an automatic reply.",
    "invitation": "It is an invitation, which your calendar answers.",
}


def assess(reading: Reading, by_model: Mapping[str, Any]) -> Triage:
    mail, given = reading.mail, {**by_model, **reading.settled}
    spam = given.get("spam", reading.suspicion.is_spam)
    is_waiting = bool(reading.requests) and not reading.item.facts.get("answered")
    result = Triage(
        category=_category(reading, given.get("category"), spam),
        spam=spam,
        needs_reply=not spam and given.get("needs_reply", is_waiting),
        summary=given.get("summary") or prose.summary(mail, reading.requests),
        deadline=given.get("deadline", None if spam else _deadline(reading)),
        subject=mail.subject,
        sender=mail.sender,
        attachments=[attached.name for attached in mail.attachments if attached.name],
        date=mail.date,
    )
    result.priority = given.get("priority") or _priority(reading, result)
    result.decision, result.template, reason = _decide(reading, result, given)
    # A reason that was given for another decision would mislead.
    is_upheld = all(by_model.get(field, value) == value for field, value in result if field in _DECIDING)
    result.reason = reading.answered.get("reason") or (is_upheld and by_model.get("reason")) or reason
    return result


def _category(reading: Reading, given: str | None, spam: bool) -> str:
    for_spam = next((name for name in reading.options.categories if is_called("spam_category", name)), None)
    if given and (spam or given != for_spam):
        return given
    return for_spam if spam and for_spam else reading.ranking.names[0]


def _deadline(reading: Reading) -> datetime.date | None:
    # The end of a sale, or of somebody's holiday, binds the user to nothing.
    if reading.origin in ("bulk", "auto_reply", "bounce") or (
        reading.origin == "list" and not reading.requests
    ):
        return None
    written = [part for part in prose.sentences(reading.mail) if not says("no_deadline", part)]
    return find_deadline(" | ".join([prose.topic(reading.mail), *written]), reading.sent)


def _priority(reading: Reading, result: Triage) -> Priority:
    if result.spam or (reading.origin in ("list", "bulk", "auto_reply") and not result.needs_reply):
        return "low"
    text = re.sub(cue("not_urgent"), "", " ".join([prose.gist(reading.mail), *reading.requests]), flags=re.I)
    is_due = result.deadline and reading.sent and result.deadline - reading.sent <= _SOON
    return "high" if is_due or says("urgent", text) or reading.origin == "bounce" else "normal"


def _decide(reading: Reading, result: Triage, given: Mapping[str, Any]) -> tuple[Decision, str | None, str]:
    if result.spam:
        return "none", None, f"Spam: {_grounds_for_spam(reading)}."
    if given.get("decision") == "escalate":
        return "escalate", None, "It needs a person's attention."
    obstacle = _obstacle(reading)
    if not result.needs_reply:
        return "none", None, obstacle or "It needs no reply."
    if obstacle:
        return "escalate", None, f"It needs a reply, but not from a template. {obstacle}"
    if "template" not in given and result.priority == "high":
        return "escalate", None, "It needs a reply, and is pressing."
    if template := given.get("template", reading.template):
        return "reply", template, f"The template {template} answers it."
    return "escalate", None, "It needs a reply, and no template clearly fits."


def _obstacle(reading: Reading) -> str | None:
    """Why no template may answer the mail, whoever wants one to."""
    if reading.item.facts.get("answered"):
        return "You have answered in its thread."
    if not reading.mail.sender or is_forged(reading.mail):
        return "Its sender is missing or forged."
    return _NOT_A_PERSON.get(reading.origin)


def _grounds_for_spam(reading: Reading) -> str:
    if reading.settled.get("spam"):
        return "by your rule or correction"
    return reading.suspicion.grounds if reading.suspicion.is_spam else "the model judged it so"
