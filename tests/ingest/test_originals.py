"""Blobs are verified, and rebuilt from their source."""

import io
import zipfile

import pytest

from queueloop.api import manage, questions
from queueloop.errors import UsageError
from queueloop.runtime.blobs import Blobs, digest_of
from tests.support.model_server import submit

TEXT = "ticket 1, with its last words"


def answer_tech(_):
    return submit({"team": "tech"})


def damage(rig, how):
    folder = rig.session.settings.home / "blobs" / digest_of(rig.batch.encode())[:24]
    for path in folder.glob("*/*"):
        path.unlink() if how is None else path.write_bytes(how(path.read_bytes()))


def paused_with_files(rig):
    rig.run(answer_tech, source=rig.files.write("in/first.txt", "ticket 0").parent)
    manage.pause(rig.session, rig.batch)
    rig.files.write("in/a.txt", TEXT)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("b.txt", f"{TEXT} in an archive")
    rig.start(answer_tech, source=rig.files.write("in/b.zip", packed.getvalue()).parent)


def test_a_damaged_blob_is_never_returned_and_storing_it_again_mends_it(tmp_path):
    blobs = Blobs(str(tmp_path), "b")
    digest = blobs.put(b"whole")
    next(tmp_path.glob("*/*/*")).write_bytes(b"whale")

    with pytest.raises(FileNotFoundError):
        blobs.get(digest, 0, 2)
    assert not blobs.has(digest)
    assert blobs.get(blobs.put(b"whole"), 1, 3) == b"hol"


@pytest.mark.parametrize(
    "how", [lambda content: content[:8], bytes.upper, None], ids=["cut", "changed", "deleted"]
)
def test_the_model_gets_the_file_as_its_source_has_it(rig, how):
    paused_with_files(rig)
    damage(rig, how)

    manage.resume(rig.session, rig.batch)
    questions.correct(rig.session, rig.batch, "first.txt", {"team": "billing"})

    assert [row.result["team"] for row in rig.wait()] == ["billing", "tech", "tech"]
    assert [TEXT in call.text for call in rig.model.calls] == [False, True, True]


def test_a_file_that_is_nowhere_fails_alone_and_goes_on_when_it_is_back(rig):
    paused_with_files(rig)
    damage(rig, None)
    inbox = rig.files.folder / "in"
    for name in ("a.txt", "first.txt"):
        (inbox / name).unlink()

    manage.resume(rig.session, rig.batch)
    assert [row.error and row.error.kind for row in rig.wait()] == [None, "source_missing", None]
    with pytest.raises(UsageError, match="Put it back"):
        questions.correct(rig.session, rig.batch, "first.txt", {"team": "billing"})

    rig.files.write("in/a.txt", TEXT)
    assert [row.status for row in rig.run(answer_tech, source=inbox)] == ["completed"] * 3
