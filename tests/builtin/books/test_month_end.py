"""The books end to end: files, answers, exports and the bank, through a real worker."""

import csv
import json
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from queueloop.api import manage, questions
from queueloop.api.books import ExportRequest
from queueloop.api.handover import export_on_request
from queueloop.api.unanswering import unanswer
from queueloop.core.progress import Watcher
from queueloop.errors import UsageError
from queueloop.export.destinations import Destination
from tests.builtin.invoices.harness import invoice


def run(rig, redo=False, **options):
    settings, options = (
        {"model": "none", "base_url": None, "price": None},
        {"categories": ["general"]} | options,
    )
    rig.start(
        None,
        source=rig.files.folder / "in",
        settings=settings,
        redo=redo,
        extends="invoices",
        options=options,
    )
    return rig.wait()


def cli(rig, command, *args, **how):
    return rig.files.cli(command, rig.batch, *args, QUEUELOOP_HOME=str(rig.session.settings.home), **how)


def export(rig, out, **request):
    destination = Destination(rig.files.folder / out)
    return export_on_request(rig.session, rig.batch, destination, ExportRequest(**request), Watcher())


def bill(number, day, net=100, **more):
    text = invoice(number=number, date=f"{day} 2026", total=f"{net * 1.19:.2f}", **more)
    return (
        text.replace("100.00", f"{net:.2f}")
        .replace("50.00", f"{net / 2:.2f}")
        .replace("€19.00", f"€{net * 0.19:.2f}")
    )


def table(rig, path, *columns):
    with (rig.files.folder / path).open(encoding="utf-8", newline="") as file:
        return [tuple(line[name] for name in columns) for line in csv.DictReader(file)]


def bills(rig, out):
    return table(rig, f"{out}/bills.csv", "*InvoiceNumber", "*UnitAmount")


def by_source(rig):
    return {row.source: row for row in rig.wait()}


def test_files_come_and_go_and_each_bill_is_handed_over_once(rig):
    books = rig.session, rig.batch
    rig.files.write("in/bill.txt", bill("A-1", "15 January"))
    rig.files.write("in/other.txt", bill("A-2", "20 January", 200))
    original, _ = run(rig)
    questions.correct(*books, "other.txt", {"order_number": "PO-7"})
    assert "export 1, with 2 bills" in cli(rig, "export", "--month", "2026-1", "--out", "first").stdout

    rig.files.write("in/bill.txt", bill("A-3", "25 January", 300))
    rig.files.write("in/other.txt", bill("A-2", "20 January", 200, foot="Downloaded on a later day"))
    rig.files.write("in/copy.txt", bill("A-1", "15 January", foot="Copy"))
    rows = run(rig, redo=True, currency="EUR")

    assert sorted(row.source for row in rows) == ["bill.txt", "bill.txt", "copy.txt", "other.txt"]
    assert by_source(rig)["other.txt"].result["order_number"] == "PO-7"
    questions.answer(*books, "copy.txt", "duplicate")
    for item in (original.id, "other.txt"):
        manage.dismiss(*books, item)
    assert (
        "late for a month that was exported before: bill.txt"
        in export(rig, "second", only_new=True).notices[-1]
    )
    assert by_source(rig)["copy.txt"].result["duplicate_of"] is None
    assert bills(rig, "second") == [("A-3", "357.00")]
    changes = table(rig, "second/changes.csv", "change", "number", "field", "old", "new")
    assert changes == [("withdrawn", "A-2", "total", "238.00", "0.00")]
    assert export(rig, "third", only_new=True, month="2026-01").files == []

    rig.files.write("second/changes.csv", "ticked off")
    with pytest.raises(UsageError, match=r"changes\.csv"):
        export(rig, "second")
    assert bills(rig, "second") == [("A-3", "357.00")]

    cli(rig, "export", "--again", "1", "--out", "again")
    again, first = ((rig.files.folder / out / "bills.csv").read_bytes() for out in ("again", "first"))
    assert again == first
    for item in (original.id, "copy.txt"):
        unanswer(*books, item)
        rig.wait()
    assert by_source(rig)["copy.txt"].question == "Is this a duplicate of bill.txt?"


