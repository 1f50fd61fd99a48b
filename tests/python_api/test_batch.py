"""What a program does with a `Batch`."""

import datetime
import enum
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pydantic import BaseModel, ConfigDict, Field, computed_field, field_validator

from queueloop import Batch, Conflict, Job, Question, UsageError
from queueloop.python_api.batch_rows import typed_result
from tests.python_api.tickets import Ticket, by_parity, tickets
from tests.support.model_server import say, submit
from tests.support.project import ticket

ONE_TRY = {"attempts": 1, "steps": 1}


def test_retry_pays_only_for_the_failures_and_takes_the_code_as_it_is_now(on, provider):
    known = {"billing"}
    job = Job("Sort.", output=Ticket, limits=ONE_TRY, checks=[lambda result: result.team in known])
    provider.script = lambda call: say("No.") if ticket(call) == 1 else submit({"team": "billing"})
    batch = job.run(tickets(3), id="n", **on)
    assert [row.status for row in batch] == ["completed", "failed", "completed"]

    known.add("tech")
    provider.script, provider.calls = by_parity, []

    assert [row.result.team for row in batch.retry()] == ["billing", "tech", "billing"]
    assert list(map(ticket, provider.calls)) == [1]
    assert batch.correct(0, team="billing").status == "completed"


def test_answers_and_corrections_keep_their_types(on, provider):
    class Order(BaseModel):
        count: int
        note: str | None
        tags: list[str] = Field(alias="Tags")
        due: datetime.date

    def ask(order: Order, item):
        return None if item.answers else Question("How many?", ["7", "9"], field="count")

    provider.script = lambda call: submit({"count": 7, "note": "x", "Tags": [], "due": "2026-01-01"})
    job = Job("Read.", output=Order, checks=[ask])
    batch = job.run([{"key": "A/1"}], id="key", **on)
    (row,) = batch
    assert (row.status, row.question) == ("needs_review", "How many?")

    assert batch.answer(row, 2).result.count == 2
    corrected = batch.correct("A/1", note=None, tags=["a"], due=datetime.date(2026, 5, 4))

    assert corrected.result == Order(count=2, note=None, Tags=["a"], due="2026-05-04")
    assert (corrected.status, corrected.input, len(provider.calls)) == ("completed", {"key": "A/1"}, 1)
    assert job.batch(batch.name).get("A/1").result == corrected.result
    assert Batch(batch.name).get("A/1").result["due"] == "2026-05-04"
    with pytest.raises(UsageError, match="cannot be used"):
        batch.correct(row, count=None)
    with pytest.raises(UsageError, match="no batch named"):
        Batch("nothing")


class Priority(enum.Enum):
    LOW = "low"


class Rated(BaseModel):
    text: str
    stars: int
    status: Priority
    due: datetime.date


@pytest.fixture
def rating(provider):
    result = {"text": "ok", "stars": 4, "status": "low", "due": "2026-03-01"}
    provider.script = lambda call: say("No.") if ticket(call) == 2 else submit(result)
    return Job("Rate.", output=Rated, limits=ONE_TRY)


def test_a_pandas_frame_comes_back_with_its_index_and_types(rating, on, provider):
    frame = pd.DataFrame(
        {
            "text": ["ticket 1", "ticket 2"],
            "at": pd.to_datetime(["2026-03-01T09:00Z", None], utc=True),
            "size": pd.array([2**60 + 1, None], dtype="Int64"),
            "kind": pd.Categorical(["a", "b"]),
        },
        index=pd.Index([7, 3], name="ticket_id"),
    )
    given = frame.copy()
    batch = rating.run(frame, id="ticket_id", **on)
    frame["text"] = "changed later"

    table = batch.to_pandas()

    pd.testing.assert_frame_equal(table[list(given)], given)
    assert list(table)[4:] == [
        "result.text",
        "stars",
        "result.status",
        "due",
        "status",
        "error",
        "question",
        "cost",
    ]
    assert table.loc[7, ["stars", "result.status", "due"]].tolist() == [4, "low", datetime.date(2026, 3, 1)]
    assert (str(table["stars"].dtype), table["status"].tolist()) == ("Int64", ["completed", "failed"])
    assert next(iter(batch)).input["at"] == pd.Timestamp("2026-03-01T09:00Z")
    sent = {ticket(call): call.text for call in provider.calls}
    assert f'"at": "2026-03-01T09:00:00+00:00", "size": {2**60 + 1}' in sent[1]
    assert '"at": null, "size": null' in sent[2]
    assert batch.to_polars()["ticket_id"].to_list() == [7, 3]


