import json

import pytest

from tests.builtin.invoices.harness import InvoiceHarness
from tests.support.project import REPOSITORY

EXAMPLES = REPOSITORY / "examples"
TRUTH = [json.loads(line) for line in (EXAMPLES / "invoices.truth.jsonl").read_text("utf-8").splitlines()]
DOUBTS = {"marlowe.pdf": ["vendor"], "quillon.pdf": ["total"]}


@pytest.mark.parametrize("truth", TRUTH, ids=lambda truth: truth["file"])
def test_each_example_is_read_rightly_with_only_the_doubt_that_it_is_there_to_show(truth):
    harness = InvoiceHarness(categories=InvoiceHarness().job.options["categories"])
    case = harness.read((EXAMPLES / "invoices" / truth["file"]).read_bytes())

    assert {field: case.result[field] for field in truth["expect"]} == truth["expect"]
    assert case.asked == DOUBTS.get(truth["file"], [])
