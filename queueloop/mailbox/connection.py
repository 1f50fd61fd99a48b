"""An IMAP connection over verified TLS, with login, retries, and errors that stop the batch."""

import logging
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self, TypeVar

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, ProtocolError
from tenacity import (
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_before_delay,
    wait_exponential,
    wait_random_exponential,
)

from queueloop.errors import BatchStop, QueueloopError
from queueloop.mailbox.address import Mailbox
from queueloop.mailbox.credentials import Secret, imap_secret

T = TypeVar("T")

TRIES = 3
RETRY_IN_SECONDS = 60
_CONNECT_TIMEOUT = 7  # three tries fit into an action's time limit
_NETWORK_ERRORS = (OSError, IMAPClientAbortError, ProtocolError)
# Responses that mean a temporary login failure rather than a wrong password.
_BUSY_MARKERS = ("[UNAVAILABLE]", "[INUSE]", "[LIMIT]", "[SERVERBUG]", "TOO MANY", "TRY AGAIN", "BANDWIDTH")
_CONNECTION_LIMIT_WAIT = 60


class ServerRefused(QueueloopError):
    """The server rejected a command, or accepted it and did not carry it out."""


class _TooManyConnections(Exception):
    """An account may have only ten or so connections, and a batch may run more items than that."""


class ImapConnection:
    def __init__(self, mailbox: Mailbox, *, read_timeout: float = 60, secret: Secret | None = None) -> None:
        self._mailbox = mailbox
        self._timeout = SocketTimeout(_CONNECT_TIMEOUT, read_timeout)
        self._secret = secret
        self._client: IMAPClient | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Never CLOSE, which would expunge what the user has marked as deleted.
        if self._client:
            with suppress(OSError, IMAPClientError):
                self._client.logout()
        self._disconnect()

    def run(self, work: Callable[[IMAPClient], T]) -> T:
        """`work` must be safe to repeat: when the connection drops, it starts again on a new one."""
        retrying = Retrying(
            retry=retry_if_exception_type(_NETWORK_ERRORS),
            stop=stop_after_attempt(TRIES),
            wait=wait_exponential(0.2),
            after=lambda _: self._disconnect(),
            reraise=True,
        )
        try:
            return retrying(lambda: work(self._client or self._open_when_allowed()))
        except _NETWORK_ERRORS as error:
            server = f"{self._mailbox.host}:{self._mailbox.port}"
            message = f"Cannot reach {server}: {error}. Check the URL and the network, then run it again."
            raise BatchStop("outage", message, RETRY_IN_SECONDS) from error
        except BatchStop:
            self._disconnect()  # the login may have failed, so do not reuse the connection
            raise
        except IMAPClientError as error:
            raise ServerRefused("The server said: " + " ".join(str(error).split())[:200]) from error

    def _disconnect(self) -> None:
        if self._client:
            with suppress(OSError):
                self._client.shutdown()
        self._client = None

    def _open_when_allowed(self) -> IMAPClient:
        retrying = Retrying(
            retry=retry_if_exception_type(_TooManyConnections),
            stop=stop_before_delay(_CONNECTION_LIMIT_WAIT),
            wait=wait_random_exponential(0.5, max=5),
            after=lambda _: self._disconnect(),
            reraise=True,
        )
        try:
            return retrying(self._open)
        except _TooManyConnections:
            message = f"{self._mailbox.host} takes no more connections of this account. Lower --concurrency."
            raise BatchStop("outage", message, RETRY_IN_SECONDS) from None

    def _open(self) -> IMAPClient:
        mailbox = self._mailbox
        logging.getLogger("imapclient").setLevel(logging.WARNING)  # below that, it logs mail and tokens
        context = ssl.create_default_context()
        try:
            self._client = client = IMAPClient(
                mailbox.host,
                mailbox.port,
                ssl=not mailbox.uses_starttls,
                ssl_context=context,
                timeout=self._timeout,
            )
            if mailbox.uses_starttls:
                client.starttls(context)
        except ssl.SSLCertVerificationError as error:
            message = (
                f"The certificate of {mailbox.host} is not trusted ({error.verify_message}). "
                "Check the host's name, or name your own authority in SSL_CERT_FILE."
            )
            raise BatchStop("auth", message) from error
        except CapabilityError as error:
            raise BatchStop("auth", f"{mailbox.host} offers no STARTTLS. Use imaps://.") from error
        except IMAPClientError as error:  # such as a BYE greeting
            raise ConnectionError(str(error)) from error
        client.normalise_times = False
        # Disable Nagle's algorithm: a command takes several writes, and each would wait for an ACK.
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._log_in(client)
        return client

    def _log_in(self, client: IMAPClient) -> None:
        host, user = self._mailbox.host, self._mailbox.user
        if not (secret := self._secret or imap_secret()):
            raise BatchStop(
                "auth", f"This process has no password for {user}. Set QUEUELOOP_IMAP_PASSWORD for it."
            )
        value = secret.reveal()
        try:
            if secret.is_token:
                client.oauth2_login(user, value)
            elif client.has_capability("AUTH=PLAIN"):
                client.plain_login(user, value)
            else:
                client.login(user, value)
        except (IMAPClientError, UnicodeError) as error:
            # Never show the server's response, since it may echo the password.
            response = str(error).upper()
            if "CONNECTIONS" in response:
                raise _TooManyConnections from None
            is_busy = any(marker in response for marker in _BUSY_MARKERS)
            if is_busy or isinstance(error.__context__, _NETWORK_ERRORS):
                raise ConnectionError("it takes no logins at the moment") from None
            advice = "" if secret.is_token else " Many providers want an app password."
            raise BatchStop(
                "auth", f"{host} refused the login of {user}. Check {secret.setting}.{advice}"
            ) from None


@contextmanager
def suppress_refusal() -> Iterator[None]:
    """Ignores a rejected command, but not a dropped connection."""
    try:
        yield
    except IMAPClientError as error:
        if isinstance(error, _NETWORK_ERRORS):
            raise
