"""Counting each transaction of overlapping statements once."""

import datetime
import re
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.statements.overlap import distinct_transactions
from queueloop.builtin.statements.schema import Statement, Transaction
from tests.builtin.statements.bank_files import OTHER, OWN


def paid(day, amount, party="", **more):
    return Transaction(datetime.date(2026, 10, day), -Decimal(amount), party=party, **more)


def of(*transactions, account="", name="a"):
    return Statement(name, account, transactions)


def count(*statements):
    return len(distinct_transactions(statements))


def ids(*statements):
    return {
        each.id: (each.transaction.date, each.transaction.amount)
        for each in distinct_transactions(statements)
    }


COFFEE, BUS, LUNCH = paid(10, "3.20", "Cafe Lumen"), paid(10, 2, "City Bus"), paid(10, 9, "Deli")
RENT, PHONE = paid(1, 900, "Lind Estates"), paid(20, 30, "Telefonia")


def test_equal_payments_count_twice_and_the_same_file_once():
    statement = of(RENT, COFFEE, COFFEE, PHONE)
    listed = distinct_transactions([statement, statement])
    assert [each.transaction for each in listed] == [RENT, COFFEE, COFFEE, PHONE]
    assert len({each.id for each in listed if re.fullmatch(r"[0-9a-f]{12}", each.id)}) == 4


@pytest.mark.parametrize("days_later", [0, 2])
def test_two_formats_count_once_and_the_richer_record_stays_under_the_first_id(days_later):
    table = of(
        paid(1, 900, "SO LIND ESTAT"), paid(10, "3.2", "CARD CAFELUMEN YORK"), paid(20, 30, "DD TELEFONIA")
    )
    rich = [replace(each, currency="GBP", party_account=OTHER) for each in (RENT, COFFEE, PHONE)]
    rich[1] = replace(rich[1], date=datetime.date(2026, 10, 10 + days_later))
    listed = distinct_transactions([table, of(*rich, account=OWN, name="b")])
    assert [(each.statements[1:], each.transaction) for each in listed] == [(("b",), each) for each in rich]
    assert [each.id for each in listed] == list(ids(table))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (OWN, OTHER, 2),
        (OWN, "DE89 3704 0044 0532 0130 00", 1),
        (OWN, "37040044/532013000", 1),
        (OTHER, "60-16-13 31926819", 1),
        ("601613 31926819", "601613 31926820", 2),
        ("4000123412349876", "XXXX-XXXX-XXXX-9876", 1),
        ("Current", "Savings", 2),
    ],
)
def test_an_account_is_known_however_it_is_written(one, other, expected):
    assert count(of(COFFEE, account=one), of(COFFEE, account=other)) == expected


def test_unnamed_accounts_are_told_apart_by_their_other_rows():
    assert count(of(RENT, COFFEE, PHONE), of(paid(2, 5, "Kiosk"), COFFEE, paid(15, 8, "Garage"))) == 6
    assert count(of(paid(10, 5, "Card payment to Kiosk")), of(paid(10, 5, "Card payment to Garage"))) == 2
    assert count(of(replace(COFFEE, currency="EUR")), of(replace(COFFEE, currency="USD"))) == 2


@pytest.mark.parametrize(
    ("ending", "beginning", "on_the_day"),
    [
        ([COFFEE], [COFFEE, COFFEE], 2),
        ([BUS, COFFEE], [COFFEE, LUNCH], 3),
        ([COFFEE, BUS], [LUNCH, COFFEE], 4),
        ([COFFEE, BUS], [COFFEE, LUNCH], 4),
        ([COFFEE], [paid(10, "3.20", "Kiosk")], 2),
        ([COFFEE, BUS], [BUS, paid(10, "3.20", "Kiosk")], 3),
        ([replace(COFFEE, bank_id="7")], [replace(COFFEE, bank_id="8")], 2),
        ([replace(COFFEE, bank_id="7"), BUS], [replace(COFFEE, bank_id="7"), LUNCH], 3),
        ([paid(10, 5, "Lind", reference="Unit 1")], [paid(10, 5, "Lind", reference="Unit 2")], 2),
    ],
)
@pytest.mark.parametrize("account", ["", OWN])
def test_a_day_cut_in_two_goes_by_ids_and_neighbours(ending, beginning, on_the_day, account):
    earlier, later = of(RENT, *ending, account=account), of(*beginning, PHONE, account=account)
    assert count(earlier, later) == count(later, earlier) == on_the_day + 2


def test_ids_that_change_with_each_download_do_not_make_new_transactions():
    def download(prefix):
        return of(
            *(replace(each, bank_id=f"{prefix}{each.amount}") for each in (RENT, COFFEE, PHONE)), account=OWN
        )

    assert count(download("a"), download("b")) == 3


def test_a_daily_payment_is_not_merged_across_adjoining_statements():
    assert (
        count(of(RENT, COFFEE, account=OWN), of(paid(11, "3.20", "CAFE LUMEN YORK"), PHONE, account=OWN)) == 4
    )


@pytest.mark.parametrize("notified", [(paid(10, 11, details=(BUS, LUNCH)),), (BUS, LUNCH)])
def test_a_notification_details_a_collective_entry(notified):
    statement, notification = of(RENT, paid(10, 11), PHONE, account=OWN), of(*notified, account=OWN)
    listed = distinct_transactions([statement, notification, notification, statement])
    assert [each.transaction.details for each in listed] == [(), (BUS, LUNCH), ()]
    assert sum(amount for _, amount in ids(notification, statement, statement).values()) == -941


HISTORY = st.lists(
    st.builds(paid, st.integers(1, 12), st.sampled_from([3, 5, 8]), st.sampled_from(["Cafe", "Kiosk"])),
    max_size=25,
).map(lambda rows: sorted(rows, key=lambda each: each.date))
SPANS = st.lists(st.tuples(st.integers(1, 12), st.integers(0, 11), st.booleans()), min_size=1, max_size=4)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(HISTORY, SPANS, st.sampled_from(["", OWN]))
def test_any_downloads_of_whole_days_give_the_history_under_lasting_ids(history, spans, account):
    def download(first, days, newest_first):
        rows = [each for each in history if first <= each.date.day <= first + days]
        return of(*(rows[::-1] if newest_first else rows), account=account)

    statements = [download(*span) for span in spans]
    covered = {each.date for statement in statements for each in statement.transactions}
    assert sorted(ids(*statements).values()) == sorted(
        (t.date, t.amount) for t in history if t.date in covered
    )
    assert ids(*statements[:-1]).items() <= ids(*statements).items()
    assert ids(*statements).items() <= ids(download(1, 11, False), *statements[1:]).items()
