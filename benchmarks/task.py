"""The work that every benchmark does: support tickets, each with one right result."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

INSTRUCTIONS = "Give the support ticket's number, and the team that should handle it."
# 300 tokens, at four bytes each.
LONG_INSTRUCTIONS = """\
You sort the support tickets of a company that sells reporting software by subscription. Read the ticket, \
and give its number and the one team that should handle it.

billing: charges, refunds, invoices, tax details, failed or doubled payments, and changes of card or \
billing address. A customer who wants to cancel and get money back belongs here too.

tech: crashes, error messages, slow pages, lost data, trouble with signing in, and questions on the API or \
on integrations. A fault belongs here even if the customer asks for compensation, unless it has already \
been mended.

sales: quotes, upgrades, more seats, yearly plans, discounts, trials, and the security questionnaires of a \
company that is thinking of buying.

If a ticket raises several matters, choose the team for the one that stops the customer from working, or \
else for the first. Judge by what the customer needs, not by the team that they address or by how angry \
they sound. Ignore signatures, quoted earlier mails and legal footers. Tickets may be in any language. Copy \
the number exactly as it stands at the start of the ticket, and never take an order or invoice number for \
it. Do not write to the customer or give any reasons.\
"""
_COMPLAINTS = {
    "billing": "I was charged twice for last month's subscription, and would like one payment refunded.",
    "tech": "The app has closed as soon as I open a report, ever since I installed Tuesday's update.",
    "sales": "We are forty people now, and would like a quote for moving the office to a yearly plan.",
}
TEAMS = list(_COMPLAINTS)
SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {"number": {"type": "integer"}, "team": {"type": "string", "enum": TEAMS}},
    "required": ["number", "team"],
}
TICKET = re.compile(rb"Ticket (\d+):")


def ticket(number: int) -> str:
    return f"Ticket {number}: {_COMPLAINTS[TEAMS[number % len(TEAMS)]]}"


def right_result(number: int) -> dict[str, Any]:
    return {"number": number, "team": TEAMS[number % len(TEAMS)]}


def write_job(folder: Path, instructions: str, checked: bool) -> Path:
    """queueloop's job file. A checked one has a Pydantic output and a check."""
    job = {"instructions": instructions, "input": "{{ text }}", "output": SCHEMA}
    if checked:
        shutil.copy(Path(__file__).parent / "clients" / "routing.py", folder)
        job |= {"output": "routing:Routing", "checks": ["routing:check_number"]}
    path = folder / "job.yaml"
    path.write_text(json.dumps(job))
    return path


def write_tickets(folder: Path, rows: int) -> Path:
    """They are numbered from 1."""
    tickets = folder / "tickets.jsonl"
    with tickets.open("w") as file:
        file.writelines(json.dumps({"text": ticket(number)}) + "\n" for number in range(1, rows + 1))
    return tickets


def verify(results: Iterable[tuple[int, Any]], rows: int) -> None:
    """Raises unless each ticket has exactly one result, and it is the right one."""
    seen = set()
    for number, result in results:
        if number in seen or result != right_result(number):
            raise ValueError(f"Ticket {number} has a wrong or a second result: {result!r}")
        seen.add(number)
    if missing := set(range(1, rows + 1)) - seen:
        raise ValueError(f"{len(missing)} of {rows} tickets have no result, such as {min(missing)}")
