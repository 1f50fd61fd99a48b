"""A command that refreshes a batch's export finds the folder where it is now."""

import json
import shutil

from queueloop.api import exports
from queueloop.export.destinations import Destination, refreshed_destination, remember_destination
from tests.support.homes import fill, opened


def exported(session, folder):
    fill(session, "b", b"text")
    remember_destination(session, "b", Destination(folder / "out", folder / "filed"))
    exports.export(session, session.batches.state("b").summary, Destination(folder / "out"))


def test_a_copy_of_a_home_refreshes_the_copy_of_its_export(tmp_path):
    with opened(tmp_path / "old/home") as session:
        exported(session, tmp_path / "old")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    with opened(tmp_path / "new/home") as session:
        assert refreshed_destination(session, "b") == Destination(tmp_path / "new/out")

    (tmp_path / "old/home").rename(tmp_path / "alone")
    with opened(tmp_path / "alone") as session:
        assert refreshed_destination(session, "b").out == tmp_path / "old/out"


def test_a_moved_folder_is_not_made_again_and_is_found_from_the_working_folder(tmp_path, monkeypatch):
    (old := tmp_path / "old").mkdir()
    with opened(tmp_path / "home") as session:
        exported(session, old)
        old.rename(new := tmp_path / "new")
        earlier_format = json.dumps({"out": str(old / "out"), "file_to": str(old / "filed"), "move": False})
        for _ in range(2):
            monkeypatch.chdir(tmp_path)
            assert refreshed_destination(session, "b") == Destination()
            monkeypatch.chdir(new)
            assert refreshed_destination(session, "b") == Destination(new / "out")
            session.batches.set_field("b", "destination", earlier_format)


def test_a_folder_that_was_only_removed_is_made_again(tmp_path):
    with opened(tmp_path / "home") as session:
        exported(session, tmp_path)
        shutil.rmtree(tmp_path / "out")
        assert refreshed_destination(session, "b") == Destination(tmp_path / "out", tmp_path / "filed")
