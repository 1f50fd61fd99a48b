"""Refusing a job that asks for a label column, which it will not be given."""

from collections.abc import Iterator

import jinja2
from jinja2 import meta, nodes

from queueloop.comparison.labelled_table import LabelledTable
from queueloop.core.paths import real_path
from queueloop.errors import UsageError
from queueloop.jobs.job_file import JobFile


def refuse_leaks(loaded: JobFile, table: LabelledTable) -> None:
    if column := next(filter(table.is_label, _columns_in(loaded.job.input or "")), None):
        raise UsageError(
            f"{loaded.name}: its `input` shows the label column {column} to the model, which must not see "
            "the right answer. Take it out of `input`."
        )
    if (path := table.path) and any(
        real_path(path).is_relative_to(place) for place in loaded.job.search_sources
    ):
        raise UsageError(f"{loaded.name} searches {path.name}, and would find the labels. Move the table.")


def _columns_in(template: str) -> Iterator[str]:
    """As `team`, `row.team`, `row["team"]` or `row.get("team")`."""
    environment = jinja2.Environment()
    environment.globals.clear()
    tree = environment.parse(template)
    yield from sorted(meta.find_undeclared_variables(tree))
    calls = [call for call in tree.find_all(nodes.Call) if isinstance(call.node, nodes.Getattr)]
    methods = {id(call.node) for call in calls}
    yield from (
        each.attr for each in tree.find_all(nodes.Getattr) if _is_of_row(each) and id(each) not in methods
    )
    keys = [each.arg for each in tree.find_all(nodes.Getitem) if _is_of_row(each)]
    keys += [call.args[0] for call in calls if call.args and _is_of_row(call.node)]
    yield from (str(key.value) for key in keys if isinstance(key, nodes.Const))


def _is_of_row(access: nodes.Expr) -> bool:
    owner = access.node if isinstance(access, nodes.Getattr | nodes.Getitem) else None
    return isinstance(owner, nodes.Name) and owner.name == "row"
