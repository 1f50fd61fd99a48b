"""Each bill is handed over once, and the exports with their changes equal the books."""

import datetime
from collections import Counter
from dataclasses import replace
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.api.books import ExportRequest
from queueloop.builtin.books.export_log import next_record
from queueloop.builtin.books.handover import handed_over
from queueloop.core.job_api import Answer
from queueloop.core.results import Failure
from tests.builtin.books.harness import period_of, reading, row

JANUARY = datetime.datetime(2027, 1, 5).timestamp()


class Bookkeeper:
    """Keeps documents and decisions, and an accountant's books that know only the exported files."""

    def __init__(self):
        self.rows, self.batches, self.answers, self.earlier = {}, {}, {}, {}
        self.records, self.written = [], []
        self.accounts = {}  # total and currency, by the number that the accountant knows

    def period(self, batch="march", **request):
        readings = [reading(one, self.answers[name], self.batches[name]) for name, one in self.rows.items()]
        return period_of(readings, batch=batch, records=self.records, request=ExportRequest(**request))

    def add(self, name, batch="march", **values):
        self.rows[name], self.batches[name] = row(name, **values), batch
        self.answers[name], self.earlier[name] = [], []

    def change(self, name, answer=None, **changes):
        self.earlier[name].append((self.rows[name], self.answers[name]))
        self.rows[name] = replace(self.rows[name], **changes)
        self.answers[name] = [*self.answers[name], *filter(None, [answer])]

    def correct(self, name, **values):
        self.change(name, result=self.rows[name].result | values)

    def dismiss(self, name):
        self.change(name, status="failed", error=Failure("dismissed", "It was dismissed."))

    def take_back(self, name):
        if self.earlier[name]:
            self.rows[name], self.answers[name] = self.earlier[name].pop()

    def answer_all(self, choice):
        """Returns whether there was a question."""
        documents = [one for batch in ("march", "april") for one in self.period(batch).documents]
        asked = [one for one in documents if one.link and one.link.question]
        for one in asked:
            options = one.link.question.options
            self.change(
                one.row.source.removesuffix(".pdf"), Answer(one.link.question, options[choice % len(options)])
            )
        return bool(asked)

    def export(self, batch="march", month=None):
        period = self.period(batch, only_new=True, month=month)
        self.records.append(record := next_record(period, JANUARY + len(self.records)))
        self._enter_changes(record.changes)
        for bill in period.bills.values():
            assert bill.number not in self.accounts
            self.accounts[bill.number] = sum(Decimal(line["*UnitAmount"]) for line in bill.rows)
        self.written.append(list(period.bills.values()))
        return [bill.number for bill in period.bills.values()], [
            (one.change, one.number, one.field, one.old, one.new) for one in record.changes
        ]

    def _enter_changes(self, changes):
        for change in changes:
            if change.field == "total":
                assert self.accounts[change.number] == Decimal(change.old)
                self.accounts[change.number] = Decimal(change.new)
        for change in changes:
            if change.field == "number":
                assert change.new not in self.accounts
                self.accounts[change.new] = self.accounts.pop(change.old)


def exported_once():
    books = Bookkeeper()
    books.add("a")
    assert books.export() == (["N-a"], [])
    return books


def test_a_correction_is_a_change_and_no_second_bill():
    books = exported_once()
    books.correct("a", category="travel")

    assert books.export() == ([], [("changed", "N-a", "category", "office", "travel")])
    assert books.export() == ([], [])


def test_a_bill_that_is_withdrawn_and_counts_again_is_never_in_bills_csv_again():
    books = exported_once()
    books.dismiss("a")
    assert books.export() == ([], [("withdrawn", "N-a", "total", "119.00", "0.00")])

    books.take_back("a")

    assert books.export() == ([], [("restored", "N-a", "total", "0.00", "119.00")])


def test_a_copy_in_another_batch_takes_over_the_bill_of_a_dismissed_original():
    books = exported_once()
    books.add("b", "april", invoice_number="N-a")
    books.answer_all(0)
    books.dismiss("a")

    assert (books.export("april"), books.export()) == (([], []), ([], []))


def after_deleting_an_exported_bill():
    books = exported_once()
    del books.rows["a"]
    books.records[0].bills[0] = books.records[0].bills[0].as_deleted()
    return books


def test_a_deleted_bill_is_neither_withdrawn_nor_handed_over_again_by_a_copy():
    books = after_deleting_an_exported_bill()
    assert [text for text in ("Birch", "N-a", "119.") if text in books.records[0].model_dump_json()] == []
    assert books.export() == ([], [])

    books.add("b", invoice_number="N-a")
    books.add("c", invoice_number="N-a", vendor="Alder Ltd")

    assert books.export() == (["N-a (id-c)"], [])


