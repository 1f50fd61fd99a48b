"""Workers in network namespaces that share only Redis and S3: more of them, fewer, and one cut off."""

import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.tables import machine, table
from tests.support.model_server import submit
from tests.support.project import ticket, wait_until
from tests.workers.hosts import NUMBERED, Host, Hub, can_make_hosts, in_sandbox

_PLACES, _LATENCY = 32, 1.0
_FLEETS = (1, 2, 4, 8)
_WINDOW_SECONDS = 12
_CUT_SECONDS = 45  # longer than a lease and than the time-outs of Redis's sockets
_HUGE, _SMALL, _FILES = range(20_000), range(100_000, 100_020), range(200_000, 200_200)


def _seconds_until(condition: Callable[[], object]) -> float:
    started = time.monotonic()
    wait_until(condition, timeout=300)
    return time.monotonic() - started


def _repeats(hub: Hub) -> int:
    numbers = [ticket(call) for call in hub.model.calls]
    return len(numbers) - len(set(numbers))


def _enqueue_files(hub: Hub, batch: str, numbers: range) -> None:
    for number in numbers:
        hub.producer.write(f"{batch}/{number}.txt", f"ticket {number}")
    hub.enqueue(batch, batch, concurrency=len(numbers))


def _grow(hub: Hub, hosts: list[Host], size: int) -> dict[str, object]:
    while len(hosts) < size:
        hosts.append(hub.host())
        hosts[-1].start_worker(QUEUELOOP_WORKER_CONCURRENCY=str(_PLACES), QUEUELOOP_LOG_LEVEL="warning")
    wait_until(lambda: all(len(host.calls) >= 2 * _PLACES for host in hosts), timeout=300)
    times, counts = [], []
    for _ in range(_WINDOW_SECONDS * 10):
        time.sleep(0.1)
        counts.append(hub.summary("huge").completed)
        times.append(time.monotonic())
    # A fitted line, because items that started together also end together.
    rate, limit = statistics.linear_regression(times, counts).slope, size * _PLACES / _LATENCY
    return {
        "Workers": size,
        "Items a second": f"{rate:.1f}",
        "Limit": f"{limit:.0f}",
        "Share": f"{rate / limit:.0%}",
    }


def _upset(hub: Hub, hosts: list[Host]) -> dict[str, str]:
    for host in hosts[2:]:
        host.worker.terminate()
    for host in hosts[2:]:
        host.worker.wait()
    events = {f"{len(hosts) - 2} workers leave (SIGTERM)": f"{_repeats(hub)} calls repeated"}

    _enqueue_files(hub, "small", _SMALL)
    seconds = _seconds_until(lambda: hub.summary("small").completed == len(_SMALL))
    events[f"{len(_SMALL)} files, behind {hub.summary('huge').pending:,} rows"] = f"done in {seconds:.1f} s"

    cut, before = hosts[1], _repeats(hub)
    with ThreadPoolExecutor() as thread:  # so that the cut also meets traffic with S3
        enqueuing = thread.submit(_enqueue_files, hub, "files", _FILES)
        wait_until(lambda: any(ticket(call) in _FILES for call in cut.calls[-_PLACES:]), timeout=300)
        cut.cut()
        time.sleep(_CUT_SECONDS)
        enqueuing.result()
    calls = len(cut.calls)
    cut.heal()
    seconds = _seconds_until(lambda: len(cut.calls) > calls)
    hub.model.latency = 0
    wait_until(lambda: hub.summary("huge").left == hub.summary("files").left == 0, timeout=600)
    events[f"a worker with {_PLACES} items is cut off for {_CUT_SECONDS} s"] = (
        f"{_repeats(hub) - before} calls repeated; at work {seconds:.1f} s after the healing"
    )
    return events


def _verify(hub: Hub, batch: str, numbers: range) -> None:
    hub.producer.cli("export", batch, "--out", f"out/{batch}")
    ends: list[Any] = [(row["status"], row["result"]) for row in hub.producer.results(f"out/{batch}")]
    if ends != [("completed", {"number": number}) for number in numbers]:
        raise ValueError(f"An item of {batch} is lost, doubled or wrong.")


def measure(folder: Path) -> None:
    with Hub(folder, lambda call: submit({"number": ticket(call)})) as hub:
        hub.model.latency = _LATENCY
        hub.producer.job(output=NUMBERED)
        hub.enqueue("huge", hub.producer.tickets(_HUGE).name, concurrency=1024)
        hosts: list[Host] = []
        print(f"\n{table([_grow(hub, hosts, size) for size in _FLEETS])}", flush=True)
        events = _upset(hub, hosts)
        batches = {"huge": _HUGE, "small": _SMALL, "files": _FILES}
        for batch, numbers in batches.items():
            _verify(hub, batch, numbers)
        events["at the end"] = f"{sum(map(len, batches.values())):,} items, each with one right result"
        print(f"\n{table([{'Event': event, 'Outcome': outcome} for event, outcome in events.items()])}")


def main() -> None:
    if not can_make_hosts():
        sys.exit("This needs Linux, iproute2, and root or unprivileged user namespaces.")
    print(f"{machine()} Calls take {_LATENCY:g} s, and each worker runs {_PLACES} at once.", flush=True)
    with TemporaryDirectory() as folder:
        sys.exit(in_sandbox("benchmarks.fleet:measure", folder).returncode)


if __name__ == "__main__":
    main()
