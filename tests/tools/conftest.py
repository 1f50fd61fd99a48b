from pathlib import Path

import pytest

from queueloop import Item
from queueloop.runtime.blobs import Blobs
from queueloop.runtime.isolation import Isolation, Scope
from queueloop.tools.config import FunctionTool, McpServer
from queueloop.tools.registry import ToolRegistry

JOB_FOLDER = Path(__file__).parent / "job"


@pytest.fixture
def blobs(tmp_path):
    return Blobs(str(tmp_path / "blobs"), "batch")


@pytest.fixture
async def make_registry(blobs):
    isolation = Isolation(processes=4, memory_mb=1024)
    registries = []

    def make(functions=(), mcp=None, fetch=None, folder=JOB_FOLDER, **limits):
        tool_registry = ToolRegistry(
            [FunctionTool.model_validate(function) for function in functions],
            {name: McpServer(**server) for name, server in (mcp or {}).items()},
            fetch,
            isolation=isolation,
            scope=Scope(str(folder)),
            blobs=blobs,
            **{"timeout": 30, "shown_bytes": 1000, "stored_bytes": 10**6, "backoff": 0.02} | limits,
        )
        registries.append(tool_registry)
        return tool_registry

    yield make
    for tool_registry in registries:
        await tool_registry.close()
    await isolation.close()


@pytest.fixture
def run():
    async def host(name, args):
        return f"the host's {name}"

    item = Item("item-1", "batch", "rows:1", "digest", {}, memory=None, on_progress=print)

    async def run(tool_registry, name, /, *, interrupted=False, **args):
        return await tool_registry.run(name, args, item=item, key="key-1", host=host, interrupted=interrupted)

    return run
