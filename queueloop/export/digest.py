"""The digest of a job that has none of its own, the cause that leads any digest, and digest files."""

import contextlib
import html
import re
import shlex
import time
from dataclasses import astuple
from importlib.resources import files
from pathlib import Path

import jinja2

from queueloop.core.atomic import replacing
from queueloop.core.results import Digest, Export, Row

MOST_LISTED = 50  # questions, and failures
FRESH_SECONDS = 12 * 3600  # for so long, a digest file is taken to be unread
_OPENING = 1000  # the characters of a digest in which it may have told the cause itself
_RULE = "\n" + "=" * 40 + "\n\n"
_BANNER = (
    '<p id="queueloop-cause" style="padding:12px;border-left:4px solid #b3261e;background:#fdecea;'
    'color:#410e0b;font:16px system-ui,sans-serif;white-space:pre-wrap">{}</p>'
)
_OLD_BANNER = re.compile(r'<p id="queueloop-cause"[^>]*>[^<]*</p>')
_OLD_LINES = re.compile(rf"\AAttention: .*?{_RULE}", re.DOTALL)


def general_digest(export: Export) -> Digest:
    counts = dict.fromkeys(("needs_review", "failed", "completed"), 0)
    listed: dict[str, list[Row]] = {status: [] for status in counts}
    for row in export.rows():
        counts[row.status] += 1
        if counts[row.status] <= MOST_LISTED:
            listed[row.status].append(row)
    words = {"needs_review": "to review", "failed": "failed", "completed": "completed"}
    news = ", ".join(f"{count:,} {words[status]}" for status, count in counts.items() if count)
    subject = f"{export.summary.batch}: {news or 'nothing new'}"
    values = {"subject": subject, "summary": export.summary, "counts": counts, "listed": listed}
    environment = _environment()
    text, page = (environment.get_template(f"digest.{kind}.j2").render(values) for kind in ("txt", "html"))
    return Digest(subject, text, page)


def led_by(cause: str | None, digest: Digest) -> Digest:
    """With the cause of a stop or a failure on top, and as text that can be encoded."""
    if cause:
        subject = f"Attention: {digest.subject}"
        if _tells(digest.text, cause):
            digest = Digest(subject, digest.text, digest.html)
        else:
            digest = Digest(subject, _led_text(cause, digest.text), _led_html(cause, digest.html))
    return Digest(*(part.encode(errors="replace").decode() for part in astuple(digest)))


def write_digest(path: Path, digest: Digest, cause: str | None, *, has_news: bool) -> None:
    """A digest without news leaves a fresh file as it is, but for the cause on top."""
    is_html = path.suffix.lower() in (".html", ".htm")
    content = digest.html if is_html else digest.text
    old = "" if has_news else _fresh_content(path)
    if body := (_OLD_BANNER if is_html else _OLD_LINES).sub("", old, count=1):
        content = (_led_html if is_html else _led_text)(cause, body) if cause else body
    if content != old:
        with replacing(path.resolve()) as file:
            file.write(content.encode(errors="replace"))


def _fresh_content(path: Path) -> str:
    with contextlib.suppress(OSError):
        if abs(time.time() - path.stat().st_mtime) < FRESH_SECONDS:
            return path.read_bytes().decode(errors="replace")
    return ""


def _tells(text: str, cause: str) -> bool:
    return " ".join(cause.split()) in " ".join(text[:_OPENING].split())


def _led_text(cause: str, text: str) -> str:
    return f"Attention: {cause}{_RULE}{text}"


def _led_html(cause: str, page: str) -> str:
    # In ASCII, since the page may declare no encoding.
    banner = _BANNER.format(html.escape(cause).encode("ascii", "xmlcharrefreplace").decode())
    body = re.search(r"<body\b[^>]*>", page, re.IGNORECASE) or re.match(r"\s*<!doctype[^>]*>", page, re.I)
    start = body.end() if body else 0
    return page[:start] + banner + page[start:]


def _environment() -> jinja2.Environment:
    folder = files("queueloop.config") / "reports"
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(quote=shlex.quote, line=_line, number="{:,}".format)
    return environment


def _line(text: str | None) -> str:
    """An item's text, which must not pass for a line of the digest or reach a terminal as a code."""
    words = " ".join((text or "").split())
    return "".join(filter(str.isprintable, words[:600])) + ("…" if len(words) > 600 else "")
