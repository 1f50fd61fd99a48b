"""Finding a provider batch whose creation's reply was lost. A wrong "no" would pay for its requests twice."""

from collections.abc import Collection

from queueloop.models.batch_api.connection import TRANSFER_SECONDS, Connection
from queueloop.models.batch_api.result_files import download, read_lines
from queueloop.models.batch_api.service import ProviderBatch, Service
from queueloop.models.batch_api.types import Undecided
from queueloop.models.chat import CallFailed, ErrorKind

# Allowed beyond the difference that the server's Date header shows. With labels, more costs only a longer
# listing. Without, it means waiting for more of other people's provider batches to end.
SKEW_WITH_LABELS = 86400.0
SKEW_WITHOUT_LABELS = 900.0


async def find_by_label(
    service: Service, connection: Connection, label: str, since: float
) -> ProviderBatch | None:
    async with connection.operation(TRANSFER_SECONDS):
        async for page in service.pages():
            found = next((batch for batch in page if batch.label == label), None)
            if found or _is_past(page, _earliest(connection, since - SKEW_WITH_LABELS)):
                return found
    return None


async def find_by_custom_ids(
    service: Service, connection: Connection, label: str, since: float, count: int, known: Collection[str]
) -> ProviderBatch | None:
    candidates: list[ProviderBatch] = []
    async with connection.operation(TRANSFER_SECONDS):
        async for page in service.pages():
            earliest = _earliest(connection, since - SKEW_WITHOUT_LABELS)
            alike = (batch for batch in page if batch.count == count and batch.id not in known)
            candidates += [batch for batch in alike if batch.created >= earliest]
            if _is_past(page, earliest):
                break
    for batch in sorted(candidates, key=lambda batch: abs(batch.created - since)):
        if batch.ended and await _holds_label(service, connection, batch, label):
            return batch
    if not all(batch.ended for batch in candidates):
        raise Undecided("A provider batch that may be this one has not ended yet.")
    return None


def _earliest(connection: Connection, local_time: float) -> float:
    return local_time - max(connection.clock_lead, 0.0)


def _is_past(page: list[ProviderBatch], earliest: float) -> bool:
    """Only a page that runs from newer to older says anything about the next ones."""
    times = [batch.created for batch in page]
    return len(set(times)) > 1 and times == sorted(times, reverse=True) and 0 < times[-1] < earliest


async def _holds_label(service: Service, connection: Connection, batch: ProviderBatch, label: str) -> bool:
    try:
        async with download(connection, batch.result_files[0], service.download_headers) as spool:
            custom_id, _ = next(read_lines(spool), ("", None))
    except CallFailed as failure:
        if failure.kind is ErrorKind.UNKNOWN_MODEL:  # its owner has deleted it
            return False
        raise
    return custom_id.startswith(f"{label}-")
