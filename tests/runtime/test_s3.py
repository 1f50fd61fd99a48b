import signal
import time

import psutil
import pytest

from queueloop.api.backup import back_up, restore
from queueloop.api.doctor import diagnose
from queueloop.errors import BatchStop, UsageError
from queueloop.runtime.blobs import Blobs, digest_of
from queueloop.settings import Settings
from tests.support.homes import fill, opened, settings_of
from tests.support.model_server import submit, tool
from tests.support.project import step_of, wait_until
from tests.support.redis_process import free_ports
from tests.support.seaweed import AWS_ENV, Seaweed, isolate_aws

LOOKUP = "def lookup() -> str:\n    return 'x' * 20_000 + 'the needle'\n"


@pytest.fixture(scope="module", autouse=True)
def store(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        isolate_aws(patch)
        with Seaweed(tmp_path_factory.mktemp("seaweed")) as server:
            yield server


@pytest.fixture(params=["folder", "s3"])
def url(request, store, tmp_path):
    return store.url(tmp_path.name) if request.param == "s3" else str(tmp_path)


def test_the_test_store_listens_on_loopback_only(store):
    listening = [each for each in psutil.Process(store.process.pid).net_connections() if not each.raddr]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


def test_both_stores_give_back_blobs_and_windows_of_them(url):
    blobs = Blobs(url, "b")
    digits, empty = blobs.put(b"0123456789"), blobs.put(b"")
    windows = {
        (0, -1): b"0123456789",
        (2, 3): b"234",
        (7, -1): b"789",
        (8, 50): b"89",
        (10, 4): b"",
        (3, 0): b"",
    }

    assert blobs.put(b"0123456789") == digits
    assert {window: blobs.get(digits, *window) for window in windows} == windows
    assert (blobs.get(empty), blobs.has(empty), blobs.has(digest_of(b"other"))) == (b"", True, False)
    with pytest.raises(FileNotFoundError):
        blobs.get(digest_of(b"other"))


def test_both_stores_sweep_only_what_is_old_and_unneeded_and_delete_one_batch(url):
    blobs, neighbour = Blobs(url, "b"), Blobs(url, "c")
    needed, old, renewed = (blobs.put(content) for content in (b"needed", b"old", b"renewed"))
    neighbour.put(b"old")
    time.sleep(3.1)  # S3 counts whole seconds
    started = time.time()
    time.sleep(0.05)
    new, _ = blobs.put(b"new"), blobs.put(b"renewed")

    blobs.sweep({needed}, older_than=started)
    assert [blobs.has(digest) for digest in (needed, old, renewed, new)] == [True, False, True, True]
    assert blobs.get(renewed) == b"renewed"
    blobs.delete_all()
    assert (blobs.has(needed), blobs.has(new), neighbour.get(old)) == (False, False, b"old")


def test_deleting_goes_past_one_page_of_a_listing(store, monkeypatch):
    from queueloop.runtime.blobs.s3 import _client

    blobs, client = Blobs(store.url("pages"), "b"), _client(store.endpoint, None)
    listing = client.list_objects_v2
    monkeypatch.setattr(client, "list_objects_v2", lambda **args: listing(MaxKeys=4, **args))
    for number in range(11):
        blobs.put(b"%d" % number)
    assert len(store.keys("pages/")) == 11
    blobs.delete_all()
    assert store.keys("pages/") == []


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ("s3:///prefix", "name a bucket"),
        ("s3://key:hunter2@bucket/prefix", "AWS_ACCESS_KEY_ID"),
        ("s3://key:hunter2/x@bucket/prefix", "AWS_ACCESS_KEY_ID"),
        ("s3://bucket?secret=hunter2", "endpoint and region"),
        ("s3://bucket?endpoint=127.0.0.1:9000", "must begin with http"),
        ("gs://bucket", "not supported"),
    ],
)
def test_a_mistake_in_the_url_is_named_and_no_secret_is_quoted(wrong, words):
    with pytest.raises(UsageError, match=words) as caught:
        Blobs(wrong, "b")
    assert "hunter2" not in str(caught.value)


def test_a_missing_bucket_or_a_closed_port_is_a_storage_stop(store):
    with pytest.raises(BatchStop, match="no such bucket"):
        Blobs(store.url("p", bucket="absent"), "b").delete_all()
    with pytest.raises(BatchStop, match="cannot be reached") as caught:
        Blobs(f"s3://tests?endpoint=http://127.0.0.1:{free_ports(1)[0]}", "b").put(b"x")
    assert (caught.value.cause, bool(caught.value.retry_in)) == ("storage", True)


