import random
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from queueloop.errors import BatchStop, UsageError
from queueloop.runtime.downloads import default_cache, fetch_hub_file
from queueloop.runtime.hub_errors import DownloadFailed, NotOnHub

NAME = "owner/repo/onnx/model.onnx"
CONTENT = random.Random(0).randbytes(3_000_000)


@pytest.fixture
def fetch(hub, tmp_path):
    hub.files[NAME] = CONTENT
    return lambda report=lambda _: None: fetch_hub_file("owner/repo", "onnx/model.onnx", tmp_path, report)


def interrupt_part_way(fetch):
    def report(progress):
        if progress.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch(report)


def test_a_download_shows_its_size_and_progress_and_happens_once(hub, fetch):
    shown = []
    assert fetch(shown.append).read_bytes() == CONTENT
    assert {progress.total for progress in shown} == {len(CONTENT)}
    assert shown[0].done == 0 < shown[1].done < shown[-1].done == len(CONTENT)
    hub.requests.clear()
    assert fetch().read_bytes() == CONTENT
    assert hub.requests == []


def test_processes_that_want_the_same_file_download_it_once(hub, fetch, tmp_path):
    script = (
        "import sys, pathlib; from queueloop.runtime.downloads import fetch_hub_file as fetch;"
        "fetch('owner/repo', 'onnx/model.onnx', pathlib.Path(sys.argv[1]), lambda _: None)"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, tmp_path]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert hub.bytes_sent == len(CONTENT)


def test_a_dropped_connection_costs_no_byte_twice(hub, fetch):
    hub.hang_up_after = 700_000
    assert fetch().read_bytes() == CONTENT
    assert hub.bytes_sent == len(CONTENT)


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_an_interrupted_download_is_continued(hub, fetch, honours_ranges):
    hub.honours_ranges = honours_ranges
    interrupt_part_way(fetch)
    shown = []
    assert fetch(shown.append).read_bytes() == CONTENT
    assert shown[0].done > 0


def test_a_file_that_changed_meanwhile_is_fetched_afresh(hub, fetch):
    interrupt_part_way(fetch)
    hub.files[NAME] = CONTENT[::-1]
    path = fetch()
    assert path.read_bytes() == CONTENT[::-1]
    assert list(path.parent.glob("*.part*")) == []


def test_a_damaged_download_is_not_kept(hub, fetch):
    hub.damages = True
    with pytest.raises(DownloadFailed, match="damaged"):
        fetch()
    hub.damages = False
    assert fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(("status", "error", "tries"), [(403, NotOnHub, 1), (503, DownloadFailed, 3)])
def test_a_refusal_is_reported_after_few_tries(hub, fetch, status, error, tries):
    hub.status = status
    with pytest.raises(error, match=f"HTTP {status}"):
        fetch()
    assert hub.requests.count(("HEAD", NAME)) == tries


def test_offline_mode_is_respected(hub, fetch, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(DownloadFailed, match="HF_HUB_OFFLINE"):
        fetch()
    assert hub.requests == []


def test_a_file_that_would_not_fit_is_not_begun(hub, fetch, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1_000_000))
    with pytest.raises(BatchStop, match=r"needs 3 MB .* 1 MB are free"):
        fetch()
    assert hub.bytes_sent == 0


@pytest.mark.parametrize(
    ("repo", "filename"), [("../up", "f"), ("a/b", "../../f"), ("a/b", "/f"), ("a", "f")]
)
def test_a_name_cannot_lead_out_of_the_cache(hub, tmp_path, repo, filename):
    with pytest.raises(UsageError, match="OWNER/REPO/FILE"):
        fetch_hub_file(repo, filename, tmp_path, lambda _: None)


def test_the_environment_chooses_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("QUEUELOOP_CACHE", str(tmp_path))
    assert default_cache() == tmp_path
