"""queueloop alone as the rows grow: time, memory, Redis's share, and the commands around a run."""

import argparse
import json
import statistics
import sys
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from benchmarks.processes import Usage
from benchmarks.project import BATCH, Project
from benchmarks.server import ModelServer
from benchmarks.tables import machine, table
from benchmarks.task import verify
from queueloop.settings import Settings
from queueloop.tracker.session import Session, open_session

_CONCURRENCY = 64
_FEWEST_ROWS = 1000  # a shorter run could stop its Redis before this process has joined it
_REPEATS = 5  # of the commands that take under a second


def _join(project: Project) -> AbstractContextManager[Session]:
    """Shares the project's Redis, which then stays up after its commands have ended."""
    return open_session(Settings(home=project.home, redis_url=None, blob_url=None))


def _median_seconds(project: Project, *arguments: str) -> str:
    return f"{statistics.median(project.measure(*arguments).seconds for _ in range(_REPEATS)):.2f}"


def _memory(usage: Usage) -> str:
    return f"{usage.pss_mb:.0f} / {usage.rss_mb:.0f}"


def _redis_figures(session: Session, rows: int) -> dict[str, str]:
    info: dict[str, Any] = session.connection.client.info("all")
    scripts = sum(info.get(f"cmdstat_{name}", {}).get("calls", 0) for name in ("evalsha", "eval", "fcall"))
    cpu = sum(info[f"used_cpu_{part}"] for part in ("user", "sys", "user_children", "sys_children"))
    held = info["used_memory"] - info["used_memory_startup"]
    return {
        "Redis: bytes a finished row": f"{held / rows:,.0f}",
        "Redis: scripts a row": f"{scripts / rows:.1f}",
        "Redis: commands a row, with those inside scripts": f"{info['total_commands_processed'] / rows:.0f}",
        "Redis: CPU a row, ms": f"{1000 * cpu / rows:.2f}",
    }


def _enqueue(folder: Path, rows: int, url: str) -> Usage:
    """With Redis already running, so that its memory, which must grow, is not counted as the producer's."""
    project = Project(folder, rows)
    with _join(project) as session:
        usage = project.measure("enqueue", *project.batch_arguments(url, _CONCURRENCY))
        if (total := session.batches.state(BATCH).summary.total) != rows:
            raise ValueError(f"{total} of {rows} rows were enqueued")
    return usage


def _run(folder: Path, rows: int, server: ModelServer) -> tuple[Usage, dict[str, str]]:
    project = Project(folder, rows)
    arguments = project.batch_arguments(server.url, _CONCURRENCY)
    with ExitStack() as stack:
        with project.start("run", *arguments, "--out", "out") as running:
            while not server.stats().calls and not running.ended.wait(0.02):
                pass
            # Only now, so that `run` starts Redis itself, and Redis counts as one of its processes.
            session = stack.enter_context(_join(project))
            at_first_call = session.batches.find(BATCH)
        redis = _redis_figures(session, rows)
        status = _median_seconds(project, "status", BATCH)
        exported = project.measure("export", BATCH, "--out", "exported")
    verify(project.results("out"), rows)
    verify(project.results("exported"), rows)
    assert at_first_call
    usage, stats = running.usage, server.stats()
    return usage, {
        "`run`: rows a second, calling": f"{stats.rate:,.0f}",
        "`run`: CPU a row, ms": f"{1000 * usage.cpu_seconds / rows:.2f}",
        "`run`: PSS / RSS of all processes, MB": _memory(usage),
        "`run`: first call, s": f"{stats.first_call - usage.started:.1f}",
        "`run`: rows enqueued by then": f"{at_first_call.summary.total:,}",
        "`run`: still enqueueing then": "yes" if at_first_call.summary.enqueuing else "no",
        **redis,
        "`status`, s": status,
        "`export`, s": f"{exported.seconds:.1f}",
        "`export`: PSS / RSS without Redis, MB": _memory(exported),
        "`--help`, s": _median_seconds(project, "--help"),
    }


def _column(rows: int, seconds_before: float | None) -> tuple[float, dict[str, str]]:
    with TemporaryDirectory() as name, ModelServer() as server:
        folders = [Path(mkdtemp(dir=name)) for _ in range(3)]
        start_up = _enqueue(folders[0], 1, server.url).seconds
        enqueued = _enqueue(folders[1], rows, server.url)
        usage, figures = _run(folders[2], rows, server)
    return usage.seconds, {
        "`run`, s": f"{usage.seconds:.1f}",
        "`run`: times the size before": f"{usage.seconds / seconds_before:.1f}" if seconds_before else "",
        **figures,
        "`enqueue` of one row, s": f"{start_up:.2f}",
        "`enqueue`, s": f"{enqueued.seconds:.2f}",
        "`enqueue`: rows a second, whole command": f"{rows / enqueued.seconds:,.0f}",
        "`enqueue`: PSS / RSS without Redis, MB": _memory(enqueued),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[10_000, 100_000], help="the sizes")
    parser.add_argument("--million", action="store_true", help="add 1,000,000 rows")
    options = parser.parse_args()
    if min(options.rows) < _FEWEST_ROWS:
        parser.error(f"--rows must be at least {_FEWEST_ROWS}")
    print(f"{machine()} No latency, at concurrency {_CONCURRENCY}.")
    columns, seconds = {}, None
    for rows in sorted({*options.rows, *([1_000_000] if options.million else [])}):
        title = f"{rows:,} rows"
        print(title, file=sys.stderr)
        seconds, columns[title] = _column(rows, seconds)
        # A later size may take long, or be interrupted.
        print(json.dumps(columns[title], indent=1), file=sys.stderr)
    lines = [
        {"Measure": name} | {size: each[name] for size, each in columns.items()} for name in columns[title]
    ]
    print(f"\n{table(lines)}")


if __name__ == "__main__":
    main()