def test_polars_arrow_and_plain_rows_give_frames_too(rating, on):
    frame = pl.DataFrame(
        {"text": ["ticket 1", "ticket 2"], "total": [Decimal("1.10"), None], "tags": [[1], []]}
    )

    for given in (frame, frame.lazy(), pa.table(frame.to_dict(as_series=False))):
        table = rating.run(given, **on).to_polars()
        assert table.select(frame.columns).to_dicts() == frame.to_dicts()
        assert table.select("stars", "due").rows() == [(4, datetime.date(2026, 3, 1)), (None, None)]

    mixed = rating.run([{"a": 1, "b": [1, "x"]}, {"a": "two"}, "ticket 3"], **on)
    assert mixed.to_polars().select("a", "b", "text").rows() == [
        ("1", '[1, "x"]', None),
        ("two", None, None),
        (None, None, "ticket 3"),
    ]
    assert mixed.to_pandas()["a"].tolist() == [1, "two", None]
    empty = rating.run(pd.DataFrame({"text": []}), **on)
    assert (empty.to_pandas().shape, len(empty.to_polars())) == ((0, 10), 0)
    with pytest.raises(UsageError, match="two columns named 'a'"):
        rating.run(pd.DataFrame([[1, 2]], columns=["a", "a"]), **on)


def test_a_notebook_shows_a_rows_text_as_text(on):
    page = Job("Sort.", output=Ticket).run(["<script>"], **on)._repr_html_()

    assert "&lt;script&gt;" in page
    assert "1 completed" in page


class Price(BaseModel):
    model_config = ConfigDict(extra="forbid")

    cents: int = Field(serialization_alias="inCents")

    @field_validator("cents")
    @classmethod
    def from_euros(cls, euros):
        return 100 * euros

    @computed_field
    def is_dear(self) -> bool:
        return self.cents > 500


@pytest.mark.parametrize("submitted", [{"cents": 3}, {"cents": 9}, None])
def test_a_validator_is_not_applied_to_its_own_output(submitted):
    assert typed_result(Price, {"inCents": 300, "is_dear": False}, submitted).cents == 300


def test_a_check_sees_the_result_that_the_caller_gets(on, provider):
    def is_three_euros(price: Price):
        return price.cents == 300

    provider.script = lambda call: submit({"cents": 3})

    (row,) = Job("Read.", output=Price, checks=[is_three_euros], limits=ONE_TRY).run(["a"], **on)

    assert (row.status, row.result.cents) == ("completed", 300)


def test_added_items_are_worked_on_follow_the_given_rows_and_can_be_deleted(on, provider):
    provider.script = by_parity
    job = Job("Sort.", output=Ticket, checks=[lambda ticket: True])
    batch = job.run(tickets(2), id="n", **on)

    assert batch.add({"text": "ticket 5"}, id="T5", priority=9) == "T5"
    assert batch.get("T5", wait=60).result == Ticket(team="tech")
    again, new = batch.add([{"id": 1, "input": tickets(2)[1]}, {"input": "ticket 6"}])
    assert (again, batch.get(new, wait=60).result.team) == ("1", "billing")
    with pytest.raises(Conflict):
        batch.add({"id": "T5", "input": "other"})
    with pytest.raises(UsageError, match="only input is required"):
        batch.add(tickets(1))
    assert batch.to_pandas()["team"].tolist() == ["billing", "tech", "tech", "billing"]

    batch.delete("T5", 0)

    assert [row.id for row in job.run(tickets(2), id="n", name=batch.name, **on)] == ["1", new]
    assert sorted(map(ticket, provider.calls)) == [0, 1, 5, 6]


def test_a_run_takes_over_an_added_item_and_never_gives_its_id_to_other_input(on, provider):
    provider.script = by_parity
    job = Job("Sort.", output=Ticket)
    batch = job.run([], name="taken", **on)
    for added in batch.add([{"id": row["n"], "input": row} for row in tickets(2)]):
        batch.get(added, wait=60)

    again = job.run([tickets(1)[0], {"n": 1, "text": "ticket 8"}], id="n", name="taken", **on)

    assert [row.status for row in again] == ["completed", "failed", "completed"]
    assert (again.get(1).input["text"], again.summary.total, len(provider.calls)) == ("ticket 1", 3, 2)


def test_a_series_keeps_its_index_so_that_results_land_on_their_rows(on, provider):
    provider.script = by_parity
    frame = pd.DataFrame({"body": ["ticket 1", "ticket 2"]})[::-1]

    frame["team"] = Job("Sort.", output=Ticket).run(frame["body"], **on).to_pandas()["team"]

    assert frame.to_numpy().tolist() == [["ticket 2", "billing"], ["ticket 1", "tech"]]
