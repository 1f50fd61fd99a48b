import io
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.models.batch_api.client import open_batch_client
from queueloop.models.batch_api.result_files import measure, read_lines
from queueloop.models.chat import CallFailed, ErrorKind, Message, NativeCall, Reply, Spend
from queueloop.models.client import ModelClient
from queueloop.models.settings import ModelSettings
from tests.models.batch_api.steps import WORST, collect, create, ended, only, result_file, results_path
from tests.models.wire_formats import SUBMIT, jpeg, reply, request
from tests.support.batch_apis import KEY
from tests.support.model_server import Raw, drop, http_error, raw, say, submit


async def test_results_are_matched_by_id_at_the_batch_price_and_can_be_read_again(service, client):
    texts = [f"row {number} é\u2028😀" for number in range(6)]
    handle = json.loads(json.dumps(await create(client, requests=[request(text) for text in texts])))
    spend = Spend(2_400_000 if service.provider == "compatible" else 1_200_000, 1050)
    expected = {n: Reply(f"re {text}", (), "done", spend, output_tokens=50) for n, text in enumerate(texts)}
    assert await collect(client, handle) == await collect(client, handle) == expected
    assert (await client.status(handle)).done == service.requests_run == 6
    assert KEY not in json.dumps(handle)

    await client.delete_files(handle)
    assert service.files == {}
    with pytest.raises(CallFailed) as gone:
        await collect(client, handle)
    assert gone.value.kind is ErrorKind.UNKNOWN_MODEL


async def test_tools_history_and_images_go_as_in_a_live_call(service, choice, client):
    service.script = lambda prompt: submit({"day": "2026-01-02"})
    call = Message("assistant", "", calls=(NativeCall("submit", "{}"),))
    history = (Message("user", "Read it"), call, Message("tool", "day is missing"))
    asked = request(messages=history, tools=(SUBMIT,), images=(jpeg(16, 16),))
    [batched] = (await collect(client, await create(client, requests=[asked]))).values()
    live_client = ModelClient(choice)
    live = await live_client.ask(asked, 30)
    await live_client.close()

    assert batched.calls == live.calls != ()
    assert batched.spend.cost <= client.worst_case(asked).cost
    assert service.calls[0].last == "day is missing"
    assert_sent_alike(*service.calls)


async def test_the_jobs_settings_and_reply_schema_go_as_in_a_live_call(service, choice, monkeypatch):
    monkeypatch.setenv("TEAM_TOKEN", "team-token-77")
    job = ModelSettings(temperature=0.5, headers={"X-Team": "${TEAM_TOKEN}"}, extra_body={"own_field": 7})
    schema = {"type": "object", "properties": {"team": {"type": "string"}}, "required": ["team"]}
    asked = request(settings=job, reply_schema=schema)
    client, live_client = open_batch_client(choice, job), ModelClient(choice)
    assert (await collect(client, await create(client, requests=[asked])))[0].text == "re Hello"
    assert {headers["x-team"] for _, _, headers in service.http_requests} == {"team-token-77"}
    await live_client.ask(asked, 30)
    await live_client.close()
    assert_sent_alike(*service.calls)
    assert service.calls[0].body["own_field"] == 7 and '"team"' in json.dumps(service.calls[0].body)

    service.fail_next("/batches", http_error(403, "team-token-77 is not allowed"))
    with pytest.raises(CallFailed, match=r"\[key\] is not allowed"):
        await client.status({"id": service.batches[0].id})


def assert_sent_alike(in_batch, live):
    live_only = ("model", "stream", "service_tier", "prompt_cache_key")
    first, second = (
        {n: part for n, part in each.body.items() if n not in live_only} for each in (in_batch, live)
    )
    assert first == second


async def test_each_request_fails_as_a_live_call_would(service, client):
    errors = {
        ErrorKind.TOO_LARGE: http_error(400, "prompt is too long"),
        ErrorKind.REJECTED: http_error(400, f"bad schema for {KEY}"),
        ErrorKind.RATE_LIMITED: http_error(429, "slow down"),
        ErrorKind.TRANSIENT: http_error(500, "oops"),
        ErrorKind.AUTH: http_error(401, "who?"),
        ErrorKind.UNKNOWN_MODEL: http_error(404, "no such model"),
    }
    answers = [*errors.values(), raw("{}"), say("cut", "length", usage=None), drop()]
    service.script = lambda prompt: answers[prompt.number - 1]
    outcomes = await collect(client, await create(client, len(answers)))

    failures = [outcomes.pop(number) for number in range(7)]
    expected = [*((kind, False) for kind in errors), (ErrorKind.TRANSIENT, True)]
    assert [(failure.kind, failure.billed) for failure in failures] == expected
    assert KEY not in str(failures[1]) and "bad schema" in str(failures[1])
    assert outcomes == {7: Reply("cut", (), "truncated", WORST)}


