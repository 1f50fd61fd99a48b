"""Commands as forks of a process that has done their imports, which are most of a short command's time.

Each is still a process of its own, which runs the real entry point and starts real workers and a real Redis.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# None of these may read the environment, or start a thread, as it is imported.
PRELOADED = [
    "queueloop.cli.main",
    "queueloop.api.runs",
    "queueloop.api.manage",
    "queueloop.api.questions",
    "queueloop.api.traces",
    "queueloop.api.progress",
    "queueloop.cli.run_report",
    "queueloop.cli.route_report",
    "queueloop.cli.tables",
    "queueloop.builtin.books.reconciliation",
    "queueloop.builtin.books.webpage",
    "queueloop.builtin.books.workbook",
    "queueloop.builtin.invoices.proposal",
    "queueloop.builtin.invoices.splitting",
    "queueloop.builtin.triage.act",
]
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(PRELOADED)
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")
_OURS_AT_START = dict(os.environ)


def suits(env):
    """False if `env` sets what only a new interpreter would notice."""
    return all(_OURS_AT_START.get(name) == env[name] for name in env if name.startswith(_READ_AT_START))


def run(args, folder, env):
    """As `subprocess.run` with captured text, and nothing on standard input."""
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, "stdout"), Path(scratch, "stderr")]
        process = _CONTEXT.Process(target=_be_the_command, args=(args, folder, env, outputs))
        process.start()
        try:
            process.join()
        finally:
            process.kill()  # when the test has timed out
        return subprocess.CompletedProcess(args, process.exitcode, *(path.read_text() for path in outputs))


def _be_the_command(args, folder, env, outputs):
    gc.freeze()  # a collection would copy every page that the fork shares
    for number, path in enumerate([os.devnull, *outputs]):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["queueloop", *args]
    sys.path[:] = [place for place in sys.path if Path(place) != Path(__file__).parents[2]]  # as with -P

    from queueloop.cli.main import main

    main()
