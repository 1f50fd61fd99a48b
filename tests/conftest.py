import compileall
import gc
import os
import zlib

import pytest
import structlog

from queueloop.api import manage
from queueloop.settings import Settings
from queueloop.tracker.session import open_session
from tests.support.dovecot import account, dovecot
from tests.support.model_server import ScriptedModel, submit
from tests.support.project import Project
from tests.support.rig import Rig
from tests.support.smtp_server import smtp

__all__ = ["account", "dovecot", "smtp"]


def pytest_configure(config):
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin in each process that imports numpy
    gc.set_threshold(20_000)  # as in a command
    # Under PYTHONDONTWRITEBYTECODE, each process of each command would compile queueloop again.
    if not hasattr(config, "workerinput"):
        for package in ("queueloop", "workers"):
            compileall.compile_dir(config.rootpath / package, quiet=2)


def pytest_collection_modifyitems(config, items):
    """In a parallel run the slow files go first, so that no process is left with one at the end.

    They are shuffled, always alike, so that files that compute run beside files that wait.
    """
    if hasattr(config, "workerinput"):
        slow = {
            item.path: zlib.crc32(item.path.name.encode())
            for item in items
            if {"project", "rig"} & set(item.fixturenames) or item.path.parent.name == "workers"
        }
        items.sort(key=lambda item: (item.path not in slow, slow.get(item.path, 0), item.path))


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all the modules and tests


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    made.close()


@pytest.fixture
def provider():
    with ScriptedModel(lambda call: submit({"team": "billing"})) as model:
        yield model


@pytest.fixture(scope="session")
def standing_worker(tmp_path_factory):
    """A session on a home that a real `queueloop worker` serves."""
    home = Project(tmp_path_factory.mktemp("standing"))
    with open_session(Settings(home=home.home, redis_url=None)) as session:
        worker = home.start("worker")
        yield session
        worker.terminate()
        worker.wait()
    home.close()


@pytest.fixture
def rig(standing_worker, tmp_path, provider):
    made = Rig(standing_worker, tmp_path, provider)
    yield made
    if standing_worker.batches.find(made.batch):
        manage.delete(standing_worker, made.batch)


@pytest.fixture
def logged():
    """Whatever level an earlier test has set."""
    before = structlog.get_config()
    capture = structlog.testing.LogCapture()
    structlog.configure(processors=[capture], wrapper_class=structlog.make_filtering_bound_logger("info"))
    yield capture.entries
    structlog.configure(**before)
