"""Who a reply goes to (only the From address), and which mail never gets an automatic one."""

import re
from collections.abc import Collection
from email.utils import getaddresses

from queueloop.core.mail import Mail
from queueloop.documents.mail_head import normalise_mail, split_head
from queueloop.mailbox.address import is_plain_address

_NO_REPLY_ADDRESS = re.compile(
    r"no[-_.]?(t[-_.]?)?(reply|respon)|ne[-_.]?pas[-_.]?repondre|nicht[-_.]?antworten|mailer[-_.]?daemon|bounce"
    r"|^(postmaster|root|daemon|listserv|majordomo|notifications?|newsletters?)[+@]|^owner-|-(owner|request)@",
    re.IGNORECASE,
)
_LIST_HEADERS = re.compile(r"list-.+|(x-)?mailing-list|x-beenthere")
_AUTOMATED_HEADERS = ("x-autoreply", "x-autorespond", "x-failed-recipients", "x-loop", "x-queueloop")


def sole_sender(mail: Mail, content: bytes) -> str | None:
    """The From address, if there is just one. Uses the raw header, so an encoded name cannot fake one."""
    headers, _ = split_head(normalise_mail(content))
    written = [value.decode(errors="replace") for name, value in headers if name == "from"]
    # The limit on brackets is there because getaddresses parses nested comments recursively.
    if len(written) != 1 or len(written[0]) > 1000 or written[0].count("(") > 20:
        return None
    addresses = [address for _, address in getaddresses(written) if "@" in address]
    is_sole = len(addresses) == 1 and addresses[0].lower() == mail.sender.lower()
    return addresses[0] if is_sole and is_plain_address(addresses[0]) else None


def is_one_of(address: str, own: Collection[str]) -> bool:
    return _untagged(address) in map(_untagged, own)


def reason_not_to_auto_reply(mail: Mail) -> str | None:

    def has_header(name: str, pattern: str) -> bool:
        return any(found == name and re.search(pattern, value, re.I) for found, value in mail.headers)

    is_list = any(_LIST_HEADERS.fullmatch(name) for name, _ in mail.headers)
    if is_list or has_header("precedence", "bulk|list|junk"):
        return "It is list or bulk mail."
    if (
        mail.kind != "mail"
        or any(name in _AUTOMATED_HEADERS for name, _ in mail.headers)
        or has_header("auto-submitted", r"^(?!\s*no\b)")
        or has_header("precedence", "auto")
        or has_header("return-path", r"^\s*(<\s*>)?\s*$|mailer-daemon")
        or has_header("x-auto-response-suppress", "all|autoreply")
    ):
        return "A machine sent it."
    if _NO_REPLY_ADDRESS.search(mail.sender):
        return "Nobody reads its sender's address."
    if has_header("authentication-results", r"\bdmarc=fail") or has_header("x-spam-flag", "yes"):
        return "Your server doubts that it is genuine."
    return None


def _untagged(address: str) -> str:
    return re.sub(r"\+[^@]*@", "@", address.lower())
