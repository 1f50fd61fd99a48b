"""Authentication and authorisation: tokens, the signed cookie, and the Host and CSRF checks."""

import hashlib
import hmac
import ipaddress
import os
import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from starlette.datastructures import Headers

from queueloop.errors import UsageError

COOKIE_SECONDS = 30 * 86400
_VARIABLES = ("QUEUELOOP_TOKEN", "QUEUELOOP_READ_TOKEN")
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d{1,5})?", re.ASCII)
_COOKIE = re.compile(r"((\d{1,12})\.\w+)\.(\w+)", re.ASCII)


@dataclass(frozen=True)
class Token:
    secret: str = field(repr=False)
    may_change: bool
    generated: bool = False

    def sign(self, text: str) -> str:
        return hmac.new(_bytes(self.secret), text.encode(), "sha256").hexdigest()

    def new_cookie(self) -> str:
        """Signed with the token but does not contain it. Changing the token invalidates the cookie."""
        claim = f"{int(time.time()) + COOKIE_SECONDS}.{secrets.token_hex(8)}"
        return f"{claim}.{self.sign('cookie ' + claim)}"

    @property
    def csrf(self) -> str:
        # Not tied to one cookie, so opening the link again does not break the tabs that are open.
        return self.sign("csrf")


@dataclass(frozen=True)
class User:
    name: str  # for the change log
    may_change: bool
    csrf: str = field(repr=False)


class Tokens:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self.all = tuple(tokens)

    @classmethod
    def take_from_environment(cls) -> "Tokens":
        """Removes the variables, so that no worker, tool or MCP server inherits them."""
        full, read_only = (os.environ.pop(name, "").strip() for name in _VARIABLES)
        for name, secret in zip(_VARIABLES, (full, read_only), strict=True):
            if not (secret.isascii() and secret.isprintable()):
                raise UsageError(f"{name} must be printable ASCII, to fit in a header.")
        if full and full == read_only:
            raise UsageError("QUEUELOOP_READ_TOKEN must differ from QUEUELOOP_TOKEN.")
        tokens = [Token(full or secrets.token_urlsafe(32), may_change=True, generated=not full)]
        # A user who sets a token expects no secret in the output, so no read-only one is generated then.
        if read_only or not full:
            tokens.append(
                Token(read_only or secrets.token_urlsafe(32), may_change=False, generated=not read_only)
            )
        return cls(tokens)

    def for_secret(self, secret: str) -> Token | None:
        return next((token for token in self.all if secure_equal(secret.strip(), token.secret)), None)

    def for_cookie(self, cookie: str) -> Token | None:
        parts = _COOKIE.fullmatch(cookie)
        if not parts or int(parts[2]) < time.time():
            return None
        signed = "cookie " + parts[1]
        return next((each for each in self.all if secure_equal(parts[3], each.sign(signed))), None)


class AllowedHosts:
    """The host names that the dashboard answers to. This prevents DNS rebinding."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {parse_host(name) for name in names} - {None}

    def allows(self, authority: str) -> bool:
        host = parse_host(authority)
        return host is not None and (host in self._names or host == "localhost" or _is_ip_address(host))

    def is_same_origin(self, headers: Headers) -> bool:
        """False if the browser's headers show that a page of another site sent the request."""
        if site := headers.get("sec-fetch-site"):
            return site in ("same-origin", "none")
        if "origin" not in headers:
            return True
        authority = headers["origin"].lower().partition("://")[2]
        if authority == headers.get("host", "").lower():
            return True
        host = parse_host(authority)  # a proxy may have replaced the Host header
        return host in self._names and host != "localhost" and not _is_ip_address(host or "")


def parse_host(authority: str) -> str | None:
    parts = _AUTHORITY.fullmatch(authority.lower())
    return (parts[1] or parts[2]) if parts else None


def secure_equal(given: str, secret: str) -> bool:
    """Compares in constant time. It compares digests, so that not even the length leaks."""
    return hmac.compare_digest(*(hashlib.sha256(_bytes(text)).digest() for text in (given, secret)))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