def test_taking_a_correction_back_undoes_what_it_taught(rig):
    rig.files.write("in/a.txt", bill("A-1", "15 January"))
    run(rig)
    questions.correct(rig.session, rig.batch, "a.txt", {"vendor": "Acorn Trading Ltd", "currency": "CHF"})
    rig.wait()
    rig.files.write("in/b.txt", bill("A-2", "15 February"))
    assert {row.result["vendor"] for row in run(rig)} == {"Acorn Trading Ltd"}

    assert "currency=CHF" in cli(rig, "unanswer", "a.txt").stdout

    values = {(row.status, row.result["vendor"], row.result["currency"]) for row in rig.rows}
    assert values == {("completed", "Acorn Supplies Ltd", "EUR")}
    with pytest.raises(UsageError, match="no answer"):
        unanswer(rig.session, rig.batch, "a.txt")


def test_an_export_waits_for_a_correction_and_is_refused_while_that_cannot_be_checked(rig):
    books = rig.session, rig.batch
    rig.files.write("in/a.txt", bill("A-1", "15 January"))
    run(rig)
    manage.pause(*books)
    questions.correct(*books, "a.txt", {"total": "120.00"})
    with pytest.raises(UsageError, match=r"must be checked first\. It was paused"):
        export(rig, "new")
    manage.resume(*books)

    export(rig, "new")

    assert sum(Decimal(amount) for _, amount in bills(rig, "new")) == 120


STATEMENT = """\
Date,Payee,Reference,Amount,Currency
2026-01-28,ACORN SUPPLIES,A-1001,-119.00,EUR
2026-01-29,ACORN SUPPLIES,A-1002,-283.00,EUR
2026-01-29,ZEPHYR TRADING,Z-77001,-476.00,EUR
2026-01-30,J MILLER,,-146.37,EUR
2026-01-30,TAX OFFICE,WAGES JAN,-900.00,EUR
2026-02-27,TAX OFFICE,WAGES FEB,-910.00,EUR
"""


def test_the_bank_settles_doubts_raises_them_and_remembers_answers(rig):
    def matches():
        lines = (rig.files.folder / "bank/matches.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def outcome():
        return [(one["status"], *one["documents"]) for one in matches()]

    write = rig.files.write
    write("in/a.txt", bill("A-1001", "15 January"))
    write("in/near.txt", bill("A-1002", "16 January", 200))
    write("in/z.txt", bill("Z-77001", "17 January", 400, vendor="Zephyr Trading Ltd").replace("€", ""))
    write("in/q.txt", bill("Q-5001", "25 January", 123, vendor="Quince Repairs Ltd"))
    write("jan.csv", STATEMENT)
    run(rig)
    assert by_source(rig)["z.txt"].status == "needs_review"

    cli(rig, "match", "jan.csv", "jan.csv", "--out", "bank")

    rows = by_source(rig)
    assert (rows["z.txt"].status, rows["z.txt"].result["currency"]) == ("completed", "EUR")
    assert (rows["near.txt"].status, rows["near.txt"].options) == ("needs_review", ["238.00", "283.00"])
    asked, missing = ("needs_review",), ("no_document",)
    assert outcome() == [("matched", "a.txt"), asked, ("matched", "z.txt"), asked, missing, missing]
    doubted, wages = matches()[3]["id"], matches()[4]["id"]
    questions.answer(rig.session, rig.batch, "near.txt", "238.00")
    questions.answer(rig.session, rig.batch, doubted, "1")
    cli(rig, "payment", wages, "this payee needs no document")
    paid = [("matched", f"{name}.txt") for name in ("a", "near", "z", "q")]
    assert outcome() == [*paid, ("ignored",), ("ignored",)]
    assert len(list(load_workbook(rig.files.folder / "bank/documents.xlsx")["Paid"].values)) == 1 + 4

    unanswer(rig.session, rig.batch, doubted)
    assert {row.id: row.status for row in rig.wait()}[doubted] == "needs_review"
    cli(rig, "match", "--forget", "jan.csv", "--out", "bank")
    assert (matches(), by_source(rig)["z.txt"].status) == ([], "needs_review")
    assert {wages, doubted} & {row.id for row in rig.rows} == {wages}
