"""Sending one mail to one recipient through the user's SMTP server."""

import base64
import smtplib
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from queueloop.errors import BatchStop, QueueloopError, UsageError
from queueloop.mailbox.address import Account, Mailbox, is_plain_address, parse_account
from queueloop.mailbox.credentials import Secret, imap_secret, smtp_secret
from queueloop.mailbox.signature import sign_mail
from queueloop.settings import Settings, load_settings

TRIES = 3
_CONNECT_TIMEOUT = 6  # three tries fit into an action's time limit
_READ_TIMEOUT = 20
_URL_FORMAT = "smtps://USER@HOST, or smtp://USER@HOST for STARTTLS"


class NotSent(QueueloopError):
    """The server certainly did not take the mail."""


class Deferred(NotSent):
    """A temporary failure, which is safe to retry."""


class MaybeSent(QueueloopError):
    """The connection ended before the server said whether it took the mail."""


def account(settings: Settings | None = None) -> Account:
    if not (url := (settings or load_settings()).smtp_url):
        raise UsageError(f"Sending mail needs smtp_url in queueloop.toml: {_URL_FORMAT}.")
    return parse_account(url, "smtp", _URL_FORMAT)[0]


def own_address() -> str:
    return account().address


def send(message: EmailMessage, recipient: str, mailboxes: Sequence[Mailbox] = ()) -> None:
    """Only `recipient` gets it. Without an SMTP password, that of a mailbox of the same user is used."""
    if not is_plain_address(recipient):
        raise NotSent(f"{recipient!r} is not one plain mail address.")
    settings = load_settings()
    server = account(settings)
    domain = server.address.rpartition("@")[2]
    needed = {
        "From": server.address,
        "Date": formatdate(localtime=True),
        "Message-ID": make_msgid(domain=domain),
    }
    for name, value in needed.items():
        if name not in message:
            message[name] = value
    sign_mail(message)
    retrying = Retrying(
        retry=retry_if_exception_type(Deferred),
        stop=stop_after_attempt(TRIES),
        wait=wait_exponential(settings.backoff_seconds),
        reraise=True,
    )
    retrying(_send_once, server, _secret(server, mailboxes), message, recipient)


def _secret(server: Account, mailboxes: Sequence[Mailbox]) -> Secret | None:
    if secret := smtp_secret():
        return secret
    return imap_secret() if any(known.user.lower() == server.user.lower() for known in mailboxes) else None


def _send_once(server: Account, secret: Secret | None, message: EmailMessage, recipient: str) -> None:
    content = message.as_bytes(policy=message.policy.clone(linesep="\r\n", cte_type="7bit"))
    is_data_started = False
    try:
        with closing(_connect(server)) as connection:
            _log_in(connection, server, secret)
            _expect_success(*connection.mail(message["From"].addresses[0].addr_spec))
            _expect_success(*connection.rcpt(recipient))
            is_data_started = True
            _expect_success(*connection.data(content))
            with suppress(OSError):
                connection.quit()
    except ssl.SSLCertVerificationError as error:
        raise NotSent(
            f"The certificate of {server.host} is not trusted ({error.verify_message}). "
            "Check smtp_url, or name your own authority in SSL_CERT_FILE."
        ) from error
    except smtplib.SMTPNotSupportedError as error:
        raise NotSent(f"{server.host} offers no STARTTLS. Use smtps:// in smtp_url.") from error
    except OSError as error:
        if isinstance(error, smtplib.SMTPResponseException) and 400 <= error.smtp_code < 600:
            response = " ".join(_text(error.smtp_error).split())[:200]
            refusal = Deferred if error.smtp_code < 500 else NotSent
            raise refusal(f"{server.host} refused the mail: {error.smtp_code} {response}") from error
        if is_data_started:
            raise MaybeSent(f"{server.host} did not say whether it took the mail.") from error
        raise Deferred(f"Cannot reach {server.host}:{server.port}: {error}") from error


def _connect(server: Account) -> smtplib.SMTP:
    # By default smtplib looks up this machine's name, which can be slow and reveals it to the recipient.
    name = "[127.0.0.1]"
    if server.uses_starttls:
        return smtplib.SMTP(server.host, server.port, name, timeout=_CONNECT_TIMEOUT)
    context = ssl.create_default_context()
    return smtplib.SMTP_SSL(server.host, server.port, name, timeout=_CONNECT_TIMEOUT, context=context)


def _log_in(connection: smtplib.SMTP, server: Account, secret: Secret | None) -> None:
    if server.uses_starttls:
        connection.starttls(context=ssl.create_default_context())
    if connection.sock:
        connection.sock.settimeout(_READ_TIMEOUT)
    _expect_success(*connection.ehlo())
    if not connection.has_extn("auth"):
        return
    if secret is None:
        raise BatchStop(
            "auth",
            f"No password is set for {server.name}. Set QUEUELOOP_SMTP_PASSWORD or smtp_password_command.",
        )
    code = _authenticate(connection, server.user, secret)
    if 400 <= code < 500:
        raise Deferred(f"{server.host} cannot check the login now ({code}).")
    if code != 235:
        raise BatchStop(
            "auth", f"{server.host} refused the login of {server.user} ({code}). Check {secret.setting}."
        )


def _authenticate(connection: smtplib.SMTP, user: str, secret: Secret) -> int:
    """By hand, since smtplib's login knows neither tokens nor passwords outside ASCII."""
    if secret.is_token:
        mechanism, answers = "XOAUTH2", [f"user={user}\1auth=Bearer {secret.reveal()}\1\1", ""]
    elif "PLAIN" in connection.esmtp_features["auth"].upper().split():
        mechanism, answers = "PLAIN", [f"\0{user}\0{secret.reveal()}"]
    else:
        mechanism, answers = "LOGIN", [user, secret.reveal()]
    code, _ = connection.docmd("AUTH", mechanism)
    while code == 334 and answers:
        code, _ = connection.docmd(base64.b64encode(answers.pop(0).encode(errors="surrogateescape")).decode())
    return code


def _expect_success(code: int, response: bytes) -> None:
    if not 200 <= code < 300:
        raise smtplib.SMTPResponseException(code, response)


def _text(response: bytes | str) -> str:
    return response.decode(errors="replace") if isinstance(response, bytes) else response
