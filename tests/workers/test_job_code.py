import sys

import pytest

from queueloop.api import manage
from queueloop.errors import BatchStop
from queueloop.jobs.code_digests import digests_here, require_same
from queueloop.jobs.versions import stored_spec
from tests.support.model_server import http_error, submit

RULES = """from helpers import teams

def known(result):
    return None if result["team"] in teams.ALL else "no"
"""


def billing(_call):
    return submit({"team": "billing"})


def test_a_worker_without_the_producers_code_stops_the_batch_before_any_call(rig):
    teams = rig.files.write("helpers/teams.py", "ALL = ['billing']")
    rig.run(lambda _: http_error(401), code=RULES, checks=["rules:known"])
    started_with = stored_spec(rig.session, rig.batch).files
    rig.model.script, calls = billing, len(rig.model.calls)

    def resumed(revision):
        # A new revision makes the worker set the job up afresh, as one that has just joined does.
        rig.session.batches.configure(rig.batch, {"revision": revision})
        rig.wait()
        return rig.summary

    teams.unlink()
    lacking = resumed("second")
    teams.write_text("ALL = ['billing', 'tech']")
    differing = resumed("third")

    assert (lacking.stopped_by, differing.stopped_by) == ("job", "job")
    assert "lacks helpers/teams.py" in lacking.stop_message
    assert f"another version of {teams}" in differing.stop_message
    assert (len(rig.model.calls), differing.failed) == (calls, 0)
    teams.write_text("ALL = ['billing']")
    assert resumed("fourth").completed == 1
    teams.write_text("ALL = []")
    manage.resume(rig.session, rig.batch)  # which may be typed on the machine with the wrong version
    assert stored_spec(rig.session, rig.batch).files == started_with


def test_retry_takes_up_a_mended_check(rig):
    rig.files.write("helpers/teams.py", "ALL = []")
    limits = {"attempts": 1, "steps": 1}
    assert rig.one(billing, code=RULES, checks=["rules:known"], limits=limits).status != "completed"

    rig.files.write("helpers/teams.py", "ALL = ['billing']")
    manage.retry(rig.session, rig.batch, ["stuck", "needs_review"])

    assert [row.status for row in rig.wait()] == ["completed"]


def test_an_installed_copy_does_as_well_as_one_beside_the_job(project, monkeypatch):
    for place in ("producer", "installed"):
        project.write(f"{place}/acme/rules.py", "A = 1")
    folder = project.folder / "producer"
    files = digests_here(["acme/rules.py"], str(folder))
    folder.rename(project.folder / "gone")
    with pytest.raises(BatchStop, match=r"lacks acme/rules\.py"):
        require_same(files, str(folder))

    monkeypatch.setattr(sys, "path", [*sys.path, str(project.folder / "installed")])
    require_same(files, str(folder))
    project.write("installed/acme/rules.py", "A = 2")
    with pytest.raises(BatchStop, match="another version"):
        require_same(files, str(folder))
