from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.core.cron import next_time
from queueloop.errors import UsageError
from queueloop.scheduler.timer import checked_schedules
from queueloop.settings import Settings

VALID = {"cron": "30 2 * * *", "timezone": "UTC", "job": "job.yaml", "sources": ["rows.jsonl"]}


def times(cron, start, count):
    moment, found = datetime.fromisoformat(start).timestamp(), []
    for _ in range(count):
        moment = next_time(cron, "Europe/Berlin", moment)
        found.append(f"{datetime.fromtimestamp(moment, ZoneInfo('Europe/Berlin')):%d %H:%M %Z}")
    return found


@pytest.mark.parametrize(
    ("cron", "start", "expected"),
    [
        ("30 2 * * *", "2026-03-28T12:00+01:00", ["29 03:00 CEST", "30 02:30 CEST"]),
        ("*/30 2 * * *", "2026-03-28T12:00+01:00", ["29 03:00 CEST", "30 02:00 CEST"]),
        ("30 2 * * *", "2026-10-24T12:00+02:00", ["25 02:30 CEST", "26 02:30 CET"]),
        ("30 2 * * *", "2026-10-25T02:10+01:00", ["26 02:30 CET"]),
        ("0 */2 * * *", "2026-10-25T01:00+02:00", ["25 02:00 CEST", "25 04:00 CET"]),
        ("0 * * * *", "2026-10-25T01:30+02:00", ["25 02:00 CEST", "25 02:00 CET", "25 03:00 CET"]),
    ],
)
def test_daylight_saving_neither_skips_nor_doubles_a_time(cron, start, expected):
    assert times(cron, start, len(expected)) == expected


@settings(derandomize=True, max_examples=10, deadline=None)
@given(
    st.sampled_from(["America/New_York", "America/Santiago", "Australia/Lord_Howe", "Europe/London"]),
    st.integers(0, 59),
    st.integers(0, 3),
)
def test_a_nightly_schedule_fires_once_on_each_day_of_a_year(zone, minute, hour):
    moment, days = datetime(2026, 1, 1, tzinfo=ZoneInfo(zone)).timestamp() - 1, []
    for _ in range(365):
        moment = next_time(f"{minute} {hour} * * *", zone, moment)
        days.append(datetime.fromtimestamp(moment, ZoneInfo(zone)).timetuple().tm_yday)

    assert days == list(range(1, 366))


@pytest.fixture
def check(project, monkeypatch):
    """With the settings file in the config folder, and the command started elsewhere."""
    project.job(options={"tone": "dry"})
    project.tickets(1)
    project.write("queueloop.toml", "")
    monkeypatch.setattr("platformdirs.user_config_path", lambda _: project.folder)
    monkeypatch.chdir(project.write("elsewhere/file", "").parent)
    monkeypatch.delenv("QUEUELOOP_SMTP_URL", raising=False)
    model = {"model": "scripted", "base_url": "http://127.0.0.1:9/v1", "price": "1,2"}
    return lambda name="n", **keys: checked_schedules(Settings(**model, schedules={name: VALID | keys}))


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"cron": "61 2 * * *"}, "schedules.n.cron: bad minute"),
        ({"cron": "0 0 2 * * *"}, "schedules.n.cron: give minute"),
        ({"cron": "0 0 30 2 *"}, "schedules.n.cron"),
        ({"timezone": "Europe/Berln"}, "did you mean Europe/Berlin"),
        ({"max_cots": 1}, "schedules.n.max_cots: there is no such key (did you mean max_cost?)"),
        ({"sources": []}, "schedules.n.sources"),
        ({"job": "invoice"}, "schedules.n.job"),
        ({"options": {"tune": 1}}, "schedules.n.options"),
        ({"price": "cheap"}, "schedules.n.price"),
        ({"since": "3d"}, "schedules.n.since"),
        ({"file_to": "filed"}, "schedules.n.file_to"),
        ({"digest_to": "me@example.com"}, "schedules.n.digest_to"),
        ({"digest_to": "mailto:me@example.com"}, "schedules.n.digest_to: Sending mail needs smtp_url"),
        ({"name": "a:b"}, "schedules.a:b: use up to 100 letters"),
    ],
)
def test_a_mistake_in_a_schedule_is_named_by_its_field(check, keys, named):
    with pytest.raises(UsageError) as refusal:
        check(**keys)

    assert named in str(refusal.value)


def test_paths_are_from_the_settings_file_and_a_schedules_keys_beat_the_settings(check, project):
    (run,) = check(cron="@daily", digest_to="news.html", max_cost=2, price="3,4")

    assert run.check() == []
    assert run.destination.out == project.folder / "results" / "n"
    assert run.digest_sender().files == [project.folder / "news.html"]
    assert (run.settings.max_cost, run.settings.price, run.settings.model) == (2, "3,4", "scripted")


def test_a_source_that_is_absent_at_the_start_does_not_keep_the_worker_down(check, project):
    (run,) = check(sources="unmounted")

    assert run.check() == [str(project.folder / "unmounted")]


def test_a_schedule_takes_a_batch_and_conditions(check):
    assert check(sources="batch:sorted", where="team=billing")
    with pytest.raises(UsageError, match=r"schedules\.\w+\.where takes FIELD=VALUE"):
        check(sources="batch:sorted", where=["team"])
