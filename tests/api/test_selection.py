"""A batch as a source, and --where."""

import pytest

from queueloop.api import manage, questions
from queueloop.errors import UsageError
from tests.support.model_server import submit
from tests.support.project import ticket
from tests.support.rig import Rig
from tests.support.tickets import right_answers

REPLY = {"type": "object", "properties": {"reply": {"type": "string"}}, "required": ["reply"]}


def answers(call):
    return submit({"reply": f"re {ticket(call)}"}) if "Draft" in call.text else right_answers(call)


@pytest.fixture
def draft(rig):
    """Runs a second job, in a rig of its own."""
    second, made = Rig(rig.session, rig.files.folder, rig.model), set()
    rig.model.script = answers

    def draft(source, *where, named=True, **job):
        path = rig.files.write("draft.yaml", str({"instructions": "Draft a reply.", "output": REPLY} | job))
        second.report = second.enqueue(path, source, settings=rig.scripted, named=named, where=where).report
        made.add(second.batch)
        second.wait()
        return second

    draft.rig = second
    yield draft
    for batch in made:
        manage.delete(rig.session, batch)


def texts(rig):
    return [row.input["text"] for row in rig.rows]


def tickets(*numbers):
    return [{"text": f"ticket {number}"} for number in numbers]


def test_it_gets_the_input_and_result_of_completed_rows(rig, draft):
    rows = [{"id": "T", "text": f"ticket {n}", "team": "old", "input_team": "older"} for n in range(3)]
    rig.run(answers, [*rows, "no row"])
    second = draft(f"batch:{rig.batch}", "team=billing", "input.team=old")

    assert [row.source for row in second.rows] == [f"{rig.batch}/rows.jsonl:{n}" for n in (1, 3)]
    assert second.rows[0].input == rows[0] | {"team": "billing", "input_input_team": "old"}
    assert second.report.notes == [
        f"Left out 1 item of batch:{rig.batch}: 1 failed.",
        "--where input.team=old --where team=billing keeps 2 of 3 rows.",
    ]


def test_a_file_gives_its_name_and_result(rig, draft):
    rig.run(answers, source=rig.files.write("a.txt", "ticket 1"))
    assert [row.input for row in draft(f"batch:{rig.batch}").rows] == [{"source": "a.txt", "team": "tech"}]


def test_running_again_follows_the_source_batch_and_pays_only_for_changes(rig, draft):
    rig.run(answers, tickets(0, 1, 2))
    source = f"batch:{rig.batch}"
    assert texts(draft(source, "team=billing")) == ["ticket 0", "ticket 2"]
    questions.correct(rig.session, rig.batch, "rows.jsonl:1", {"team": "tech"})
    questions.correct(rig.session, rig.batch, "rows.jsonl:2", {"team": "billing"})
    rig.run(answers, tickets(4, 0, 1, 2))
    calls = len(rig.model.calls)

    second = draft(source, "team=billing")
    assert texts(second) == ["ticket 4", "ticket 1", "ticket 2"] and second.report.superseded == 1
    assert sorted(map(ticket, rig.model.calls[calls:])) == [1, 4]

    for number in (1, 3, 4):
        questions.correct(rig.session, rig.batch, f"rows.jsonl:{number}", {"team": "tech"})
    rig.wait()
    assert draft(source, "team=billing").rows == []
    assert second.report.notes == [
        "Warning: no row matches --where team=billing. team has values such as: tech."
    ]


def test_a_corrected_row_is_done_again(rig, draft):
    rig.run(answers, tickets(0))
    draft(f"batch:{rig.batch}", input="{{ text }} for {{ team }}")
    questions.correct(rig.session, rig.batch, "rows.jsonl:1", {"team": "tech"})
    rig.wait()
    (row,) = draft(f"batch:{rig.batch}", input="{{ text }} for {{ team }}").rows
    assert row.input["team"] == "tech" and "ticket 0 for tech" in rig.model.calls[-1].text


def test_another_where_is_another_batch_and_never_joins_a_named_one(rig, draft):
    table = rig.files.write("t.csv", "text,n\nticket 1,1\nticket 2,2\n")
    assert texts(draft(table, "n=1")) == ["ticket 1"]
    for where in (["n=2"], []):
        with pytest.raises(UsageError, match="were chosen with --where n=1"):
            draft(table, *where)

    first = draft(table, "n=1", "text!=x", named=False).batch
    assert draft(table, "text!=x", "n=1", named=False).batch == first
    moved = table.rename(table.with_name("u.csv"))
    assert draft(moved, "n=2", named=False).batch != first
    assert draft(moved, "n=1", "text!=x", named=False).batch == first


def test_a_table_whose_rows_no_longer_match_gives_them_up(rig, draft):
    table = rig.files.write("in/a.jsonl", '{"text": "ticket 1", "n": 1}\n')
    rig.files.write("in/b.jsonl", '{"text": "ticket 2"}\nbroken\n')
    rig.files.write("in/c.txt", "ticket 3")
    assert [row.status for row in draft(table.parent, "n=1").rows] == ["completed", "failed"]
    rig.files.write("in/a.jsonl", '{"text": "ticket 1", "n": 2}\n')
    second = draft(table.parent, "n=1")
    assert [row.source for row in second.rows] == ["b.jsonl:2"]
    assert second.report.notes[-1] == "Left out 1 file: --where keeps only rows of tables."


def test_a_value_in_another_case_is_left_out_with_a_warning(rig, draft):
    second = draft(rig.files.write("t.csv", "text,team\nticket 1,tech\nticket 2,Tech\n"), "team=tech")
    assert texts(second) == ["ticket 1"] and second.report.notes[1].startswith("Warning: in 1 row, a value")


def test_mistakes_are_refused_before_the_batch_exists(rig, draft):
    rig.run(answers, [{"text": "ticket 0", "who": {"name": "Al"}}])
    source = f"batch:{rig.batch}"
    for arguments, job, message in [
        ((source, "taem=billing"), {}, r"field 'taem' \(did you mean team\?\). The fields are: text, who, "),
        ((source, "name=Al"), {}, r"did you mean who.name\?"),
        ((source, "status=completed"), {}, "no row has the field 'status'"),
        ((rig.files.folder / "rows.jsonl", "team=billing"), {}, "no row has the field 'team'"),
        ((source,), {"input": "{{ txet }}"}, "input: it cannot be filled in"),
        ((source,), {"tables": "files"}, "this job works on whole files"),
        (("batch:missing",), {}, "There is no batch named 'missing'"),
        (("batch:",), {}, "names no batch"),
        ((f"batch:{draft.rig.batch}",), {}, "cannot be its own source"),
    ]:
        with pytest.raises(UsageError, match=message):
            draft(*arguments, **job)
    assert not rig.session.batches.find(draft.rig.batch)

    with pytest.raises(UsageError, match="cannot be its own source"):
        rig.start(answers, source=f"batch:{draft(source).batch}")


def test_a_file_with_such_a_name_has_a_way_in(rig, draft, monkeypatch):
    monkeypatch.chdir(rig.files.folder)
    rig.files.write("batch:a", "ticket 1")
    rig.files.write("batch:a.csv", "text\nticket 2\n")
    with pytest.raises(UsageError, match=r"write \./batch:a\."):
        draft("batch:a")
    draft("./batch:a")
    assert [row.source for row in draft("batch:a.csv").rows] == ["batch:a", "batch:a.csv:1"]
