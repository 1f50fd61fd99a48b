import datetime
import json
import socket
import threading
from email.message import EmailMessage
from urllib.parse import quote

import pytest
from imapclient import IMAPClient

from queueloop.documents.read import read_document
from queueloop.errors import BatchStop, UsageError
from queueloop.ingest.entries import Bookmark
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.imap import mailbox_entries
from queueloop.mailbox.address import parse_mailbox
from queueloop.mailbox.signature import sign_mail
from tests.support.dovecot import PASSWORD, SENT, Account, letter


class MailboxScanner:
    """Keeps the bookmark between scans, as the producer does."""

    def __init__(self, url):
        self.mailbox = parse_mailbox(url)
        self.bookmark = None

    def stream(self, days=None):
        since = datetime.date.today() - datetime.timedelta(days) if days else None
        for entry in mailbox_entries(self.mailbox, self.bookmark, since):
            if isinstance(entry, Bookmark):
                self.bookmark = json.loads(json.dumps(entry.value))
            else:
                yield entry

    def subjects(self, days=None):
        return [subject_of(entry) for entry in self.stream(days)]


def subject_of(entry):
    return entry.error.kind if entry.error else read_document(entry.content, ocr=False).mail.subject


def stop_of(url):
    with pytest.raises(BatchStop) as stop:
        MailboxScanner(url).subjects()
    return stop.value


def test_a_first_run_takes_a_week_newest_first_and_later_runs_what_is_new(account):
    for subject, days_ago in (("yesterday", 1), ("old", 20), ("older", 50), ("monday", 4)):
        account.deliver(letter(subject), days_ago=days_ago)
    scanner = MailboxScanner(account.url)
    assert scanner.subjects() == ["yesterday", "monday"]
    assert scanner.subjects() == []
    account.deliver(letter("today"))
    assert scanner.subjects(days=30) == ["today", "old"]
    assert scanner.subjects(days=30) == scanner.subjects() == []


def test_a_start_that_slides_skips_nothing_that_came_while_nothing_ran(account):
    scanner = MailboxScanner(account.url)
    assert scanner.subjects(days=9) == []
    account.deliver(letter("during the holiday"), days_ago=6)
    assert scanner.subjects(days=2) == ["during the holiday"]


def test_reading_changes_no_flag_and_expunges_nothing(account):
    for subject, flags in (("new", []), ("read", ["\\Seen", "\\Flagged"]), ("binned", ["\\Deleted"])):
        account.deliver(letter(subject), flags=flags)
    before = account.flags()
    assert len(MailboxScanner(account.url).subjects()) == 3
    assert account.flags() == before


def test_a_scan_that_is_cut_short_keeps_its_window_and_loses_nothing(account):
    account.deliver(letter("old"), days_ago=20)
    account.deliver(letter("new"))
    scanner = MailboxScanner(account.url)
    next(scanner.stream(days=30))
    assert scanner.subjects() == ["new", "old"]


def test_a_recreated_folder_gives_its_new_mail_and_its_old_mail_keeps_its_identity(account):
    account.client.create_folder("Büro")
    account.deliver(letter("seen"), "Büro")
    scanner = MailboxScanner(account.url.replace("INBOX", quote("Büro")))
    (seen,) = scanner.stream()
    account.recreate("Büro")
    for subject, days_ago in (("new", 0), ("before the window", 30), ("seen", 0)):
        account.deliver(letter(subject), "Büro", days_ago=days_ago)
    again, new = scanner.stream()
    assert (subject_of(new), new.source, seen.source) == ("new", "Büro:1", "Büro:1")
    assert (again.identity, again.facts["uid"]) == (seen.identity, 3)


def test_mail_counts_as_answered_by_its_flag_or_by_a_later_reply_in_its_thread(account):
    root = "<asked@example.com>"
    account.deliver(letter("flagged"), flags=["\\Answered"])
    account.deliver(letter("asked"), days_ago=4)
    account.deliver(letter("aside", References=root), days_ago=3)
    account.deliver(letter("my reply", In_Reply_To=root), SENT, days_ago=2)
    account.deliver(letter("follow-up", References=f"{root} <my-reply@example.com>"), days_ago=1)
    account.deliver(letter("Fwd: Grüße", In_Reply_To="<follow-up@example.com>"), SENT)
    account.deliver(
        letter("Away", In_Reply_To="<follow-up@example.com>", Auto_Submitted="auto-replied"), SENT
    )
    answered = {subject_of(entry): entry.facts["answered"] for entry in MailboxScanner(account.url).stream()}
    assert answered == {"flagged": True, "asked": True, "aside": True, "follow-up": False}


def test_a_new_mail_that_repeats_an_answered_message_id_is_not_answered(account):
    account.deliver(letter("March", Message_ID="<1@form>"), days_ago=3)
    account.deliver(letter("Re: March", In_Reply_To="<1@form>"), SENT, days_ago=2)
    account.deliver(letter("April", Message_ID="<1@form>"), days_ago=1)
    account.deliver(letter("Re: Copied", In_Reply_To="<Copied@example.com>"), SENT, days_ago=1)
    account.deliver(letter("Copied"))
    answered = {subject_of(entry): entry.facts["answered"] for entry in MailboxScanner(account.url).stream()}
    assert answered == {"March": True, "April": False, "Copied": True}


