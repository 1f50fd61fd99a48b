"""An item's trace and tree on a terminal."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from click import echo

from queueloop.api.item_tree import Node
from queueloop.cli.tables import show_table
from queueloop.cli.text import command
from queueloop.core.formatting import counted, printable
from queueloop.core.money import usd
from queueloop.core.results import numbered
from queueloop.loop.trace import message_as_text

_MAX_CELL = 500  # characters
_MAX_NODE_TEXT = 300  # characters


def show_trace(batch: str, trace: dict[str, Any], tree: Node) -> None:
    echo(
        f"{printable(trace['source'])} ({trace['id']}): {trace['status']} after "
        f"{counted(trace['attempts'], 'attempt')} and {counted(trace['steps'], 'step')}; "
        f"cost {usd(trace['cost'])}.\n"
    )
    if trace["trace"]:
        show_table(["step", "what it did", "what it saw", "why"], _cells(trace["trace"]), ruled=True)
        echo()
    if tree.children:
        _show_tree(tree)
    if trace["trace_dropped"]:
        echo("Retention has dropped its trace.")
    for given in trace["answers"]:
        echo(f"Asked: {printable(given['question'])}\nAnswer: {printable(given['answer'])}")
    if trace["result"] is not None:
        echo("Result: " + printable(trace["result"]))
    if error := trace["error"]:
        echo(printable(f"Error ({error['kind']}): {error['message']}"))
    for question in trace["questions"]:
        echo(printable(f"Question: {question['text']} {' | '.join(numbered(question['options']))}"))
    for gap in trace["incomplete"]:
        echo(printable(f"Incomplete ({gap['of']}): {gap['message']}"))
    if asked := [step for step in trace["trace"] if step["input"]]:
        label = f"{asked[-1]['attempt']}.{asked[-1]['step']}"
        echo(f"\nA step's exact input: {command('show', batch, trace['id'], '--step', label)}")


def show_input(step: dict[str, Any]) -> None:
    given = step["input"]
    parts = [
        ("system", given["system"]),
        *((message["role"], message_as_text(message)) for message in given["messages"]),
    ]
    for name in ("tools", "reply_schema"):
        if given[name]:
            parts.append((name.replace("_", " "), json.dumps(given[name], ensure_ascii=False)))
    if given["images"]:
        parts.append(("images", f"{counted(given['images'], 'page image')}, with the first message"))
    _verbatim("".join(f"--- {title} ---\n{text}\n" for title, text in parts))


def show_output(text: str, gaps: list[str]) -> None:
    _verbatim(text)
    for gap in gaps:
        echo(printable(f"Incomplete: {gap}."), err=True)


def _verbatim(text: str) -> None:
    """Writes the exact text to a file or pipe, but replaces control codes on a terminal."""
    sys.stdout.write(printable(text, lines=True) if sys.stdout.isatty() else text)


def _cells(steps: list[dict[str, Any]]) -> Iterator[list[str]]:
    for step in steps:
        label = [f"{step['attempt']}.{step['step']}", printable(step["stage"])]
        label.append({True: "progress", False: "no change", None: "under way"}[step["progress"]])
        if step["seconds"] is not None:
            label += [f"{step['seconds']:.1f} s", usd(step["cost"]) if step["cost"] != 0 else ""]
        did = [
            printable(f"{action['tool']} {printable(action['args'] or '')}", limit=_MAX_CELL)
            for action in step["actions"]
        ]
        if step["reused"]:
            label.append("reply reused")
        if step["packed"]:
            label.append(f"in a pack of {step['packed']}")
        if step["provider_batch"]:
            label.append(f"in provider batch {step['provider_batch']}")
        saw = [f"Retried after: {printable(error, limit=200)}" for error in step["retried"]]
        saw += [_observation(action) for action in step["actions"]]
        yield [
            "\n".join(filter(None, label)),
            "\n".join(did),
            "\n".join(saw),
            printable(step["why"], limit=_MAX_CELL),
        ]


def _observation(action: dict[str, Any]) -> str:
    text = action["observation"]
    if len(text) <= _MAX_CELL:
        return str(text)
    # Keep the end too, since it holds the notes on what is missing.
    return f"{text[: _MAX_CELL // 2]} … {text[-_MAX_CELL // 2 :]}\n(all of it: --output {action['ref']})"


def _show_tree(tree: Node) -> None:
    echo(f"{printable(tree.text)}  {_spend(tree)}")
    for line in _tree_lines(tree, ""):
        echo(line)
    echo()


def _tree_lines(parent: Node, indent: str) -> Iterator[str]:
    for index, node in enumerate(parent.children, 1):
        branch, child_indent = ("└─ ", "   ") if index == len(parent.children) else ("├─ ", "│  ")
        yield indent + branch + _node_heading(node)
        if node.detail and node.kind != "stage":
            detail = printable(node.detail, limit=_MAX_NODE_TEXT)
            yield indent + child_indent + (f'"{detail}"' if node.kind == "finding" else detail)
        yield from _tree_lines(node, indent + child_indent)


def _node_heading(node: Node) -> str:
    text = printable(node.text, limit=_MAX_NODE_TEXT)
    if node.kind == "item":
        return f"{text}: {printable(node.job)}, {node.status}  {_spend(node)}  {node.item}"
    if node.calls is not None:
        return f"{text}  {_spend(node)}" + (f"  {printable(node.detail, limit=120)}" if node.detail else "")
    return f"{node.kind}: {text}" + (
        f" [{printable(node.source, limit=_MAX_NODE_TEXT)}]" if node.source else ""
    )


def _spend(node: Node) -> str:
    return f"({counted(node.calls or 0, 'call')}, {usd(node.cost)})"
