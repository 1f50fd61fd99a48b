"""A script that calls `Job.run` or `Job.stream`: its memory as the rows grow, and a second call's time."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.server import ModelServer
from benchmarks.tables import machine, table

_ROOT = Path(__file__).parents[1]
_CALLS = 11


def _script(url: str, method: str, rows: int, calls: int = 1) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        Path(folder, "queueloop.toml").touch()  # hides the user's own
        command = [
            sys.executable,
            _ROOT / "benchmarks/clients/with_job.py",
            url,
            method,
            str(rows),
            str(calls),
        ]
        variables = os.environ | {"QUEUELOOP_HOME": f"{folder}/home", "PYTHONPATH": str(_ROOT)}
        return dict(json.loads(subprocess.check_output(command, cwd=folder, env=variables)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--methods", nargs="+", choices=["run", "stream"], default=["run", "stream"])
    arguments = parser.parse_args()
    print(machine())
    with ModelServer() as server:
        first, *later = _script(server.url, "run", 1, _CALLS)["seconds"]
        median = statistics.median(later)
        print(f"\nOne row: the first call {first:.2f} s, later ones {median:.2f} s ({median / first:.0%}).\n")
        lines = []
        for method in arguments.methods:
            runs = {rows: _script(server.url, method, rows) for rows in arguments.rows}
            least = runs[min(runs)]["peak_mb"]
            lines += [
                {
                    "call": method,
                    "rows": f"{rows:,}",
                    "rows a second": f"{rows / run['seconds'][0]:.0f}",
                    "the caller's peak, MB": f"{run['peak_mb']:.1f}",
                    "ratio": f"{run['peak_mb'] / least:.2f}",
                }
                for rows, run in runs.items()
            ]
    print(table(lines))


if __name__ == "__main__":
    main()
