import re
import signal
import socket
import subprocess
import threading

import httpx2
import psutil
import pytest

from queueloop.dashboard.server import serving
from queueloop.errors import UsageError
from queueloop.settings import Settings
from tests.support.dashboard import TOKENS, Dashboard
from tests.support.model_server import submit
from tests.support.project import wait_until
from tests.support.redis_process import RedisProcess


def hold_calls(provider):
    """The model says when it is called, and answers once it is released."""
    called, released = threading.Event(), threading.Event()

    def script(call):
        called.set()
        released.wait(60)
        return submit({"team": "billing"})

    provider.script = script
    return called, released


def test_without_a_token_it_prints_two_links_and_listens_on_loopback_alone(project):
    served = Dashboard(project, QUEUELOOP_TOKEN="", QUEUELOOP_READ_TOKEN="")
    wait_until(lambda: "Read-only" in served.process.output())
    full, reading = re.findall(r"\?token=([\w-]{40,})", served.process.output())

    sockets = psutil.Process(served.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    for token, status in ((full, 404), (reading, 403), (None, 401)):
        with served.client(token) as client:
            assert client.post("/api/batches/none/pause").status_code == status

    served.process.send_signal(signal.SIGINT)
    assert served.process.wait(60) == 0
    wait_until(lambda: not project.processes())


def test_mistakes_at_the_start_are_told_plainly(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"--port: {port} is in use" in project.cli("dashboard", "--port", port, expect=2).stderr
    assert "--dashboard" in project.cli("run", "invoices", ".", "--port", "0", expect=2).stderr
    for host, names, message in (
        ("", None, "--host: give"),
        ("127.0.0.1", "https://a.example/", "allowed_hosts: give"),
    ):
        settings = Settings(home=project.home, allowed_hosts=names)
        with (
            pytest.raises(UsageError, match=message),
            serving(settings, host, 0, print, or_any_port=False, beside_run=True),
        ):
            pass


def test_beside_a_run_it_takes_a_free_port_if_the_default_is_in_use(site):
    taken = int(site.url.rpartition(":")[2])

    with serving(
        site.session.settings, "127.0.0.1", taken, print, or_any_port=True, beside_run=True
    ) as second:
        assert second.url != site.url + "/"
        assert httpx2.get(second.url + "healthz", trust_env=False).json() == {"status": "ok"}


def test_while_redis_is_away_it_says_so_and_then_recovers(project):
    server = RedisProcess(project.folder / "redis", password="redis-password")
    served = Dashboard(project, QUEUELOOP_REDIS_URL=server.url)

    def says_so():
        wait_until(lambda: served.api.get("/healthz").status_code == 503)
        api, page = served.api.get("/api/batches"), served.api.get("/")
        assert (api.status_code, page.status_code) == (503, 503)
        assert "Redis cannot be reached" in api.json()["detail"] and "Redis is away" in page.text
        assert "queueloop_redis_up 0.0" in served.api.get("/metrics").text
        assert "redis-password" not in api.text + page.text + served.process.output()

    def recovers():
        wait_until(lambda: served.api.get("/healthz").status_code == 200)
        assert served.api.get("/api/batches").json() == []

    says_so()
    with server:
        recovers()
        server.kill()
        says_so()
        server.start()
        recovers()
        frozen = psutil.Process(server.client.info()["process_id"])
        frozen.suspend()
        says_so()
        frozen.resume()
        recovers()
    assert served.stop() == 0


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_ending_it_during_its_own_work_keeps_the_paid_call_and_leaves_no_process(
    project, provider, number, status
):
    project.job()
    project.tickets(500)
    called, released = hold_calls(provider)
    served = Dashboard(project)
    project.run(provider, "--concurrency", "1", command="enqueue")
    served.api.post("/api/batches/b/resume")
    assert called.wait(60), served.process.output()

    (worker,) = project.workers()
    assert not TOKENS.keys() & worker.environ().keys()

    served.process.send_signal(number)
    released.set()

    assert served.process.wait(60) == status
    wait_until(lambda: not project.processes())
    summary = project.status()
    assert summary["running"] == 0 and summary["pending"] > 0
    assert summary["tokens"] == provider.input_tokens + provider.output_tokens > 0
    assert "Traceback" not in served.process.output()


def test_a_run_serves_it_waits_out_a_pause_and_ends_with_its_work(project, provider):
    project.job()
    project.tickets(5)
    called, released = hold_calls(provider)
    served = Dashboard(
        project, *project.arguments(provider, "--concurrency", "1", "--dashboard", "--port", "0")
    )
    assert called.wait(60), served.process.output()

    assert served.api.post("/api/batches/b/pause").json()["stopped_by"] == "user"
    released.set()
    wait_until(lambda: "Resume it in the dashboard" in served.process.output())
    wait_until(lambda: served.api.get("/api/batches/b").json()["running"] == 0)
    with pytest.raises(subprocess.TimeoutExpired):
        served.process.wait(1)
    assert served.api.post("/api/batches/b/resume").status_code == 200

    assert served.process.wait(60) == 0, served.process.output()
    assert project.summary()["completed"] == len(provider.calls) == 5
    wait_until(lambda: not project.processes())
