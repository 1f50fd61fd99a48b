"""Whether a mail is a bounce, an automatic reply or an invitation."""

import re
from typing import Literal

from queueloop.documents.mail.headers import decode_words, parameters
from queueloop.documents.mail.parsed import ParsedMail

_DAEMON = re.compile(r"mailer-daemon|mail delivery (?:sub)?system", re.I)
_SYSTEM = re.compile(r"postmaster|microsoftexchange|<>", re.I)
_FAILURE = re.compile(
    r"undeliver|deliver(?:y|ed)|returned mail|failure|unzustellbar|non remis|no se puede entregar"
    r"|non recapitabile|onbestelbaar",
    re.I,
)
_AWAY = re.compile(
    r"(?:automatic reply|auto(?:matic|mated)?[- ]?(?:reply|response)|(?-i:AUTO)"
    r"|out of (?:the )?office(?: auto ?reply)?"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique|respuesta automática|risposta automatica"
    r"|resposta automática|automatisch antwoord|automatiskt svar|autosvar"
    r"|автоматический ответ|自动回复|自動応答)"
    r"\s?[:：]",
    re.I,
)


def kind_of(letter: ParsedMail) -> Literal["mail", "bounce", "auto_reply", "invitation"]:
    if is_bounce(letter):
        return "bounce"
    # A calendar without a request in it, such as a ticket's, is only an attachment.
    if any(
        re.search(r"^METHOD:\s*(?:REQUEST|CANCEL|REPLY|COUNTER)", c, re.I | re.M) for c in letter.calendars
    ):
        return "invitation"
    return "auto_reply" if _is_auto_reply(letter) else "mail"


def is_bounce(letter: ParsedMail) -> bool:
    sender, subject = letter.header("from"), decode_words(letter.header("subject"))
    return bool(
        letter.delivery_status is not None
        or _report_type(letter) == "delivery-status"
        or letter.header("x-failed-recipients")
        or _DAEMON.search(sender)
        or (_SYSTEM.search(sender) and _FAILURE.search(subject))
    )


def _is_auto_reply(letter: ParsedMail) -> bool:
    """`Auto-Submitted: auto-generated` alone is not enough: bills and alerts carry it too."""
    return bool(
        letter.header("auto-submitted").lower().startswith("auto-replied")
        or letter.header("x-autoreply").lower() not in ("", "no")
        or letter.header("x-autorespond")
        or letter.header("precedence").lower() == "auto_reply"
        or _report_type(letter) == "disposition-notification"
        or _AWAY.match(decode_words(letter.header("subject")))
    )


def _report_type(letter: ParsedMail) -> str:
    return parameters(letter.header("content-type"))[1].get("report-type", "").lower()
