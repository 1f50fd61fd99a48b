"""Each kind of loop beside one plain pass on the same cases: results, calls, tokens and time."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.loop_cases import CASES, Trial
from benchmarks.tables import machine, table


def measure(trial: Trial, folder: Path, flags: list[str]) -> dict[str, object]:
    out = folder / trial.name
    command = [
        sys.executable,
        "-m",
        "queueloop",
        "run",
        *map(str, trial.arguments),
        "--out",
        str(out),
        *flags,
    ]
    # The user's keys are passed on, for a hosted model.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("QUEUELOOP_")}
    variables["QUEUELOOP_HOME"] = str(folder / f"home of {trial.name}")
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    seconds = time.monotonic() - started
    if done.returncode > 1:  # a failed item is a result
        raise SystemExit(done.stderr[-3000:])
    rows = [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]
    summary = json.loads((out / "summary.json").read_text())
    marks = list(trial.marks(rows))
    return {
        "loop": trial.name,
        "right": f"{sum(is_right for is_right, _ in marks)} of {len(marks)}",
        "completed and right": sum(is_right and is_completed for is_right, is_completed in marks),
        "completed and wrong": sum(is_completed and not is_right for is_right, is_completed in marks),
        "calls": sum(row["steps"] for row in rows),
        "tokens": f"{summary['tokens']:,}",
        "USD": summary["cost"],
        "seconds": round(seconds),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags, such as --model, go to `run`.")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--keep", type=Path, help="a new folder in which the results stay")
    given, flags = parser.parse_known_args()
    print(machine())
    with tempfile.TemporaryDirectory() as temporary:
        for name in given.cases:
            folder = (given.keep or Path(temporary)).absolute() / name
            folder.mkdir(parents=True)
            (folder / "queueloop.toml").touch()  # hides the user's own
            rows = [{"cases": name} | measure(trial, folder, flags) for trial in CASES[name](folder)]
            print(f"\n{table(rows)}", flush=True)


if __name__ == "__main__":
    main()
