"""What the rows around the transactions say: the account, its currency and its balances."""

import functools
from collections.abc import Sequence
from itertools import pairwise

import regex
from stdnum import iban

from queueloop.builtin.statements import table_words as vocabulary
from queueloop.builtin.statements.table_cells import Amount, parse_amount, parse_date
from queueloop.builtin.statements.table_rows import Row

MAX_PREAMBLE_ROWS = 50

IBAN = regex.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b")
_ACCOUNT_NUMBER = regex.compile(r"[\d*Xx•][\d*Xx•./ -]{2,40}\d")


def label_of(row: Row) -> str | None:
    """The meaning of the first cell that is a label and nothing more."""
    return next(filter(None, map(cell_label, row.cells)), None)


def leading_label(row: Row) -> str | None:
    """Allows more words after the label, as in "Total debits"."""
    found = vocabulary.words(next((cell for cell in row.cells if vocabulary.words(cell)), ""))
    known = vocabulary.meanings("labels")
    return next(filter(None, (known.get("".join(found[:end])) for end in range(4, 0, -1))), None)


def account_in(notes: Sequence[Row]) -> str:
    for index, row in enumerate(notes[:MAX_PREAMBLE_ROWS]):
        text = " ".join(row.cells)[: vocabulary.MAX_TEXT]
        is_labelled = "account" in vocabulary.phrases_in("labels", row.cell(0))
        for found in IBAN.findall(text) if row.cell(0) else ():
            if is_labelled or iban.is_valid(found):
                return str(found.replace(" ", ""))
        if is_labelled:
            # Some banks put the value below its label.
            below = [each.cell(0) for each in notes[index + 1 : index + 2] if not any(row.cells[1:])]
            for cell in [*row.cells, *(each for each in below if not vocabulary.words(each))]:
                if (number := _ACCOUNT_NUMBER.search(cell[:100])) and not parse_date(number[0]):
                    return str(number[0])
    return ""


def currency_in(notes: Sequence[Row]) -> str | None:
    """The one currency that the notes name, as such or beside a balance."""
    found = set()
    for row in notes:
        label, text = leading_label(row), " ".join(row.cells)
        code = vocabulary.currency_in(text)
        # The name of an account or its holder may have a word such as RON.
        is_plain = code in vocabulary.COMMON_CURRENCIES or code in row.cells
        if code and (text.strip() == code or (label and (label != "account" or is_plain))):
            found.add(code)
    return found.pop() if len(found) == 1 else None


def stated_balances(notes: Sequence[Row], label: str) -> list[tuple[Row, Amount]]:
    """The opening or the closing balances."""
    found = []
    for row in notes:
        if label_of(row) == label:
            cells = [cell.rpartition(":")[2].strip() for cell in row.cells if not parse_date(cell)]
            # A mark such as DR may have a cell of its own.
            marked = (
                (after.isalpha() and parse_amount(f"{cell} {after}")) or parse_amount(cell)
                for cell, after in pairwise([*cells, ""])
            )
            amounts = [amount for amount in marked if amount]
            likely = [each for each in amounts if each.has_mark and not each.is_zero] or amounts
            found += [(row, amount) for amount in likely[-1:]]
    return found


@functools.lru_cache(maxsize=vocabulary.CACHE_SIZE)
def cell_label(cell: str) -> str | None:
    found = list(vocabulary.words(cell))
    if not found:
        return None
    while len(found) > 1 and vocabulary.is_currency_word(found[-1].upper()):
        found.pop()
    known, text = vocabulary.meanings("labels"), "".join(found)
    stems = (text.removesuffix(word) for word in ("", *_before_dates()))
    return next((known[stem] for stem in stems if stem in known), None)


@functools.cache
def _before_dates() -> list[str]:
    return [vocabulary.key(each) for each in vocabulary.listed(vocabulary.config("words")["before_dates"])]
