"""One run of queueloop or a peer on the task, in an empty folder and against a server of its own."""

import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from benchmarks.environments import CLIENTS, pinned_version, python_for
from benchmarks.processes import Usage, measure
from benchmarks.project import PRICE, Project
from benchmarks.server import ModelServer
from benchmarks.server.stats import Stats
from benchmarks.task import INSTRUCTIONS, SCHEMA, ticket, write_tickets

# By protocol. Some peers offer structured output only for a name that they know.
MODELS = {"chat": "gpt-4o-mini", "responses": "gpt-6-luna", "anthropic": "claude-haiku-4-5"}
_PROVIDERS = {"responses": "openai", "anthropic": "anthropic"}
_DUMMY_KEYS = {"OPENAI_API_KEY": "unused", "ANTHROPIC_API_KEY": "unused"}
# Nothing but the scripted server is to be contacted.
_PEER_VARIABLES = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "TELEMETRY_ENABLED": "false",
    "CURATOR_VIEWER": "0",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    package: str | None = None  # None for queueloop, which runs from this checkout

    @property
    def label(self) -> str:
        return f"{self.title} {pinned_version(self.name, self.package)}" if self.package else self.title


QUEUELOOP = Tool("queueloop", "queueloop")
CURATOR = Tool("curator", "Curator", "bespokelabs-curator")
DOCETL = Tool("docetl", "DocETL", "docetl")
INSTRUCTOR = Tool("instructor", "Instructor", "instructor")
BARE = Tool("aiohttp", "bare aiohttp", "aiohttp")


@dataclass(frozen=True)
class Work:
    rows: int
    latency: float = 0.0
    concurrency: int = 64
    protocol: str = "chat"
    instructions: str = INSTRUCTIONS
    checked: bool = False  # with a Pydantic output and a check
    batch_api: bool = False
    flags: tuple[str, ...] = ()  # for queueloop; they override the others


@dataclass(frozen=True)
class Run:
    usage: Usage
    stats: Stats
    results: list[tuple[int, Any]]  # with each ticket's number
    reported_cost: float | None = None  # queueloop's own


def run(tool: Tool, work: Work, cache: Path) -> Run:
    with tempfile.TemporaryDirectory() as name, ModelServer(work.latency) as server:
        if tool.package:
            done = _run_peer(tool, work, server, Path(name), cache)
        else:
            done = _run_queueloop(work, server, Path(name))
    if (protocols := {line.protocol for line in done.stats.tokens}) != {work.protocol}:
        raise ValueError(f"{tool.title} was to speak {work.protocol}, but spoke {sorted(protocols)}")
    return done


def _run_queueloop(work: Work, server: ModelServer, folder: Path) -> Run:
    project = Project(folder, work.rows, work.instructions, work.checked)
    if provider := _PROVIDERS.get(work.protocol):
        # By the providers' own variables, so that it takes the route that it takes to the real services.
        addresses = {"OPENAI_BASE_URL": server.url, "ANTHROPIC_BASE_URL": server.url.removesuffix("/v1")}
        project.variables |= addresses | _DUMMY_KEYS
        model = ["--model", f"{provider}:{MODELS[work.protocol]}", "--price", PRICE]
        arguments = project.arguments(model, work.concurrency)
    else:
        arguments = project.batch_arguments(server.url, work.concurrency)
    route = ["--batch-api"] if work.batch_api else []
    usage = project.measure("run", *arguments, *route, *work.flags, "--out", "out")
    return Run(usage, server.stats(), list(project.results("out")), project.cost("out"))


def _run_peer(tool: Tool, work: Work, server: ModelServer, folder: Path, cache: Path) -> Run:
    write_tickets(folder, work.rows)
    settings = asdict(work) | {"url": server.url, "model": MODELS[work.protocol], "schema": SCHEMA}
    (folder / "peer.json").write_text(json.dumps(settings))
    command = [python_for(tool.name, cache), CLIENTS / f"with_{tool.name}.py"]
    empty_caches = {"HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    usage = measure(command, folder, _PEER_VARIABLES | _DUMMY_KEYS | empty_caches)
    numbers = {ticket(number): number for number in range(1, work.rows + 1)}
    pairs = json.loads((folder / "results.json").read_text())
    return Run(usage, server.stats(), [(numbers[text], result) for text, result in pairs])
