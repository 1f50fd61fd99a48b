"""The default digest, the banner that shows why a run stopped, and writing digest files."""

import contextlib
import html
import re
import shlex
import time
from dataclasses import astuple
from functools import partial
from pathlib import Path

from queueloop.core.atomic import replacing
from queueloop.core.results import Digest, Export, Row
from queueloop.export.report_templates import report_template

MAX_LISTED = 50  # for each status
FRESH_SECONDS = 12 * 3600  # a digest file younger than this is assumed to be unread
_OPENING_CHARACTERS = 1000  # no banner is added if the cause is within this many first characters
_RULE = "\n" + "=" * 40 + "\n\n"
_BANNER = (
    '<p id="queueloop-cause" style="padding:12px;border-left:4px solid #b3261e;background:#fdecea;'
    'color:#410e0b;font:16px system-ui,sans-serif;white-space:pre-wrap">{}</p>'
)
_HTML_BANNER_PATTERN = re.compile(r'<p id="queueloop-cause"[^>]*>[^<]*</p>')
_TEXT_BANNER_PATTERN = re.compile(rf"\AAttention: .*?{_RULE}", re.DOTALL)


def default_digest(export: Export) -> Digest:
    counts = dict.fromkeys(("needs_review", "failed", "completed"), 0)
    listed: dict[str, list[Row]] = {status: [] for status in counts}
    for row in export.rows():
        counts[row.status] += 1
        if counts[row.status] <= MAX_LISTED:
            listed[row.status].append(row)
    words = {"needs_review": "to review", "failed": "failed", "completed": "completed"}
    totals = ", ".join(f"{count:,} {words[status]}" for status, count in counts.items() if count)
    subject = f"{export.summary.batch}: {totals or 'nothing new'}"
    values = {"subject": subject, "summary": export.summary, "counts": counts, "listed": listed}
    template = partial(report_template, quote=shlex.quote, line=_single_line)
    text, page = (template(f"digest.{kind}.j2").render(values) for kind in ("txt", "html"))
    return Digest(subject, text, page)


def with_cause_banner(cause: str | None, digest: Digest) -> Digest:
    """Puts the cause of a stop or failure on top, and replaces characters that UTF-8 cannot encode."""
    if cause:
        text, page = digest.text, digest.html
        if not _mentions(text, cause):
            text, page = _add_text_banner(cause, text), _add_html_banner(cause, page)
        digest = Digest(f"Attention: {digest.subject}", text, page)
    return Digest(*(part.encode(errors="replace").decode() for part in astuple(digest)))


def write_digest(path: Path, digest: Digest, cause: str | None, *, has_new_items: bool) -> None:
    """Without new items, a recent file keeps its body, and only its banner is updated."""
    is_html = path.suffix.lower() in (".html", ".htm")
    content = digest.html if is_html else digest.text
    old = "" if has_new_items else _recent_content(path)
    if body := (_HTML_BANNER_PATTERN if is_html else _TEXT_BANNER_PATTERN).sub("", old, count=1):
        content = (_add_html_banner if is_html else _add_text_banner)(cause, body) if cause else body
    if content != old:
        with replacing(path.resolve()) as file:
            file.write(content.encode(errors="replace"))


def _recent_content(path: Path) -> str:
    with contextlib.suppress(OSError):
        if abs(time.time() - path.stat().st_mtime) < FRESH_SECONDS:
            return path.read_bytes().decode(errors="replace")
    return ""


def _mentions(text: str, cause: str) -> bool:
    return " ".join(cause.split()) in " ".join(text[:_OPENING_CHARACTERS].split())


def _add_text_banner(cause: str, text: str) -> str:
    return f"Attention: {cause}{_RULE}{text}"


def _add_html_banner(cause: str, page: str) -> str:
    # In ASCII, since the page may declare no encoding.
    banner = _BANNER.format(html.escape(cause).encode("ascii", "xmlcharrefreplace").decode())
    body = re.search(r"<body\b[^>]*>", page, re.IGNORECASE) or re.match(r"\s*<!doctype[^>]*>", page, re.I)
    start = body.end() if body else 0
    return page[:start] + banner + page[start:]


def _single_line(text: str | None) -> str:
    """Puts an item's text on one printable line, so it cannot fake digest lines or send terminal escapes."""
    words = " ".join((text or "").split())
    return "".join(filter(str.isprintable, words[:600])) + ("…" if len(words) > 600 else "")