def test_another_total_for_a_deleted_bill_is_a_change():
    books = after_deleting_an_exported_bill()
    books.add("b", invoice_number="N-a", net="200.00", tax="38.00", total="238.00")

    (change,) = books.period(only_new=True).difference.changes
    assert (change.change, change.number, change.old, change.new) == ("changed", "N-a", "", "238.00")


def test_a_replacement_with_another_number_is_a_new_bill():
    books = exported_once()
    books.add("b", replaces="N-a")

    assert books.export() == (["N-b"], [("withdrawn", "N-a", "total", "119.00", "0.00")])


def test_a_bill_that_is_in_review_again_stays_as_it_was_exported():
    books = exported_once()
    books.change("a", status="needs_review")

    assert books.export() == ([], [])
    assert [one.row.source for one in books.period().difference.held] == ["a.pdf"]


def test_an_original_waits_while_its_exported_replacement_is_in_doubt_again():
    books = Bookkeeper()
    books.add("a")
    books.add("b", invoice_number="N-a", total="200.00")
    books.answer_all(0)
    assert books.export() == (["N-a"], [])

    books.take_back("b")
    assert books.export() == ([], [])
    books.answer_all(1)

    bills, changes = books.export()
    assert (bills, changes[0]) == ([], ("changed", "N-a", "total", "200.00", "119.00"))


def test_the_batch_that_hands_over_a_replacement_also_withdraws_what_it_replaces():
    books = exported_once()
    books.add("b", "april", replaces="N-a")

    assert books.export("april") == (["N-b"], [("withdrawn", "N-a", "total", "119.00", "0.00")])
    assert books.export() == ([], [])


def test_a_document_is_late_only_for_a_month_that_has_been_exported():
    books = Bookkeeper()
    books.add("march")
    books.add("april", issue_date="2026-04-02")
    assert books.export(month="2026-03") == (["N-march"], [])
    books.add("late", issue_date="2026-03-30")

    assert [one.row.source for one in books.period(month="2026-04").late] == ["late.pdf"]


NUMBERS = st.sampled_from(["1001", "1002", "1003"])
VALUES = st.fixed_dictionaries(
    {},
    optional={
        "vendor": st.sampled_from(["Birch & Sons", "Alder Ltd"]),
        "document_type": st.sampled_from(["invoice", "invoice", "receipt", "credit_note", "quote"]),
        "invoice_number": NUMBERS | st.none(),
        "total": st.sampled_from(["119.00", "200.00", "35.50"]),
        "issue_date": st.sampled_from(["2026-03-04", "2026-03-20", "2026-04-02"]),
        "replaces": NUMBERS,
        "refers_to": st.lists(NUMBERS, max_size=1),
        "invoice_kind": st.sampled_from(["corrected", "prepayment"]),
        "prepaid": st.just("119.00"),
    },
)
BATCHES, INDEX = st.sampled_from(["march", "march", "april"]), st.integers(0, 20)
STEPS = st.one_of(
    st.tuples(st.just("add"), BATCHES, VALUES),
    st.tuples(st.just("add"), BATCHES, VALUES),
    st.tuples(st.just("correct"), INDEX, VALUES),
    st.tuples(st.sampled_from(["dismiss", "take_back", "answer_all"]), INDEX, st.none()),
    st.tuples(st.just("export"), BATCHES, st.sampled_from([None, None, "2026-03", "2026-04"])),
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(STEPS, min_size=6, max_size=25))
def test_in_any_order_of_changes_the_exports_and_their_changes_equal_the_books(steps):
    books = Bookkeeper()
    for action, which, more in steps:
        name = books.rows and isinstance(which, int) and list(books.rows)[which % len(books.rows)]
        if action == "add":
            books.add(
                f"d{len(books.rows)}", which, **{"invoice_number": "1001", "net": None, "tax": None} | more
            )
        elif action == "export":
            books.export(which, more)
        elif action == "answer_all":
            books.answer_all(which)
        elif name:
            getattr(books, action)(name, **more or {})
    assert not all(books.answer_all(len(steps)) for _ in range(10))
    for batch in ("march", "april"):
        books.export(batch)

    documents = [one for batch in ("march", "april") for one in books.period(batch).documents]
    booked = Counter(one.values.total for one in documents if one.status == "Booked" and one.values.total)
    assert Counter(filter(None, books.accounts.values())) == booked
    assert books.export() == books.export("april") == ([], [])
    for number, (record, written) in enumerate(zip(books.records, books.written, strict=True)):
        as_it_was = handed_over(one for one in books.records[: number + 1] if one.batch == record.batch)
        assert [as_it_was[bill] for bill in record.written] == written
