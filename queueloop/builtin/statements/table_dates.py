"""Deciding the order of day, month and year in a table's dates."""

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

import regex
from stdnum import iban

from queueloop.builtin.statements.table_cells import FIXED, parse_column_date, parse_date
from queueloop.builtin.statements.table_columns import DATE_ROLES
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_notes import account_in
from queueloop.builtin.statements.table_rows import Row
from queueloop.builtin.statements.table_words import MAX_TEXT, config, key, listed

Days = dict[str, list[datetime.date]]  # the rows' dates in each order that is still possible

MIN_SORTED_DAYS = 4
MAX_DELAY = 7  # days from a payment to its booking

_NUMERIC_DATE = regex.compile(r"(?<![\d./-])\d\d?([-/.])\d\d?\1(?:\d{4}|\d\d)(?![\d/]|[.-]\d)")
_WRITTEN_DATE = regex.compile(r"\d{4}-\d\d-\d\d|\d\d?[ -]\p{L}{3,9}[ -]\d{4}|\p{L}{3,9} \d\d?, \d{4}")


def read_dates(
    table: Table, rows: Sequence[Row], currency: str | None, option: str | None
) -> list[datetime.date]:
    """The date of each row. `currency` is one that the file itself gives for every row."""
    days = _possible_days(table, rows)
    cells = [row.cell(table.date_column) for row in rows]
    _check_not_half_converted(table, rows, days)
    clues: list[Callable[[Days], Iterable[str]]] = [
        lambda days: _orders_of(_other_dates(table, rows), days),
        lambda days: _by_year(table, days, option),
        lambda days: _orders_of(_dates_in(table.notes, _NUMERIC_DATE), days),
        lambda days: _within_period(table, days),
        lambda days: ["dmy"] if table.columns.language or all("." in cell[:3] for cell in cells) else [],
        lambda days: _orders_of(_dates_like(cells[0], rows), days),
        lambda days: _by_delay(table, rows, days),
        _by_sequence,
        lambda days: _by_country(table, cells, currency),
        lambda days: [option or ""],
    ]
    for clue in clues:
        if len(set(map(tuple, days.values()))) > 1:
            days = {order: days[order] for order in clue(days) if order in days} or days
    for row, cell, *readings in zip(rows, cells, *days.values(), strict=True):
        if len(set(readings)) > 1:
            ways = " or ".join(dict.fromkeys(f"{day.day} {day:%B %Y}" for day in readings))
            flags = " or ".join(f"--date-order {order}" for order in days)
            raise table.sheet.error(row, f"the date {cell} could be {ways}. Say which with {flags}.")
    return next(iter(days.values()))


def _possible_days(table: Table, rows: Sequence[Row]) -> Days:
    days: Days = {"dmy": [], "mdy": [], "ymd": []}
    decisive = None
    for row in rows:
        cell = row.cell(table.date_column)
        if not (readings := parse_column_date(cell)):
            raise table.sheet.error(row, f"{cell!r} is not a date with a day, a month and a year.")
        kept = {order: found for order, found in days.items() if order in readings or FIXED in readings}
        if not kept and decisive:
            raise table.sheet.error(
                row,
                f"the date {cell} is in another order than {decisive.cell(table.date_column)} above it. "
                "Download the statement again, and do not save it from a spreadsheet program.",
            )
        decisive, days = row if len(kept) < len(days) else decisive, kept
        for order, found in days.items():
            found.append(readings.get(FIXED) or readings[order])
    return days


def _orders_of(dates: Iterable[Mapping[str, datetime.date]], days: Days) -> list[str]:
    """The orders in which all these dates exist."""
    numeric = [each for each in dates if each and FIXED not in each]
    return [order for order in days if all(order in each for each in numeric)]


def _other_dates(table: Table, rows: Sequence[Row]) -> Iterable[Mapping[str, datetime.date]]:
    return (parse_date(row.cell(column)) for column in table.columns.all(*DATE_ROLES) for row in rows)


def _dates_in(rows: Sequence[Row], form: regex.Pattern[str]) -> list[Mapping[str, datetime.date]]:
    cells = (cell[:MAX_TEXT] for row in rows for cell in row.cells)
    return [parse_date(found[0]) for cell in cells for found in form.finditer(cell)]


