"""The trace: how the loop writes its steps into the journal, and how they are read back."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from queueloop.core.money import NANO
from queueloop.core.results import Incomplete
from queueloop.models.chat import Message, NativeCall, Reply, Spend
from queueloop.runtime.blobs import digest_of
from queueloop.tools.outputs import Output, incomplete_notes, render
from queueloop.tools.read_output import READ_OUTPUT

Entries = Mapping[str, Any]


def reply_name(attempt: int, step: int) -> str:
    return f"reply:{attempt}.{step}"


def step_name(attempt: int, step: int) -> str:
    """Step 0 is plain code's, such as the proposal."""
    return f"step:{attempt}.{step}"


def remarks_name(attempt: int, step: int) -> str:
    return f"remarks:{attempt}.{step}"


def text_name(value: Any) -> str:
    return "text:" + digest_of(json.dumps(value).encode())[:16]


def stored_reply(entry: Entries) -> Reply:
    calls = tuple(NativeCall(*call) for call in entry["calls"])
    return Reply(entry["text"], calls, entry["finish"], Spend(entry["cost"], entry["tokens"]))


def storable_reply(reply: Reply) -> dict[str, Any]:
    calls = [[call.name, call.arguments] for call in reply.calls]
    return {"text": reply.text, "calls": calls, "finish": reply.finish, **vars(reply.spend)}


def reply_entry(about: Entries, reply: Reply, errors: Sequence[str]) -> dict[str, Any]:
    """`about` says what was asked, and of which model. `errors` are those of earlier tries."""
    more = {"seconds": reply.seconds, "output_tokens": reply.output_tokens, "troubles": list(errors)}
    return {**storable_reply(reply), **about, **more}


def reply_pointer(name: str, reply: Reply, output_tokens: int) -> str:
    """A request's digest leaves out the output limit, so a reply that is not whole is marked with it."""
    return name if reply.finish == "done" else f"{name} {output_tokens}"


def storable_message(message: Message) -> list[Any]:
    calls = [[call.name, call.arguments] for call in message.calls]
    more = [calls, True] if message.failed else [calls] if calls else []
    return [message.role, message.text, *more]


def storable_output(output: Output) -> dict[str, Any]:
    implied = () if output.blob else ("characters", "size")  # the head is all that there is
    return {"head": output.head} | {k: v for k, v in vars(output).items() if v and k not in implied}


def message_as_text(message: Entries) -> str:
    """A message of a step's input as a person reads it, with a line for each call."""
    calls = (f"{call['name']}({call['arguments']})" for call in message.get("calls", ()))
    return "\n".join(filter(None, (message["text"], *calls)))


def steps_in(journal: Entries) -> Iterator[dict[str, Any]]:
    """Every step in order: which stage took it and why, and what it cost."""
    numbers = {
        tuple(map(int, name.partition(":")[2].split(".")))
        for name in journal
        if name.startswith(("step:", "reply:"))
    }
    for attempt, step in sorted(numbers):
        noted, reply = journal.get(step_name(attempt, step), {}), journal.get(reply_name(attempt, step), {})
        yield {
            "attempt": attempt,
            "step": step,
            "stage": noted.get("stage"),
            "why": noted.get("why", ""),
            "progress": noted.get("progress"),
            "retried": reply.get("troubles") or noted.get("troubles", []),
            "model": reply.get("model"),
            "reused": reply.get("reused", False),
            "packed": reply.get("packed"),
            "provider_batch": reply.get("provider_batch"),
            "seconds": round(reply.get("seconds", 0) + noted.get("seconds", 0), 3) if reply else None,
            "tokens": reply.get("tokens", 0),
            "output_tokens": reply.get("output_tokens", 0),
            "cost": None if reply.get("unpriced") else reply.get("cost", 0) / NANO,
        }


def read_trace(journal: Entries, shared: Callable[[str], Any]) -> list[dict[str, Any]]:
    """Every step, with what it did and saw, and its exact input."""
    steps = list(steps_in(journal))
    for step in steps:
        number = (step["attempt"], step["step"])
        noted, reply = journal.get(step_name(*number), {}), journal.get(reply_name(*number))
        step["actions"] = [_action(seen, journal) for seen in noted.get("seen", [])]
        step["reply"] = {key: reply[key] for key in ("text", "calls", "finish")} if reply else None
        step["input"] = _input(reply["input"], journal, shared) if reply else None
    return steps


def outputs_in(journal: Entries) -> Iterator[tuple[str, str, Output]]:
    """Each observation's reference, tool and output."""
    for name, entry in journal.items():
        if name.startswith("step:"):
            for seen in entry["seen"]:
                yield seen["ref"], seen["tool"], _output(seen, journal)


def incomplete_in(journal: Entries) -> list[Incomplete]:
    found = []
    if why := journal.get("document", {}).get("cut_off"):
        found.append(Incomplete("source_cut_off", "document", f"the source was cut off ({why})"))
    if "output:item" in journal:
        note = "it was too long for the model, which was shown its start and could read the rest"
        found.append(Incomplete("input_shortened", "item", note))
    for _, tool, output in outputs_in(journal):
        if tool == READ_OUTPUT.name:
            continue
        for note in incomplete_notes(replace(output, cut_off=None)):
            found.append(Incomplete("output_truncated", tool, note))
        for note in incomplete_notes(replace(output, dropped=0)):
            found.append(Incomplete("source_cut_off", tool, note))
    return list(dict.fromkeys(found))


def effort_in(journal: Entries) -> tuple[int, float]:
    """The steps taken, and the seconds that their calls and tools took."""
    steps = sum(name.startswith("reply:") for name in journal)
    timed = (entry for name, entry in journal.items() if name.startswith(("reply:", "step:")))
    return steps, sum(entry.get("seconds", 0) for entry in timed)


def last_model_in(journal: Entries) -> str | None:
    numbers = [tuple(map(int, name[6:].split("."))) for name in journal if name.startswith("reply:")]
    return journal[reply_name(*max(numbers))].get("model") if numbers else None


def blobs_in(journal: Entries) -> Iterator[str]:
    yield from (entry["blob"] for entry in journal.values() if isinstance(entry, dict) and entry.get("blob"))
    yield from (output.blob for _, _, output in outputs_in(journal) if output.blob)


def _output(seen: Entries, journal: Entries) -> Output:
    return Output(**(seen.get("output") or journal[f"output:{seen['ref']}"]))


def _action(seen: Entries, journal: Entries) -> dict[str, Any]:
    output = _output(seen, journal)
    return {
        "ref": seen["ref"],
        "tool": seen["tool"],
        "args": seen["args"],
        "observation": render(output, seen["ref"]),
        "failed": output.failed,
        "output_truncated": output.dropped > 0,
        "source_cut_off": output.cut_off,
    }


def _input(stored: Entries, journal: Entries, shared: Callable[[str], Any]) -> dict[str, Any]:
    names: Sequence[str] = stored["messages"]
    offer = shared(stored["offer"])
    return {
        **offer,
        "messages": [_message(*journal[name]) for name in names],
        "reply_schema": offer.get("reply_schema") or journal.get(stored.get("reply_schema", "")),
        "images": stored.get("images", 0),
    }


def _message(
    role: str, text: str, calls: Sequence[Sequence[str]] = (), failed: bool = False
) -> dict[str, Any]:
    called = [{"name": name, "arguments": args} for name, args in calls]
    return {"role": role, "text": text, "calls": called} | ({"failed": True} if failed else {})
