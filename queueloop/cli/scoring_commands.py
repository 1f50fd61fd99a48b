"""The commands that score results against known answers: eval, compare."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from queueloop.cli.options import Decorator, encoding_flag, settings_from
from queueloop.cli.text import printable

if TYPE_CHECKING:
    from queueloop.export.evaluation import Evaluation, Figures

commands = click.Group()


def _label_flag(*, required: bool) -> Decorator:
    return click.option(
        "--label",
        "labels",
        multiple=True,
        required=required,
        metavar="COLUMN[=FIELD]",
        help="A column of right answers, for the result's field of that name or FIELD. May be repeated.",
    )


@commands.command("eval")
@click.argument("results", type=click.Path(path_type=Path))
@click.argument("truth", type=click.Path(path_type=Path))
@_label_flag(required=False)
@encoding_flag
@click.option("--misses", is_flag=True, help="List each wrong field.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores and misses as JSON.")
def evaluate(
    results: Path, truth: Path, labels: tuple[str, ...], misses: bool, as_json: bool, **flags: Any
) -> None:
    """Score RESULTS (a results.jsonl) against TRUTH: a truth file, or with --label a labelled table."""
    if labels:
        from queueloop.comparison.table_evaluation import evaluate_table

        scored = evaluate_table(results, truth, labels, settings_from(flags).encoding)
    else:
        from queueloop.export import evaluation

        scored = evaluation.evaluate(results, truth)
    if as_json:
        click.echo(json.dumps(asdict(scored), indent=2, default=str))
    else:
        _show_evaluation(scored, misses)
    for note in scored.notes:
        click.echo(f"\n{printable(note)}", err=as_json)


def _show_evaluation(scored: "Evaluation", misses: bool) -> None:
    from queueloop.cli.tables import show_table

    # One item's fields tend to be wrong together, so their sum has no interval.
    cells = (
        [name, score.right, score.scored, f"{score.accuracy:.1%}", interval]
        for name, score, interval in [
            *((name, score, str(score.interval)) for name, score in scored.fields.items()),
            ("all fields", scored.overall, ""),
        ]
    )
    header = ["field", "right", "of", "accuracy", "95% interval"]
    show_table(header, cells, right=header[1:])
    click.echo()
    _show_figures(scored)
    click.echo(f"95% interval of right with no question: {scored.interval_right_without_question}")
    for title, part in (
        ("A known supplier's later documents", scored.later_documents),
        ("Read with a supplier's profile", scored.from_profile),
    ):
        if part:
            click.echo(f"\n{title}:")
            _show_figures(part, indent="  ")
    if misses and scored.misses:
        click.echo()
        wrong = ([m.source, m.status, m.field, str(m.expected), m.got and str(m.got)] for m in scored.misses)
        show_table(["source", "status", "field", "expected", "got"], wrong)


def _show_figures(figures: "Figures", indent: str = "") -> None:
    for name, part, whole in (
        ("Fields right", figures.overall.right, figures.overall.scored),
        ("Completed", figures.completed, figures.items),
        ("Completed but wrong", figures.completed_wrong, figures.completed),
        ("Asked, though all was right", figures.asked_though_right, figures.items),
        ("Right with no question", figures.right_without_question, figures.items),
    ):
        click.echo(f"{indent}{name}: {part} of {whole} ({part / (whole or 1):.1%})")
    if figures.seconds_per_item is not None:
        click.echo(f"{indent}Seconds an item: {figures.seconds_per_item:.2f}")
