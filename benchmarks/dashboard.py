"""Times the dashboard's pages on a large batch and on a small one: python -m benchmarks.dashboard

A real run ends three items. All others are enqueued by the real producer, and go through the tracker's own
transitions with the journals of those three. The exit status is 1 when a page's median misses the target.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from queueloop.api import listing
from queueloop.api.listing import ItemFilter
from queueloop.settings import Settings
from queueloop.tracker.leases import Leases
from queueloop.tracker.session import Session, open_session
from tests.support.dashboard import Dashboard
from tests.support.model_server import ScriptedModel, submit, tool
from tests.support.project import Project, ticket

TARGET_MS = 200
SMALL = 1000
LANES = 32
NO_HIT = "zeppelin"
WHOLE_SEARCH = "all calls of that search (API)"
# Of each hundred items that are worked on. A tenth of the batch stays pending.
ENDINGS = ["completed"] * 80 + ["needs_review"] * 5
ENDINGS += ["stuck"] * 7 + ["provider"] * 4 + ["refused"] * 2 + ["unreadable", "too_large"]
REPLIES = {
    "completed": submit({"team": "tech"}),
    "needs_review": tool("ask", question="Which team takes this?", options=["billing", "tech"]),
    "failed": submit({"team": "nobody"}),
}
Samples = dict[str, tuple[dict[str, Any], dict[str, Any]]]  # an outcome and a journal, by status


def enqueue(project: Project, session: Session, size: int) -> Samples:
    def write_rows(count: int) -> None:
        text = (
            "ticket {}: since Monday the printer on the second floor takes every job and prints none of them."
        )
        rows = ({"text": text.format(n), "customer": f"Customer {n % 997}"} for n in range(count))
        project.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    project.job(limits={"cost": 1000})
    with ScriptedModel(lambda call: list(REPLIES.values())[ticket(call)]) as model:
        write_rows(len(REPLIES))
        project.run(model, expect=1)
        ended = list(session.batches.items("b"))
        write_rows(size)
        project.run(model, "--concurrency", str(LANES), command="enqueue")
    return {item.status: (item.json("outcome"), session.batches.journal("b", item.id)) for item in ended}


async def work(session: Session, samples: Samples, count: int) -> None:
    leases, numbers = Leases(session.connection.url, "benchmark", 3600), iter(range(count))
    fingerprint = session.batches.state("b").fields["fingerprint"]

    async def lane() -> None:
        for number in numbers:
            lease, kind = await leases.claim("b"), ENDINGS[number * 37 % len(ENDINGS)]
            assert lease
            status = kind if kind in samples else "failed"
            outcome, journal = samples[status]
            if status == "failed":
                outcome = {"error": outcome["error"] | {"kind": kind}}
            call = {"model": "scripted", "cost": 400_000, "tokens": 350}
            await leases.reserve(lease, lease.token, backoff=1, **call)
            await leases.settle(lease, lease.token, facts=journal, health="answered", **call)
            fields = {"attempts": "1", "steps": "1", "seconds": "0.8"}
            await leases.finish(lease, status, outcome=outcome, fingerprint=fingerprint, fields=fields)

    await asyncio.gather(*(lane() for _ in range(LANES)))
    for _ in range(8):  # these stay running
        await leases.claim("b")
    await leases.close()


def pages_of(session: Session) -> dict[str, tuple[str, str]]:
    """Each page's address, and a text that shows it to be the right page."""
    size = session.batches.state("b").summary.total

    def first(**wanted: Any) -> str:
        return listing.list_items(session, "b", ItemFilter(**wanted), limit=1).items[0].id

    def filtered(**wanted: Any) -> tuple[str, str]:
        return "/batches/b?" + "&".join(f"{name}={value}" for name, value in wanted.items()), first(**wanted)

    item = first(status="failed", order="newest")
    return {
        "overview": ("/", "/batches/b"),
        "batch": ("/batches/b", first()),
        "last page": ("/batches/b?after=last", f"rows.jsonl:{size}"),
        "failed, newest first": filtered(status="failed", order="newest"),
        "pending": filtered(status="pending"),
        "one cause": filtered(cause="too_large"),
        "search, many hits": filtered(search="printer"),
        "search, no hit": (f"/batches/b?search={NO_HIT}", NO_HIT),
        "item": (f"/batches/b/items/{item}", "The last error"),
        "trace": (f"/batches/b/items/{item}/trace", "submit"),
        "review": ("/batches/b/review", "Which team takes this?"),
        "metrics": ("/metrics", "queueloop_"),
    }


def time_pages(dashboard: Dashboard, session: Session, repeats: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}
    pages = pages_of(session)
    for _ in range(repeats):
        for name, (address, expected) in pages.items():
            started = time.perf_counter()
            answer = dashboard.api.get(address, follow_redirects=True)
            times.setdefault(name, []).append(1000 * (time.perf_counter() - started))
            assert answer.status_code == 200 and expected in answer.text, f"{name}: {answer.text[:2000]}"
    for _ in range(3):
        started, query = time.perf_counter(), {"search": NO_HIT}
        while after := dashboard.api.get("/api/batches/b/items", params=query).json()["next"]:
            query["after"] = after
        times.setdefault(WHOLE_SEARCH, []).append(1000 * (time.perf_counter() - started))
    return times


def measure(size: int, repeats: int) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        try:
            with open_session(Settings(home=project.home, redis_url=None, blob_url=None)) as session:
                asyncio.run(work(session, enqueue(project, session, size), size * 9 // 10))
                print(session.batches.state("b").summary, file=sys.stderr)
                dashboard = Dashboard(project)
                times = time_pages(dashboard, session, repeats)
                dashboard.stop()
        finally:
            project.close()
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000, help=f"at least {SMALL}")
    parser.add_argument("--repeats", type=int, default=20)
    given = parser.parse_args()
    if given.items < SMALL or given.repeats < 1:
        parser.error(f"give at least {SMALL} items and one repeat")
    small, large = measure(SMALL, given.repeats), measure(given.items, given.repeats)
    print(f"Milliseconds; medians of {given.repeats} requests. The slowest may be the first.\n")
    print(f"| page | {SMALL:,} items | {given.items:,} items | ratio | slowest |\n|---|--:|--:|--:|--:|")
    missed = []
    for name, times in large.items():
        before, after = statistics.median(small[name]), statistics.median(times)
        print(f"| {name} | {before:.0f} | {after:.0f} | {after / before:.1f} | {max(times):.0f} |")
        missed += [name] if after >= TARGET_MS and name != WHOLE_SEARCH else []
    print(f"\nOver {TARGET_MS} ms: {', '.join(missed) or 'no page'}.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
