"""What `run` and `status` say about --escalate-to."""

from typing import TYPE_CHECKING

from queueloop.cli.text import model_name
from queueloop.core.formatting import counted, printable
from queueloop.core.results import Escalated

if TYPE_CHECKING:
    from queueloop.jobs.spec import Escalation


def start_line(escalation: "Escalation") -> str:
    return printable(
        f"It escalates to {model_name(escalation.model.label)}, so that {escalation.agreement * 100:g}% of "
        f"the results agree with that model's on {', '.join(escalation.fields) or 'every field'}."
    )


def escalation_lines(totals: Escalated | None) -> list[str]:
    if totals is None:
        return []
    lines = []
    if strong := totals.sampled + totals.under_threshold + totals.failed:
        lines.append(
            f"{counted(strong, 'row')} went to the strong model: {totals.sampled:,} as the sample, "
            f"{totals.under_threshold:,} under the threshold, {totals.failed:,} failed or in doubt."
        )
    if totals.sampled:
        threshold = f" The threshold is a confidence of {totals.threshold:g}." if totals.threshold else ""
        agreed = "So far the models have agreed" if totals.waiting else "The models agreed"
        lines.append(f"{agreed} on {totals.agreed:,} of {totals.sampled:,} sampled.{threshold}")
    if totals.waiting:
        lines.append(f"Waiting for the threshold: {counted(totals.waiting, 'row')}.")
    return lines
