"""A real local model, too small to plan or to judge its own answers."""

import pytest

from queueloop.core.job_api import Part
from queueloop.loop.kinds.plans import PlanScope
from tests.support.project import SMALL_MODEL


def test_each_page_gets_a_sub_task_with_one_of_the_specialists(project):
    specialists = ["first.yaml", "second.yaml"]
    for name in specialists:
        project.write(name, project.job(limits={"output_tokens": 64}).read_text())
    project.job(loop="orchestrate", specialists=specialists, limits={"output_tokens": 64})
    project.write("in/tickets.txt", "I was charged twice.\fThe app does not start.")

    done = project.cli(
        "run", "job.yaml", "in", "--name", "b", "--out", "out", "--model", f"local:{SMALL_MODEL}"
    )

    assert "This job has no checks" in done.stderr and "--model NAME" in done.stderr
    rows = project.results()
    assert [(row["status"], bool(row["result"])) for row in rows] == [("needs_review", True)] * 3
    assert [row["job"] in specialists for row in rows if "parent" in row] == [True, True]

    assert "Accepted 3 items." in project.cli("accept", "b", "--all").stdout
    assert [(row["status"], row["result"], row["steps"]) for row in project.results()] == [
        ("completed", row["result"], row["steps"]) for row in rows
    ]


def test_a_research_answer_goes_to_review_however_well_its_source_fits(project):
    project.write("letters/rent.txt", "The rent is 900 pounds.")
    project.write("questions.txt", "What is the rent?")

    model = f"local:{SMALL_MODEL}"
    project.cli(
        "run", "research", "questions.txt", "--set", "search=letters", "--out", "out", "--model", model
    )

    (row,) = project.results()
    assert [finding["quote"] for finding in row["result"]["findings"]] == ["The rent is 900 pounds."]
    assert (row["status"], row["result"]["stopped_by"]) == ("needs_review", "exhausted")
    assert 'In rent.txt it read: "The rent is 900 pounds."' in row["question"]


@pytest.mark.parametrize(
    ("parts", "fan_out", "shares"),
    [(0, 5, [[]]), (3, 5, [[1], [2], [3]]), (5, 2, [[1, 2, 3], [4, 5]]), (3, 1, [[1, 2, 3]])],
)
def test_shares_hold_every_part_once_within_the_fan_out(parts, fan_out, shares):
    pages = [Part(number, f"page {number}", "text", "") for number in range(1, parts + 1)]
    assert PlanScope(pages, False, (), fan_out).even_shares() == shares
