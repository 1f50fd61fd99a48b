"""The month-end job's code: who reads which file, the sums, and the report."""

import re
from collections import defaultdict
from decimal import Decimal

from pydantic import BaseModel, Field

from queueloop import Proposal

BY_CODE = {"readOnly": True}
BOOKED = ("invoice", "receipt", "credit_note")
SPECIALISTS = {"mail": "triage", "image": "receipts"}


class Report(BaseModel):
    summary: str
    spent: dict[str, str] = Field(json_schema_extra=BY_CODE)  # by currency
    documents: list[dict] = Field(json_schema_extra=BY_CODE)
    needs_reply: list[str] = Field(json_schema_extra=BY_CODE)
    not_counted: list[str] = Field(json_schema_extra=BY_CODE)


def plan(item):
    return [
        {"specialist": SPECIALISTS.get(part.format, "invoices"), "parts": [part.number]}
        for part in item.parts
    ]


def figures(item):
    spent, documents, needs_reply = defaultdict(Decimal), [], []
    not_counted = [f"{name}: left out" for name in item.gathered["left_out"]]
    for task in item.gathered["tasks"]:
        name, result = task["source"].removeprefix(f"{item.source}/"), task["result"] or {}
        if task["job"] == "triage" and result.get("needs_reply"):
            needs_reply.append(name)
        if task["status"] != "completed":
            not_counted.append(f"{name}: {task['error'] or task['question']}")
        elif result.get("duplicate_of"):
            not_counted.append(f"{name}: a duplicate of {result['duplicate_of']}")
        elif result.get("document_type") in BOOKED:
            spent[result["currency"] or "unknown"] += Decimal(result["total"])
            documents.append(
                {"source": name} | {key: result[key] for key in ("issue_date", "vendor", "total", "currency")}
            )
        elif task["job"] != "triage":
            not_counted.append(f"{name}: it is no invoice, receipt or credit note")
    return {
        "spent": {currency: f"{total:f}" for currency, total in sorted(spent.items())},
        "documents": sorted(documents, key=lambda document: document["issue_date"] or ""),
        "needs_reply": needs_reply,
        "not_counted": not_counted,
    }


def propose(item):
    """A plain summary, which a named model may improve on."""
    known = figures(item)
    spent = " and ".join(f"{total} {currency}" for currency, total in known["spent"].items()) or "nothing"
    summary = (
        f"Spent {spent}. Documents: {len(known['documents'])}. Mails to answer: {len(known['needs_reply'])}."
    )
    return Proposal({"summary": summary}, corroborated=True)


def refine(result, item):
    return result | figures(item)


def check_summary(result):
    known = {*result["spent"].values(), *(document["total"] for document in result["documents"])}
    for amount in re.findall(r"\d[\d,]*\.\d\d\b", result["summary"]):
        if amount.replace(",", "") not in {total.lstrip("-") for total in known}:
            yield f"{amount} is neither a document's total nor one of the sums: {result['spent']}."


def write_report(export):
    lines = []
    for row in export.rows():
        lines += [f"{row.source}: {row.status.replace('_', ' ')}", ""]
        if report := row.result:
            documents = [
                "{issue_date}  {total:>10} {currency}  {vendor} ({source})".format(**each)
                for each in report["documents"]
            ]
            sections = {
                "Spent": [f"{total} {currency}" for currency, total in report["spent"].items()],
                "Documents": documents,
                "Needs a reply": report["needs_reply"],
                "Not counted": report["not_counted"],
            }
            lines += [report["summary"], ""]
            for title, entries in sections.items():
                lines += [title, *(f"  {entry}" for entry in entries), ""] if entries else []
    path = export.out / "month-end.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path
