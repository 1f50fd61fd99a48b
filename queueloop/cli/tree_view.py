"""An item's tree on a terminal."""

from collections.abc import Iterator

from click import echo

from queueloop.api.trees import Node
from queueloop.cli.text import printable
from queueloop.core.formatting import counted
from queueloop.core.money import usd

_MAX_TEXT = 300  # characters


def show_tree(tree: Node) -> None:
    echo(f"{printable(tree.text)}  {_spend(tree)}")
    for line in _lines(tree, ""):
        echo(line)
    echo()


def _lines(parent: Node, indent: str) -> Iterator[str]:
    for index, node in enumerate(parent.children, 1):
        branch, child_indent = ("└─ ", "   ") if index == len(parent.children) else ("├─ ", "│  ")
        yield indent + branch + _heading(node)
        if node.detail and node.kind != "stage":
            detail = printable(node.detail, limit=_MAX_TEXT)
            yield indent + child_indent + (f'"{detail}"' if node.kind == "finding" else detail)
        yield from _lines(node, indent + child_indent)


def _heading(node: Node) -> str:
    text = printable(node.text, limit=_MAX_TEXT)
    if node.kind == "item":
        return f"{text}: {printable(node.job)}, {node.status}  {_spend(node)}  {node.item}"
    if node.calls is not None:
        return f"{text}  {_spend(node)}" + (f"  {printable(node.detail, limit=120)}" if node.detail else "")
    return f"{node.kind}: {text}" + (f" [{printable(node.source, limit=_MAX_TEXT)}]" if node.source else "")


def _spend(node: Node) -> str:
    return f"({counted(node.calls or 0, 'call')}, {usd(node.cost)})"
