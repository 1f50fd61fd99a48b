"""The books of docs/month-end.md. The right figures are worked out from examples/make_books.py."""

import re
from collections import Counter
from decimal import Decimal

from queueloop.builtin.books.bank import Bank, StoredStatement
from queueloop.builtin.statements.read import read_statement_files
from queueloop.builtin.statements.schema import StatementOptions
from queueloop.core.job_api import Answer, Question
from queueloop.core.results import Row
from tests.builtin.books.harness import period_of
from tests.builtin.invoices.harness import InvoiceHarness
from tests.support.project import REPOSITORY

BOOKS = REPOSITORY / "examples" / "books"
PAGE = (REPOSITORY / "docs" / "month-end.md").read_text("utf-8")
ANSWERS = dict(re.findall(r'^queueloop (?:answer|payment) pottery (\S+) "?(.+?)"?$', PAGE, re.MULTILINE))
NET_AND_VAT = {
    ("2026-09", "GBP", "standard"): ("1170.00", "234.00"),  # 45 + 400 + 120 + 65 + 540, as corrected
    ("2026-09", "GBP", "zero_rated"): ("85.00", "0"),
    ("2026-09", "GBP", "reverse_charge"): ("150.00", "0"),
    ("2026-10", "GBP", "standard"): ("715.00", "143.00"),  # 47.50 + 250 + 320 + 97.50, which came late
    ("2026-10", "EUR", "foreign"): ("290.40", "0"),
    ("2026-10", "USD", "no_vat"): ("48.00", "0"),
    ("2026-11", "GBP", "standard"): ("781.00", "156.20"),  # 46 - 50 + 750 + 35, with the taxi
    ("2026-11", "GBP", "no_vat"): ("86.50", "0"),
}


def rows():
    harness = InvoiceHarness(str(BOOKS / "job.yaml"))
    for path in sorted(BOOKS.glob("*/*.pdf")):
        case = harness.read(path.read_bytes())
        if case.questions:
            case = case.answer(ANSWERS[path.name])
        assert case.asked == []
        yield Row(case.item.id, path.name, "completed", case.result)


def bank_beside(documents):
    files = [(path.name, path.read_bytes()) for path in sorted((BOOKS / "bank").iterdir())]
    statements = read_statement_files(files, StatementOptions())
    assert [list(one.warnings) for one in statements] == [[], [], []]
    stored = [
        StoredStatement(key=one.name, batch="march", added=order, statement=one)
        for order, one in enumerate(statements)
    ]
    texts = ANSWERS | {"59822dcb04a3": "glimmerpane.pdf"}  # the page gives this option by its number
    return Bank(documents, stored, {name: Answer(Question(""), text) for name, text in texts.items()})


def test_the_three_months_come_to_the_right_figures():
    period = period_of(list(rows()), country="GB")
    bank = bank_beside(period.documents)

    sums = {}
    for document in period.bills:
        for part in document.vat:
            key = (document.month, document.values.currency, part.treatment)
            net, vat = sums.get(key, (0, 0))
            sums[key] = (net + part.net, vat + part.tax)
    assert sums == {key: tuple(map(Decimal, figures)) for key, figures in NET_AND_VAT.items()}
    assert [(one.row.source, one.unpaid) for one in period.unpaid] == [("quillon.pdf", 900)]
    assert {one.values.currency: one.in_bank for one in period.bills if one.values.currency != "GBP"} == {
        "USD": ("GBP", Decimal("36.41")),
        "EUR": ("GBP", Decimal("251.78")),
    }
    matches = bank.matches.values()
    assert Counter(one.status for one in matches) == {"matched": 13, "ignored": 9, "no_document": 1}
    assert [one.transaction.party for one in matches if one.status == "no_document"] == [
        "WICKENHOLT HARDWARE"
    ]
