"""A user's working folder, with the real `queueloop` command run in it."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import yaml

from queueloop.runtime.downloads import default_cache
from tests.support import forked

REPOSITORY = Path(__file__).parents[2]
COMMAND = [sys.executable, "-P", "-m", "queueloop"]
TEAMS = {"type": "object", "properties": {"team": {"enum": ["billing", "tech"]}}, "required": ["team"]}
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
JOB = {"instructions": "Sort the support ticket.", "output": TEAMS}


def ticket(call):
    """The number of the row that a call is about, or None for a probe."""
    found = re.search(r"ticket (\d+)", call.text)
    return found and int(found[1])


def step_of(call):
    """The first step of a job with no tools is not numbered."""
    found = re.search(r"step (\d+) of", call.last)
    return int(found[1]) if found else 1


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {timeout} s"
        time.sleep(0.02)
    return value


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        foreign = (
            "QUEUELOOP_",
            "OPENAI_",
            "ANTHROPIC_",
            "GOOGLE_",
            "GEMINI_",
            "OLLAMA_",
            "AWS_",
            "PYTHONDONTWRITE",
        )
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | {
            "QUEUELOOP_HOME": str(self.home),
            "QUEUELOOP_CACHE": str(default_cache()),
            "QUEUELOOP_BACKOFF_SECONDS": "0.05",
            "XDG_CONFIG_HOME": str(folder / "no-config"),
            "STARTED_BY_TEST": str(folder),
        }
        self.forks = not os.environ.get("FRESH_COMMANDS")  # else each `cli` starts an interpreter
        self._started = []

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(path, (time.time() - 60,) * 2)  # so that no scan waits to see whether it still grows
        return path

    def job(self, **keys):
        return self.write("job.yaml", yaml.safe_dump(JOB | keys, sort_keys=False))

    def tickets(self, numbers, name="rows.jsonl"):
        numbers = range(numbers) if isinstance(numbers, int) else numbers
        return self.write(name, "".join(json.dumps({"text": f"ticket {n}"}) + "\n" for n in numbers))

    def arguments(self, model, *more, command="run", source="rows.jsonl", price="1,2"):
        flags = ["--name", "b", "--model", "scripted", "--base-url", model.url]
        flags += ["--out", "out"] if command == "run" else []
        return [command, "job.yaml", source, *flags, *(["--price", price] if price else []), *more]

    def cli(self, *args, expect=0, input="", **env):
        args, env = list(map(str, args)), self.env | env
        if self.forks and not input and forked.suits(env):
            done = forked.run(args, self.folder, env)
        else:
            done = subprocess.run(
                [*COMMAND, *args], cwd=self.folder, env=env, input=input, capture_output=True, text=True
            )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == expect, done.stdout + done.stderr[-3000:]
        return done

    def run(self, model, *more, expect=0, **how):
        return self.cli(*self.arguments(model, *more, **how), expect=expect)

    def start(self, *args, through=(), **env):
        log = self.folder / f"started-{len(self._started)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [*through, *COMMAND, *map(str, args)],
                cwd=self.folder,
                env=self.env | env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        process.output = log.read_text
        self._started.append(process)
        return process

    def results(self, out="out"):
        return [json.loads(line) for line in (self.folder / out / "results.jsonl").read_text().splitlines()]

    def summary(self, out="out"):
        return json.loads((self.folder / out / "summary.json").read_text())

    def status(self, batch="b"):
        return json.loads(self.cli("status", batch, "--json").stdout)

    def processes(self):
        """Everything that this project's commands started, also what has left its parent."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                # Redis overwrites its environment with its title, so it is known by its folder.
                is_ours = process.environ().get("STARTED_BY_TEST") == str(self.folder)
                if (
                    is_ours or Path(process.cwd()).is_relative_to(self.home)
                ) and process.status() != "zombie":
                    found.append(process)
        return found

    def workers(self):
        return self._named(lambda process: "queueloop.workers" in process.cmdline())

    def redis_servers(self):
        return self._named(lambda process: process.name().endswith("-server"))

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()
        for _ in range(3):  # a keeper may restart its server in between
            for process in self.processes():
                with contextlib.suppress(psutil.Error):
                    process.kill()

    def _named(self, matches):
        found = []
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                found += [process] if matches(process) else []
        return found
