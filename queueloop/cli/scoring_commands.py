"""The commands that score results against known answers: eval, compare."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from queueloop.cli.advice import how_to_continue
from queueloop.cli.options import FOLDER, Decorator, connected, encoding_flag, limit_flags, settings_from
from queueloop.core.formatting import printable

if TYPE_CHECKING:
    from queueloop.export.evaluation import BatchResults, Evaluation, Figures

commands = click.Group()

_PER_MODEL = "Once for all models, or once for each, with - for none."


def _label_flag(*, required: bool) -> Decorator:
    return click.option(
        "--label",
        "labels",
        multiple=True,
        required=required,
        metavar="COLUMN[=FIELD]",
        help="A column of right answers, for the result's field of that name or FIELD. May be repeated.",
    )


@commands.command()
@click.argument("jobs", nargs=-1, required=True, metavar="JOB...")
@click.argument("table")
@_label_flag(required=True)
@click.option("--model", "models", multiple=True, metavar="NAME", help="As for `run`. May be repeated.")
@click.option(
    "--base-url", "base_urls", multiple=True, metavar="URL", help=f"An OpenAI-compatible server. {_PER_MODEL}"
)
@click.option(
    "--price",
    "prices",
    multiple=True,
    metavar="IN,OUT[,CACHED]",
    help=f"USD per million tokens. {_PER_MODEL}",
)
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Compare on N of the labelled rows.")
@click.option("--out", type=FOLDER, metavar="DIR", help="Where the files go. Default: results/compare-TABLE.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores and the rows that differ as JSON.")
@encoding_flag
@limit_flags
def compare(
    jobs: tuple[str, ...],
    table: str,
    labels: tuple[str, ...],
    models: tuple[str, ...],
    base_urls: tuple[str, ...],
    prices: tuple[str, ...],
    sample: int | None,
    out: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Run each JOB with each model on a labelled TABLE, and compare accuracy, cost and time.

    The label columns never reach a job, and no job acts. Running it again pays only for what is new.
    --max-cost holds for all the candidates together, and the other limits for each.
    """
    from queueloop.runtime.spare_worker import spare_worker

    click.get_current_context().with_resource(spare_worker())

    from queueloop.api.plan import DEFAULT_OUT, slug
    from queueloop.api.progress import showing_progress
    from queueloop.comparison.candidates import plan_candidates, settings_per_model
    from queueloop.comparison.labelled_table import read_labelled_file
    from queueloop.comparison.result import check_out
    from queueloop.comparison.running import run_candidates
    from queueloop.export.result_files import json_line
    from queueloop.python_api import keep_alive

    settings = settings_from(flags)
    per_model = settings_per_model(flags, models, base_urls, prices)
    labelled = read_labelled_file(table, labels, settings.encoding)
    rows = labelled.sample(sample)
    candidates = plan_candidates([(None, job) for job in jobs], per_model, labelled, rows)
    check_out(out := out or DEFAULT_OUT / f"compare-{slug(Path(labelled.name).stem)}")
    click.get_current_context().call_on_close(keep_alive.shutdown)  # one worker serves all the candidates
    with showing_progress() as watcher, keep_alive.connected(settings, watcher.progress) as session:
        compared = run_candidates(session, candidates, labelled, rows, watcher)
    click.echo(
        json_line(compared.to_dict(), indent=2) if as_json else f"{printable(str(compared), lines=True)}\n",
        nl=False,
    )
    page, differences, _ = compared.write(out)
    click.echo(printable(f"\nThe page: {page}\nAll rows that differ: {differences}", lines=True), err=as_json)
    stopped = (each for each in compared.candidates if each.unfinished)
    for advice in dict.fromkeys(
        how_to_continue(s.batch, s.stopped_by or "", s.stop_message or "") for s in stopped
    ):
        click.echo(advice, err=True)
    return 0 if compared.is_complete else 3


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
    """Score RESULTS against TRUTH: a truth file, or with --label a labelled table.

    RESULTS is a results.jsonl, the folder that holds one, or batch:NAME.
    """
    given = _batch_results(str(results)) or results
    if labels:
        from queueloop.comparison.table_evaluation import evaluate_table

        scored = evaluate_table(given, truth, labels, settings_from(flags).encoding)
    else:
        from queueloop.export import evaluation

        scored = evaluation.evaluate(given, truth)
    if as_json:
        click.echo(json.dumps(asdict(scored), indent=2, default=str))
    else:
        _show_evaluation(scored, misses)
    for note in scored.notes:
        click.echo(f"\n{printable(note)}", err=as_json)


def _batch_results(source: str) -> "BatchResults | None":
    from queueloop.export.evaluation import BatchResults
    from queueloop.export.result_files import result_line
    from queueloop.ingest.batch_source import batch_named_in, is_batch
    from queueloop.jobs.versions import batch_rows, stored_spec

    if not is_batch(source):
        return None
    batch = batch_named_in(source)
    with connected() as session:
        schema = stored_spec(session, batch).result_schema
        return BatchResults(source, [*map(result_line, batch_rows(session, batch))], schema)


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
