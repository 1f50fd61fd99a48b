"""Whether a mail is a bounce, an automatic reply or an invitation."""

import re
from typing import Literal

from queueloop.documents.mail.headers import decode_words, parameters
from queueloop.documents.mail.parsed import ParsedMail

_BOUNCE_SENDER = re.compile(r"mailer-daemon|mail delivery (?:sub)?system", re.I)
_SYSTEM_SENDER = re.compile(r"postmaster|microsoftexchange|<>", re.I)
_BOUNCE_SUBJECT = re.compile(
    r"undeliver|deliver(?:y|ed)|returned mail|failure|unzustellbar|non remis|no se puede entregar"
    r"|non recapitabile|onbestelbaar",
    re.I,
)
_AUTO_REPLY_SUBJECT = re.compile(
    r"(?:automatic reply|auto(?:matic|mated)?[- ]?(?:reply|response)|(?-i:AUTO)"
    r"|out of (?:the )?office(?: auto ?reply)?"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique|respuesta automática|risposta automatica"
    r"|resposta automática|automatisch antwoord|automatiskt svar|autosvar"
    r"|автоматический ответ|自动回复|自動応答)"
    r"\s?[:：]",
    re.I,
)


def kind_of(mail: ParsedMail) -> Literal["mail", "bounce", "auto_reply", "invitation"]:
    if is_bounce(mail):
        return "bounce"
    # A calendar without a request in it, such as a ticket's, is only an attachment.
    if any(re.search(r"^METHOD:\s*(?:REQUEST|CANCEL|REPLY|COUNTER)", c, re.I | re.M) for c in mail.calendars):
        return "invitation"
    return "auto_reply" if _is_auto_reply(mail) else "mail"


def is_bounce(mail: ParsedMail) -> bool:
    sender, subject = mail.header("from"), decode_words(mail.header("subject"))
    return bool(
        mail.delivery_status is not None
        or _report_type(mail) == "delivery-status"
        or mail.header("x-failed-recipients")
        or _BOUNCE_SENDER.search(sender)
        or (_SYSTEM_SENDER.search(sender) and _BOUNCE_SUBJECT.search(subject))
    )


def _is_auto_reply(mail: ParsedMail) -> bool:
    """`Auto-Submitted: auto-generated` alone is not enough: bills and alerts carry it too."""
    return bool(
        mail.header("auto-submitted").lower().startswith("auto-replied")
        or mail.header("x-autoreply").lower() not in ("", "no")
        or mail.header("x-autorespond")
        or mail.header("precedence").lower() == "auto_reply"
        or _report_type(mail) == "disposition-notification"
        or _AUTO_REPLY_SUBJECT.match(decode_words(mail.header("subject")))
    )


def _report_type(mail: ParsedMail) -> str:
    return parameters(mail.header("content-type"))[1].get("report-type", "").lower()