def test_a_corrected_credentials_file_is_read_and_a_broken_token_is_not_quoted(store, tmp_path, monkeypatch):
    blobs, keys = Blobs(f"{store.url('keys')}&region=us-west-1", "b"), tmp_path / "keys"
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(keys))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(BatchStop, match="needs a key"):
        blobs.put(b"x")
    login = f"[default]\naws_access_key_id={AWS_ENV['AWS_ACCESS_KEY_ID']}\naws_secret_access_key="
    keys.write_text(login + "wrong")
    with pytest.raises(BatchStop, match="refused the key"):
        blobs.put(b"x")
    keys.write_text(login + AWS_ENV["AWS_SECRET_ACCESS_KEY"])
    assert blobs.get(blobs.put(b"x")) == b"x"

    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "key")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "hunter2\n")
    with pytest.raises(BatchStop) as caught:
        Blobs(f"{store.url('keys')}&region=us-west-2", "b").put(b"x")
    assert "hunter2" not in str(caught.value)


def test_a_sweep_passes_over_a_file_that_has_gone_meanwhile(tmp_path):
    blobs = Blobs(str(tmp_path), "b")
    old = blobs.put(b"old")
    (next(tmp_path.glob("*/*")) / ".part-1").symlink_to("renamed")
    blobs.sweep((), older_than=time.time() + 1)
    assert not blobs.has(old)


def test_a_backup_moves_a_home_into_a_bucket_and_out_again(store, tmp_path):
    with opened(tmp_path / "first") as session:
        fill(session, "b", b"an invoice")
        back_up(session, tmp_path / "backup")
    restore(settings_of(tmp_path / "second", blob_url=store.url("restored")), tmp_path / "backup")
    with opened(tmp_path / "second", blob_url=store.url("restored")) as session:
        made = back_up(session, tmp_path / "backup")
    assert (len(store.keys("restored/")), made.blobs, made.lacking) == (1, 1, 0)


def test_the_doctor_tries_the_store_and_leaves_nothing_in_it(store, tmp_path):
    closed = f"s3://tests?endpoint=http://127.0.0.1:{free_ports(1)[0]}"
    for url, level in ((store.url("doctor"), "ok"), (closed, "problem")):
        found = diagnose(Settings(home=tmp_path, redis_url=None, model="none", blob_url=url), lambda _: None)
        assert [each.level for each in found if each.subject == "blobs"] == [level]
    assert store.keys("doctor/") == []


def test_a_refused_key_or_a_hanging_store_fails_no_item(store, project, provider):
    def script(call):
        if step_of(call) == 1:
            store.process.send_signal(signal.SIGSTOP)
            return tool("lookup")
        if step_of(call) == 2:
            return tool("read_output", pattern="nee.le")
        return submit({"team": "tech" if "the needle" in call.text else "billing"})

    provider.script = script
    project.job(tools=["crm:lookup"], limits={"tool_timeout": 2})
    project.write("crm.py", LOOKUP)
    project.write("inbox/a.txt", "ticket 1")
    project.env |= AWS_ENV | {"QUEUELOOP_BLOB_URL": store.url("run"), "QUEUELOOP_LEASE_SECONDS": "3"}
    enqueue = project.arguments(provider, command="enqueue", source="inbox")
    wrong = {"AWS_SECRET_ACCESS_KEY": "hunter2"}

    refused = project.cli(*enqueue, expect=3, **wrong).stderr
    worker = project.start("worker", **wrong)
    project.cli(*enqueue)
    stopped = wait_until(lambda: (now := project.status())["stopped_by"] and now)
    assert (stopped["stopped_by"], stopped["failed"], provider.calls) == ("storage", 0, [])
    for told in (refused, stopped["stop_message"]):
        assert "refused the key" in told and "hunter2" not in told
    worker.terminate()
    worker.wait()

    run = project.start(*project.arguments(provider, source="inbox"))
    try:
        provider.wait_for(lambda: provider.calls, timeout=120)
        time.sleep(5)  # longer than the tool's time limit and the lease
    finally:
        provider.wait_for(lambda: not provider.in_flight)
        store.process.send_signal(signal.SIGCONT)
    assert run.wait(120) == 0, run.output()
    (row,) = project.results()
    assert (row["result"], row["attempts"], len(provider.calls)) == ({"team": "tech"}, 1, 3)
    assert "lease_lost" not in run.output() and store.keys("run/")
    assert not (project.home / "blobs").exists()
    project.cli("delete", "b", "--yes")
    assert store.keys("run/") == []
