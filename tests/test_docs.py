import re

import pytest

from tests.support.project import REPOSITORY

ROOTS = [REPOSITORY, REPOSITORY / "queueloop", REPOSITORY / "tests"]


@pytest.mark.parametrize("page", ["development.md", "guarantees.md"])
def test_the_files_that_a_page_names_exist(page):
    text = (REPOSITORY / "docs" / page).read_text("utf-8")
    named = re.findall(r"`([a-z_]+/[a-z_/]*\.(?:py|lua|yaml))`", text)
    assert named
    assert [path for path in named if not any((root / path).is_file() for root in ROOTS)] == []


def test_the_state_diagram_has_every_state_of_the_tracker():
    diagram = (REPOSITORY / "docs/development.md").read_text("utf-8").partition("```mermaid")[2]
    header = (REPOSITORY / "queueloop/tracker/lua/include/states.lua").read_text("utf-8")
    header = header.partition("-- A parked item")[0]
    lists = re.findall(r"^--   (\w+(?:, \w+)*)  ", header, re.MULTILINE)
    states = {state for names in lists for state in names.split(", ")}
    assert set(re.findall(r"--> (\w+)", diagram)) == states - {"superseded"}
