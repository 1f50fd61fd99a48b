"""Classes and functions that are defined in the script or notebook itself."""

import json
import subprocess
import sys
import textwrap
import threading

import nbclient
import nbformat
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from queueloop import Job, UsageError
from queueloop.jobs.job_objects import with_references
from tests.support.model_server import submit, tool
from tests.support.project import REPOSITORY, TEAMS, wait_until

SCRIPT = """
    from __future__ import annotations

    import dataclasses, enum, functools, re, sys, typing
    import queueloop, tenacity
    from pydantic import BaseModel, field_validator
    import crm

    print("top level")
    SECRET = "sk-only-in-the-script"
    KNOWN = {"billing", "tech", "sales", "legal"}
    Name = typing.NewType("Name", str)

    X = typing.TypeVar("X")

    class Pair(BaseModel, typing.Generic[X]):
        first: X
        second: X

    class Part(BaseModel):
        size: int

    class Parts(Pair[Part]): ...

    class Ticket(BaseModel):
        team: Team
        parts: Parts | None = None
        customer: Name = "nobody"
        related: list[Ticket] = []

        @field_validator("customer")
        @classmethod
        def tidy(cls, name):
            return re.sub(" +", " ", name)

        @functools.cached_property
        def label(self):
            return self.team.value

    class Team(enum.StrEnum):
        BILLING = "billing"
        TECH = "tech"

    @dataclasses.dataclass
    class Customer:
        name: str

    @functools.cache
    def connection():
        return crm.connect(SECRET)

    @functools.singledispatch
    def shown(value):
        return "?"

    shown.register(Team, lambda team: team.name)

    @tenacity.retry(stop=tenacity.stop_after_attempt(2))
    def find_customer(team: Team) -> Customer:
        "Looks a customer up."
        return Customer(f"{connection()}  {shown(team)}")

    def known_team(ticket: Ticket):
        return ticket.label in KNOWN

    checks = [known_team, lambda ticket: ticket["team"] == ticket.team]
    job = queueloop.Job("Sort.", output=Ticket, tools=[find_customer], checks=checks)
    batch = job.run(["ticket 1"], **ON)
    print(batch.name, *[(type(row.result) is Ticket, row.result.customer) for row in batch])
"""


def looks_up_then_submits(call):
    if "Ann  TECH" in call.text:
        return submit(
            {"team": "tech", "customer": "Ann  Lee", "parts": {"first": {"size": 1}, "second": {"size": 2}}}
        )
    return tool("find_customer", team="tech")


def test_a_script_runs_once_and_continues_its_batch_and_none_of_its_code_is_stored(script, project, provider):
    provider.script = looks_up_then_submits
    project.write("crm.py", "def connect(key):\n    return 'Ann'\n")

    first = script(SCRIPT)

    assert first.count("top level") == 1
    assert first.endswith("(True, 'Ann Lee')\n")
    assert project.processes() == []
    assert not [
        path for path in project.home.rglob("*") if path.is_file() and b"sk-only" in path.read_bytes()
    ]
    assert (
        script(SCRIPT.replace('    print("top', '\n    # A comment moves every line.\n    print("top'))
        == first
    )
    assert len(provider.calls) == 2
    project.cli("export", first.split()[2], "--out", "out")
    assert project.results()[0]["result"]["customer"] == "Ann Lee"


def test_a_standing_worker_leaves_the_batch_to_the_script(script, project, provider):
    standing = project.start("worker")
    text = f"""
        import queueloop
        job = queueloop.Job("Sort.", output={TEAMS}, checks=[lambda result: True])
        print([row.result for row in job.run(["ticket 1", "ticket 2"], name="b", **ON)])
    """
    script(text)

    done = project.cli("correct", "b", "row:2", "team=tech", expect=3)

    assert "defined in a script or notebook" in done.stderr
    project.job()
    project.tickets(1)
    project.cli(*project.arguments(provider, "--name", "other", command="enqueue"))
    wait_until(lambda: project.status("other")["completed"])
    assert [project.status()[key] for key in ("pending", "failed", "stopped_by")] == [1, 0, None]
    assert "batch_stopped" not in standing.output()
    assert script(text) == "[{'team': 'billing'}, {'team': 'tech'}]\n"


def test_a_script_that_its_job_file_names_runs_once(script, project):
    project.job(checks=["script:fine"])
    project.tickets(1)
    text = """
        import queueloop
        open("ran", "a").write("x")
        def fine(result): ...
        print(queueloop.run("job.yaml", "rows.jsonl", **ON).completed)
    """

    assert (script(text), (project.folder / "ran").read_text()) == ("1\n", "x")


