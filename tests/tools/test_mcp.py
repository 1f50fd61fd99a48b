import asyncio
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import aiohttp
import psutil
import pytest
import yaml
from aiohttp import web
from aiohttp.test_utils import RawTestServer, unused_port
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop import UsageError
from queueloop.errors import BatchStop
from queueloop.tools.mcp_tools import public_names

JOB_FOLDER = Path(__file__).parent / "job"
SERVER = {"command": "python", "args": ["server.py"]}
PAGED = {"command": "python", "args": ["paged_server.py", 0]}


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def has_exited(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_stdio_servers_tools_work_and_it_ends_with_the_registry(
    make_registry, run, monkeypatch, capfd
):
    monkeypatch.setenv("SHOP_WORD", "sesame")
    tool_registry = make_registry(
        mcp={"shop": SERVER | {"env": {"WORD": "open ${SHOP_WORD}"}, "read_only": ["spin"]}}
    )
    specs = {spec.name: spec for spec in await tool_registry.specs()}
    assert specs["book"].parameters["properties"] == {}
    assert [name for name in specs if tool_registry.has_effects(name)] == [
        "book",
        "send",
        "slow_at_first",
        "warm_up",
    ]
    assert [name for name in specs if tool_registry.has_effects(name, stated=True)] == ["book"]
    assert (await run(tool_registry, "book")).head == "key-1"
    assert (await run(tool_registry, "read_variable", name="WORD")).head == "open sesame"
    assert (await run(tool_registry, "read_variable", name="SHOP_WORD")).head == "unset"
    assert (await run(tool_registry, "warm_up")).head == "ready"
    refusal = await run(tool_registry, "refuse")
    assert refusal.failed and "no such order" in refusal.head
    download = await run(tool_registry, "download", characters=3 * 10**6)
    assert (download.size, download.cut_off) == (10**6, "a size limit") and download.dropped > 2 * 10**6
    pid = int((await run(tool_registry, "pid")).head)
    await tool_registry.close()
    assert has_exited(pid)
    assert "a line of logging" not in capfd.readouterr().err


async def test_every_page_is_read_and_only_clashing_names_change(make_registry, run):
    slow = {"command": "python", "args": ["paged_server.py", 2], "allow": ["search"]}
    tool_registry = make_registry(["shop:price"], mcp={"a": PAGED, "b": slow}, timeout=1)
    names = [spec.name for spec in await tool_registry.specs()]
    assert names == ["price", "_1_odd_name", "a_price", "a_search", "a_submit", "b_search"]
    assert (await run(tool_registry, "_1_odd_name")).head == "ran 1 odd/name"


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.text("a_", max_size=2), st.text("a_.1é", max_size=3) | st.just("x" * 70))))
def test_public_names_are_unique_and_acceptable(tools):
    names = public_names(tools, {"a", "a_a"})
    assert len({*names, "a", "a_a"}) == len(tools) + 2
    assert all(re.fullmatch("[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in names)


async def test_an_unknown_name_in_the_allow_list_is_a_usage_error(make_registry):
    with pytest.raises(UsageError, match=r"mcp.a.allow: the server has no tool serach. It has: .*search"):
        await make_registry(mcp={"a": PAGED | {"allow": ["serach"]}}).specs()


@pytest.mark.parametrize(
    ("server", "words"),
    [
        ({"command": "./absent"}, "No such file"),
        ({"command": "python", "args": ["-c", "import not_installed"]}, "status 1.*not_installed"),
        ({"command": "python", "args": ["paged_server.py", 600]}, "did not answer"),
        (PAGED | {"env": {"WORD": "${NEVER_SET_BY_ANYONE}"}}, "NEVER_SET_BY_ANYONE"),
    ],
)
async def test_a_server_that_cannot_start_stops_the_batch_with_the_cause(make_registry, server, words):
    seconds = 1 if words == "did not answer" else 30
    with pytest.raises(BatchStop, match=words) as caught:
        await make_registry(mcp={"a": server}, timeout=1, startup_seconds=seconds).specs()
    assert caught.value.cause == "tools"


async def test_a_hung_server_is_killed_and_started_again(make_registry, run, tmp_path):
    tool_registry, log = make_registry(mcp={"shop": SERVER}, timeout=1), tmp_path / "log"
    hung = asyncio.create_task(run(tool_registry, "spin", log=str(log)))
    await eventually(log.exists)
    bystander = await run(tool_registry, "pid")
    assert (await hung).failed and "timed out after 1 s" in (await hung).head
    assert not bystander.failed and bystander.head != log.read_text().strip()
    assert has_exited(int(log.read_text()))


async def test_a_crash_fails_its_cause_and_repeats_only_what_is_safe(make_registry, run, tmp_path):
    tool_registry, reads, sends = make_registry(mcp={"shop": SERVER}), tmp_path / "reads", tmp_path / "sends"
    read = asyncio.create_task(run(tool_registry, "slow_at_first", log=str(reads)))
    send = asyncio.create_task(run(tool_registry, "send", log=str(sends)))
    await eventually(lambda: reads.exists() and sends.exists())
    crash = await run(tool_registry, "abort")
    assert crash.failed and "signal 6" in crash.head
    assert (await read).head == "done"
    assert (await send).failed and "may or may not" in (await send).head
    assert len(sends.read_text().split()) == 1


async def test_a_spinning_server_dies_with_a_killed_worker(tmp_path):
    log = tmp_path / "log"
    program = f"""
import asyncio
from queueloop.tools.config import McpServer
from queueloop.tools.mcp_client import McpClient
from queueloop.tools.startup_retry import StartupRetry
client = McpClient("shop", McpServer(**{SERVER!r}), {str(JOB_FOLDER)!r}, 600, StartupRetry("shop", 1, 600))
asyncio.run(client.call("spin", {{"log": {str(log)!r}}}, repeatable=False))
"""
    with subprocess.Popen([sys.executable, "-c", program]) as worker:
        try:
            await eventually(lambda: log.exists() and log.read_text())
            assert not has_exited(int(log.read_text()))
        finally:
            worker.kill()
    await eventually(lambda: has_exited(int(log.read_text())))


@pytest.fixture
def http_server():
    port, servers = unused_port(), []

    def start():
        command = [sys.executable, JOB_FOLDER / "server.py", str(port)]
        servers.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        return f"http://127.0.0.1:{port}/mcp"

    yield start
    for server in servers:
        server.kill()
        server.wait()


async def test_an_http_server_is_waited_for_and_found_again_after_a_restart(
    make_registry, run, http_server, tmp_path
):
    tool_registry = make_registry(mcp={"shop": {"url": http_server()}}, timeout=2, backoff=2)
    first = int((await run(tool_registry, "pid")).head)
    assert "timed out" in (await run(tool_registry, "slow_at_first", log=str(tmp_path / "log"))).head
    os.kill(first, signal.SIGKILL)
    await eventually(lambda: has_exited(first))
    http_server()
    assert int((await run(tool_registry, "pid")).head) != first


async def test_http_503_is_waited_out_and_headers_come_from_the_environment(
    make_registry, run, http_server, monkeypatch
):
    monkeypatch.setenv("SHOP_TOKEN", "sesame")
    url, refusals = http_server(), []

    async def gateway(request):
        if request.headers.get("Authorization") != "Bearer sesame":
            return web.Response(status=401)
        if refusals:
            return web.Response(status=refusals.pop())
        headers = {name: value for name, value in request.headers.items() if name.lower() != "host"}
        try:
            async with aiohttp.request("POST", url, headers=headers, data=await request.read()) as reply:
                return web.Response(body=await reply.read(), content_type=reply.content_type)
        except aiohttp.ClientError:
            return web.Response(status=503)

    async with RawTestServer(gateway) as front:
        server = {"url": str(front.make_url("/"))}
        with pytest.raises(BatchStop, match="HTTP 401"):
            await make_registry(mcp={"shop": server}).specs()
        tool_registry = make_registry(
            mcp={"shop": server | {"headers": {"Authorization": "Bearer ${SHOP_TOKEN}"}}}
        )
        await tool_registry.specs()
        refusals += [503] * 6
        assert (await run(tool_registry, "book")).head == "key-1" and not refusals
        await front.close()
        with pytest.raises(BatchStop, match="nothing answers"):
            await run(tool_registry, "pid")


async def test_the_example_server_knows_the_order_in_every_example_row(make_registry, run):
    folder = Path(__file__).parents[2] / "examples" / "mcp"
    tool_registry = make_registry(mcp=yaml.safe_load((folder / "job.yaml").read_text())["mcp"], folder=folder)
    assert [spec.name for spec in await tool_registry.specs()] == ["find_order"]
    numbers = re.findall(r"A-\d+", (folder / "messages.jsonl").read_text())
    orders = [json.loads((await run(tool_registry, "find_order", number=number)).head) for number in numbers]
    assert [order["status"] for order in orders] == ["shipped", "delayed", "delivered", "cancelled"]
