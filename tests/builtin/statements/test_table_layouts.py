import csv
from pathlib import Path

import pytest
import yaml

from queueloop.builtin.statements.schema import StatementOptions
from queueloop.builtin.statements.table import is_statement_table, read_table

LAYOUTS = yaml.safe_load(Path(__file__).with_name("table_layouts.yaml").read_text("utf-8"))
# Each is wrong for some of the layouts, which settle these things themselves.
OPTIONS = [
    StatementOptions(),
    StatementOptions("mdy", "positive", "."),
    StatementOptions("dmy", "negative", ","),
]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_the_same_with_any_options(name):
    layout = LAYOUTS[name]
    for options in OPTIONS:
        statements = read_table(layout["text"].encode(), "bank.csv", options)
        found = [each for statement in statements for each in statement.transactions]
        assert [f"{each.date} {each.amount} {each.currency} {each.party}" for each in found] == layout[
            "gives"
        ]
        assert statements[0].account == layout.get("account", statements[0].account)
        warnings = " ".join(warning for statement in statements for warning in statement.warnings)
        assert layout["warns"] in warnings if "warns" in layout else not warnings


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_recognised(name):
    text = LAYOUTS[name]["text"]
    separator = max("\t;,", key=lambda each: text.count(each) * (1 if each == "," else 3))
    assert is_statement_table(list(csv.reader(text.splitlines(keepends=True), delimiter=separator)))
