"""A comparison's figures in words, for the terminal and the page alike."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len

from queueloop.comparison.scores import CandidateAnswer, CandidateScore, ComparedRow
from queueloop.core.formatting import as_text, counted
from queueloop.core.money import usd

HEADER = (
    "candidate",
    "accuracy",
    "95% interval",
    "right",
    "wrong",
    "review",
    "failed",
    "cost",
    "per 1,000",
    "s a row",
)
FIELD_HEADER = ("candidate", "label", "accuracy", "95% interval", "right", "of")


def score_cells(score: CandidateScore) -> list[str]:
    return [
        score.name,
        "stopped" if score.accuracy is None else f"{score.accuracy:.1%}",
        str(score.interval or "-"),
        *(f"{count:,}" for count in (score.right, score.wrong, score.needs_review, score.failed)),
        usd(score.cost),
        "-" if score.cost_per_row is None else usd(1000 * score.cost_per_row),
        "-" if score.seconds_per_row is None else f"{score.seconds_per_row:.2f}",
    ]


def field_cells(scores: Sequence[CandidateScore]) -> list[list[str]]:
    """Empty for a single label, whose figures are those of the rows."""
    return [
        [score.name, label, f"{each.accuracy:.1%}", str(each.interval), f"{each.right:,}", f"{each.rows:,}"]
        for score in scores
        if len(score.fields) > 1
        for label, each in score.fields.items()
    ]


def conclusions(scores: Sequence[CandidateScore]) -> list[str]:
    lines = []
    if best := next((score for score in scores if score.is_best), None):
        is_tied = sum(score.right == best.right and not score.unfinished for score in scores) > 1
        among = " of those that finished" if any(score.unfinished for score in scores) else ""
        lines.append(f"{best.name} has the most rows right{among}{', jointly' if is_tied else ''}.")
        lines += [_contrast(score) for score in scores if score.against_best]
    return lines + [_stop(score) for score in scores if score.unfinished]


def candidate_notes(score: CandidateScore) -> list[str]:
    notes = {
        f"{counted(score.right_in_review, 'row')} in review, and so not right, with a result that fits the "
        "labels.": score.right_in_review,
        f"{counted(score.reused, 'row')} reused an equal request's reply. The cost per 1,000 and the time "
        "count such rows as if they had asked.": score.reused,
        f"{counted(score.answered, 'row')} answered or corrected by a person, and scored as before "
        "that.": score.answered,
        f"{counted(score.failed, 'row')} failed. To try again: queueloop retry {score.batch}": score.failed,
        "its price is unknown, so no cost ceiling holds for it. Give one to see its cost.": score.cost
        is None,
    }
    return [f"{score.name}: {note}" for note, applies in notes.items() if applies]


def values_text(values: Mapping[str, object], *, is_named: bool = False) -> str:
    texts = {name: "null" if value is None else as_text(value) for name, value in values.items()}
    return "; ".join(f"{name}: {text}" if is_named else text for name, text in texts.items())


def difference_cells(row: ComparedRow, *, is_named: bool) -> list[str]:
    """The labels that some candidate misses, and then what each candidate has for them."""
    missed = {column for answer in row.answers.values() for column in answer.missed} or row.labels.keys()
    cells = [
        values_text({name: label for name, label in row.labels.items() if name in missed}, is_named=is_named)
    ]
    for answer in row.answers.values():
        values = values_text({name: value for name, value in answer.values.items() if name in missed})
        cells.append(values if answer.verdict == "right" else f"({verdict_text(answer)}) {values}")
    return cells


def verdict_text(answer: CandidateAnswer) -> str:
    return answer.verdict.removeprefix("needs_")


def aligned(header: Sequence[str], rows: Sequence[Sequence[str]], *, text_columns: int) -> str:
    """The first columns are text, and the others are figures."""
    lines = [[" ".join(cell.split()) for cell in line] for line in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - cell_len(cell))
        return cell + padding if index < text_columns else padding + cell

    return "\n".join("  ".join(padded(*each) for each in enumerate(line)).rstrip() for line in lines)


def _contrast(score: CandidateScore) -> str:
    test = score.against_best
    assert test
    if not (test.only_best or test.only_this):
        return f"{score.name} gets the same rows right."
    p_value = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
    finding = "is worse by more than chance" if test.is_significant else "may be worse by chance alone"
    return (
        f"{score.name} {finding} ({p_value}): it misses {counted(test.only_best, 'row')} that the best "
        f"gets right, and gets {test.only_this:,} that the best misses."
    )


def _stop(score: CandidateScore) -> str:
    why = f"was stopped by {score.stopped_by}" if score.stopped_by else "did not finish"
    left = f"{score.unfinished:,} of {counted(score.rows, 'row')}"
    return f"{score.name} {why}, with {left} left, so it has no score. {score.stop_message or ''}".strip()
