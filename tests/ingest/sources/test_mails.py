import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.documents.mail.mapi import Tag
from queueloop.ingest.entries import Skipped
from queueloop.ingest.sources import limits, write_detection
from queueloop.ingest.sources.archives import file_entries
from queueloop.ingest.sources.mails import mail_entry
from queueloop.ingest.sources.scan import scan
from tests.support.mails import mail, mbox, msg, winmail
from tests.support.model_server import submit

FIRST, SECOND = mail("One\nFrom here\n>From there"), mail("Two", message_id="<2@example.com>")


def entry(content, **options):
    return mail_entry(content, "a.eml", Path("/a.eml"), **options)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    "stored",
    [
        FIRST.replace(b"\n", b"\r\n"),
        FIRST + b"\n\n",
        FIRST.rstrip(),
        mbox(FIRST),
        b"Status: RO\nX-Status: A\nX-Keywords: a\n b\nX-UID: 7\nX-Mozilla-Status: 0001\nContent-Length: 3\n"
        + FIRST,
    ],
)
def test_storage_does_not_change_a_mails_identity(stored):
    assert entry(stored).identity == entry(FIRST).identity


def test_different_mails_with_one_message_id_differ():
    mails = [mail(), mail("Other"), mail(subject="Other")]
    assert len({entry(each).identity for each in mails}) == 3


def test_the_mails_of_a_thread_share_a_key():
    reply = mail(message_id="<3@x>", in_reply_to="<1@example.com>")
    later = mail(message_id="<4@x>", in_reply_to="<3@x>", references="<1@example.com> <3@x>")
    assert entry(FIRST).key == entry(reply).key == entry(later).key != entry(SECOND).key
    assert entry(reply, facts={"uid": 7}).facts == {"uid": 7, "thread": entry(FIRST).key}


def test_a_mail_without_an_id_is_a_thread_of_its_own():
    found = entry(mail(message_id=None))
    assert found.key == found.identity


@pytest.mark.parametrize(
    ("header", "answered"),
    [(b"X-Status: AF", True), (b"X-Mozilla-Status: 0003", True), (b"X-Mozilla-Status: 0001", None)],
)
def test_the_store_says_what_was_answered(header, answered):
    assert entry(header + b"\n" + FIRST).facts.get("answered") is answered


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_mbox_gives_each_mail_as_it_was(tmp_path, entries, line_end):
    found = entries(put(tmp_path / "Inbox", mbox(FIRST, SECOND).replace(b"\n", line_end)))
    assert [(each.source, each.position) for each in found] == [("Inbox:1", 1), ("Inbox:2", 2)]
    assert [each.content.replace(line_end, b"\n") for each in found] == [FIRST, SECOND]


def test_a_sentence_that_starts_with_from_splits_nothing(tmp_path, entries):
    content = mbox(mail("Hi\n\nFrom Monday at 9:30 we are open\nNote: ring")).replace(b">From", b"From")
    assert len(entries(put(tmp_path / "Inbox", content))) == 1


def test_one_saved_mail_keeps_its_name_and_gets_an_identity(tmp_path, entries):
    put(tmp_path / "a.eml", FIRST)
    put(tmp_path / "b.eml", mbox(FIRST))
    identity = entry(FIRST).identity
    assert [(each.source, each.identity) for each in entries(tmp_path)] == [
        ("a.eml", identity),
        ("b.eml", identity),
    ]


def test_only_the_mails_of_an_mbox_are_held_to_the_size_limit(tmp_path, entries, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 400)
    found = entries(put(tmp_path / "Inbox", mbox(FIRST, mail("Long\n" * 100), SECOND)))
    assert [each.content or each.error.kind for each in found] == [FIRST, "too_large", SECOND]


def test_deleted_mail_is_left_out(tmp_path, entries):
    found = entries(put(tmp_path / "Inbox", mbox(b"X-Mozilla-Status: 0009\n" + FIRST, SECOND)))
    assert [each.source for each in found] == ["Inbox:2"]


