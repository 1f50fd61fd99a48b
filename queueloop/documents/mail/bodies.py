"""A mail's bodies as plain text."""

import html
import re

from queueloop.documents.mail.parsed import Body, ParsedMail
from queueloop.errors import ItemError

MAX_HTML_CHARACTERS = 5_000_000
MAX_LINKS = 500

_QUOTE_START, _QUOTE_END = "\ue000", "\ue001"  # private-use characters that mark a quote through the renderer
_QUOTE_MARKUP = re.compile(r"""type=["']?cite|(?:gmail|protonmail)_quote|yahoo_quoted|moz-cite""", re.I)
_LINK = re.compile(r"""<(?:a|area)\s[^<>]{0,2000}?\bhref\s*=\s*(?:"([^"<]*)|'([^'<]*)|([^\s<>]+))""", re.I)
_POINTS_TO_HTML = re.compile(r"html|browser|navigateur|navegador", re.I)
_STUB_CHARACTERS = 400
_MAX_QUOTE_DEPTH = 20


def body_text(mail: ParsedMail) -> str:
    """Notes in `mail.unread` what cannot be rendered."""
    texts = []
    for body in mail.bodies:
        try:
            texts.append(_text(body, is_reply=bool(mail.header("in-reply-to"))))
        except ItemError:
            texts.append(body.plain)
            mail.unread.append("the HTML body was not read: it is too large or too deeply nested")
    return "\n\n".join(text.rstrip().lstrip("\n") for text in texts if text.strip())


def links(mail: ParsedMail) -> tuple[str, ...]:
    found = (match for body in mail.bodies for match in _LINK.findall(body.html[:MAX_HTML_CHARACTERS]))
    targets = (_unescape("".join(match)).strip() for match in found)
    return tuple(dict.fromkeys(target for target in targets if target and target[0] != "#"))[:MAX_LINKS]


def _unescape(target: str) -> str:
    """Only whole entities: in an address, `&copy=1` is a parameter."""
    return re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), target)


def _text(body: Body, is_reply: bool) -> str:
    plain = body.plain.strip()
    is_stub = not plain or (len(plain) < _STUB_CHARACTERS and _POINTS_TO_HTML.search(plain))
    if not body.html or not is_stub:
        return body.plain
    return max(body.plain.strip(), _render(body.html, is_reply), key=len)


def _render(markup: str, is_reply: bool) -> str:
    """As a reader sees it, with `>` before quoted lines as in a plain mail."""
    from queueloop.documents.html import read_html

    if len(markup) > MAX_HTML_CHARACTERS:
        raise ItemError("too_large", "The HTML body is too large.")
    if is_reply or _QUOTE_MARKUP.search(markup):  # elsewhere a blockquote is only an indent
        markup = re.sub(r"<blockquote\b[^<>]*>", rf"\g<0><div>{_QUOTE_START}</div>", markup, flags=re.I)
        markup = re.sub(r"</blockquote\s*>", rf"<div>{_QUOTE_END}</div>\g<0>", markup, flags=re.I)
    lines, depth = [], 0
    for line in read_html(markup).text.split("\n"):
        depth = max(0, depth + line.count(_QUOTE_START) - line.count(_QUOTE_END))
        if shown := line.replace(_QUOTE_START, "").replace(_QUOTE_END, "").strip():
            lines.append(f"{'>' * min(depth, _MAX_QUOTE_DEPTH)} {shown}".lstrip())
    return "\n".join(lines)
