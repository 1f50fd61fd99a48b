import asyncio
import datetime
import re
import socket
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field, computed_field

import queueloop
from queueloop import Job, UsageError, testing
from tests.python_api.tickets import Ticket
from tests.support.project import JOB, REPOSITORY

TECH = Ticket(team="tech")
PLAIN = Job("Sort.", output=Ticket)


def job_with(**keys):
    return Job("Sort.", output=Ticket, **keys)


def job_file(folder, code, **keys):
    folder.mkdir(exist_ok=True)
    (folder / "desk_rules.py").write_text(code)
    (folder / "job.yaml").write_text(yaml.safe_dump(JOB | keys))
    return folder / "job.yaml"


def test_the_example_of_the_manual_passes():
    (example,) = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/testing.md").read_text("utf-8"), re.S)
    defined = {"__name__": "example"}
    exec(example, defined)
    tests = [value for name, value in defined.items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test()


def test_it_is_an_attribute_of_the_package(monkeypatch):
    monkeypatch.delattr(queueloop, "testing")
    assert queueloop.testing is testing


@pytest.mark.parametrize(
    ("job", "file", "expected"),
    [
        ("invoices", "invoices/marlowe.pdf", {"currency": "GBP"}),
        ("triage", "mail/invoice.eml", {"spam": False}),
    ],
)
def test_a_built_in_job_touches_no_process_network_home_or_setting(
    monkeypatch, tmp_path, job, file, expected
):
    for name in ("HOME", "QUEUELOOP_HOME", "QUEUELOOP_CACHE", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("QUEUELOOP_MAX_COST", "no number")
    (tmp_path / "queueloop.toml").write_text("no TOML")
    monkeypatch.chdir(tmp_path)
    outside = mock.Mock(side_effect=OSError)
    for owner, name in (
        (subprocess.Popen, "_execute_child"),
        (socket.socket, "connect"),
        (socket, "getaddrinfo"),
    ):
        monkeypatch.setattr(owner, name, outside)

    run = testing.run(job, REPOSITORY / "examples" / file, model="none")

    assert expected.items() <= run.result.items()
    assert [child.job for child in run.children] == ["invoices"] * (job == "triage")
    assert (outside.mock_calls, run.exceptions) == ([], [])
    assert [path.name for path in tmp_path.iterdir()] == ["queueloop.toml"]


def test_running_out_of_replies_shows_the_request():
    with pytest.raises(AssertionError, match=r"(?s)ran out after 1 request.*Sort\..*xxx.*team: Input should"):
        testing.run(PLAIN, "x" * 50_000, [{"team": "nope"}])


def test_what_is_left_over_is_an_error():
    with pytest.raises(AssertionError, match=r'(?s)replies were not used:\n- find\({"n": 1}\).*completed'):
        testing.run(PLAIN, "a", [TECH, testing.tool("find", n=1)])
    with pytest.raises(AssertionError, match="answers were not used:\n- yes"):
        testing.run(PLAIN, "a", [TECH], answers=["yes"])


def test_an_error_in_a_reply_function_reaches_the_test():
    threads = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        testing.run(PLAIN, "a", [lambda request: 1 / 0])
    with pytest.raises(pytest.fail.Exception, match="Not now"):
        testing.run(job_with(checks=[lambda result: pytest.fail("Not now")]), "a", [TECH])
    assert threading.active_count() <= threads


def test_an_error_in_a_tool_goes_to_the_model_and_is_kept():
    def find(name: str):
        raise KeyError(name)

    run = testing.run(job_with(tools=[find]), "a", [testing.tool(find, name="Ann"), TECH])

    assert run.tool_calls == [
        testing.ToolCall("find", {"name": "Ann"}, "ERROR: KeyError: 'Ann'", failed=True)
    ]
    assert [type(error) for error in run.exceptions] == [KeyError]
    assert list(run.requests[0].tools["find"].parameters["properties"]) == ["name"]


def test_code_may_be_a_mock_or_hold_what_is_bound_to_the_thread():
    database, check = sqlite3.connect(":memory:"), mock.Mock(return_value=None)

    def add(a: int, b: int):
        return database.execute("SELECT ? + ?", (a, b)).fetchone()[0]

    run = testing.run(job_with(tools=[add], checks=[check]), "a", [testing.tool("add", a=1, b=2), TECH])

    database.close()
    assert run.tool_calls[0].output == "3"
    check.assert_called_once_with({"team": "tech"})


def test_a_patch_holds_for_one_run(monkeypatch, tmp_path):
    path = job_file(tmp_path, "def find(): return 'real'", tools=["desk_rules:find"])
    monkeypatch.syspath_prepend(tmp_path)

    def output():
        return testing.run(path, "a", [testing.tool("find"), TECH]).tool_calls[0].output

    with mock.patch.dict(sys.modules):
        assert output() == "real"
        with mock.patch("desk_rules.find", lambda: "patched"):
            assert output() == "patched"
        assert output() == "real"


def test_each_job_gets_its_own_modules_as_they_are_now(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "desk_rules", other := mock.NonCallableMock(spec=[]))
    code = (
        "calls = []\ndef find(): import desk_rules; calls.append(0); return f'{} {{len(desk_rules.calls)}}'"
    )
    for folder, word in (("a", "one"), ("b", "two"), ("a", "new")):
        path = job_file(tmp_path / folder, code.format(word), tools=["desk_rules:find"])
        run = testing.run(path, "a", [testing.tool("find"), testing.tool("find"), TECH])
        assert [call.output for call in run.tool_calls] == [f"{word} 1", f"{word} 2"]
    assert sys.modules["desk_rules"] is other
    assert str(tmp_path / "a") not in sys.path


def test_options_and_memory_reach_the_code_also_on_its_own_threads():
    def count(result, item):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(item.memory.set, "seen", [*item.memory.get("seen"), item.options["day"]]).result()

    memory, job = {"seen": ["first"]}, job_with(checks=[count], options={"day": ""})
    run = testing.run(job, "a", [TECH], memory=memory, options={"day": datetime.date(2026, 1, 2)})

    assert (run.memory, memory) == ({"seen": ["first", "2026-01-02"]}, {"seen": ["first"]})


async def test_it_runs_inside_an_event_loop():
    async def wait(item):
        await asyncio.sleep(0)
        return item.memory.get("word")

    def own_loop(item):
        return asyncio.run(wait(item))

    replies = [[testing.tool("wait"), testing.tool("own_loop")], TECH]
    run = testing.run(job_with(tools=[wait, own_loop]), "a", replies, memory={"word": "hi"})

    assert [call.output for call in run.tool_calls] == ["hi", "hi"]


async def test_arun_awaits_the_jobs_code_on_the_tests_loop():
    loop = asyncio.get_running_loop()

    async def where(item):
        await asyncio.sleep(0.001)
        return [asyncio.get_running_loop() is loop, item.memory.get("n")]

    async def reply(request):
        return TECH if len(request.messages) > 1 else testing.tool("where")

    job = job_with(tools=[where])
    runs = await asyncio.gather(*(testing.arun(job, "a", reply, memory={"n": n}) for n in range(3)))

    assert [run.tool_calls[0].output for run in runs] == [f"[true,{n}]" for n in range(3)]


class Line(BaseModel):
    net: int = Field(validation_alias="Net amount", serialization_alias="netto")


class Order(BaseModel):
    day: datetime.date = Field(alias="Day")
    note: str
    lines: list[Line]

    @computed_field
    def count(self) -> int:
        return len(self.lines)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.dates(), st.sampled_from(['a "b"', "{}", "é\n"]), st.lists(st.integers(-99, 99), max_size=3))
def test_a_result_that_is_given_as_a_reply_comes_back_equal(day, note, amounts):
    order = Order(Day=day, note=note, lines=[{"Net amount": net} for net in amounts])
    run = testing.run(Job("Read.", output=Order), order, [order])
    assert (run.status, run.result, run.input) == ("completed", order, order)


def test_the_local_model_has_its_own_rules():
    run = testing.run(PLAIN, "a", [TECH], model="local")
    assert (run.status, run.result, run.requests[0].model) == ("needs_review", TECH, "local")


def test_a_tool_that_is_starting_is_called_again():
    def find(name: str): ...

    starting = mock.create_autospec(find, side_effect=[queueloop.StillStarting(), "found"])
    run = testing.run(job_with(tools=[starting]), "a", [testing.tool("find", name="Ann"), TECH])
    assert run.tool_calls[0].output == "found"


def test_what_it_cannot_run_is_refused(tmp_path):
    (tmp_path / "two.csv").write_text("text,n\na,1\nb,2\n")
    fetching = testing.tool("fetch", url="http://localhost/")
    asking = job_with(checks=[lambda result: queueloop.Question("Which?", field="team")])
    refused = {
        "needs a server": (job_with(mcp={"crm": {"command": "crm"}}), "a", {}),
        "no network": (job_with(fetch={"hosts": ["localhost"]}), "a", {"replies": [fetching]}),
        "has no batches": ("research", "Why?", {"options": {"search": "earlier"}}),
        "Say what to search": ("research", "Why?", {}),
        "several items": (PLAIN, tmp_path / "two.csv", {}),
        "is a folder": (PLAIN, tmp_path, {}),
        "does not exist": (PLAIN, tmp_path / "none.txt", {}),
        "reads files": (job_with(tables="files"), {"text": "a"}, {}),
        "no option 'day'": (PLAIN, "a", {"options": {"day": 1}}),
        "must take": (job_with(checks=[lambda: None]), "a", {}),
        "cannot be used": (asking, "a", {"replies": [TECH], "answers": ["sales"]}),
    }
    for message, (job, item, keywords) in refused.items():
        with pytest.raises(UsageError, match=message):
            testing.run(job, item, **keywords)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"replies": {"team": "tech"}}, "Put it in a list"),
        ({"replies": [None]}, "None is no reply"),
        ({"replies": [lambda request: None]}, "None is no reply"),
        ({"answers": "yes"}, "list of texts"),
        ({"answer": ["yes"]}, "answers"),
    ],
)
def test_a_wrong_argument_is_explained(keywords, message):
    with pytest.raises(TypeError, match=message):
        testing.run(PLAIN, "a", **keywords)