def test_an_mbox_in_an_archive_is_split(tmp_path, entries):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("all.mbox", mbox(FIRST, SECOND))
    assert [each.source for each in entries(tmp_path)] == ["export.zip/all.mbox:1", "export.zip/all.mbox:2"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from([b"From a@b\n", b">From x\n", b"To: a\n", b"\n", b"\xff\n"])), min_size=1
    )
)
def test_mails_come_out_of_an_mbox_as_they_went_in(bodies):
    mails = [SECOND + b"".join(lines) for lines in bodies]
    assert [each.content for each in file_entries(io.BytesIO(mbox(*mails)), "a", Path("/a"))] == mails


def test_a_maildir_gives_its_mail_and_none_of_its_metadata_files(tmp_path, entries):
    for name in "cur/1:2,RS", "new/2", "tmp/3", ".Archive/cur/4:2,S", ".Archive/tmp/5", ".git/6":
        put(tmp_path / name, FIRST)
    for name in "dovecot.index.log", "dovecot-uidlist", "subscriptions", ".Archive/maildirfolder":
        put(tmp_path / name, b"x")
    found = {each.source: each.facts.get("answered") for each in entries(tmp_path)}
    assert found == {"1": True, "2": None, ".Archive/4": None}


def test_a_mail_that_is_read_keeps_its_name_and_identity(tmp_path, entries):
    (tmp_path / "cur").mkdir()
    path = put(tmp_path / "new/1.host", FIRST)
    (before,) = entries(tmp_path)
    path.rename(tmp_path / "cur/1.host:2,S")
    (after,) = entries(tmp_path)
    assert (after.source, after.identity) == (before.source, before.identity)


def test_a_mail_that_moves_during_the_scan_waits_and_does_not_fail(tmp_path, monkeypatch):
    monkeypatch.setattr(write_detection, "QUIET_SECONDS", 0)
    (tmp_path / "cur").mkdir()
    put(tmp_path / "new/1", FIRST)
    path = put(tmp_path / "new/2", SECOND)
    found = scan([tmp_path], split_tables=False)
    next(found)
    path.rename(tmp_path / "cur/2:2,S")
    assert list(found) == [Skipped("new/2", "a mail program has just moved it")]


def test_mail_that_is_read_flagged_or_shifted_is_not_paid_for_again(rig):
    folder = rig.files.folder / "in"
    put(folder / "Maildir/cur/0:2,", mail("Zero"))
    path = put(folder / "Maildir/new/1", FIRST)
    put(folder / "Inbox", mbox(mail("Gone"), SECOND))
    rig.run(lambda _: submit({"team": "tech"}), source=folder)
    assert len(rig.model.calls) == 4

    path.rename(folder / "Maildir/cur/1:2,RS")
    put(folder / "Inbox", mbox(b"Status: RO\n" + SECOND))
    rows = rig.run(lambda _: submit({"team": "tech"}), source=folder)

    assert sorted(row.source for row in rows) == ["Inbox:1", "Maildir/0", "Maildir/1"]
    assert len(rig.model.calls) == 4


@pytest.mark.parametrize("make", [msg, winmail])
def test_outlook_mail_has_the_key_of_its_thread(make):
    reply = make({Tag.SUBJECT: "Re: Two", Tag.MESSAGE_ID: "<3@x>", Tag.IN_REPLY_TO: "<2@example.com>"})
    (found,) = file_entries(io.BytesIO(reply), "a", Path("/a"))
    assert found.key == found.facts["thread"] == entry(SECOND).key


@pytest.mark.parametrize("offset", [44, 64, 72])
def test_an_outlook_file_that_overstates_its_tables_is_left_to_a_worker(offset):
    content = bytearray(msg({Tag.SUBJECT: "Two", Tag.MESSAGE_ID: "<2@example.com>"}))
    content[offset : offset + 4] = b"\xff\xff\xff\x7f"
    (found,) = file_entries(io.BytesIO(content), "a", Path("/a"))
    assert found.content == content and found.key != entry(SECOND).key
