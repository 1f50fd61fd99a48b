import asyncio

from queueloop.tracker.admission import AdmissionQueue


async def test_calls_that_wait_ask_one_at_a_time_in_order_and_a_cancelled_one_blocks_nobody():
    admission, asked, is_open = AdmissionQueue(), [], False
    admission.call_ended()

    async def reserve(number):
        asked.append(number)
        return ("granted", 0) if is_open else ("wait", 0.01)

    calls = [asyncio.create_task(admission.admit(lambda n=n: reserve(n))) for n in range(200)]
    while len(asked) < 4:
        await asyncio.sleep(0.01)
    assert set(asked) == {0}

    asked.clear()
    calls.pop(0).cancel()
    is_open = True
    assert set(await asyncio.wait_for(asyncio.gather(*calls), 30)) == {"granted"}
    assert asked == list(range(1, 200))


async def test_calls_wait_by_priority_and_then_by_rank():
    admission, granted, is_open = AdmissionQueue(), [], False
    admission.call_ended()

    async def reserve(name):
        if is_open:
            granted.append(name)
        return ("granted" if is_open else "wait", 0.001)

    terms = {
        "later": {"rank": 2},
        "last": {"priority": -1, "rank": 9},
        "earlier": {"rank": 1},
        "refused": {"position": 0, "rank": 3},
        "urgent": {"priority": 5, "rank": -9},
    }
    calls = [asyncio.create_task(admission.admit(lambda n=n: reserve(n), **terms[n])) for n in terms]
    await asyncio.sleep(0)
    is_open = True
    await asyncio.wait_for(asyncio.gather(*calls), 30)
    assert granted == ["urgent", "refused", "earlier", "later", "last"]
