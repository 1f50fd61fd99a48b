"""Times one item from its POST to the answer of its GET: python -m benchmarks.service

The figures are the time beyond the model's own. The exit status is 1 when a median misses the target.
"""

import argparse
import itertools
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.project import BATCH, PRICE
from benchmarks.server import ModelServer
from benchmarks.task import INSTRUCTIONS, ticket, verify, write_job
from tests.support.dashboard import Dashboard
from tests.support.project import Project, wait_until

TARGET_MS = 100
_ITEMS = f"/api/batches/{BATCH}/items"


def time_items(dashboard: Dashboard, count: int, gap: float) -> list[float]:
    """Seconds for each. The gaps vary, so that requests do not fall in step with a worker's tick."""
    seconds, results, gaps = [], [], random.Random(0)
    for number in range(1, count + 1):
        time.sleep(gap * gaps.uniform(0.75, 1.25) if seconds else 0)
        started = time.perf_counter()
        body = {"items": [{"id": f"T{number}", "input": {"text": ticket(number)}}]}
        (added,) = dashboard.api.post(_ITEMS, json=body).raise_for_status().json()["items"]
        item = dashboard.api.get(f"{_ITEMS}/{added['id']}", params={"wait": 50}).raise_for_status().json()
        seconds.append(time.perf_counter() - started)
        results.append((number, item["result"]))
    verify(results, count)
    return seconds


def measure(url: str, has_worker: bool, checked: bool, count: int, gap: float) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        try:
            job = write_job(project.folder, INSTRUCTIONS, checked)
            dashboard = Dashboard(project)
            model = ("--model", "scripted", "--base-url", url, "--price", PRICE)
            project.cli("enqueue", str(job), "--name", BATCH, *model)
            if has_worker:
                project.start("worker")
                wait_until(lambda: dashboard.api.get("/api/workers").json())
            return time_items(dashboard, count, gap)
        finally:
            project.close()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.service", description=__doc__)
    parser.add_argument("--requests", type=int, default=40, help="after the first, which is shown apart")
    parser.add_argument("--gap", type=float, default=0.5, help="seconds between requests")
    parser.add_argument("--latency", type=float, default=0.2, help="the model's own seconds")
    args = parser.parse_args()
    if args.requests < 2:
        parser.error("--requests: give at least 2")
    print("| Work is done by | Job | Model, ms | Beyond it: median, ms | p95, ms | First request, ms |")
    print("|---|---|--:|--:|--:|--:|")
    medians = []
    with ModelServer(args.latency) as server:
        for has_worker, checked in itertools.product((True, False), (False, True)):
            seconds = measure(server.url, has_worker, checked, args.requests + 1, args.gap)
            first, *beyond = (1000 * (each - args.latency) for each in seconds)
            medians.append(statistics.median(beyond))
            p95 = statistics.quantiles(beyond, n=20, method="inclusive")[-1]
            names = "`worker`" if has_worker else "`dashboard` alone", "with a check" if checked else "plain"
            figures = (f"{each:,.0f}" for each in (1000 * args.latency, medians[-1], p95, first))
            print("|", " | ".join((*names, *figures)), "|", flush=True)
    return int(max(medians) >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
