import csv
import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.api import backup, exports, manage, memories
from queueloop.builtin.invoices.supplier_list import SupplierList
from queueloop.builtin.invoices.supplier_settings import parse_setting
from queueloop.cli.main import cli
from queueloop.errors import UsageError
from queueloop.settings import Settings
from queueloop.tracker.session import open_session

OLD, NEW = "DE89370400440532013000", "GB33BUKB20201555555555"
BIRCH = {
    "supplier:birchsons": "Birch & Sons Ltd",
    "ibans:birchsons": [OLD],
    "anchors:birchsons": {"total": [{"label": "Our charge", "page": 1}]},
    "mark:domain:birch.example": "birchsons",
    "name:b1rch|gb123": "Birch & Sons",
}
OTHERS = {
    "category:birchwood": "office",  # all that a released home knows of it
    "name:4lder": "Alder Werke GmbH",
    "retry_at": 12.5,
}
NO_MODEL = {"model": "none", "base_url": None, "price": None}


@pytest.fixture
def memory(rig):
    opened = memories.open_memory(rig.session, rig.batch)
    opened.edit(BIRCH | OTHERS)
    return opened


def suppliers(rig, *args):
    runner = CliRunner(env={"QUEUELOOP_HOME": str(rig.session.settings.home)})
    return runner.invoke(cli, ["suppliers", "--memory", rig.batch, *args], catch_exceptions=False).stdout


def read_bill(rig, number, iban):
    lines = ["Corvid Cabling Ltd", "INVOICE", f"Invoice no. 4471{number}", f"Date: 2{number} March 2026"]
    lines += ["Cloud hosting    90.00", "Total    90.00 EUR", f"IBAN: {iban}"]
    source = rig.files.write(f"in/{number}.txt", "\n".join(lines)).parent
    return rig.run(None, source=source, extends="invoices", memory=rig.batch, settings=NO_MODEL)[-1]


def test_profiles_are_listed_shown_edited_and_forgotten(rig, memory):
    names = [each["name"] for each in json.loads(suppliers(rig, "--json"))]
    assert names == ["Alder Werke GmbH", "Birch & Sons Ltd", "birchwood"]
    shown = suppliers(rig, "show", "BIRCH & SONS")
    assert all(part in shown for part in (OLD, "birch.example", "total stands under: Our charge"))

    suppliers(rig, "set", "sons", "category=Travel", "terms=net 30", "currency=€", "account=7", "name=Elm")
    suppliers(rig, "set", "elm", "account=")

    changed = {key: value for key, value in memory.entries().items() if (BIRCH | OTHERS).get(key) != value}
    facts = {"supplier": "Elm", "category": "travel", "terms": 30, "currency": "EUR"}
    assert changed == {f"{fact}:birchsons": value for fact, value in facts.items()}
    assert "30 days" in suppliers(rig)
    assert "Forgot Elm" in suppliers(rig, "forget", "Elm")
    assert memory.entries() == OTHERS


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("birch", {"terms": "7"}, "any of 2 suppliers"),
        ("Adler Werke", {"terms": "7"}, r"did you mean Alder Werke GmbH.*--new"),
        ("alder", {"account": "7", "terms": "30 days EOM"}, "terms: “30 days EOM” cannot be used"),
        ("alder", {"category": "toys"}, "give one of software"),
        ("alder", {"currency": "$"}, "three-letter code"),
        ("alder", {"date_order": "ydm"}, "dmy, mdy, ymd"),
        ("alder", {"name": "--"}, "needs a letter"),
        ("alder", {"acount": "7"}, "did you mean account"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(rig, memory, name, values, message):
    with pytest.raises(UsageError, match=message):
        SupplierList(rig.session, rig.batch).set(name, values)
    assert memory.entries() == BIRCH | OTHERS


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 365), st.sampled_from(["{}", "{} days", "Net {}", "net{}", " {}d ", "{} Days net"]))
def test_terms_are_days_in_any_usual_spelling(days, spelling):
    assert parse_setting("terms", spelling.format(days), list) == days


def test_a_forgotten_account_stays_forgotten_and_settings_reach_the_bills_and_outlast_them(rig):
    assert read_bill(rig, 1, OLD).questions == []
    assert SupplierList(rig.session, rig.batch).forget("corvid").bank_accounts == [OLD]
    assert read_bill(rig, 2, NEW).questions == []

    edited = SupplierList(rig.session, rig.batch).set("corvid", {"account": "463", "tax_type": "No VAT"})
    assert edited.bank_accounts == [NEW]
    exports.export(rig.session, rig.summary, exports.Destination(rig.files.folder / "out"))
    bills = csv.DictReader((rig.files.folder / "out/bills.csv").read_text().splitlines())
    assert [(bill["*AccountCode"], bill["*TaxType"]) for bill in bills] == [("463", "No VAT")] * 2

    manage.delete(rig.session, rig.batch)
    (kept,) = SupplierList(rig.session, rig.batch).all()
    assert (kept.name, kept.account, kept.bank_accounts) == ("Corvid Cabling Ltd", "463", [])


def test_a_backup_carries_a_new_supplier_though_there_is_no_batch(tmp_path):
    first, second = (Settings(home=tmp_path / name, redis_url=None) for name in "ab")
    with open_session(first) as session:
        added = SupplierList(session, "invoices").set("Rowan Tools BV", {"terms": "0"}, is_new=True)
        backup.back_up(session, tmp_path / "backup")

    with open_session(second) as session:
        backup.restore(second, tmp_path / "backup")
        assert SupplierList(session, "invoices").all() == [added]
    assert (added.name, added.terms) == ("Rowan Tools BV", 0)
