import json

import pytest

from queueloop import UsageError


async def test_a_function_is_described_by_its_signature_and_docstring(make_registry):
    due, whoami = await make_registry(["shop:due", "shop:whoami"]).specs()
    assert (due.name, due.description) == ("due", "Say when a payment is due.")
    day = {"type": "string", "format": "date", "description": "The invoice's date."}
    assert due.parameters["properties"]["day"] == day
    assert due.parameters["required"] == ["day", "amount"]
    assert whoami.parameters == {"type": "object", "properties": {}, "additionalProperties": False}


async def test_arguments_are_converted_or_supplied(make_registry, run):
    tool_registry = make_registry(["shop:due", "shop:whoami", "shop:price"])
    output = await run(tool_registry, "due", day="2026-03-04", amount="1.10")
    assert json.loads(output.head) == {"weekday": 2, "double": "2.20", "json": False}
    wrong = await run(tool_registry, "due", day="soon", amount=1)
    assert wrong.failed and wrong.head.startswith("Wrong arguments. day:")
    assert (await run(tool_registry, "whoami")).head == "item-1 key-1 the host's memory"
    assert (await run(tool_registry, "price", item="tea")).head == "tea costs 3"


@pytest.mark.parametrize(
    ("functions", "words"),
    [
        (["shop:absent"], "does not define absent"),
        (["shop:submit"], "name submit is taken"),
        (["shop:price", "shop:price"], "name price is taken"),
        (["shop:opaque"], "cannot be described"),
        (["shop:nameless"], r"\*values"),
        ([{"function": "shop:price", "verify": "shop:is_paid"}], "needs `ledger`"),
    ],
)
async def test_a_function_that_cannot_be_a_tool_is_a_usage_error(make_registry, functions, words):
    with pytest.raises(UsageError, match=words):
        await make_registry(functions).specs()


async def test_a_tools_error_costs_one_failed_output(make_registry, run):
    tool_registry = make_registry(["shop:misbehave"], timeout=1)
    faults = {"spin": "timed out", "abort": "signal 6", "raise": "KeyError: 'customer'", "give up": "torn"}
    for how, words in faults.items():
        output = await run(tool_registry, "misbehave", how=how)
        assert output.failed and words in output.head
    assert (await run(tool_registry, "misbehave", how="not")).head == "fine"


async def test_a_huge_output_is_stored_up_to_the_limit(make_registry, run, blobs):
    output = await run(make_registry(["shop:flood"]), "flood", characters=50_000_000, cut_off="a limit")
    assert (len(output.head), output.dropped, output.cut_off) == (1000, 49_000_000, "a limit")
    assert blobs.get(output.blob) == b"x" * 10**6


async def test_a_starting_tool_is_waited_for_longest_on_its_first_call(make_registry, run, tmp_path):
    tool_registry = make_registry(["shop:warm_up"])
    assert (await run(tool_registry, "warm_up", log=str(tmp_path / "first"), calls=10)).head == "ready"
    later = await run(tool_registry, "warm_up", log=str(tmp_path / "later"), calls=10)
    assert later.failed and "still starting" in later.head


async def test_a_tool_that_never_starts_fails_after_the_startup_timeout(make_registry, run, tmp_path):
    tool_registry = make_registry(["shop:warm_up"], startup_seconds=0.3)
    output = await run(tool_registry, "warm_up", log=str(tmp_path / "log"), calls=10**6)
    assert output.failed and "Loading the index." in output.head


@pytest.mark.parametrize(
    ("verify", "then", "paid_before", "interrupted", "payments", "failed", "words"),
    [
        ("shop:is_paid_to", "return", 0, False, 1, False, "paid"),
        ("shop:is_paid", "forget", 0, False, 0, True, "did not happen"),
        ("shop:is_paid", "abort", 0, False, 1, False, "was verified"),
        ("shop:is_paid", "hang", 0, False, 1, False, "was verified"),
        ("shop:is_paid", "return", 1, True, 1, False, "was verified"),
        ("shop:is_paid", "return", 0, True, 1, False, "paid"),
        ("shop:cannot_tell", "return", 1, True, 1, True, "no bank for ['ledger', 'payee', 'then']"),
        ("shop:cannot_tell", "return", 0, False, 1, True, "may or may not have happened"),
        (None, "return", 1, True, 1, True, "may or may not have happened"),
        (None, "abort", 0, False, 1, True, "may or may not have happened"),
    ],
)
async def test_an_effect_is_verified_and_never_blindly_repeated(
    make_registry, run, tmp_path, verify, then, paid_before, interrupted, payments, failed, words
):
    ledger = tmp_path / "ledger"
    ledger.write_text("shop\n" * paid_before)
    tool_registry = make_registry([{"function": "shop:pay", "verify": verify, "effects": True}], timeout=1)
    output = await run(tool_registry, "pay", ledger=str(ledger), then=then, interrupted=interrupted)
    assert (len(ledger.read_text().split()), output.failed) == (payments, failed)
    assert words in output.head


async def test_an_interrupted_call_that_takes_the_key_is_repeated_with_it(make_registry, run, tmp_path):
    tool_registry = make_registry(["shop:pay_once", "shop:price"])
    assert (
        await run(tool_registry, "pay_once", ledger=str(tmp_path / "ledger"), interrupted=True)
    ).head == "paid"
    assert (tmp_path / "ledger").read_text() == "key-1"
    assert tool_registry.has_effects("pay_once") and not tool_registry.has_effects("price")
