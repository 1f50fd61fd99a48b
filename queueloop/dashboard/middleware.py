"""Security middleware: authentication, CSRF and body-size checks, and the headers of every response."""

import base64
import hashlib
import re
from urllib.parse import quote

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from queueloop.api import uploads
from queueloop.core.tracebacks import fault_message
from queueloop.dashboard.access import COOKIE_SECONDS, AllowedHosts, Token, Tokens, User, secure_equal
from queueloop.dashboard.errors import error_response, is_page

MAX_BODY = 1 << 20
_MAX_UPLOAD = uploads.MAX_BYTES + MAX_BODY  # with room for the parts' headers
_SAFE_METHODS = ("GET", "HEAD")
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'; style-src 'self'"
)
_HEADERS = {
    "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# For a body of untrusted text: even if a browser rendered it as a page, it would run and load nothing.
SANDBOX_HEADERS = {"Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox"}


class SecurityMiddleware:
    """Authorises by HTTP method rather than by route, so that no new route is left open by mistake."""

    def __init__(self, app: ASGIApp, tokens: Tokens, hosts: AllowedHosts) -> None:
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
            await (self._check_access(request) or self._app)(
                scope, _with_body_limit(request, receive), send_with_headers
            )
        except Exception as error:
            message = fault_message(error)
            if not started:
                await error_response(request, 500, message)(scope, receive, send_with_headers)

    def _check_access(self, request: Request) -> Response | None:
        """Returns a refusal or the sign-in redirect, or None to let the request through."""
        if not self._hosts.allows(request.headers.get("host", "")):
            advice = "The dashboard does not answer to this host name. Add it to QUEUELOOP_ALLOWED_HOSTS."
            return JSONResponse({"detail": advice}, 400)
        if request.scope["path"] == "/healthz" and request.method in _SAFE_METHODS:
            return None
        if request.method == "GET" and is_page(request) and "token" in request.query_params:
            return self._sign_in(request)
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"  # any other scheme is a proxy's own
        cookie = request.cookies.get(_cookie_name(request), "")
        token = self._tokens.for_secret(secret) if is_bearer else self._tokens.for_cookie(cookie)
        if token is None:
            return _unauthorised(request)
        request.state.user = User(_user_name(request, is_bearer), token.may_change, token.csrf)
        if request.method not in _SAFE_METHODS and (why := self._write_refusal(request, token, is_bearer)):
            return error_response(request, 403, why)
        return None

    def _write_refusal(self, request: Request, token: Token, is_bearer: bool) -> str | None:
        if not token.may_change:
            return "This token is read-only."
        if not self._hosts.is_same_origin(request.headers):
            return "A page of another site may not change anything."
        if not (is_bearer or secure_equal(request.headers.get("x-csrf-token", ""), token.csrf)):
            return "The X-CSRF-Token header is missing or wrong. Reload the page."
        return None

    def _sign_in(self, request: Request) -> Response:
        token = self._tokens.for_secret(request.query_params["token"])
        if token is None:
            return _unauthorised(request)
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
            samesite="lax",  # with strict, a link from a mail or a chat would arrive signed out
            secure=is_https,
        )
        return response


def _unauthorised(request: Request) -> Response:
    response = error_response(request, 401, "Send the dashboard's token as `Authorization: Bearer TOKEN`.")
    response.headers["WWW-Authenticate"] = "Bearer"
    # The static files need a token too, so the sign-in page, which is fixed text, carries its own style.
    if style := re.search(rb"<style>(.*?)</style>", response.body, re.DOTALL):
        digest = base64.b64encode(hashlib.sha256(style[1]).digest()).decode()
        response.headers["Content-Security-Policy"] = f"{_CONTENT_SECURITY_POLICY} 'sha256-{digest}'"
    return response


def _cookie_name(request: Request) -> str:
    """A browser shares cookies among a host's ports, where several dashboards may run."""
    port = request.headers["host"].rpartition(":")[2]
    return f"queueloop-{port}" if port.isdigit() else "queueloop"


def _user_name(request: Request, is_bearer: bool) -> str:
    where = f"{'API' if is_bearer else 'dashboard'} at {request.client.host if request.client else 'unknown'}"
    user = request.headers.get("x-forwarded-user", "").encode("latin-1").decode(errors="replace")[:80]
    return "".join(filter(str.isprintable, f"{user} ({where[:80]})" if user else where[:80]))


def _with_body_limit(request: Request, receive: Receive) -> Receive:
    max_bytes = _MAX_UPLOAD if request.scope["path"].endswith("/files") else MAX_BODY
    declared, received = int(request.headers.get("content-length", 0)), 0
    too_large = HTTPException(413, f"This request may have up to {max_bytes >> 20} MB.")

    async def receive_within_limit() -> Message:
        nonlocal received
        if declared > max_bytes:
            raise too_large
        message = await receive()
        received += len(message.get("body", b""))
        if received > max_bytes:
            raise too_large
        return message

    return receive_within_limit
