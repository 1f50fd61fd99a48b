from tests.builtin.triage.harness import make_mail
from tests.support.model_server import submit, tool
from tests.support.rig import in_turn


def test_a_model_sees_the_senders_own_words_and_reads_the_history_by_tool(rig):
    body = "Is Friday fine?\n\nOn Monday, Robin wrote:\n> The password is walnut."
    source = rig.files.folder / "a.eml"
    source.write_bytes(make_mail(body, subject="Re: Plan"))
    script = in_turn(tool("read_history"), submit({"category": "work", "spam": False, "needs_reply": True}))

    row = rig.one(script, source=source, extends="triage", options={"templates": {}})

    first, second = (call.text for call in rig.model.calls)
    assert ("Is Friday fine?" in first, "walnut" in first, "walnut" in second) == (True, False, True)
    assert (row.status, row.result["decision"], row.result["subject"]) == (
        "completed",
        "escalate",
        "Re: Plan",
    )


def test_whatever_an_mbox_holds_is_a_mail_however_few_its_headers(rig):
    source = rig.files.folder / "spool"
    source.write_text("From root Tue Mar 10 09:00:00 2026\nFrom: root\nSubject: Backup\n\nIt is done.\n")

    row = rig.one(in_turn(submit({"category": "work"})), source=source, extends="triage")

    assert (row.status, row.result["subject"]) == ("completed", "Backup")
