"""`queueloop init triage`: the settings for a nightly triage of one mailbox."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from queueloop.cli import text
from queueloop.core.formatting import printable
from queueloop.errors import BatchStop, UsageError
from queueloop.mailbox.address import Mailbox, is_plain_address, parse_mailbox
from queueloop.mailbox.credentials import Secret, imap_secret


@dataclass(frozen=True)
class MailProvider:
    imap: str
    smtp: str
    domains: tuple[str, ...] = ()
    advice: str = ""


PROVIDERS = {
    "gmail": MailProvider(
        "imap.gmail.com",
        "smtp.gmail.com",
        ("gmail.com", "googlemail.com"),
        "Gmail wants an app password: turn on 2-Step Verification, then make one at "
        "https://myaccount.google.com/apppasswords.",
    ),
    "fastmail": MailProvider(
        "imap.fastmail.com",
        "smtp.fastmail.com",
        ("fastmail.com", "fastmail.fm"),
        "Fastmail wants an app password: make one under Settings, Privacy & Security.",
    ),
}

_SETTINGS_TEMPLATE = """\
# The password is never kept here. Set QUEUELOOP_IMAP_PASSWORD, or name a command that prints it.
{secret}
# Only for digests by mail and for sending replies.
# smtp_url = {smtp_url}

# `queueloop worker` runs this.
[schedules.inbox]
cron = "30 5 * * *"  # 05:30 each day
timezone = {timezone}
job = "triage"
sources = [{url}]
out = "results/inbox"  # gets digest.html
digest_to = []  # also "mailto:ADDRESS", a webhook's URL or a file

[options.triage]
me = [{me}]  # your own addresses
# Nothing in the mailbox changes until you turn one of these on. `queueloop undo inbox` takes it back.
drafts = {drafts}  # save one draft for each thread that needs an answer
# flag = ["high", "needs_reply"]
# move = {{ newsletters = "Newsletters", promotions = "Promotions" }}
# move_spam = "Junk"
# A reply that was sent cannot be taken back. This needs smtp_url.
# send = true
# max_sends = 10

# Mail gets the category whose description it is closest to.
[options.triage.categories]
{categories}

