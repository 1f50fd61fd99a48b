from email.message import EmailMessage

import pytest

from queueloop.errors import BatchStop
from queueloop.mailbox.address import parse_mailbox
from queueloop.mailbox.signature import has_our_signature
from queueloop.mailbox.smtp import NotSent, send
from tests.support.dovecot import PASSWORD


def note():
    message = EmailMessage()
    message["To"], message["Bcc"], message["Subject"] = "ann@example.com", "eve@example.net", "Grüße " * 20
    message.set_content("Grüße\n.\nand more")
    return message


@pytest.mark.parametrize("smtp", [False, True], ids=["tls", "starttls"], indirect=True)
def test_a_mail_reaches_its_one_recipient_and_is_known_as_ours(smtp, account, monkeypatch):
    monkeypatch.setenv("QUEUELOOP_SMTP_PASSWORD", PASSWORD)
    send(note(), "ann@example.com")
    (taken,) = smtp.taken
    assert (taken.recipients, taken["from"]) == (["ann@example.com"], account.user)
    assert taken.get_content().splitlines() == ["Grüße", ".", "and more"]
    assert has_our_signature(taken.content)
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(NotSent, match="not trusted"):
        send(note(), "ann@example.com")


def test_the_mailbox_password_serves_only_the_same_user(smtp, account, monkeypatch):
    mailboxes = [parse_mailbox(account.url)]
    send(note(), "ann@example.com", mailboxes)
    monkeypatch.setenv("QUEUELOOP_SMTP_URL", smtp.url("other@example.org"))
    with pytest.raises(BatchStop, match="QUEUELOOP_SMTP_PASSWORD"):
        send(note(), "ann@example.com", mailboxes)
    assert len(smtp.taken) == 1
