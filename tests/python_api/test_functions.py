"""The Python API."""

import subprocess
import sys

from tests.support.model_server import submit

NOTEBOOK = """
import asyncio, sys, queueloop

async def cell():
    summary = queueloop.run(
        "job.yaml", "rows.jsonl", name="b", model="m", base_url=sys.argv[1], options={"tone": "warm"}
    )
    assert summary == queueloop.status("b")
    print(summary.completed, [row.result["team"] for row in queueloop.rows("b")])
    flags = {"model": "m", "base_url": sys.argv[1]}
    a = queueloop.run("job.yaml", "rows.jsonl", options={"tone": "warm"}, **flags)
    b = queueloop.run("job.yaml", "rows.jsonl", options={"tone": "cool"}, **flags)
    again = queueloop.run("job.yaml", "rows.jsonl", name="b")
    firsts = [list(queueloop.rows(each.batch))[0] for each in (a, b, again)]
    print([row.result["team"] for row in firsts], again.outdated)
    try:
        queueloop.status("other")
    except queueloop.UsageError:
        print("UsageError")

asyncio.run(cell())
"""


def test_the_api_works_inside_a_running_event_loop(project, provider):
    project.job(instructions="Be {{ options.tone }}.", options={"tone": "cool"}, checks=["rules:fine"])
    project.write("rules.py", "def fine(result): ...\n")
    project.tickets(2)
    provider.script = lambda call: submit({"team": "billing" if "warm" in call.text else "tech"})

    done = subprocess.run(
        [sys.executable, "-c", NOTEBOOK, provider.url],
        cwd=project.folder,
        env=project.env,
        capture_output=True,
        text=True,
    )

    assert done.stdout == "2 ['billing', 'billing']\n['billing', 'tech', 'tech'] 0\nUsageError\n", done.stderr
    assert "Be warm." in provider.calls[0].text
    assert project.processes() == []