async def test_an_expired_one_gives_what_was_run(service, client):
    service.expire(after=2)
    handle = await create(client, 5)
    assert (await ended(client, handle)).failure is None
    assert set(await collect(client, handle)) == (set() if service.provider == "google" else {0, 1})


async def test_cancelling_keeps_what_was_run_and_is_safe_to_repeat(service, client):
    service.hold, service.run_before_cancel = True, 2
    handle = await create(client, 5)
    await client.cancel(handle)
    await client.cancel(handle)
    await client.delete_files(handle)
    with pytest.raises(CallFailed, match="not ready"):
        await anext(client.results(handle, lambda _: WORST))
    service.hold = False
    await ended(client, handle)
    await client.cancel(handle)
    assert set(await collect(client, handle)) == {0, 1}


@only("openai", "anthropic", "google")
async def test_a_download_that_is_cut_short_never_looks_whole(service, client):
    handle = await create(client)
    await ended(client, handle)
    whole = service.files[result_file(service)]
    for answer in (raw(whole[: len(whole) // 2]), raw(""), raw("<p>Sign in</p>\n" * 9, "text/html")):
        service.fail_next(results_path(service), answer)
        service.fail_next(results_path(service), answer)
        with pytest.raises(CallFailed) as failed:
            await collect(client, handle)
        assert failed.value.kind is ErrorKind.TRANSIENT
    service.fail_next(results_path(service), drop())
    with pytest.raises(CallFailed):
        await collect(client, handle)
    service.fail_next(results_path(service), raw(whole.splitlines(keepends=True)[0]))
    assert len(await collect(client, handle)) == 3


@only("openai", "anthropic", "google")
async def test_garbled_doubled_and_foreign_lines_do_not_lose_the_others(service, client):
    handle = await create(client)
    await ended(client, handle)
    name = result_file(service)
    first, second, third = sorted(
        service.files[name].splitlines(), key=lambda line: line.partition(b"re row")[2]
    )
    foreign = first.replace(b"0123456789abcdef", b"other")
    service.files[name] = b"\n".join([first[:-9], b"\xff[", first, foreign, third, third, second[:-9]])
    outcomes = await collect(client, handle)
    assert (outcomes[0].text, outcomes[2].text, len(outcomes)) == ("re row 0", "re row 2", 3)
    assert (outcomes[1].kind, outcomes[1].billed) == (ErrorKind.TRANSIENT, True)


@only("anthropic")
async def test_keys_follow_neither_a_results_url_nor_a_redirect(service, client):
    with type(service)("anthropic", service.script) as elsewhere:
        service.wire.results_host = elsewhere.url
        handle = await create(client)
        assert len(await collect(client, handle)) == 3
        assert elsewhere.http_requests == []

        redirect = Raw(b"", "text/plain", 307, {"Location": f"{elsewhere.url}/signed"})
        service.fail_next("/results", redirect)
        elsewhere.fail_next("/signed", raw(service.files[handle["id"]]))
        assert len(await collect(client, handle)) == 3
        service.fail_next("/batches", replace(redirect, status=308))
        with pytest.raises(CallFailed):
            await create(client)
        [(_, _, headers)] = elsewhere.http_requests
        assert KEY not in str(list(headers.values()))


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text(), min_size=1, max_size=4), st.integers(min_value=2))
def test_a_file_is_whole_only_with_every_line(texts, cut):
    lines = [{"custom_id": f"a-{number}", "text": text} for number, text in enumerate(texts)]
    content = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()
    assert measure(io.BytesIO(content)).is_whole(len(lines))
    assert [line for _, line in read_lines(io.BytesIO(content))] == lines
    assert not measure(io.BytesIO(content[:-cut])).is_whole(len(lines))


@only("compatible")
async def test_an_error_inside_a_200_costs_what_it_counts(service, client):
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    service.script = lambda prompt: raw(json.dumps({"error": {"code": 502}, "usage": usage}))
    [failure] = (await collect(client, await create(client, 1))).values()
    assert failure.booked(WORST).tokens == 110


@only("openai")
async def test_commentary_is_left_out_as_in_a_live_call(service, client):
    body = json.loads(reply("openai", "right").body)
    draft = json.loads(reply("openai", "draft").body)["output"][0] | {"phase": "commentary"}
    body["output"] = [draft, body["output"][0] | {"phase": "final_answer"}]
    service.script = lambda prompt: raw(json.dumps(body))
    assert (await collect(client, await create(client, 1)))[0].text == "right"
