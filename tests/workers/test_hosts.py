import asyncio
import shutil
from collections import Counter

import pytest

from tests.support.model_server import submit
from tests.support.project import ticket, wait_until
from tests.workers.hosts import NUMBERED, Hub, can_make_hosts, in_sandbox

PLACES, FILES, HUGE, SMALL = 4, 100, range(10_000, 15_000), range(1000, 1010)
RULES = """def is_right(result, item):
    text = item.document.text if item.document else item.row["text"]
    return None if text.split() == ["ticket", str(result["number"])] else "wrong"
"""


@pytest.mark.skipif(not can_make_hosts(), reason="needs Linux, iproute2, and root or user namespaces")
def test_hosts_that_share_only_redis_and_s3_come_go_and_are_cut_off_and_every_item_ends_once(tmp_path):
    done = in_sandbox("tests.workers.test_hosts:story", tmp_path, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stderr[-5000:]


def story(folder):
    held = set()  # hosts whose calls get no reply yet

    async def script(call):
        while call.peer in held:
            await asyncio.sleep(0.02)
        return submit({"number": ticket(call)})

    with Hub(folder, script) as hub:
        producer, model, first, second = hub.producer, hub.model, hub.host(), hub.host()
        producer.job(output=NUMBERED, checks=["rules:is_right"])
        for disk in (producer, first.disk, second.disk):
            disk.write("rules.py", RULES)
        for number in range(FILES):
            producer.write(f"inbox/{number:03}.txt", f"ticket {number}")
        hub.enqueue("files", "inbox", concurrency=64)
        shutil.rmtree(producer.folder / "inbox")

        # One host fills up, and a second joins.
        held |= {first.address, second.address}
        for host in (first, second):
            host.start_worker(QUEUELOOP_WORKER_CONCURRENCY=str(PLACES))
            wait_until(lambda host=host: len(host.calls) >= PLACES, timeout=120)
        assert (len(model.calls), hub.summary("files").running) == (2 * PLACES, 2 * PLACES)

        # The second is cut off with replies on their way. The first takes its items over.
        second.cut()
        held.clear()
        wait_until(lambda: hub.summary("files").completed == FILES, timeout=120)
        hub.enqueue("huge", producer.tickets(HUGE).name, concurrency=1000)
        model.latency = 0.3
        second.heal()
        wait_until(lambda: len(second.calls) > 2 * PLACES, timeout=120)

        # Both are full of the huge batch, and one leaves.
        first.worker.terminate()
        assert first.worker.wait(60) in (0, 130, 143), first.worker.output()
        hub.enqueue("small", producer.tickets(SMALL, "small.jsonl").name, concurrency=8)
        wait_until(lambda: hub.summary("small").completed == len(SMALL))
        huge = hub.summary("huge")
        assert huge.pending > len(HUGE) / 2 and (huge.failed, huge.stopped_by) == (0, None)

        repeated = [number for number, count in Counter(map(ticket, model.calls)).items() if count > 1]
        assert sorted(repeated) == sorted(map(ticket, second.calls[:PLACES]))
        producer.cli("export", "files", "--out", "out")
        ends = [(row["status"], row["result"], row["attempts"]) for row in producer.results()]
        assert ends == [("completed", {"number": number}, 1) for number in range(FILES)]
        billed = sum(call.size // 4 for call in model.calls if ticket(call) < FILES)
        assert hub.summary("files").tokens > billed
