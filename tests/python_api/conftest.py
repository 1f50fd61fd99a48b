import itertools
import os
import subprocess
import sys
import textwrap

import pytest

import queueloop
from queueloop.runtime.kept_workers import KEPT_WORKERS
from tests.support.project import Project

_numbers = itertools.count()


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call():
    os.environ.pop("PYTEST_CURRENT_TEST", None)  # with another environment, each test would start a worker
    return (yield)


@pytest.fixture(scope="package")
def caller(tmp_path_factory):
    """Makes this process a program that calls queueloop, and keeps its worker between tests."""
    project = Project(tmp_path_factory.mktemp("caller"))
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - project.env.keys() - {"PYTEST_CURRENT_TEST"}:
            patch.delenv(name)
        for name, value in project.env.items():
            patch.setenv(name, value)
        patch.chdir(project.folder)
        yield project
        queueloop.shutdown()
        KEPT_WORKERS.is_enabled = False
    project.close()


@pytest.fixture
def on(caller, provider):
    """The keywords for the scripted model. Its name is new, so no test finds another's batches."""
    return {"model": f"scripted-{next(_numbers)}", "base_url": provider.url, "price": (1, 2)}


@pytest.fixture
def script(project, provider):
    """Runs a script as its user would. `ON` in it holds the keywords for the scripted model."""

    def start(text, name="script.py"):
        keywords = {"model": "scripted", "base_url": provider.url, "price": (1, 2)}
        project.write(name, textwrap.dedent(text).replace("**ON", f"**{keywords}"))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, name], cwd=project.folder, env=project.env, **pipes)

    def run(text):
        output, errors = (process := start(text)).communicate()
        assert process.returncode == 0, errors
        return output

    run.start = start
    return run
