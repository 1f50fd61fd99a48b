"""queueloop's speed beside its peers', on the same rows and the same scripted model."""

import argparse
import functools
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.environments import CACHE
from benchmarks.runs import BARE, CURATOR, DOCETL, INSTRUCTOR, QUEUELOOP, Run, Tool, Work, run
from benchmarks.server.calls import tokens
from benchmarks.tables import machine, table
from benchmarks.task import ticket, verify

TOOLS = (QUEUELOOP, CURATOR, DOCETL, INSTRUCTOR, BARE)
_DOCETL_ROWS = 768  # it is slow


@dataclass(frozen=True)
class Case:
    title: str
    work: Work  # its rows are a multiple of the concurrency, or the last round would be part empty
    tools: tuple[Tool, ...] = TOOLS


_AT_64, _AT_256, _HOSTED = Work(3200, 0.2, 64), Work(3840, 1.0, 256), Work(2560, 0.2, 64)
_CHECKING, _ON_HOSTED = (QUEUELOOP, CURATOR, INSTRUCTOR, BARE), (QUEUELOOP, INSTRUCTOR, BARE)
_WITH_CHECK = "with a Pydantic output and a check"
CASES = {
    "200ms": Case("200 ms at concurrency 64", _AT_64),
    "1s": Case("1 s at concurrency 256", _AT_256),
    "0ms": Case("No latency, at concurrency 64", Work(6400, 0.0, 64)),
    "200ms-checked": Case(f"200 ms at 64, {_WITH_CHECK}", replace(_AT_64, checked=True), _CHECKING),
    "1s-checked": Case(f"1 s at 256, {_WITH_CHECK}", replace(_AT_256, checked=True), _CHECKING),
    "responses": Case("Responses, 200 ms at 64", replace(_HOSTED, protocol="responses"), _ON_HOSTED),
    "anthropic": Case("Anthropic, 200 ms at 64", replace(_HOSTED, protocol="anthropic"), _ON_HOSTED),
}


def _work_for(tool: Tool, case: Case, rows: int | None) -> Work:
    """The bare client checks nothing, so one run of it serves a case with and without a check."""
    rows = rows or (_DOCETL_ROWS if tool == DOCETL else case.work.rows)
    return replace(case.work, rows=rows, checked=case.work.checked and tool != BARE)


@functools.cache
def _verified_run(tool: Tool, work: Work, cache: Path) -> Run:
    print(f"  {tool.title}, {work.rows} rows", file=sys.stderr)
    done = run(tool, work, cache)
    verify(done.results, work.rows)
    return done


def _warm_up(cases: list[Case], tools: list[Tool], cache: Path) -> None:
    """Once for each protocol, as each has its own modules to read from disk."""
    print("Warm-up", file=sys.stderr)
    for case in cases:
        for tool in filter(tools.__contains__, case.tools):
            _verified_run(tool, Work(2, concurrency=2, protocol=case.work.protocol), cache)


def _shares(rate: float, work: Work, rates: dict[Tool, float]) -> dict[str, str]:
    wholes = {
        "Of the limit": work.concurrency / work.latency if work.latency else 0,
        "Of the bare client": rates.get(BARE, 0),
        "Of the best peer": max((rates[tool] for tool in rates if tool not in (QUEUELOOP, BARE)), default=0),
    }
    return {name: f"{rate / whole:.1%}" for name, whole in wholes.items() if whole}


def _figures(tool: Tool, work: Work, done: Run, rates: dict[Tool, float]) -> dict[str, object]:
    usage, stats, rows = done.usage, done.stats, len(done.results)
    own_tokens = sum(tokens(work.instructions + ticket(number)) for number in range(1, rows + 1))
    return {
        "Tool": tool.label,
        "Rows": f"{rows:,}",
        "Rows/s, calling": f"{stats.rate:,.0f}",
        **_shares(stats.rate, work, rates),
        "Rows/s, whole command": f"{rows / usage.seconds:,.0f}",
        "First call, s": f"{stats.first_call - usage.started:.1f}",
        "CPU a row, ms": f"{1000 * usage.cpu_seconds / rows:.2f}",
        "After the first call": f"{1000 * usage.cpu_seconds_after(stats.first_call) / rows:.2f}",
        "PSS / RSS, MB": f"{usage.pss_mb:.0f} / {usage.rss_mb:.0f}",
        **({"Most in flight": stats.peak_in_flight} if work.latency else {}),
        "Tokens added": round((stats.input_tokens - own_tokens) / rows),
    }


def _report(case: Case, tools: list[Tool], rows: int | None, cache: Path) -> None:
    print(case.title, file=sys.stderr)
    work = case.work
    runs = {tool: _verified_run(tool, _work_for(tool, case, rows), cache) for tool in tools}
    rates = {tool: done.stats.rate for tool, done in runs.items()}
    lines = [_figures(tool, work, done, rates) for tool, done in runs.items()]
    limit = f" (limit {work.concurrency / work.latency:.0f} rows a second)" if work.latency else ""
    print(f"\n**{case.title}**{limit}\n\n{table(lines)}", flush=True)


def _options() -> argparse.Namespace:
    names = [tool.name for tool in TOOLS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--tools", nargs="+", choices=names, default=names)
    parser.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES))
    parser.add_argument("--rows", type=int, help="for every tool and case")
    parser.add_argument("--cache", type=Path, default=CACHE, help="where the peers are installed")
    parser.add_argument("--no-warm-up", action="store_true", help="skip each tool's first, unmeasured run")
    options = parser.parse_args()
    if options.rows is not None and options.rows < 1:
        parser.error("--rows must be at least 1")
    return options


def main() -> None:
    options = _options()
    cases = [CASES[name] for name in options.cases]
    chosen = [tool for tool in TOOLS if tool.name in options.tools]
    print(machine())
    if not options.no_warm_up:
        _warm_up(cases, chosen, options.cache)
    for case in cases:
        if tools := [tool for tool in case.tools if tool in chosen]:
            _report(case, tools, options.rows, options.cache)


if __name__ == "__main__":
    main()
