"""Facts refuse a model's value. The rules' opinions are shown to it once, and then the user is asked."""

import pytest

from tests.builtin.invoices.harness import UNLABELLED, InvoiceHarness, invoice
from tests.support.model_server import submit

DISPUTED = invoice(foot="Delivered: 9 January 2026\nOur ref: Q-88\nAgent: Tern Brokers Ltd")


@pytest.mark.parametrize(
    ("field", "value", "read"),
    [
        ("total", "100.00", "119.00"),
        ("total", "19.00", "119.00"),
        ("vendor", "Tern Brokers Ltd", "Acorn Supplies Ltd"),
        ("invoice_number", "Q-88", "A-1001"),
        ("issue_date", "2026-01-09", "2026-01-15"),
        ("currency", "USD", "EUR"),
        ("document_type", "void", "invoice"),
    ],
)
def test_a_value_that_the_rules_rank_lower_is_an_opinion_with_the_models_value_first(field, value, read):
    (finding,) = InvoiceHarness().read(DISPUTED).submit(**{field: value}).verdict.findings

    assert finding.once
    assert list(finding.question.options[:2]) == [value, read]


@pytest.mark.parametrize(
    ("field", "value"),
    [("total", "777.00"), ("vendor", "Nobody Inc"), ("invoice_number", "Z-9"), ("issue_date", "2026-06-01")],
)
def test_a_value_that_is_not_on_the_page_is_refused_and_not_offered(field, value):
    (finding,) = InvoiceHarness().read(DISPUTED).submit(**{field: value}).verdict.findings

    assert not finding.once
    assert value not in finding.question.options


def test_a_model_cannot_swap_net_and_tax_or_invent_lines_or_a_payment():
    case = InvoiceHarness().read(invoice(foot="Due date: 14 February 2026"))
    lines = [{"description": "Gold bars", "amount": "100.00"}]

    assert case.submit(net="19.00", tax="100.00", amount_due="0", lines=lines).result == case.result
    assert case.submit(due_date="2026-01-15").asked == ["due_date"]


def test_a_models_vendor_cannot_turn_a_purchase_into_a_sale():
    harness = InvoiceHarness()
    *_, last = [harness.read(invoice(vendor=name)) for name in ("Alder Ltd", "Birch Ltd", "Cedar Ltd")]

    swapped = last.submit(vendor="Beacon Works GmbH")

    assert (swapped.result["document_type"], swapped.asked) == ("invoice", ["vendor"])


def test_a_model_settles_what_the_rules_leave_open():
    unclear = InvoiceHarness().read(invoice(total="169.00").replace("Total ", "Dyledion     €50.00\nTotal "))
    letter = InvoiceHarness().read(UNLABELLED.format(number=3))

    assert unclear.asked == ["total"]
    assert unclear.submit(total="119.00").questions == unclear.submit(total="169.00").questions == []
    assert letter.submit(vendor="Marlowe Cleaning").questions == []


@pytest.mark.parametrize(("second", "status"), [("100.00", "needs_review"), ("119.00", "completed")])
def test_a_disagreement_costs_two_calls(rig, second, status):
    totals = iter(["100.00", second])
    source = rig.files.write("in/a.txt", invoice())

    row = rig.one(
        lambda _: submit({"total": next(totals)}), source=source, extends="invoices", memory=rig.batch
    )

    assert (row.status, row.result["total"], len(rig.model.calls)) == (status, second, 2)
    assert "points to 119.00" in str(rig.model.calls[1].body["messages"][-1])
    assert list(row.options[:2]) == ([] if status == "completed" else ["100.00", "119.00"])