# A template answers mail that is like its `when`. Its text may use {{{{ name }}}} and {{{{ subject }}}}.
{templates}"""


@click.command("triage")
@click.option("--user", metavar="NAME", help="The login, which is usually your mail address.")
@click.option("--provider", type=click.Choice(list(PROVIDERS), case_sensitive=False), help="A known server.")
@click.option("--host", metavar="HOST[:PORT]", help="Any other IMAP server.")
@click.option("--starttls", is_flag=True, help="The server wants STARTTLS, usually on port 143.")
@click.option("--folder", default="INBOX", show_default=True)
@click.option("--password-command", metavar="COMMAND", help="A command that prints the password.")
@click.option("--timezone", metavar="ZONE", help="Of the nightly run; else this machine's.")
@click.option("--drafts", is_flag=True, help="Save drafts for mail that needs an answer.")
@click.option("--no-login", is_flag=True, help="Do not test the login.")
def command(
    user: str | None,
    provider: str | None,
    host: str | None,
    starttls: bool,
    folder: str,
    password_command: str | None,
    timezone: str | None,
    drafts: bool,
    no_login: bool,
) -> None:
    """Write queueloop.toml for a nightly triage of your mailbox, and test the login."""
    from queueloop.settings import settings_file

    if provider and host:
        raise UsageError("Give --provider or --host, not both.")
    user = (user or _ask("Your mail address, or login", "--user")).strip()
    server = _provider(provider or host, user)
    scheme = "imap" if starttls else "imaps"
    mailbox = parse_mailbox(f"{scheme}://{quote(user, safe='@')}@{server.imap}/{quote(folder)}")
    settings = _render_settings(mailbox, server, password_command, _timezone(timezone), drafts)
    if server.advice:
        click.echo(server.advice)
    secret = Secret("imap_password_command", password_command) if password_command else imap_secret()
    if not no_login:
        _test_login(mailbox, secret or _prompt_for_password())
    if existing := settings_file():
        click.echo("\n" + settings)
        raise UsageError(
            f"{existing} exists already, and is unchanged. Add the lines above to it: those before the "
            "first [heading] at its top, and the others at its end."
        )
    with Path("queueloop.toml").open("x", encoding="utf-8") as file:
        file.write(settings)
    steps = [
        *([] if secret else ["Set QUEUELOOP_IMAP_PASSWORD, or imap_password_command in queueloop.toml."]),
        "Edit the categories and templates in queueloop.toml.",
        f"Try it on the last seven days: {text.command('run', 'triage', mailbox.url, '--name', 'inbox')}",
        f"Leave this running in this folder, for a digest each morning: {text.command('worker')}",
    ]
    click.echo("Wrote queueloop.toml. Next:")
    click.echo("\n".join(f"  {number}. {step}" for number, step in enumerate(steps, 1)))


def _ask(question: str, flag: str) -> str:
    try:
        return str(click.prompt(question))
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise UsageError(f"Nobody answered. Give {flag}.") from None


def _provider(name: str | None, user: str) -> MailProvider:
    domain = user.rpartition("@")[2].lower()
    name = name or next((known for known, preset in PROVIDERS.items() if domain in preset.domains), None)
    name = (name or _ask("gmail, fastmail, or the IMAP server's name", "--provider or --host")).strip()
    if re.search("[/@]", name):
        raise UsageError("--host takes only a name and a port, such as mail.example.com:993.")
    return PROVIDERS.get(name.lower()) or MailProvider(
        name, re.sub(r"^imap\.", "smtp.", re.sub(r":\d+$", "", name))
    )


def _timezone(given: str | None) -> str:
    from zoneinfo import available_timezones

    from tzlocal import get_localzone_name

    if given and given not in available_timezones():
        raise UsageError("--timezone: give a zone such as Europe/Berlin or UTC.")
    try:
        zone = given or get_localzone_name()
    except (LookupError, ValueError, OSError):
        return "UTC"
    return zone if zone in available_timezones() else "UTC"


def _prompt_for_password() -> Secret | None:
    if not sys.stdin.isatty():
        return None
    typed = click.prompt("Password, only to test the login", hide_input=True, default="", show_default=False)
    return Secret("the password", typed) if typed else None


def _test_login(mailbox: Mailbox, secret: Secret | None) -> None:
    from queueloop.mailbox.connection import ImapConnection
    from queueloop.mailbox.reader import FolderReader

    if secret is None:
        click.echo("No password is set, so the login was not tested.")
        return
    try:
        with ImapConnection(mailbox, secret=secret) as connection:
            FolderReader(mailbox, connection)
    except BatchStop as stop:
        raise UsageError(f"{stop} Nothing was written; --no-login writes the settings anyway.") from stop
    click.echo(f"Logged in to {mailbox.host}, and opened {printable(mailbox.folder)}.")


def _render_settings(
    mailbox: Mailbox, server: MailProvider, password_command: str | None, zone: str, drafts: bool
) -> str:
    import yaml

    defaults = yaml.safe_load((files("queueloop.config") / "jobs/triage.yaml").read_bytes())["options"]
    secret = f"imap_password_command = {_toml(password_command or 'pass show mail')}"
    templates = (
        "\n".join([f"[options.triage.templates.{name}]", *_toml_lines(template), ""])
        for name, template in defaults["templates"].items()
    )
    return _SETTINGS_TEMPLATE.format(
        secret=secret if password_command else f"# {secret}",
        smtp_url=_toml(f"smtps://{quote(mailbox.user, safe='@+')}@{server.smtp}"),
        timezone=_toml(zone),
        url=_toml(mailbox.url),
        me=_toml(mailbox.user) if is_plain_address(mailbox.user) else "",
        drafts=_toml(drafts),
        categories="\n".join(_toml_lines(defaults["categories"])),
        templates="\n".join(templates),
    )


def _toml_lines(table: Mapping[str, Any]) -> Iterator[str]:
    return (f"{key} = {_toml(value)}" for key, value in table.items())


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_toml_lines(value)) + " }"
    return json.dumps(value, ensure_ascii=False)  # TOML writes these as JSON does
