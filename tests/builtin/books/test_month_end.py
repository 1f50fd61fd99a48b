"""The books end to end: files, answers, exports and the bank, through the command line."""

import csv
import json
from decimal import Decimal

from openpyxl import load_workbook

from queueloop.api import manage, questions
from queueloop.settings import Settings
from queueloop.tracker.session import open_session
from tests.builtin.invoices.harness import invoice

RUN = (
    "run",
    "invoices",
    "in",
    "--name",
    "b",
    "--out",
    "out",
    "--model",
    "none",
    "--set",
    "categories=[general]",
)


def bill(number, day, net=100, **more):
    text = invoice(number=number, date=f"{day} 2026", total=f"{net * 1.19:.2f}", **more)
    return (
        text.replace("100.00", f"{net:.2f}")
        .replace("50.00", f"{net / 2:.2f}")
        .replace("€19.00", f"€{net * 0.19:.2f}")
    )


def table(project, path):
    with (project.folder / path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def bills(project, out):
    return [(line["*InvoiceNumber"], line["*UnitAmount"]) for line in table(project, f"{out}/bills.csv")]


def changes(project, out):
    lines = table(project, f"{out}/changes.csv")
    return [tuple(line[name] for name in ("change", "number", "field", "old", "new")) for line in lines]


def by_source(project, out="out"):
    return {row["source"]: row for row in project.results(out)}


def test_files_come_and_go_and_each_bill_is_handed_over_once(project):
    project.write("in/bill.txt", bill("A-1", "15 January"))
    project.write("in/other.txt", bill("A-2", "20 January", 200))
    project.cli(*RUN)
    project.cli("correct", "b", "other.txt", "order_number=PO-7")
    assert (
        "export 1, with 2 bills" in project.cli("export", "b", "--month", "2026-01", "--out", "first").stdout
    )

    project.write("in/bill.txt", bill("A-3", "25 January", 300))
    project.write("in/other.txt", bill("A-2", "20 January", 200, foot="Downloaded on a later day"))
    project.write("in/copy.txt", bill("A-1", "15 January", foot="Copy"))
    done = project.cli(*RUN, "--set", "currency=EUR", "--redo-outdated")

    rows = project.results()
    assert sorted(row["source"] for row in rows) == ["bill.txt", "bill.txt", "copy.txt", "other.txt"]
    assert by_source(project)["other.txt"]["result"]["order_number"] == "PO-7"
    assert "Late for a month that has been exported" in done.stdout
    project.cli("answer", "b", "copy.txt", "duplicate")
    (original,) = (row for row in rows if (row["source"], row["result"]["total"]) == ("bill.txt", "119.00"))
    project.cli("dismiss", "b", original["id"])
    project.cli("dismiss", "b", "other.txt")
    assert by_source(project)["copy.txt"]["result"]["duplicate_of"] is None
    project.cli("export", "b", "--new", "--out", "second")
    assert bills(project, "second") == [("A-3", "357.00")]
    assert changes(project, "second") == [("withdrawn", "A-2", "total", "238.00", "0.00")]
    assert "Nothing has been" in project.cli("export", "b", "--new", "--out", "third").stdout

    project.cli("export", "b", "--again", "1", "--out", "again")
    assert (project.folder / "again/bills.csv").read_bytes() == (
        project.folder / "first/bills.csv"
    ).read_bytes()
    project.cli("unanswer", "b", original["id"])
    project.cli("unanswer", "b", "copy.txt")
    assert by_source(project)["copy.txt"]["question"] == "Is this a duplicate of bill.txt?"


def test_taking_a_correction_back_undoes_what_it_taught(project):
    project.write("in/a.txt", bill("A-1", "15 January"))
    project.cli(*RUN)
    project.cli("correct", "b", "a.txt", "vendor=Acorn Trading Ltd", "currency=CHF")
    project.write("in/b.txt", bill("A-2", "15 February"))
    project.cli(*RUN)
    assert {row["result"]["vendor"] for row in project.results()} == {"Acorn Trading Ltd"}

    assert "currency=CHF" in project.cli("unanswer", "b", "a.txt").stdout

    values = {
        (row["status"], row["result"]["vendor"], row["result"]["currency"]) for row in project.results()
    }
    assert values == {("completed", "Acorn Supplies Ltd", "EUR")}
    assert "no answer" in project.cli("unanswer", "b", "a.txt", expect=2).stderr


STATEMENT = """\
Date,Payee,Reference,Amount,Currency
2026-01-28,ACORN SUPPLIES,A-1001,-119.00,EUR
2026-01-29,ACORN SUPPLIES,A-1002,-283.00,EUR
2026-01-29,ZEPHYR TRADING,Z-77001,-476.00,EUR
2026-01-30,J MILLER,,-146.37,EUR
2026-01-30,TAX OFFICE,WAGES JAN,-900.00,EUR
2026-02-27,TAX OFFICE,WAGES FEB,-910.00,EUR
"""


def test_the_bank_settles_doubts_raises_them_and_remembers_answers(project):
    def matches():
        lines = (project.folder / "bank/matches.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def outcome():
        return [(one["status"], *one["documents"]) for one in matches()]

    project.write("in/a.txt", bill("A-1001", "15 January"))
    project.write("in/near.txt", bill("A-1002", "16 January", 200))
    project.write(
        "in/z.txt", bill("Z-77001", "17 January", 400, vendor="Zephyr Trading Ltd").replace("€", "")
    )
    project.write("in/q.txt", bill("Q-5001", "25 January", 123, vendor="Quince Repairs Ltd"))
    project.write("jan.csv", STATEMENT)
    project.cli(*RUN)
    assert by_source(project)["z.txt"]["status"] == "needs_review"

    project.cli("match", "b", "jan.csv", "--out", "bank")

    rows = by_source(project)
    assert (rows["z.txt"]["status"], rows["z.txt"]["result"]["currency"]) == ("completed", "EUR")
    assert (rows["near.txt"]["status"], rows["near.txt"]["options"]) == ("needs_review", ["238.00", "283.00"])
    assert outcome() == [
        ("matched", "a.txt"),
        ("needs_review",),
        ("matched", "z.txt"),
        ("needs_review",),
        *[("no_document",)] * 2,
    ]
    doubted, wages = matches()[3]["id"], matches()[4]["id"]
    project.cli("review", "b", input="238.00\n1\n")
    project.cli("payment", "b", wages, "this payee needs no document")
    project.cli("match", "b", "jan.csv", "jan.csv", "--out", "bank")
    assert outcome()[1:] == [
        ("matched", "near.txt"),
        ("matched", "z.txt"),
        ("matched", "q.txt"),
        *[("ignored",)] * 2,
    ]
    assert len(list(load_workbook(project.folder / "bank/documents.xlsx")["Paid"].values)) == 1 + 4

    project.cli("unanswer", "b", doubted)
    assert outcome()[3] == ("needs_review",)
    project.cli("match", "b", "--forget", "jan.csv", "--out", "bank")
    assert (matches(), by_source(project)["z.txt"]["status"]) == ([], "needs_review")
    assert {wages, doubted} & {row["id"] for row in project.results()} == {wages}


def test_an_export_checks_a_correction_that_no_worker_has_taken(project):
    project.write("in/a.txt", bill("A-1", "15 January"))
    project.cli(*RUN)
    with open_session(Settings(home=project.home)) as session:
        questions.correct(session, "b", "a.txt", {"total": "120.00"})
        manage.pause(session, "b")
        assert "must be checked first" in project.cli("export", "b", "--out", "new", expect=2).stderr
        manage.resume(session, "b")

        project.cli("export", "b", "--out", "new")

    assert sum(Decimal(amount) for _, amount in bills(project, "new")) == 120
