"""queueloop's commands on the task, in a folder and a home of their own."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.processes import Measured, Usage
from benchmarks.task import INSTRUCTIONS, write_job, write_tickets

BATCH = "tickets"
PRICE = "1,4"  # USD per million tokens, in and out. It keeps the ceiling at work


class Project:
    def __init__(
        self, folder: Path, rows: int, instructions: str = INSTRUCTIONS, checked: bool = False
    ) -> None:
        self.folder = folder
        self.home = folder / "home"
        self.variables = {"QUEUELOOP_HOME": str(self.home)}
        self._job, self._tickets = write_job(folder, instructions, checked), write_tickets(folder, rows)
        (folder / "queueloop.toml").touch()  # hides the user's own

    def batch_arguments(self, url: str, concurrency: int) -> list[str]:
        """For `run` and `enqueue`, on a server of one's own."""
        return self.arguments(["--model", "scripted", "--base-url", url, "--price", PRICE], concurrency)

    def arguments(self, model_flags: Sequence[str], concurrency: int) -> list[str]:
        """The ceiling is out of reach, even with every row's worst case reserved at once."""
        flags = f"--name {BATCH} --max-cost 10000 --concurrency {concurrency}"
        return [str(self._job), str(self._tickets), *flags.split(), *model_flags]

    def start(self, *arguments: str) -> Measured:
        command = [sys.executable, "-m", "queueloop", *arguments]
        return Measured(command, self.folder, self.variables)

    def measure(self, *arguments: str) -> Usage:
        with self.start(*arguments) as running:
            return running.usage

    def cost(self, out: str) -> float:
        return float(json.loads((self.folder / out / "summary.json").read_text())["cost"])

    def results(self, out: str) -> Iterator[tuple[int, Any]]:
        """The completed items of an export, for `task.verify`."""
        with (self.folder / out / "results.jsonl").open() as file:
            for row in map(json.loads, file):
                if row["status"] == "completed":
                    yield int(row["source"].rpartition(":")[2]), row["result"]
