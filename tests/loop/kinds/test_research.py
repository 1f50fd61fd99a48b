import pytest

from queueloop.api import questions
from tests.loop.kinds.stages import BUTTER, EGGS, RYE, by_stage, library, notes, stage_of, stages, tree
from tests.support.model_server import say, submit, tool

ANSWER = submit({"answer": "Rye costs £22.40."})
QUESTION = [{"question": "What does rye flour cost?"}]
SEARCH_SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("web")

@server.tool()
def search(query: str) -> list[dict]:
    return [
        {"url": "https://example.com/rye", "snippet": "Rye is dear: it costs 22.40 a sack."},
        {"url": "https://example.com/oats", "snippet": "Oats are cheap."},
    ]

server.run()
"""


def research(rig, *rounds, result=ANSWER, rows=QUESTION, **job):
    return rig.one(by_stage(round=list(rounds), result=result), rows=rows, **library(rig.files) | job)


def test_rounds_follow_open_questions_and_a_separate_call_writes_the_report(rig):
    row = research(rig, notes(RYE, open_questions=["When does butter rise?"]), notes(BUTTER, done=True))
    assert (row.status, row.result["stopped_by"], row.result["sources"]) == (
        "completed",
        "goal",
        ["mill.txt", "dairy.txt"],
    )
    assert row.result["findings"][0] == RYE | {"page": None}
    first, second, synthesis = (call.text for call in rig.model.calls)
    assert RYE["quote"] in first and BUTTER["quote"] not in first
    assert BUTTER["quote"] in second and RYE["claim"] in second and RYE["quote"] not in second
    assert "Already tried:\n- What does rye flour cost?" in second
    assert RYE["quote"] in synthesis and "Orders close" not in synthesis
    assert [(stage.text, [node.kind for node in stage.children]) for stage in tree(rig, row).children] == [
        ("Round 1", ["finding", "open"]),
        ("Round 2", ["finding", "stop"]),
        ("Synthesis", []),
    ]


@pytest.mark.parametrize(
    ("rounds", "stop", "status", "calls"),
    [
        ([notes(RYE, coverage=0.3), notes(BUTTER, coverage=0.7)], "quality", "completed", 2),
        ([notes(RYE)], "stagnation", "needs_review", 4),
        ([notes(RYE), notes(BUTTER), notes(), notes(), notes(EGGS)], "steps", "needs_review", 5),
        ([notes(RYE, coverage=0.2, done=True)], "exhausted", "needs_review", 1),
        ([notes(RYE), say("Hm.")], "stagnation", "needs_review", 4),
    ],
)
def test_every_stop_ends_in_a_report(rig, rounds, stop, status, calls):
    row = research(rig, *rounds, limits={"steps": 5, "max_steps": 5})
    assert (row.status, row.result["stopped_by"], row.result["answer"]) == (status, stop, "Rye costs £22.40.")
    assert stages(rig.model) == ["round"] * calls + ["result"]


@pytest.mark.parametrize(
    "claim",
    [
        RYE | {"quote": "A sack of rye flour will cost £19.00"},
        RYE | {"source": "dairy.txt"},
        RYE | {"source": "nowhere.txt"},
        RYE | {"claim": "Rye costs £19.00."},
        RYE | {"claim": "It is sold by Acme Grain."},
    ],
)
def test_a_claim_without_support_is_dropped_and_completes_nothing(rig, claim):
    row = research(rig, notes(claim, done=True, coverage=1))
    assert (row.status, row.result["answer"], row.result["findings"]) == ("needs_review", None, [])
    assert row.result["dropped"][0]["claim"] == claim["claim"]
    assert "these claims were dropped" in rig.model.calls[1].text and "result" not in stages(rig.model)


def test_the_answer_may_hold_no_figure_that_the_findings_lack(rig):
    row = research(rig, notes(RYE, done=True), result=submit({"answer": "It costs £30."}))
    assert "No finding shows 30" in rig.model.calls[2].last
    assert (row.status, row.result["answer"], len(row.result["findings"])) == ("needs_review", None, 1)
    questions.answer(rig.session, rig.batch, row.id, "£23 by now")
    (row,) = rig.wait()
    assert (row.status, row.result["answer"], len(row.result["findings"])) == ("completed", "£23 by now", 1)


def test_sums_are_computed_by_the_query_tool(rig):
    sql = "SELECT sum(total) AS spent FROM purchases WHERE supplier = 'Thornfield Mill'"
    found = {"claim": "We spent 1,200.30.", "quote": "spent: 1200.3", "source": "query_tables"}
    rounds = [
        tool("query_tables", sql="DELETE FROM purchases"),
        tool("query_tables", sql=sql),
        notes(found, done=True),
    ]
    row = research(rig, *rounds, result=submit({"answer": "1,200.30"}))
    assert (row.status, row.result["sources"]) == ("completed", [f"query_tables: {sql}"])
    assert rig.trace(row)[1]["actions"][0]["failed"]


@pytest.mark.parametrize(
    ("sql", "quote"),
    [
        ("SELECT supplier AS `we spent 4242` FROM purchases", "we spent 4242: Meadow Dairy"),
        ("SELECT supplier, total AS `x: 4242` FROM purchases", "Meadow Dairy, x 4242"),
        ("SELECT supplier FROM purchases WHERE total <> 4242 -- 4242", "supplier: Meadow Dairy"),
    ],
)
def test_a_figure_that_the_model_wrote_into_its_query_is_no_evidence(rig, sql, quote):
    invented = {"claim": "We spent 4242.", "quote": quote, "source": "query_tables"}
    harmless = invented | {"claim": "We bought from Meadow Dairy."}
    rounds = [tool("query_tables", sql=sql), notes(invented, harmless), notes(done=True)]
    row = research(rig, *rounds, result=submit({"answer": "4242"}))
    assert [each["why"] for each in row.result["dropped"]] == ["its quotation does not show 4242"]
    assert (row.status, row.result["answer"], len(row.result["findings"])) == ("needs_review", None, 1)


def test_an_mcp_server_is_searched_and_each_hit_is_its_own_source(rig):
    rig.files.write("server.py", SEARCH_SERVER)
    found = {
        "claim": "Rye costs 22.40.",
        "quote": "it costs 22.40 a sack",
        "source": "https://example.com/rye",
    }
    rounds = [
        tool("search", query="rye"),
        notes(found | {"source": "https://example.com/oats"}, found),
        notes(done=True),
    ]
    mcp = {"web": {"command": "python", "args": ["server.py"]}}
    row = research(rig, *rounds, options={}, mcp=mcp)
    assert (row.status, row.result["sources"], len(row.result["dropped"])) == (
        "completed",
        [found["source"]],
        1,
    )


def test_any_job_can_research_its_own_long_item(rig):
    text = "".join(f"Entry {n} is of no interest.\n" for n in range(9000)) + "The ticket is about a refund.\n"
    found = {"claim": "It is a refund.", "quote": "The ticket is about a refund", "source": "long.txt"}
    script = by_stage(round=notes(found, done=True), result=submit({"team": "billing"}))
    row = rig.one(script, source=rig.files.write("long.txt", text), loop="research")
    assert (row.status, row.result) == ("completed", {"team": "billing"})
    assert found["quote"] in rig.model.calls[0].text and max(call.size for call in rig.model.calls) < 20_000


def dear(call):
    """Three rounds that each find something, and cost nearly their worst case."""
    if stage_of(call) == "result":
        return ANSWER.using((1000, 1000))
    new = next((each for each in (RYE, BUTTER) if each["claim"] not in call.text), None)
    return (notes(new, open_questions=["Butter?"]) if new else notes(EGGS, done=True)).using((5000, 1500))


def test_a_run_that_a_ceiling_stops_still_reports_and_later_goes_on(rig):
    job = library(rig.files)
    for _ in range(2):  # the same ceiling again costs nothing
        row = rig.one(dear, rows=QUESTION, settings={"max_cost": 0.025}, **job)
        assert (rig.summary.stopped_by, row.status, stages(rig.model)) == (
            "cost",
            "pending",
            ["round", "result"],
        )
        assert (row.result["answer"], row.result["open_questions"]) == ("Rye costs £22.40.", ["Butter?"])
        assert (row.result["stopped_by"], rig.summary.cost <= 0.025) == ("ceiling", True)
    row = rig.one(dear, rows=QUESTION, settings={"max_cost": 1}, **job)
    assert (row.status, row.attempts, len(row.result["findings"])) == ("completed", 1, 3)
    assert stages(rig.model) == ["round", "result", "round", "round", "result"]


def test_the_ceiling_on_one_item_ends_its_research_with_a_report(rig):
    row = rig.one(dear, rows=QUESTION, limits={"item_cost": 0.028}, **library(rig.files))
    assert (row.status, row.result["stopped_by"], row.result["answer"]) == (
        "needs_review",
        "item_cost",
        "Rye costs £22.40.",
    )
    assert row.cost <= 0.028


def test_near_a_ceiling_questions_take_turns_and_each_that_began_has_a_report(rig):
    rig.model.latency = 0.05
    rows = rig.run(dear, QUESTION * 12, settings={"max_cost": 0.2}, reuse=False, **library(rig.files))
    assert rig.summary.stopped_by == "cost" and 0.15 < rig.summary.cost <= 0.2
    assert all(row.result["answer"] for row in rows if row.steps)


def test_one_question_comes_from_standard_input_and_the_results_can_be_searched_next(project, provider):
    library(
        project,
        {"mill.txt": "Mill\n\nA sack of rye flour will cost £22.40. <b>*Really*</b>", "bad.pdf": "%PDF-1.4"},
    )
    provider.script = by_stage(
        round=notes(RYE | {"quote": "cost £22.40. <b>*Really*</b>"}, done=True), result=ANSWER
    )
    model = ["--model", "scripted", "--base-url", provider.url, "--out", "out"]
    project.cli(
        "run",
        "research",
        "-",
        "--set",
        "search=library",
        "--name",
        "b",
        *model,
        input="What does\nrye cost?\n",
    )
    report = (project.folder / "out/report.md").read_text()
    assert "## What does rye cost?\n\nRye costs £22.40.\n" in report
    assert r"\<b\>\*Really\*\</b\>" in report and "- bad.pdf: " in report
    assert "finding: Rye costs £22.40. [mill.txt]" in project.cli("show", "b", "stdin.txt:1").stdout

    provider.script = by_stage(round=notes(done=True))
    project.cli("run", "research", "--set", "search=b", *model, input="What did we learn about rye?")
    assert "[b/stdin.txt:1]" in provider.calls[-1].text
    assert project.results()[0]["status"] == "needs_review"


def test_a_figure_in_the_question_is_no_evidence(rig):
    rounds = [notes(RYE | {"claim": "Rye costs £19.00."}, done=True), notes(RYE, done=True)]
    row = research(
        rig, *rounds, rows=[{"question": "Does rye cost £19.00?"}], result=submit({"answer": "Yes, £19.00."})
    )
    assert (row.status, row.result["answer"], len(row.result["dropped"])) == ("needs_review", None, 1)


def test_a_refusal_in_a_later_round_still_ends_in_a_report(rig):
    row = research(rig, notes(RYE), say("", finish="content_filter"))
    assert (row.status, row.result["answer"]) == ("needs_review", "Rye costs £22.40.")


def test_a_person_can_supply_what_research_did_not_find(rig):
    row = rig.one(by_stage(round=notes(done=True), result=submit({"team": "tech"})), loop="research")
    assert (row.status, row.result) == ("needs_review", None)
    for answer in ("It is for tech.", "accept"):
        questions.answer(rig.session, rig.batch, row.id, answer)
        (row,) = rig.wait()
    assert (row.status, row.result) == ("completed", {"team": "tech"})
