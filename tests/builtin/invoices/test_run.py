"""The invoices job end to end, and the real local model."""

import json
import shutil

from queueloop.runtime.downloads import default_cache
from queueloop.runtime.local_model import server
from tests.support.model_server import submit
from tests.support.project import REPOSITORY, SMALL_MODEL

EXAMPLES = REPOSITORY / "examples" / "invoices"


def test_the_examples_are_read_answered_corrected_and_filed(project):
    shutil.copytree(EXAMPLES, project.folder / "in")
    run = ["run", "invoices", "in", "--name", "b", "--out", "out", "--model", "none", "--file-to", "filed"]

    done = project.cli(*run)

    rows = {row["source"]: row for row in project.results()}
    assert rows.keys() == {path.name for path in EXAMPLES.iterdir()}
    assert "do not add up" in rows["quillon.pdf"]["question"]
    assert (
        rows["pennywhistle.pdf"]["result"].items()
        >= {"document_type": "credit_note", "total": "-141.60"}.items()
    )
    assert "2,067.89" in done.stdout
    scores = json.loads(project.cli("eval", "out/results.jsonl", f"{EXAMPLES}.truth.jsonl", "--json").stdout)
    assert scores["completed_wrong"] == 0
    assert {"documents.xlsx", "report.html", "bills.csv"} <= {
        path.name for path in (project.folder / "out").iterdir()
    }

    project.cli("answer", "b", "quillon.pdf", "1.476,00")
    project.cli("correct", "b", "lumenfold.pdf", "category=marketing")

    rows = {row["source"]: row for row in project.results()}
    assert (rows["quillon.pdf"]["status"], rows["quillon.pdf"]["result"]["total"]) == ("completed", "1476.00")
    filed = list((project.folder / "filed").rglob("*.pdf"))
    assert len(filed) == project.summary()["completed"]
    assert ["marketing" in path.parts for path in filed if "Lumenfold" in path.name] == [True]
    project.cli("unfile", "b")
    assert list((project.folder / "filed").rglob("*.pdf")) == []


def test_a_later_batch_knows_the_earlier_ones_invoices_and_an_edited_file_is_not_its_own_duplicate(project):
    content = (EXAMPLES / "lumenfold.pdf").read_bytes()
    project.write("march/a.pdf", content)
    project.cli("run", "invoices", "march", "--out", "out", "--model", "none")
    project.write("march/a.pdf", content + b"\n% saved again\n")
    project.cli("run", "invoices", "march", "--out", "out", "--model", "none")
    assert [row["status"] for row in project.results()] == ["completed"]

    project.write("april/b.pdf", content)
    project.cli("run", "invoices", "april", "--out", "out", "--model", "none")

    (row,) = project.results()
    assert (row["status"], row["result"]["duplicate_of"]["source"], row["result"]["total"]) == (
        "needs_review",
        "a.pdf",
        "159.00",
    )


def test_a_scanner_may_reuse_the_name_of_a_file_that_was_moved_away(project):
    for name in ("lumenfold.pdf", "wendelin.pdf"):
        project.write("in/scan001.pdf", (EXAMPLES / name).read_bytes())
        project.cli(
            "run", "invoices", "in", "--out", "out", "--model", "none", "--file-to", "filed", "--move"
        )

    assert sorted(row["result"]["total"] for row in project.results()) == ["1436.39", "159.00"]
    assert len(list((project.folder / "filed").rglob("*.pdf"))) == 2
    assert list((project.folder / "in").iterdir()) == []


def test_a_named_model_is_asked_once_and_sees_the_page_if_it_can(rig):
    source = rig.files.write("in/a.pdf", (EXAMPLES / "wendelin.pdf").read_bytes())
    row = rig.one(
        lambda _: submit({"category": "office"}),
        source=source,
        extends="invoices",
        memory=rig.batch,
        settings={"vision": True},
    )

    assert (row.status, row.result["total"]) == ("completed", "1436.39")
    (call,) = rig.model.calls
    assert {part["type"] for part in call.body["messages"][1]["content"]} == {"text", "image_url"}


def test_a_real_local_model_works_an_item_and_keys_in_the_environment_change_nothing(project, provider):
    project.job(limits={"output_tokens": 64})
    project.write("rows.jsonl", '{"text": "I was charged twice."}\n')

    project.cli(
        "run",
        "job.yaml",
        "rows.jsonl",
        "--out",
        "out",
        "--model",
        f"local:{SMALL_MODEL}",
        OPENAI_API_KEY="sk-x",
        OPENAI_BASE_URL=provider.url,
    )

    (row,) = project.results()
    assert (row["status"], row["cost"]) == ("needs_review", 0)  # no check judged it
    assert project.summary()["tokens"] > 0
    assert (provider.calls, project.processes()) == ([], [])


def test_the_local_model_is_fetched_only_on_need_and_the_batch_pauses_when_it_cannot_be(project):
    code = """
from queueloop import Proposal
def guess(item):
    return Proposal({"team": "tech"}, corroborated="0" in item.row["text"])
"""
    project.write("rules.py", code)
    project.job(propose="rules:guess")
    project.env["HF_HUB_OFFLINE"] = "1"
    run = ["run", "job.yaml", "rows.jsonl", "--out", "out", "--model"]
    project.tickets(1)
    project.cli(*run, "local:nobody/nothing")

    project.tickets(2)
    assert "--model none" in project.cli(*run, "local:nobody/nothing", expect=3).stderr
    assert (project.summary()["pending"], project.summary()["failed"]) == (1, 0)

    project.cli(*run, "none")
    assert project.summary()["completed"] == 2


def test_a_system_without_openmp_gets_conda_forges(project, monkeypatch):
    monkeypatch.setattr(server, "_OPENMP", "libabsent.so.1")

    with server.shared_model(SMALL_MODEL, project.home, default_cache(), lambda _: None):
        mapped = {part.path for process in project.processes() for part in process.memory_maps()}

    (openmp,) = [path for path in mapped if "libgomp" in path]
    assert openmp.startswith(str(default_cache().resolve()))
