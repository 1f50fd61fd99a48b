"""Books worked out in this process, from results as the reader gives them."""

from collections import Counter
from types import SimpleNamespace

from queueloop.api.books import ExportRequest
from queueloop.builtin.books.bank import Bank, StoredStatement
from queueloop.builtin.books.bills import Firm
from queueloop.builtin.books.documents import Reading, values_of
from queueloop.builtin.books.handover import compare, handed_over
from queueloop.builtin.books.ledger import work_out
from queueloop.builtin.books.period import Period
from queueloop.builtin.invoices.bill_options import BillOptions
from queueloop.builtin.invoices.entries import Entry, decisions_in
from queueloop.builtin.invoices.schema import Original
from queueloop.builtin.statements.schema import Statement
from queueloop.core.job_api import Question
from queueloop.core.results import Export, Row, Summary

RESULT = {
    "document_type": "invoice",
    "vendor": "Birch & Sons",
    "issue_date": "2026-03-04",
    "currency": "EUR",
    "net": "100.00",
    "tax": "19.00",
    "total": "119.00",
    "category": "office",
}


def row(name, status="completed", **values):
    """Each has a number of its own, unless it is given one."""
    own = {"invoice_number": f"N-{name}", "as_read": name}
    return Row(f"id-{name}", f"{name}.pdf", status, RESULT | own | values)


def reading(one, answers=(), batch="march", digest=None):
    item = Original(batch=batch, id=one.id, source=one.source)
    entry = Entry(item, digest or f"{batch} {one.id}", values_of(one.result or {}), decisions_in(answers))
    asked = [Question(each.text, each.options, each.field) for each in one.questions]
    return Reading(one, entry, bool(one.result), asked)


def period_of(
    readings, *, batch="march", records=(), request=None, paid=(), answers=None, memory=None, **options
):
    bill_options = BillOptions.model_validate(options)
    firm = Firm(bill_options, bill_options.country or None, (memory or {}).get)
    documents = work_out(
        [one if isinstance(one, Reading) else reading(one) for one in readings], lambda _: firm.country
    )
    statement = StoredStatement(
        key="k", batch=batch, added=0, statement=Statement("bank.csv", "", tuple(paid))
    )
    return Period(
        batch,
        [one for one in documents if one.entry.item.batch == batch],
        compare(documents, handed_over(records), batch, lambda _: firm),
        Bank(documents, [statement] if paid else [], answers or {}),
        [record for record in records if record.batch == batch],
        request=request or ExportRequest(),
    )


def export_of(out, rows, **how):
    period = period_of(rows, **how)
    counts = Counter(one.row.status for one in period.documents)
    by_status = (counts[status] for status in ("completed", "failed", "needs_review", "pending", "running"))
    summary = Summary("march", len(rows), *by_status, 0.0, 0, None, None, 0, False)
    shown = [one.row for one in period.documents if period.holds(one)]
    return Export(out, summary, {}, lambda: iter(shown), SimpleNamespace(period=period))
