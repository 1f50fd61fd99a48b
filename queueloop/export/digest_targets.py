"""Digest targets (a file, a mail address or a webhook), and parsing them from --digest-to."""

import contextlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from email.message import EmailMessage
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from queueloop.core.results import Digest, Summary
from queueloop.core.signing import keys_in, signature_headers
from queueloop.core.validation import is_web_url
from queueloop.errors import QueueloopError, UsageError
from queueloop.mailbox import smtp
from queueloop.mailbox.address import Mailbox, is_mailbox, is_plain_address, parse_mailbox
from queueloop.settings import Settings

if TYPE_CHECKING:
    import httpx2

DIGEST_NAMES = ("digest.html", "digest.txt")
WEBHOOK_TIMEOUT_SECONDS = 15
WEBHOOK_TRIES = 3
_SHORT_BODY_BYTES = 1024
_RETRYABLE_STATUSES = (408, 425, 429)


class TransientError(QueueloopError):
    """A webhook failure that is worth retrying."""


@dataclass(frozen=True)
class MailTarget:
    address: str
    mailboxes: tuple[Mailbox, ...] = ()  # SMTP may reuse the password of one of these

    def __str__(self) -> str:
        return self.address

    def send(self, digest: Digest, summary: Summary | None) -> None:
        message = EmailMessage()
        message["From"], message["To"] = smtp.own_address(), self.address
        message["Subject"] = " ".join(digest.subject.split())
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(digest.text, cte="quoted-printable")
        message.add_alternative(digest.html, subtype="html", cte="quoted-printable")
        smtp.send(message, self.address, self.mailboxes)


@dataclass(frozen=True)
class Webhook:
    """The URL may hold a secret, so messages quote neither it nor any exception that might contain it."""

    url: str = field(repr=False)
    backoff_seconds: float
    keys: Sequence[bytes] = field(default=(), repr=False)  # to sign with

    @classmethod
    def of(cls, settings: Settings) -> "Webhook":
        """The one that gets events."""
        assert settings.webhook_url
        secret = settings.webhook_secret
        return cls(settings.webhook_url, settings.backoff_seconds, keys_in(secret) if secret else ())

    def __str__(self) -> str:
        return "the webhook"

    def send(self, digest: Digest, summary: Summary | None) -> None:
        self.post(asdict(digest) | {"summary": summary and asdict(summary)})

    def client(self) -> "httpx2.Client":
        import httpx2

        return httpx2.Client(timeout=WEBHOOK_TIMEOUT_SECONDS, follow_redirects=False)

    def post(self, payload: Mapping[str, Any]) -> None:
        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(WEBHOOK_TRIES),
            wait=wait_exponential(self.backoff_seconds, max=30),
            reraise=True,
        )
        with self.client() as client:
            retrying(self.post_once, client, payload.get("id", ""), json.dumps(payload).encode())

    def post_once(self, client: "httpx2.Client", event_id: str, body: bytes) -> None:
        import httpx2

        headers = {"Content-Type": "application/json"} | signature_headers(self.keys, event_id, body)
        try:
            # Streamed, so that we never wait for a long response body.
            with client.stream("POST", self.url, content=body, headers=headers) as response:
                status, length = response.status_code, response.headers.get("Content-Length", "")
                if status == 204 or (length.isdecimal() and int(length) <= _SHORT_BODY_BYTES):
                    with contextlib.suppress(httpx2.HTTPError):
                        response.read()  # so that the connection serves again
        except httpx2.TimeoutException:
            raise TransientError(f"It did not answer within {WEBHOOK_TIMEOUT_SECONDS} s.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            why = "its certificate is not trusted" if "CERTIFICATE" in str(error) else type(error).__name__
            raise TransientError(f"It could not be reached ({why}). Check its URL.") from None
        if status >= 500 or status in _RETRYABLE_STATUSES:
            raise TransientError(f"It answered with HTTP {status}.")
        if status >= 300:
            advice = "Redirects are not followed: give the final URL." if status < 400 else "Check its URL."
            raise QueueloopError(f"It answered with HTTP {status}. {advice}")


Target = Path | MailTarget | Webhook


def parse_targets(
    texts: Sequence[str], settings: Settings, sources: Sequence[str] = (), folder: Path = Path()
) -> list[Target]:
    """The values of --digest-to. A relative path is from `folder`."""
    targets: list[Target] = []
    for text in texts:
        scheme, colon, rest = text.strip().partition(":")
        if colon and scheme.lower() == "mailto":
            targets.append(_mail_target(unquote(rest), sources))
        elif colon and scheme.lower() in ("http", "https"):
            targets.append(Webhook(_checked_url(text.strip()), settings.backoff_seconds))
        else:
            targets += _file_targets(text, folder)
    return targets


def digest_paths(folder: Path) -> list[Path]:
    return [folder / name for name in DIGEST_NAMES]


def _file_targets(text: str, folder: Path) -> list[Path]:
    if not text.strip() or "://" in text or ("/" not in text and is_plain_address(text)):
        raise UsageError("--digest-to: give a file's path, mailto:ADDRESS or an http(s) URL.")
    path = folder / os.path.expanduser(text)  # noqa: PTH111 - Path's raises for an unknown user
    if text.endswith("/") or path.is_dir():
        return digest_paths(path)
    if path.exists() and not path.is_file():
        raise UsageError(f"--digest-to: {path} is not an ordinary file.")
    return [path]


def _mail_target(text: str, sources: Sequence[str]) -> MailTarget:
    if "?" in text or not is_plain_address(text):
        raise UsageError("--digest-to: mailto: takes one plain address, as in mailto:you@example.com.")
    try:
        smtp.account()
    except UsageError as error:
        raise UsageError(f"--digest-to: {error}") from None
    with contextlib.suppress(UsageError):  # a bad mailbox URL is reported later, by planning
        return MailTarget(text, tuple(map(parse_mailbox, filter(is_mailbox, sources))))
    return MailTarget(text)


def _checked_url(url: str) -> str:
    if not is_web_url(url):
        raise UsageError("--digest-to: a webhook's URL looks like https://HOST/PATH.")
    return url
