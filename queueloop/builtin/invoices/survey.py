"""All that a document's pages say, before options, memory and answers have their say."""

import functools
from dataclasses import dataclass

from queueloop.builtin.invoices.arithmetic import Ledger
from queueloop.builtin.invoices.figures import decimal_mark, find_figures
from queueloop.builtin.invoices.guess import Guess
from queueloop.builtin.invoices.identifiers import Identifier, find_ibans, find_tax_id
from queueloop.builtin.invoices.issue_dates import Dated, find_dated
from queueloop.builtin.invoices.kinds import find_titles
from queueloop.builtin.invoices.lines import Table, read_table
from queueloop.builtin.invoices.origin import Origin, find_origin
from queueloop.builtin.invoices.parties import Parties, find_parties
from queueloop.builtin.invoices.references import guess_number
from queueloop.builtin.invoices.sheet import Sheet
from queueloop.builtin.invoices.totals import Total, weigh_totals
from queueloop.core.document import Document


@dataclass(frozen=True)
class Survey:
    sheet: Sheet
    decimal_mark: str | None
    ledger: Ledger
    table: Table
    totals: list[Total]
    parties: Parties
    origin: Origin
    dated: list[Dated]
    number: Guess[str]
    order_number: Guess[str]
    ibans: list[Identifier]
    tax_id: Identifier | None

    @property
    def is_numbered(self) -> bool:
        """Whether a number is labelled in so many words as the invoice's."""
        return any(candidate.score >= 4.5 for candidate in self.number.candidates)


# The proposal, `refine` and each check all start from the same survey.
@functools.lru_cache(maxsize=8)
def survey(document: Document, company: str) -> Survey:
    sheet = Sheet(document)
    mark = decimal_mark(sheet)
    ledger = Ledger(find_figures(sheet, mark))
    table = read_table(sheet, ledger, mark)
    parties = find_parties(sheet, company)
    number, credit_number = guess_number(sheet, "invoice", "document"), guess_number(sheet, "credit")
    dated = find_dated(sheet)
    if credit_number.sure and any(
        title.value == "credit_note" and title.score > 2 for title in find_titles(sheet)
    ):
        # On a credit note, "invoice" labels the number and date of the one that it corrects.
        number = credit_number
        dated = [one for one in dated if "invoice" not in one.tags] or dated
    return Survey(
        sheet,
        mark,
        ledger,
        table,
        weigh_totals(sheet, ledger, table),
        parties,
        find_origin(sheet, parties.vendor_spots, parties.customer_spots),
        dated,
        number,
        guess_number(sheet, "order"),
        find_ibans(sheet),
        find_tax_id(sheet, parties.vendor_spots, parties.customer_spots),
    )
