from pathlib import Path

import pytest
import yaml

from tests.builtin.invoices.harness import InvoiceHarness

LAYOUTS = yaml.safe_load(Path(__file__).with_name("layouts.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_clear_document_is_read_rightly_with_no_question(name):
    case, expected = InvoiceHarness().read(LAYOUTS[name]["text"]), LAYOUTS[name]["expect"]

    assert {field: case.result[field] for field in expected} == expected
    assert case.questions == []
