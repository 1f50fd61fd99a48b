"""Classifying a mail's sender (person, list, bulk, machine...), mostly by its headers."""

import re
from collections.abc import Sequence
from typing import Literal

from queueloop.builtin.triage.cues import cue
from queueloop.builtin.triage.mail_text import own_words
from queueloop.core.mail import Mail

SenderType = Literal["person", "me", "list", "bulk", "machine", "bounce", "auto_reply", "invitation"]

_AUTOMATED_ADDRESS = re.compile(
    r"no[-_.]?reply|do[-_.]?not[-_.]?reply"
    r"|^(?:notifications?|notify|alerts?|mailer-daemon|postmaster|bounces?|cron|root)[-+@]",
    re.IGNORECASE,
)
_HOW_TO_UNSUBSCRIBE = re.compile(
    r"https?:|www\.|mailto:|click|klick|cliquez|reply|subject|visit|go to|send an?\b", re.IGNORECASE
)
_FIRST_PERSON = re.compile(r" (?:me|us|my|our)\b", re.IGNORECASE)
_FOOTER_LENGTH = 1500  # characters


def classify_sender(mail: Mail, me: Sequence[str]) -> SenderType:
    if mail.kind != "mail":
        return mail.kind
    if (mail.header("auto-submitted") or "no").strip().lower() != "no":
        return "machine"
    if any(mail.header(name) for name in ("list-post", "mailing-list", "x-mailing-list", "x-beenthere")):
        return "machine" if _AUTOMATED_ADDRESS.search(mail.sender) else "list"
    if (
        mail.header("list-id")
        or mail.header("list-unsubscribe")
        or (mail.header("precedence") or "").strip().lower() in ("bulk", "list", "junk")
        or (not mail.references and _has_bulk_footer(mail))
    ):
        return "bulk"
    if _AUTOMATED_ADDRESS.search(mail.sender):
        return "machine"
    return "me" if mail.sender.lower() in me else "person"


def _has_bulk_footer(mail: Mail) -> bool:
    """An unsubscribe footer has a link or instructions, unlike a person's "please unsubscribe me"."""
    end = own_words(mail)[-_FOOTER_LENGTH:]
    return any(
        (mail.links or _HOW_TO_UNSUBSCRIBE.search(end, max(0, word.start() - 80), word.end() + 120))
        and not _FIRST_PERSON.match(end, word.end())
        for word in re.finditer(cue("bulk"), end, re.IGNORECASE)
    )


def list_name(mail: Mail) -> str:
    names = ("list-id", "list-post", "mailing-list", "x-mailing-list")
    return " ".join(mail.header(name) or "" for name in names).strip().lower()


def domain_of(address: str) -> str:
    return address.rpartition("@")[2].strip("<> ").lower()


def authentication(mail: Mail, method: str) -> str | None:
    """The SPF, DKIM or DMARC result in the first such header. The sender can forge later ones."""
    verdict = re.search(rf"\b{method}=(\w+)", mail.header("authentication-results") or "", re.IGNORECASE)
    return verdict[1].lower() if verdict else None


def is_forged(mail: Mail) -> bool:
    return authentication(mail, "dmarc") == "fail"
