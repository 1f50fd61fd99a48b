import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.issue_dates import find_page_dates
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import load_config
from queueloop.builtin.invoices.payment_terms import find_due_date
from queueloop.documents.read import read_document
from tests.builtin.invoices.harness import InvoiceHarness, invoice

ISSUED = datetime.date(2026, 1, 15)
quick = settings(derandomize=True, max_examples=100, deadline=None)


def due(text, order="dmy", issued=ISSUED):
    layout = Layout(read_document(f"Acorn Supplies Ltd\n\n\n{text}\n".encode()))
    return find_due_date(layout, find_page_dates(layout), order, issued)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Due date: 20 February 2026", "02-20"),
        ("Wir bitten Sie, die Summe bis zum 20.02.2026 zu überweisen.", "02-20"),
        ("Fällig bis: 20.02.2026", "02-20"),
        ("Please make sure that you pay the amount shown above no later than\n20 February 2026.", "02-20"),
        ("Merci de régler cette facture avant le 20/02/2026.", "02-20"),
        ("Gelieve het bedrag vóór 20-02-2026 over te maken.", "02-20"),
        ("Da pagare entro il 20/02/2026", "02-20"),
        ("Pagar até 20/02/2026", "02-20"),
        ("The amount will be collected by Direct Debit on or around 2 Feb 2026.", "02-02"),
        ("Der Betrag wird am 02.02.2026 von Ihrem Konto abgebucht.", "02-02"),
        ("Ce montant sera prélevé le 02/02/2026.", "02-02"),
        ("Direct debit date:     02/02/2026", "02-02"),
        ("Payment is due within 30 days.", "02-14"),
        ("Please pay within thirty (30) days to avoid a late fee.", "02-14"),
        ("Payment due within 14 days of receipt, or interest is charged.", "01-29"),
        ("Terms:      30 days", "02-14"),
        ("Rep        Terms        Via\nJo         Net 45       Road", "03-01"),
        ("Net 30", "02-14"),
        ("2/10 net 30", "02-14"),
        ("Terms: 1/10, n/30", "02-14"),
        ("Terms: Net 30 EOM", "03-02"),
        ("Règlement : 30 jours fin de mois", "02-28"),
        ("45 jours fin de mois le 10", "04-10"),
        ("Paiement à 30 jours, pas d'escompte, pénalités de retard 10 %", "02-14"),
        ("Pagamento: bonifico 60 gg d.f.f.m.", "03-31"),
        ("Forma de pago: transferencia a 30 días", "02-14"),
        ("Betaling binnen veertien dagen na factuurdatum.", "01-29"),
        ("Der Betrag ist innerhalb von zwei Wochen nach Erhalt zu zahlen.", "01-29"),
        ("Betalningsvillkor: 30 dagar netto", "02-14"),
        ("Payable within 5 working days", "01-22"),
        ("Due on receipt", "01-15"),
        ("Zahlbar sofort ohne Abzug", "01-15"),
        ("Payment is due on the 20th of the month following the invoice.", "02-20"),
        ("Terms: end of month following invoice", "02-28"),
        ("Payable by the end of the following month", "02-28"),
        ("Zahlbar bis 25.01.2026 mit 3 % Skonto\nZahlbar bis 14.02.2026 ohne Abzug", "02-14"),
        ("Zahlbar bis 25.01.2026 mit 3 % Skonto, bis 14.02.2026 netto.", "02-14"),
        ("Zahlbar innerhalb 30 Tagen netto, bei Zahlung bis 25.01.2026 3 % Skonto", "02-14"),
        ("Zahlbar in 30 Tagen netto bis 13.02.2026, 2 % Skonto bis 25.01.2026", "02-13"),
        ("10 Tage 2 % Skonto, 30 Tage netto", "02-14"),
        ("2% discount if paid within 10 days. Payment is due in 30 days.", "02-14"),
        ("Terms: Net 30\nDue date: 20 February 2026", "02-20"),
        ("Due date: 20 December 2025\nTerms: Net 30", "02-14"),
        ("Returns within 14 days. Payment within 30 days.", "02-14"),
    ],
)
def test_a_due_date_is_printed_or_follows_from_the_terms(text, day):
    assert str(due(text)) == f"2026-{day}"


@pytest.mark.parametrize(
    "text",
    [
        "Returns are accepted within 30 days with proof of payment.",
        "Refunds are paid within 14 days.",
        "Umtausch innerhalb von 14 Tagen",
        "Toute réclamation doit être faite sous 8 jours après paiement.",
        "This quote is valid until 20 February 2026.",
        "Warranty: 90 days",
        "Invoices not paid within 60 days are subject to interest.",
        "A payment made after 30 days bears interest of 2%.",
        "Please allow 5 working days for your payment to reach us.",
        "Goods are shipped immediately on payment.",
        "Zahlbar innerhalb 10 Tagen mit 2 % Skonto",
        "Terms: 10 days 2%",
        "Paid by card on 20 January 2026",
        "Your next payment will be collected on 15 February 2026.",
        "Car hire 7 days     210.00",
        "Net 30.00",
        "Flour net 25 kg",
        "Due date: 20 December 2025",
    ],
)
def test_other_deadlines_are_no_due_date(text):
    assert due(text) is None


def test_a_due_date_that_reads_two_ways_follows_the_issue_date_or_the_terms():
    assert due("Due date: 03/04/2026", order=None) is None
    assert str(due("Date: 15/01/2026\nDue date: 03/04/2026", order=None)) == "2026-04-03"
    assert str(due("Terms: 48 days\nDue date: 03/04/2026", order=None)) == "2026-03-04"


def test_terms_count_from_a_corrected_issue_date():
    case = InvoiceHarness().read(invoice(foot="Payment within 10 days"))

    assert case.result["due_date"] == "2026-01-25"
    assert case.correct("issue_date", "2026-02-01").result["due_date"] == "2026-02-11"


@quick
@given(st.dates(datetime.date(2000, 1, 1), datetime.date(2050, 1, 1)), st.integers(0, 180))
def test_any_number_of_days_is_counted(issued, days):
    assert due(f"Payable within {days} days", issued=issued) == issued + datetime.timedelta(days)


WORDS = [listed.split(",")[0] for listed in load_config("terms").values()]


@quick
@given(st.lists(st.sampled_from([*WORDS, "0", "31", "999", "2/10", ",", ".", "\n", "   ", "01.01.2026"])))
def test_no_wording_gives_a_date_before_the_issue(parts):
    assert (due(" ".join(parts)) or ISSUED) >= ISSUED