def cut_fetches(monkeypatch, is_cut):
    """Ends the connection in the middle of a mail's bytes."""
    fetch = IMAPClient.fetch

    def cut(client, uids, parts):
        if parts == ["BODY.PEEK[]"] and is_cut(uids[0]):
            read = client._imap.read

            def half(size):
                start = read(size // 2)
                client.socket().shutdown(socket.SHUT_RDWR)
                client._imap.readline = bytes
                return start

            client._imap.read = half
        return fetch(client, uids, parts)

    monkeypatch.setattr(IMAPClient, "fetch", cut)


def test_a_connection_that_drops_in_a_fetch_loses_nothing(account, monkeypatch):
    sent = [letter(str(number)) for number in range(3)]
    for content in sent:
        account.deliver(content)
    cuts = [False, False, True, False]
    cut_fetches(monkeypatch, lambda uid: cuts.pop())
    assert [entry.content for entry in MailboxScanner(account.url).stream()] == sent[::-1]
    assert cuts == []


def test_a_mail_that_is_too_large_or_never_arrives_stops_no_other(account, monkeypatch):
    for subject, text in (("small", "x"), ("cursed", "x"), ("large", "x" * 3000)):
        account.deliver(letter(subject, text))
    monkeypatch.setattr(limits, "FILE_BYTES", 2000)
    unfetchable = {2}
    cut_fetches(monkeypatch, unfetchable.__contains__)
    scanner = MailboxScanner(account.url)
    assert scanner.subjects() == ["too_large", "small", "unreadable"]
    unfetchable.clear()
    assert scanner.subjects() == ["cursed"]


def test_mail_that_leaves_during_a_scan_is_no_failure(account):
    account.deliver(letter("leaves"))
    account.deliver(letter("stays"))
    stream = MailboxScanner(account.url).stream()
    assert subject_of(next(stream)) == "stays"
    account.delete(1)
    assert not any(entry.error for entry in stream)


def test_our_own_mail_is_left_out_and_a_copied_stamp_hides_nothing(account):
    ours = EmailMessage()
    ours["From"], ours["To"], ours["Subject"] = account.user, account.user, "Digest für heute"
    ours.set_content("Nothing needs you.")
    sign_mail(ours)
    account.deliver(b"Received: by a relay\r\n" + ours.as_bytes())
    account.deliver(ours.as_bytes().replace(b"Nothing needs you.", b"Please pay."))
    account.deliver(letter("forged", X_Queueloop=ours["X-Queueloop"]))
    assert MailboxScanner(account.url).subjects() == ["forged", "Digest für heute"]


def test_starttls_and_a_password_command_work(account, monkeypatch, tmp_path):
    account.deliver(letter("hello"))
    (tmp_path / "vault").write_text(f"{PASSWORD}\na note\n", encoding="utf-8")
    (tmp_path / "queueloop.toml").write_text('imap_password_command = "cat vault"')
    monkeypatch.delenv("QUEUELOOP_IMAP_PASSWORD")
    assert MailboxScanner(f"imap://{account.user}@127.0.0.1:{account.server.plain_port}").subjects() == [
        "hello"
    ]
    (tmp_path / "vault").unlink()
    assert "imap_password_command ended with status 1" in str(stop_of(account.url))


def test_a_token_logs_in_by_oauth2(account, monkeypatch):
    account.deliver(letter("hello"))
    monkeypatch.setenv("QUEUELOOP_IMAP_PASSWORD", "wrong")
    monkeypatch.setenv("QUEUELOOP_IMAP_TOKEN", PASSWORD)
    assert MailboxScanner(account.url).subjects() == ["hello"]


def test_a_wrong_password_pauses_the_batch_and_is_not_quoted(account, monkeypatch):
    monkeypatch.setenv("QUEUELOOP_IMAP_PASSWORD", "hunter2")
    stop = stop_of(account.url)
    assert (stop.cause, stop.retry_in) == ("auth", None)
    assert "QUEUELOOP_IMAP_PASSWORD" in str(stop) and "hunter2" not in str(stop)


def test_an_unknown_certificate_is_refused_with_and_without_starttls(account, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    for url in (account.url, f"imap://{account.user}@127.0.0.1:{account.server.plain_port}"):
        assert "is not trusted" in str(stop_of(url))


def test_a_server_that_is_down_is_tried_again_later(account):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        stop = stop_of(f"imaps://ann@127.0.0.1:{not_listening.getsockname()[1]}/INBOX")
    assert stop.cause == "outage" and stop.retry_in


def test_an_account_with_all_its_connections_in_use_is_waited_for(account):
    account.deliver(letter("hello"))
    others = [Account(account.server, account.user) for _ in range(9)]  # Dovecot allows ten
    leaving = threading.Timer(1, lambda: [other.client.logout() for other in others])
    leaving.start()
    assert MailboxScanner(account.url).subjects() == ["hello"]
    leaving.join()
    assert "Maximum number of connections" in (account.server.root / "log").read_text()


def test_a_misspelt_folder_is_answered_with_the_real_ones(account):
    with pytest.raises(UsageError, match=r"no folder Imbox.*INBOX"):
        MailboxScanner(account.url.replace("INBOX", "Imbox")).subjects()
