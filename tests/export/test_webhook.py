"""The webhook, from the real commands."""

from tests.support.project import wait_until
from tests.support.webhook import Hook


def received_events(hook):
    return [
        (each["event"], each["summary"]["stopped_by"], each["summary"]["completed"]) for each in hook.received
    ]


def test_run_sends_a_pause_event_and_an_end_event_once_the_results_are_written(project, provider):
    project.job()
    project.tickets(3)
    written = []

    class CheckingList(list):
        def append(self, event):
            written.append(event["event"] == "ended" and project.summary()["completed"])
            super().append(event)

    with Hook() as hook:
        hook.received, project.env["QUEUELOOP_WEBHOOK_URL"] = CheckingList(), hook.url
        first = project.run(provider, "--max-cost", "0.000001", expect=3)
        second = project.run(provider, "--max-cost", "1")

    assert (received_events(hook), written) == ([("paused", "cost", 0), ("ended", None, 3)], [False, 3])
    stored = b"".join(path.read_bytes() for path in project.home.rglob("*") if path.is_file())
    assert b"s3cret" not in stored + (first.stderr + second.stderr).encode()


def test_two_standing_workers_send_an_end_event_once(project, provider):
    project.job()
    project.tickets(20)
    with Hook() as hook:
        workers = [project.start("worker", QUEUELOOP_WEBHOOK_URL=hook.url) for _ in range(2)]
        wait_until(lambda: all("worker_started" in worker.output() for worker in workers))
        project.run(provider, command="enqueue")
        wait_until(lambda: hook.received)
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.wait()

    assert received_events(hook) == [("ended", None, 20)]
