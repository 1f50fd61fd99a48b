"""The triage digest, as text and HTML. What needs the user comes first, and spam last."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import jinja2

from queueloop.builtin.invoices.schema import is_booked
from queueloop.builtin.triage.mail_text import one_line
from queueloop.core.results import Digest, Export, Row

MAX_LISTED = 200  # in each section
_PRIORITIES = ("high", "normal", "low")


@dataclass(frozen=True)
class Listing:
    title: str
    sender: str = ""
    marks: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    command: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    listings: list[Listing]
    needs_you: bool = False
    command: str = ""  # corrects a mail that is in the wrong section


def digest(export: Export) -> Digest:
    summary = export.summary
    rows = [row for row in export.rows() if row.status not in ("pending", "running")]
    sections = [section for section in _sections(rows, export) if section.listings]
    mails = sum(not row.parent for row in rows)
    waiting = sum(len(section.listings) for section in sections if section.needs_you)
    counts = [f"{waiting:,} for you"] * bool(waiting)
    counts.append(f"{mails:,} mail{'s' * (mails != 1)} in all" if mails else "no new mail")
    subject = f"{summary.batch}: {', '.join(counts)}"
    values = {"subject": subject, "summary": summary, "sections": sections, "most": MAX_LISTED}
    text, page = (_template(f"digest.{form}.j2").render(values) for form in ("txt", "html"))
    return Digest(subject, text, page)


def _sections(rows: list[Row], export: Export) -> list[Section]:
    batch, by_id = export.summary.batch, {row.id: row for row in rows}
    done = sorted((row for row in rows if row.status == "completed" and not row.parent), key=_urgency)
    by_decision: dict[str, list[Listing]] = defaultdict(list)
    by_category: dict[str, list[Listing]] = defaultdict(list)
    spam, pressing = [], []
    for row in done:
        result = _result(row)
        if result["spam"]:
            spam.append(_listing(row, [f"{result['reason']} Item {row.id}."]))
        elif result["decision"] != "none":
            decision = "sent" if _was_sent(row) and result["decision"] == "reply" else result["decision"]
            by_decision[decision].append(_listing(row, [result["summary"], result["reason"]]))
        elif result["priority"] == "high":
            pressing.append(_listing(row, [result["summary"], result["reason"]]))
        else:
            by_category[result["category"]].append(_listing(row, [result["summary"]]))
    questions = [_question(row, by_id, batch) for row in rows if row.status == "needs_review"]
    failures = [_failure(row, by_id, batch) for row in rows if row.status == "failed"]
    invoices = [row for row in rows if row.status == "completed" and row.job == "invoices"]
    return [
        Section("Waiting for you", by_decision["escalate"], needs_you=True),
        Section("Pressing", pressing, needs_you=True),
        Section("Questions", questions, needs_you=True),
        Section("Failed", failures, needs_you=True),
        Section("Replies to send", by_decision["reply"], needs_you=True),
        Section("Replies sent", by_decision["sent"]),
        Section("Invoices", _invoices(invoices, by_id)),
        *(Section(one_line(name), listings) for name, listings in by_category.items()),
        Section("Spam", spam, command=f"{_command('correct', batch)} ITEM spam=no"),
    ]


def _result(row: Row) -> Mapping[str, Any]:
    return row.result or {}


def _was_sent(row: Row) -> bool:
    return any((done["action"], done["status"]) == ("send", "done") for done in _result(row)["actions"])


def _urgency(row: Row) -> tuple[int, str]:
    return _PRIORITIES.index(_result(row)["priority"]), _result(row)["deadline"] or "never"


def _listing(row: Row, lines: Iterable[str], command: str = "") -> Listing:
    result = _result(row)
    marks = ["high priority"] * (result.get("priority") == "high")
    marks += [f"due {result['deadline']}"] if result.get("deadline") else []
    texts = [one_line(line, max_length=600) for line in (*lines, *_actions(row))]
    title = _title(row)
    lines = [line for line in texts if line and line != title]
    return Listing(title, one_line(result.get("sender", "")), marks, lines, command)


def _title(row: Row) -> str:
    return one_line(_result(row).get("subject") or row.source)


def _actions(row: Row) -> list[str]:
    """The latest log entry for each kind of action."""
    latest = {done["action"]: done["detail"] for done in _result(row).get("actions", [])}
    if _result(row).get("decision") == "reply" and not latest.keys() & {"draft", "send"}:
        return [*latest.values(), "No draft was saved, and nothing was sent."]
    return list(latest.values())


def _about(row: Row, by_id: Mapping[str, Row]) -> str:
    parent = by_id.get(row.parent or "")
    return f"Attached to: {_title(parent)}" if parent else str(_result(row).get("summary", ""))


def _question(row: Row, by_id: Mapping[str, Row], batch: str) -> Listing:
    offered = f"Answers: {', '.join(row.options)}" if row.options else ""
    command = f"{_command('answer', batch, row.id)} ANSWER"
    return _listing(row, [_about(row, by_id), row.question or "", offered], command)


def _failure(row: Row, by_id: Mapping[str, Row], batch: str) -> Listing:
    lines = [_about(row, by_id), row.error.message if row.error else ""]
    return _listing(row, lines, _command("show", batch, row.id))


def _invoices(rows: list[Row], by_id: Mapping[str, Row]) -> list[Listing]:
    by_mail: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_mail[row.parent or ""].append(row)
    listings = []
    for parent, attached in by_mail.items():
        mail = by_id.get(parent, attached[0])  # an earlier digest may have told of the mail
        sender = one_line(_result(mail).get("sender", ""))
        listings.append(Listing(_title(mail), sender, lines=[_booking(row) for row in attached]))
    return listings


def _booking(row: Row) -> str:
    result = _result(row)
    what = " ".join(str(result[name]) for name in ("vendor", "invoice_number") if result.get(name))
    amount = " ".join(str(result[name]) for name in ("total", "currency") if result.get(name))
    due = f"due {result['due_date']}" if result.get("due_date") else ""
    kind = "duplicate" if result.get("duplicate_of") else str(result.get("document_type")).replace("_", " ")
    verdict = "Booked" if is_booked(result) else f"Not booked ({kind})"
    return one_line(f"{verdict}: {', '.join(filter(None, (what, amount, due))) or row.source}")


def _command(*words: str) -> str:
    return shlex.join(["queueloop", *words])


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=".html" in name, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string((files("queueloop.config") / "triage" / name).read_text("utf-8"))