def _dates_like(example: str, rows: Sequence[Row]) -> list[Mapping[str, datetime.date]]:
    """Dates in the rows' texts. Only those with the table's own separator are likely to be the bank's."""
    mark = _NUMERIC_DATE.search(example)
    found = (each for row in rows for cell in row.cells for each in _NUMERIC_DATE.finditer(cell[:MAX_TEXT]))
    return [parse_date(each[0]) for each in found if mark and each[1] == mark[1]]


def _span(days: Sequence[datetime.date]) -> int:
    return (max(days) - min(days)).days


def _by_year(table: Table, days: Days, option: str | None) -> list[str]:
    """Whether a two-digit year comes first. Taken for the day, it scatters the dates over many years."""
    others = [order for order in days if order != "ymd"]
    if "ymd" not in days or not others:
        return []
    first, last = _span(days["ymd"]), min(_span(days[order]) for order in others)
    if last + 300 < first:
        return others
    if table.columns.language in listed(config("words")["date_order"]["year_first_languages"]):
        return ["ymd"]
    if first + 300 < last:
        return ["ymd"] if len(set(days["ymd"])) >= MIN_SORTED_DAYS else []
    return ["ymd"] if option == "ymd" and not table.columns.language else others


def _within_period(table: Table, days: Days) -> list[str]:
    """The orders that keep every date between two that the notes write unmistakably."""
    stated = [each[FIXED] for each in _dates_in(table.notes, _WRITTEN_DATE) if FIXED in each]
    if len(stated) < 2:
        return []
    return [order for order, found in days.items() if min(stated) <= min(found) and max(found) <= max(stated)]


def _by_delay(table: Table, rows: Sequence[Row], days: Days) -> list[str]:
    """The order in which a row's dates are days apart, if the other puts them months apart."""
    columns = table.columns.all("booking_date", "date", "value_date")
    dates = [[found for each in columns if (found := parse_date(row.cell(each)))] for row in rows]
    delays = {
        order: [_span(read) for row in dates if (read := [each[order] for each in row if order in each])]
        for order in days
    }
    close = [order for order in days if max(delays[order], default=0) <= MAX_DELAY]
    is_repeated = all(sum(map(bool, delays[order])) > 1 for order in close)
    return close if is_repeated else []


def _by_sequence(days: Days) -> list[str]:
    """The order in which the dates are sorted, if it also brings them closest together."""
    closest = min(map(_span, days.values()))
    in_sequence = [
        order
        for order, found in days.items()
        if len({before < after for before, after in pairwise(found) if before != after}) == 1
    ]
    if len(in_sequence) != 1 or len(set(days[in_sequence[0]])) < MIN_SORTED_DAYS:
        return []
    return in_sequence if _span(days[in_sequence[0]]) == closest else []


def _by_country(table: Table, cells: Sequence[str], currency: str | None) -> list[str]:
    """Dates without their leading zeros have been through a spreadsheet, perhaps in another country."""
    rules, names = config("words")["date_order"], set(map(key, table.columns.names))
    if not all(regex.match(r"\d\d\D?\d\d", cell) for cell in cells):
        return []
    if currency in listed(rules["day_first_currencies"]) or iban.is_valid(account_in(table.notes)):
        return ["dmy"]
    return [order for order, known in rules["columns"].items() if names & set(map(key, listed(known)))]


def _check_not_half_converted(table: Table, rows: Sequence[Row], days: Days) -> None:
    """A spreadsheet set to the other order swaps days up to 12 with the month, and leaves the rest."""
    found = next(iter(days.values()))
    is_fixed = [FIXED in parse_column_date(row.cell(table.date_column)) for row in rows]
    if len(set(is_fixed)) < 2 or any(
        (day.day <= 12) != fixed for day, fixed in zip(found, is_fixed, strict=True)
    ):
        return
    swapped = [day.replace(month=day.day, day=day.month) if day.day <= 12 else day for day in found]
    if _span(swapped) < _span(found):
        raise table.sheet.error(
            rows[is_fixed.index(True)],
            "a spreadsheet program seems to have swapped the day and the month in some of the dates. "
            "Download the statement again, and use it as it comes.",
        )
