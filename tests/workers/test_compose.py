"""docker-compose.yml: Compose itself reads it, and its services' commands run as plain processes."""

import json
import subprocess
from functools import partial

from queueloop.runtime.conda_forge import Package, ensure_installed
from queueloop.runtime.downloads import default_cache
from tests.support.dashboard import Dashboard, bearer
from tests.support.project import REPOSITORY, wait_until
from tests.support.redis_process import RedisProcess

COMPOSE = Package("Docker Compose", "docker-compose", "bin/docker-compose", "try again later")


def test_the_services_commands_finish_a_batch_with_workers_that_share_only_redis_and_blobs(project, provider):
    project.job()
    for number in range(6):
        project.write(f"input/{number}.txt", f"ticket {number}")
    shell = {
        "JOB": "/jobs/job.yaml",
        "QUEUELOOP_MODEL": "m",
        "QUEUELOOP_BASE_URL": provider.url,
        "QUEUELOOP_API_KEY": "sk-passed",
        "QUEUELOOP_TOKEN": "from-the-shell",
    }
    compose = [
        ensure_installed(COMPOSE, default_cache(), lambda _: None),
        "--env-file",
        "/dev/null",
        "config",
        "--format",
        "json",
    ]
    services = json.loads(subprocess.check_output(compose, cwd=REPOSITORY, env=shell))["services"]
    mounts = {"/data": "redis", "/blobs": "blobs", "/cache": "cache", "/input": "input", "/jobs": ""}

    def outside(service, text):
        """The path on this machine for one in the container, but only if the service mounts it."""
        for volume in services[service]["volumes"]:
            if text.removeprefix("file://").startswith(volume["target"]):
                return text.replace(volume["target"], str(project.folder / mounts[volume["target"]]), 1)
        return text

    def as_process(service, redis_url, number, start=project.start):
        program, *args = (outside(service, word) for word in services[service]["command"])
        assert program == "queueloop"
        env = {
            name: outside(service, value) for name, value in services[service]["environment"].items() if value
        }
        assert env["QUEUELOOP_REDIS_URL"] == "redis://redis:6379/0"
        env |= {
            "QUEUELOOP_REDIS_URL": redis_url,
            "QUEUELOOP_HOME": str(project.folder / f"{service}-{number}"),
        }
        return start(*args, **env)

    def on_loopback(*args, **env):
        assert args == ("dashboard", "--host", "0.0.0.0", "--port", "8765")
        return Dashboard(project, "dashboard", "--port", "0", **env)

    options = [outside("redis", word) for word in services["redis"]["command"][1:]]
    with RedisProcess(project.folder / "redis", *options) as server:
        project.env["QUEUELOOP_REDIS_URL"] = server.url
        producer = as_process("producer", server.url, 1)
        assert producer.wait(60) == 0, producer.output()
        assert "redis_can_lose_work" not in producer.output()
        server.kill()
        server.start()
        (project.folder / "input").rename(project.folder / "not mounted")

        workers = [as_process("worker", server.url, number) for number in range(2)]
        dashboard = as_process("dashboard", server.url, 1, on_loopback)
        for host in ("localhost:8765", "dashboard:8765"):  # from the machine, and from another service
            headers = bearer("from-the-shell") | {"Host": host}
            summary = partial(dashboard.api.get, "/api/batches/inbox", headers=headers)
            wait_until(lambda summary=summary: summary().json()["completed"] == 6)
        (published,) = services["dashboard"]["ports"]
        assert (published["host_ip"], published["target"]) == ("127.0.0.1", 8765)
        assert dashboard.stop() == 0

        for worker in workers:
            worker.terminate()
        assert [worker.wait(60) for worker in workers] == [0, 0]
    assert [call.headers["Authorization"] for call in provider.calls] == ["Bearer sk-passed"] * 6