def test_the_shipped_notebook_runs(project, provider):
    provider.script = lambda call: submit({"team": "billing"})
    notebook = nbformat.read(REPOSITORY / "examples" / "tickets.ipynb", as_version=4)
    model = {"QUEUELOOP_MODEL": "scripted", "QUEUELOOP_BASE_URL": provider.url, "QUEUELOOP_PRICE": "1,2"}

    nbclient.NotebookClient(notebook).execute(cwd=project.folder, env=project.env | model)

    shown = json.dumps([cell.get("outputs") for cell in notebook.cells])
    assert '<progress value=\\"12\\" max=\\"12\\">' in shown
    assert "Ticket(team='tech')" in shown  # the corrected one
    wait_until(lambda: not project.processes())


def test_mypy_knows_the_type_of_a_result(tmp_path):
    program = """
        import queueloop
        from pydantic import BaseModel

        class Ticket(BaseModel):
            team: str

        job = queueloop.Job("Sort.", output=Ticket)
        for row in job.run(["a"], max_cost=2).retry():
            ticket: Ticket = row.result
            row.result.tem
        async def main() -> None:
            async for row in job.stream(["a"]):
                number: int = row.result.team
        job.run(["a"], maxcost=2)
        replies: queueloop.testing.Replies = [{"team": "x"}, lambda request: Ticket()]
        queueloop.testing.run(job, "a", replies).result.taem
    """
    (tmp_path / "program.py").write_text(textwrap.dedent(program))
    # The package's other modules would take a minute, and have no part in these types.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nstrict = True\nfollow_imports = skip\nno_site_packages = True\n"
        "ignore_missing_imports = True\n"
        f"mypy_path = {REPOSITORY}\n"
        "[mypy-queueloop,queueloop.python_api.*,queueloop.testing.*,queueloop.core.results,pydantic]\n"
        "follow_imports = silent\n"
    )
    (tmp_path / "pydantic.pyi").write_text("class BaseModel: ...")

    done = subprocess.run(
        [sys.executable, "-m", "mypy", "program.py"], cwd=tmp_path, capture_output=True, text=True
    )

    errors = [line for line in done.stdout.splitlines() if ": error: " in line]
    assert len(errors) == 4, done.stdout
    assert '"Ticket | Any" has no attribute "tem"' in errors[0]
    assert 'variable has type "int"' in errors[1]
    assert '"maxcost"' in errors[2]
    assert '"Ticket | Any" has no attribute "taem"' in errors[3]


def digest_of(source):
    namespace = {"__name__": "__main__"}
    exec(textwrap.dedent(source), namespace)
    return with_references({"checks": [namespace["check"]]}, None, True, False).script.digest


CHECK = """
    import enum, pydantic
    LIMIT = 5
    class Kind(enum.Enum):
        A = "a"
    class Order(pydantic.BaseModel):
        total: int = pydantic.Field(gt=0)
        kind: Kind
        @pydantic.field_validator("total", mode="after")
        def rounded(cls, total):
            return round(total, -1)
    def helper(order, margin=1):
        return order.total + margin
    def check(order: Order):
        return helper(order) < LIMIT
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 5", "= 6"),
        ('"a"', '"b"'),
        ("gt=0", "gt=1"),
        ("after", "before"),
        ("-1", "-2"),
        ("=1)", "=2)"),
        (" < ", " > "),
    ],
)
def test_any_edit_of_the_code_or_of_what_it_uses_is_another_version(old, new):
    assert digest_of(CHECK) == digest_of(f"\n\n{CHECK}    UNUSED = 1\n") != digest_of(CHECK.replace(old, new))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


@seed(18)
@settings(max_examples=60, deadline=None)
@given(VALUES, VALUES)
def test_values_have_one_digest_only_if_they_are_the_same(first, second):
    digests = [
        digest_of(f"DATA = {value!r}\ndef check(result): return DATA") for value in (first, first, second)
    ]

    assert digests[0] == digests[1]
    assert (digests[0] == digests[2]) == (repr(first) == repr(second))


def test_a_value_that_cannot_be_sent_is_named(on):
    lock = threading.Lock()

    def find_customer(name: str):
        return lock.locked()

    with pytest.raises(UsageError, match=r"`find_customer` uses `lock`: this holds a _thread\.lock"):
        Job("Sort.", output=TEAMS, tools=[find_customer]).run(["a"], **on)


def test_a_module_that_a_function_imports_when_it_is_called_is_part_of_the_version(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "late_rules.py").write_text("from late_limits import LIMIT")
    digests = set()
    for limit in (1, 2, 1):
        (tmp_path / "late_limits.py").write_text(f"LIMIT = {limit}")
        digests.add(digest_of("def check(result):\n    import json, late_rules"))

    assert len(digests) == 2


def test_what_a_script_has_imported_is_imported_by_the_worker(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "shared_clients.py").write_text("import threading\nclient = threading.Lock()")
    source = """
        from os import environ
        from random import choice
        from shared_clients import client
        import pydantic
        class Order(pydantic.BaseModel): ...
        ORDERS = pydantic.TypeAdapter(list[Order])
        def check(result):
            return environ, choice, client, ORDERS
        choice("ab")
    """
    first = digest_of(source)
    monkeypatch.setenv("ANOTHER", "variable")

    assert digest_of(source) == first
