import email
import email.policy
import os
import socket
import ssl

import pytest
import trustme
from aiosmtpd.controller import Controller

from queueloop.core.results import Digest
from queueloop.errors import QueueloopError, UsageError
from queueloop.export.digest import FRESH_SECONDS, with_cause_banner, write_digest
from queueloop.export.digest_targets import parse_targets
from queueloop.mailbox.signature import has_our_signature
from queueloop.settings import Settings
from tests.support.webhook import Hook

MORNING = Digest("Grüße\r\nBcc: x@example.com", "three mails ü\n", "<html><body>three mails ü</body></html>")
EMPTY = Digest("b", "nothing new\n", "<html><body>nothing new</body></html>")


def target(text):
    (only,) = parse_targets([text], Settings(backoff_seconds=0.001))
    return only


@pytest.mark.parametrize(("statuses", "tries"), [([503] * 9, 3), ([404], 1), ([307], 1)])
def test_a_webhook_is_tried_again_only_when_that_can_help_and_is_never_quoted(statuses, tries):
    with Hook() as hook, pytest.raises(QueueloopError, match=f"HTTP {statuses[0]}") as failure:
        hook.statuses += statuses
        target(hook.url).send(MORNING, None)

    assert len(hook.received) == tries
    assert "s3cret" not in f"{failure.value} {target(hook.url)} {target(hook.url)!r}"


@pytest.mark.parametrize(
    "text", ["", "ftp://h/s3cret", "https:///s3cret", "http://h:x/s3cret", "mailto:a@b.c,d@e.f", "mailto:"]
)
def test_a_target_that_cannot_work_is_refused_without_being_quoted(text):
    with pytest.raises(UsageError, match="--digest-to") as refusal:
        target(text)

    assert "s3cret" not in str(refusal.value)


def test_a_digest_by_mail_has_both_forms_and_says_that_it_is_automatic(tmp_path, monkeypatch):
    envelopes, authority = [], trustme.CA()

    class RecordingHandler:
        async def handle_DATA(self, server, session, envelope):
            envelopes.append(envelope)
            return "250 OK"

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    monkeypatch.setenv("QUEUELOOP_HOME", str(tmp_path))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("QUEUELOOP_SMTP_URL", f"smtps://me@example.com@127.0.0.1:{port}")
    server = Controller(RecordingHandler(), "127.0.0.1", port, ssl_context=context, server_hostname="test")
    server.start()
    try:
        target("mailto:you@example.com").send(MORNING, None)
    finally:
        server.stop()

    (envelope,) = envelopes
    mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert (envelope.rcpt_tos, mail["Bcc"], mail["From"]) == (["you@example.com"], None, "me@example.com")
    assert mail["Auto-Submitted"] == "auto-generated" and has_our_signature(envelope.content)
    assert [part.get_content().strip() for part in mail.iter_parts()] == [MORNING.text.strip(), MORNING.html]


@pytest.mark.parametrize("name", ["digest.txt", "digest.html"])
def test_a_recent_digest_file_survives_runs_without_new_items_and_shows_the_latest_cause(tmp_path, name):
    path = tmp_path / name

    def quiet_run(cause=None):
        write_digest(path, with_cause_banner(cause, EMPTY), cause, has_new_items=False)
        return path.read_text()

    write_digest(path, MORNING, None, has_new_items=True)
    morning = path.read_text()
    quiet_run("Login <refused>")
    failed = quiet_run("Redis is away")

    assert "refused" not in failed and failed.index("Redis is away") < failed.index("three mails ü")
    assert quiet_run() == morning
    os.utime(path, (path.stat().st_mtime - FRESH_SECONDS,) * 2)
    assert "nothing new" in quiet_run()
