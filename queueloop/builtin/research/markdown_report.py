"""report.md: each question with its answer, its evidence and what stays open."""

import re
from collections.abc import Iterator
from pathlib import Path

from queueloop.core.atomic import replacing
from queueloop.core.results import Export, Row

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~]|^[#+=-]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")
_STATES = {
    "pending": "Not finished.",
    "running": "Not finished.",
    "needs_review": "To review.",
    "failed": "Failed.",
}


def markdown(export: Export) -> Path:
    gaps: dict[str, str] = {}
    with replacing(path := export.out / "report.md") as file:
        file.write(f"# {_escape(export.summary.batch)}\n".encode())
        for row in export.rows():
            file.write("".join(f"\n{block}\n" for block in _blocks(row)).encode(errors="replace"))
            gaps |= {gap["source"]: gap["why"] for gap in (row.result or {}).get("not_searched", ())}
        if gaps:
            lines = "".join(f"- {_escape(source)}: {_escape(why)}\n" for source, why in gaps.items())
            file.write(f"\n## Not searched, or only in part\n\n{lines}".encode(errors="replace"))
    return path


def _blocks(row: Row) -> Iterator[str]:
    result = row.result or {}
    asked = " ".join(map(str, (row.input or {}).values()))
    yield f"## {_escape(result.get('question') or asked or row.source)}"
    if row.status != "completed":
        why = row.error.message if row.error else row.question or "Run the batch again to go on."
        yield f"**{_STATES[row.status]}** {_escape(why)}"
    if result.get("answer"):
        yield _escape(result["answer"])
    if findings := result.get("findings"):
        yield "\n".join(map(_finding, findings))
    if still_open := [text for text in result.get("open_questions", ()) if text != result.get("question")]:
        yield "Still open:\n\n" + "\n".join(f"- {_escape(text)}" for text in still_open)
    if dropped := result.get("dropped"):
        lines = (f"- {_escape(each['claim'])} ({_escape(each['why'])})" for each in dropped)
        yield "Dropped for lack of support:\n\n" + "\n".join(dict.fromkeys(lines))


def _finding(finding: dict[str, str]) -> str:
    where = f"{finding['source']}, page {finding['page']}" if finding["page"] else finding["source"]
    return f"- {_escape(finding['claim'])} ({_escape(where)})\n  > {_escape(finding['quote'])}"


def _escape(text: str) -> str:
    """Joins the lines and escapes Markdown."""
    return _MARKUP.sub(lambda found: f"\\{found[0]}", " ".join(text.split()))
