"""Prints tables on standard output. Cell text is never interpreted as Rich markup."""

import sys
from collections.abc import Collection, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from queueloop.core.formatting import printable

_PIPE_WIDTH = 200


def show_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    right: Collection[str] = (),
    ruled: bool = False,
) -> None:
    table = Table(
        box=box.HORIZONTALS if ruled else box.SIMPLE_HEAD,
        show_lines=ruled,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for name in header:
        table.add_column(
            Text(printable(name)),
            justify="right" if name in right else "left",
            overflow="fold",
            no_wrap=name in right,
        )
    for row in rows:
        table.add_row(*(Text(printable(cell, lines=True)) for cell in row))
    Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH).print(table)
