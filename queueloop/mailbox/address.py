"""Parsing IMAP and SMTP URLs, and validating mail addresses."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from queueloop.errors import UsageError
from queueloop.mailbox.credentials import imap_secret

_PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}
_HOST = re.compile(r"(?P<host>[\w-]{1,63}(?:\.[\w-]{1,63})*\.?|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
# One plain address, with nothing that a header or an SMTP command could read as a second one.
_ADDRESS = re.compile(r"(?!.*=\?)[\w#$&'*+/=?^`{|}~-][\w.#$&'*+/=?^`{|}~-]*@[\w-]+(\.[\w-]+)*", re.ASCII)


@dataclass(frozen=True)
class Account:
    scheme: str
    user: str
    host: str
    port: int

    @property
    def uses_starttls(self) -> bool:
        return not self.scheme.endswith("s")

    @property
    def name(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        return f"{quote(self.user, safe='@+')}@{host}{port}"

    @property
    def address(self) -> str:
        """The mail address that the login suggests."""
        return self.user if "@" in self.user else f"{self.user}@{self.host}"


@dataclass(frozen=True)
class Mailbox(Account):
    folder: str

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.name}/{quote(self.folder)}"

    @property
    def origin(self) -> Path:
        """A stand-in for a source file's path. The folder is escaped, so no origin is nested in another."""
        return Path("/imaps:", self.name, quote(self.folder, safe="").replace(".", "%2E"))


def is_mailbox(text: str) -> bool:
    return text.lower().startswith(("imap://", "imaps://"))


def is_plain_address(text: str) -> bool:
    return len(text) <= 254 and _ADDRESS.fullmatch(text) is not None


def parse_mailbox(url: str) -> Mailbox:
    account, folder = parse_account(url, "imap", "imaps://USER@HOST/FOLDER")
    folder = unicodedata.normalize("NFC", folder.strip("/"))
    folder = "INBOX" if folder.upper() in ("", "INBOX") else folder
    return Mailbox(account.scheme, account.user, account.host, account.port, folder)


def parse_account(url: str, protocol: str, form: str) -> tuple[Account, str]:
    """The account and what follows it. No message quotes the URL, which may hold a password."""
    scheme, _, rest = url.strip().partition("://")
    authority, _, path = rest.partition("/")
    user, _, server = authority.rpartition("@")
    found = _HOST.fullmatch(server.lower())
    if ":" in rest.rpartition("@")[0]:  # look past the first slash too, since a password may contain one
        raise UsageError(
            f"Leave the password out of the URL ({form}), and set QUEUELOOP_{protocol.upper()}_PASSWORD. "
            "An @ after the host is written %40."
        )
    scheme = scheme.lower()
    if scheme not in (protocol, protocol + "s") or not user or not found:
        raise UsageError(f"Write the server's URL as {form}.")
    port = int(found["port"] or _PORTS[scheme])
    if not 0 < port < 65536:
        raise UsageError(f"The port in {form} must be from 1 to 65535.")
    user, path = (unquote(part, errors="surrogateescape") for part in (user, path))
    if _CONTROL.search(user + path):
        raise UsageError(f"The user and the folder in {form} must be UTF-8 text without control characters.")
    return Account(scheme, user, found["host"].strip("[]"), port), path


def check_credentials(mailbox: Mailbox) -> None:
    if imap_secret() is None:
        raise UsageError(
            f"No password is set for {mailbox.name}. Set QUEUELOOP_IMAP_PASSWORD or QUEUELOOP_IMAP_TOKEN, "
            "or put imap_password_command or imap_token_command in queueloop.toml."
        )
