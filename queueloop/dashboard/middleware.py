"""What every request passes before any route sees it, and the headers that every response carries."""

import base64
import hashlib
import re
from urllib.parse import quote

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from queueloop.api import uploads
from queueloop.core.tracebacks import log_unexpected
from queueloop.dashboard.access import COOKIE_SECONDS, Caller, Hosts, Token, Tokens, is_same
from queueloop.dashboard.errors import error_response, is_page

MAX_BODY = 1 << 20
_MAX_UPLOAD = uploads.MAX_BYTES + MAX_BODY  # with room for the parts' headers
_READING = ("GET", "HEAD")
_POLICY = (
    "default-src 'none'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'; style-src 'self'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# For a body that holds outside text: even a browser that showed it as a page would run and load nothing.
INERT = {"Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox"}


class SecurityMiddleware:
    """It goes by the method and not by the route, so a new route cannot be left open by mistake."""

    def __init__(self, app: ASGIApp, tokens: Tokens, hosts: Hosts) -> None:
        self._app = app
        self._tokens = tokens
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, started = Request(scope), False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await (self._turn_away(request) or self._app)(
                scope, _limited(request, receive), send_with_headers
            )
        except Exception as error:
            fault = log_unexpected(error)
            if not started:
                message = f"queueloop has a fault of its own ({fault}). Please report this."
                await error_response(request, 500, message)(scope, receive, send_with_headers)

    def _turn_away(self, request: Request) -> Response | None:
        if not self._hosts.allows(request.headers.get("host", "")):
            advice = "The dashboard does not answer to this host name. Add it to QUEUELOOP_ALLOWED_HOSTS."
            return JSONResponse({"detail": advice}, 400)
        if request.scope["path"] == "/healthz" and request.method in _READING:
            return None
        if request.method == "GET" and is_page(request) and "token" in request.query_params:
            return self._sign_in(request)
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"  # any other scheme is a proxy's own
        cookie = request.cookies.get(_cookie_name(request), "")
        token = self._tokens.matching(secret) if is_bearer else self._tokens.behind(cookie)
        if token is None:
            return _unknown(request)
        request.state.caller = Caller(_name(request, is_bearer), token.may_change, token.csrf)
        if request.method not in _READING and (why := self._against_change(request, token, is_bearer)):
            return error_response(request, 403, why)
        return None

    def _against_change(self, request: Request, token: Token, is_bearer: bool) -> str | None:
        if not token.may_change:
            return "This token is read-only."
        if not self._hosts.is_own_request(request.headers):
            return "A page of another site may not change anything."
        if not (is_bearer or is_same(request.headers.get("x-csrf-token", ""), token.csrf)):
            return "The X-CSRF-Token header is missing or wrong. Reload the page."
        return None

    def _sign_in(self, request: Request) -> Response:
        token = self._tokens.matching(request.query_params["token"])
        if token is None:
            return _unknown(request)
        # One slash, since a browser reads //name as another site.
        path = "/" + quote(request.scope["path"].lstrip("/"))
        query = request.url.remove_query_params("token").query
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        is_https = request.scope["scheme"] == "https" or request.headers.get("x-forwarded-proto") == "https"
        response.set_cookie(
            _cookie_name(request),
            token.new_cookie(),
            max_age=COOKIE_SECONDS,
            httponly=True,
            samesite="lax",  # strict would drop it from a link in a mail or a chat
            secure=is_https,
        )
        return response


def _unknown(request: Request) -> Response:
    response = error_response(request, 401, "Send the dashboard's token as `Authorization: Bearer TOKEN`.")
    response.headers["WWW-Authenticate"] = "Bearer"
    # The static files need a token too, so the sign-in page, which is fixed text, carries its own style.
    if style := re.search(rb"<style>(.*?)</style>", response.body, re.DOTALL):
        digest = base64.b64encode(hashlib.sha256(style[1]).digest()).decode()
        response.headers["Content-Security-Policy"] = f"{_POLICY} 'sha256-{digest}'"
    return response


def _cookie_name(request: Request) -> str:
    """A browser shares cookies among a host's ports, where several dashboards may run."""
    port = request.headers["host"].rpartition(":")[2]
    return f"queueloop-{port}" if port.isdigit() else "queueloop"


def _name(request: Request, is_bearer: bool) -> str:
    place = f"{'API' if is_bearer else 'dashboard'} at {request.client.host if request.client else 'unknown'}"
    user = request.headers.get("x-forwarded-user", "").encode("latin-1").decode(errors="replace")[:80]
    return "".join(filter(str.isprintable, f"{user} ({place[:80]})" if user else place[:80]))


def _limited(request: Request, receive: Receive) -> Receive:
    most = _MAX_UPLOAD if request.scope["path"].endswith("/files") else MAX_BODY
    declared, received = int(request.headers.get("content-length", 0)), 0
    too_large = HTTPException(413, f"This request may have up to {most >> 20} MB.")

    async def receive_within_limit() -> Message:
        nonlocal received
        if declared > most:
            raise too_large
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            raise too_large
        return message

    return receive_within_limit
