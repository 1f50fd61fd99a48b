"""Which other batches a command takes as sources, and which rows of its sources it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from queueloop.errors import UsageError
from queueloop.ingest.batch_source import batch_named_in, is_batch
from queueloop.ingest.identity import BATCHES
from queueloop.ingest.where import Where
from queueloop.jobs.job import Job
from queueloop.mailbox.address import is_mailbox

WHERE_FIELD = "where"  # of a batch: the conditions that its rows were chosen by


@dataclass(frozen=True)
class Selection:
    batches: tuple[str, ...] = ()
    where: Where = Where()  # noqa: RUF009 (it is frozen)

    @property
    def origins(self) -> list[Path]:
        return [BATCHES / name for name in self.batches]

    @property
    def stored_where(self) -> str | None:
        return str(self.where) or None


def split_selection(job: Job, sources: Sequence[str], where: Sequence[str]) -> tuple[Selection, list[str]]:
    """The selection, and the sources that are no batches. It checks all that it can without Redis."""
    batches = tuple(dict.fromkeys(map(batch_named_in, filter(is_batch, sources))))
    selection = Selection(batches, Where.parse(where))
    if (batches or selection.where) and job.reads_files:
        what = f"batch:{batches[0]} gives rows" if batches else "--where chooses rows"
        raise UsageError(f"{what}, and this job works on whole files.")
    if selection.where and any(map(is_mailbox, sources)):
        raise UsageError("--where chooses rows of a table or a batch. For a mailbox, there is --since.")
    return selection, [source for source in sources if not is_batch(source)]
