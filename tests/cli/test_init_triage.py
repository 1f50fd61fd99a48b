import tomllib
from pathlib import Path

from click.testing import CliRunner

from queueloop.builtin.triage.options import TriageOptions
from queueloop.cli.init_triage import command
from queueloop.errors import UsageError
from queueloop.jobs.job_file import Assignments, load_job
from queueloop.scheduler.schedule import read_schedule
from queueloop.settings import load_settings
from tests.support.dovecot import PASSWORD

FILE = Path("queueloop.toml")


def test_prompts_lead_to_settings_that_load_and_change_nothing(account):
    done = CliRunner().invoke(command, input=f"{account.user}\n127.0.0.1:{account.server.port}\n")
    assert "Logged in" in done.output and "queueloop worker" in done.output
    written = FILE.read_text(encoding="utf-8")
    assert PASSWORD[:4] not in written + done.output
    settings = load_settings()
    assert read_schedule("inbox", settings.schedules["inbox"]).sources == [account.url]
    options = TriageOptions.model_validate(load_job("triage", settings.options, Assignments()).job.options)
    assert options.me == [account.user] and options.templates and "billing" in options.categories
    assert not (options.drafts or options.send or options.move or options.flag)


def test_an_address_chooses_its_preset(account):
    done = CliRunner().invoke(command, ["--user", "ann@gmail.com", "--no-login", "--timezone", "Asia/Tokyo"])
    schedule = tomllib.loads(FILE.read_text())["schedules"]["inbox"]
    assert schedule["sources"] == ["imaps://ann@gmail.com@imap.gmail.com/INBOX"]
    assert schedule["timezone"] == "Asia/Tokyo" and "app password" in done.output


def test_a_refused_login_writes_nothing(account):
    server = ["--user", account.user, "--host", f"127.0.0.1:{account.server.port}"]
    done = CliRunner().invoke(command, [*server, "--password-command", "echo wrong"])
    assert isinstance(done.exception, UsageError) and "refused the login" in str(done.exception)
    assert not FILE.exists()


def test_settings_that_exist_are_kept_and_the_lines_to_add_are_shown(account):
    FILE.write_text("max_cost = 1\n")
    done = CliRunner().invoke(command, ["--user", "ann", "--host", "127.0.0.1", "--no-login"])
    assert "exists already" in str(done.exception) and "[schedules.inbox]" in done.output
    assert FILE.read_text() == "max_cost = 1\n"


def test_without_a_terminal_the_missing_flag_is_named(account):
    assert "--user" in str(CliRunner().invoke(command, input="").exception)
