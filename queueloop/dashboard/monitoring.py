"""Monitoring endpoints: /healthz, and /metrics in Prometheus's format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from queueloop.core.results import Status
from queueloop.dashboard.redis_link import RedisLink
from queueloop.dashboard.routes import NEEDS_TOKEN
from queueloop.dashboard.views import history, overview
from queueloop.dashboard.views.overview import BatchView, ScheduleView
from queueloop.errors import BatchStop, NotFound
from queueloop.tracker.session import Session

router = APIRouter(tags=["monitoring"])


@dataclass(frozen=True)
class Health:
    status: Literal["ok", "redis_away"]


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", responses={503: {"model": Health, "description": "Redis is away."}})
async def health(request: Request, response: Response) -> Health:
    try:
        request.app.state.link.session()
    except BatchStop:  # this route needs no token, so it shows neither the cause nor Redis's address
        response.status_code = 503
        return Health("redis_away")
    return Health("ok")


@router.get("/metrics", dependencies=[NEEDS_TOKEN], response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    collector = _TrackerCollector(request.app.state.link)
    return Response(generate_latest(collector), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _TrackerCollector(Collector):
    """Everything is read from the tracker, so any dashboard gives the whole fleet's figures."""

    def __init__(self, link: RedisLink) -> None:
        self._link = link

    def collect(self) -> Iterable[Metric]:
        try:
            found = list(_all_metrics(self._link.session()))
        except BatchStop:
            found = []
        return [_metric("redis_up", "Whether Redis answers.", [], [(bool(found),)]), *found]


def _metric(name: str, help_text: str, labels: Sequence[str], rows: Iterable[Sequence[object]]) -> Metric:
    """A row is the label values followed by the number. Rows whose number is None are skipped."""
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"queueloop_{name}", help_text, labels=labels)
    for *values, number in rows:
        if isinstance(number, int | float):
            family.add_metric([str(value).encode(errors="replace").decode() for value in values], number)
    return family


def _all_metrics(session: Session) -> Iterator[Metric]:
    now = overview.overview(session)
    yield _metric("workers", "Workers that are ticking.", [], [(sum(each.alive for each in now.workers),)])
    yield from _batch_metrics(session, {view.summary.batch: view for view in now.batches})
    yield from _schedule_metrics(now.schedules)


def _batch_metrics(session: Session, views: dict[str, BatchView]) -> Iterator[Metric]:
    each = views.items()
    counts = ((b, status, getattr(v.summary, status)) for b, v in each for status in get_args(Status))
    yield _metric("items", "Items, by status.", ["batch", "status"], counts)
    causes = (row for b, v in each if v.summary.failed for row in _causes(session, b))
    yield _metric("failed_items", "Failed items, by kind of error.", ["batch", "cause"], causes)
    for name, help_text, field in (
        ("cost_usd_total", "Spend, if the price is known.", "summary.cost"),
        ("tokens_total", "Tokens used.", "summary.tokens"),
        ("items_per_second", "Items ended each second, lately.", "rate"),
        ("time_left_seconds", "Time left at that rate.", "seconds_left"),
        ("last_active_timestamp_seconds", "When work was last done.", "last_active"),
    ):
        yield _metric(name, help_text, ["batch"], ((batch, attrgetter(field)(view)) for batch, view in each))
    ceilings = [(batch, ceiling) for batch, view in each for ceiling in view.ceilings]
    labels = ["batch", "ceiling"]
    yield _metric("ceiling_limit", "A ceiling.", labels, ((b, c.setting, c.limit) for b, c in ceilings))
    yield _metric(
        "ceiling_used", "What counts against it.", labels, ((b, c.setting, c.used) for b, c in ceilings)
    )
    stops = ((b, v.summary.stopped_by, 1) for b, v in each if v.summary.stopped_by)
    yield _metric("batch_stopped", "1 while a batch is stopped.", ["batch", "cause"], stops)
    delays = {(b, r.cause, 1) for b, v in each for r in v.reasons if r.cause != v.summary.stopped_by}
    yield _metric("batch_delayed", "1 while something holds it back.", ["batch", "cause"], sorted(delays))


def _causes(session: Session, batch: str) -> list[tuple[str, str, int]]:
    try:
        return [(batch, cause.kind, cause.count) for cause in history.causes(session, batch)]
    except NotFound:  # deleted during the scrape
        return []


def _schedule_metrics(schedules: list[ScheduleView]) -> Iterator[Metric]:
    for name, help_text, field in (
        ("next_run_timestamp_seconds", "When it is due.", "next_run"),
        ("last_run_timestamp_seconds", "When its last run ended.", "last_ended"),
        ("last_exit_status", "That run's exit status, as of `queueloop run`.", "last_exit_status"),
        ("overdue", "Whether no worker started it when it was due.", "overdue"),
    ):
        rows = ((schedule.name, getattr(schedule, field)) for schedule in schedules)
        yield _metric(f"schedule_{name}", help_text, ["schedule"], rows)
