"""A mistake exits 2 and names its field, before anything is queued."""

import pytest

URL = ["--base-url", "http://127.0.0.1:9/v1"]  # never called


@pytest.mark.parametrize(
    ("job", "flags", "named"),
    [
        ({"limits": {"steps": 0}}, [], "limits.steps"),
        ({"checks": ["rules:missing"]}, [], "checks"),
        ({"checks": ["rules:two"]}, [], "must take (result)"),
        ({"tools": ["nowhere:find"]}, [], "tools"),
        ({"output": "rules:two"}, [], "not a pydantic model"),
        ({"instructions": "Sort {{ text }}"}, [], "instructions"),
        ({"input": "{{ txet }}"}, [], "input: "),
        ({"mcp": {"files": {"command": "no-such-program"}}}, [], "mcp.files.command"),
        ({"fallback_model": "large"}, ["--price", "1,2", *URL], "fallback_price"),
        ({}, ["--max-cost", "lots"], "--max-cost"),
        ({}, ["--max-cost", "nan"], "--max-cost"),
        ({}, ["--concurrency", "0"], "--concurrency"),
        ({}, ["--price", "3", *URL], "--price"),
        ({}, ["--model", "mystery", "--max-cost", "1", *URL], "--price"),
        ({}, ["--model", "openai:gpt-4o"], "OPENAI_API_KEY"),
        ({}, ["--model", "none"], "propose"),
        ({}, ["--set", "colour=red"], "colour"),
        ({}, ["--name", "../up"], "--name"),
        ({}, ["--out", "rows.jsonl/out"], "--out"),
        ({}, ["--file-to", "filed"], "file_as"),
        ({}, ["absent"], "absent"),
        ({}, ["--bogus"], "--bogus"),
    ],
)
def test_a_mistake_exits_2_naming_the_field_before_anything_starts(project, job, flags, named):
    project.job(**job)
    project.write("rules.py", "def two(a, b): ...\n")
    project.tickets(1)

    done = project.cli("run", "job.yaml", "rows.jsonl", *flags, expect=2)

    assert named in done.stderr
    assert not project.home.exists()
