from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.triage.deadlines import find_deadline

TUESDAY = date(2026, 3, 10)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Send it by Friday.", "2026-03-13"),
        ("by Tuesday", "2026-03-17"),
        ("by next Friday", "2026-03-20"),
        ("by 5pm tomorrow", "2026-03-11"),
        ("by end of day", "2026-03-10"),
        ("by EOD Thursday", "2026-03-12"),
        ("before the end of the month", "2026-03-31"),
        ("The deadline is Friday, 3 April.", "2026-04-03"),
        ("no later than March 20th, 2026", "2026-03-20"),
        ("Due date: 2026-04-01", "2026-04-01"),
        ("due on 04/03/2026", "2026-04-03"),
        ("due 3/20", "2026-03-20"),
        ("by the 5th.", "2026-04-05"),
        ("bitte bis zum 15.03.", "2026-03-15"),
        ("avant le 2 avril", "2026-04-02"),
        ("within 14 days", "2026-03-24"),
        ("within 5 business days", "2026-03-17"),
        ("by Friday, and the rest by 1 May", "2026-03-13"),
        ("due on 04/05/2026", None),
        ("It was due by 2 March.", None),
        ("by 31 April", None),
        ("We met on Friday.", None),
        ("It grew by 3.5 per cent, says a book by May Sun.", None),
        ("made by Sun Systems", None),
    ],
)
def test_a_deadline_is_settled_from_the_mails_date(text, day):
    assert find_deadline(text, TUESDAY) == (day and date.fromisoformat(day))


def test_without_the_mails_date_only_a_full_date_counts():
    assert find_deadline("by Friday", None) is None
    assert find_deadline("by 3 April 2026", None) == date(2026, 4, 3)


WORDS = [
    "by",
    "within",
    "next",
    "Friday",
    "tomorrow",
    "31",
    "0",
    "999",
    "Feb",
    "29.02.",
    "days",
    "0000-01-01",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=6), st.dates())
def test_no_deadline_lies_before_its_mail(words, sent):
    assert (find_deadline(" ".join(words), sent) or sent) >= sent
