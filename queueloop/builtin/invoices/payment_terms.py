"""When a bill must be paid."""

import datetime

from queueloop.builtin.invoices.guess import ValueCandidate, rank
from queueloop.builtin.invoices.issue_dates import PageDate
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import is_prose


def find_due_date(
    layout: Layout, dates: list[PageDate], order: str | None, issued: datetime.date | None
) -> datetime.date | None:
    due = (one for one in dates if "due" in one.tags and not one.tags & {"other"})
    found = (ValueCandidate(day, -is_prose(d.cell.text), d.cell) for d in due for day in d.match.days(order))
    guess = rank(found, min_score=-1, margin=1)
    return guess.value if guess.sure else None
