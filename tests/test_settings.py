import os
import re
import tomllib
from importlib.resources import files

import pytest

from queueloop.errors import UsageError
from queueloop.settings import Settings, load_settings


@pytest.fixture(autouse=True)
def isolated_config(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("QUEUELOOP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("platformdirs.user_config_path", lambda name: tmp_path / "config")
    (tmp_path / "config").mkdir()
    monkeypatch.chdir(tmp_path)


def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    (tmp_path / "config" / "queueloop.toml").write_text("concurrency = 1")
    assert load_settings().concurrency == 1
    (tmp_path / "queueloop.toml").write_text("concurrency = 2")
    assert load_settings().concurrency == 2
    monkeypatch.setenv("QUEUELOOP_CONCURRENCY", "3")
    assert load_settings({"concurrency": None}).concurrency == 3
    assert load_settings({"concurrency": "4"}).concurrency == 4


def test_naming_another_model_drops_the_address_and_price_of_a_weaker_layer(tmp_path, monkeypatch):
    (tmp_path / "queueloop.toml").write_text('model = "m"\nprice = "1,2"')
    monkeypatch.setenv("QUEUELOOP_BASE_URL", "http://localhost:9/v1")

    assert (load_settings({"model": "m"}).price, load_settings({"model": "m"}).base_url) == (
        "1,2",
        "http://localhost:9/v1",
    )
    assert (load_settings({"model": "local"}).price, load_settings({"model": "local"}).base_url) == (
        None,
        None,
    )


def test_a_mistake_is_named_where_it_was_made(tmp_path, monkeypatch):
    (tmp_path / "queueloop.toml").write_text("max_cots = 1")
    monkeypatch.setenv("QUEUELOOP_CONCURRENCY", "many")

    with pytest.raises(UsageError) as raised:
        load_settings({"max_time": "soon"})

    for named in (
        "queueloop.toml: max_cots: there is no such key (did you mean max_cost?)",
        "QUEUELOOP_CONCURRENCY:",
        "--max-time:",
    ):
        assert named in str(raised.value)


def test_escalation_belongs_to_the_model_beside_it(tmp_path, monkeypatch):
    (tmp_path / "queueloop.toml").write_text('model = "a"\nescalate_to = "b"\nescalate_price = "1,2"\n')
    monkeypatch.setenv("QUEUELOOP_AGREE_ON", "team, urgent")

    assert load_settings().agree_on == ("team", "urgent")
    assert load_settings({"escalate_to": "b"}).escalate_price == "1,2"
    assert load_settings({"escalate_to": "c"}).escalate_price is None
    assert load_settings({"model": "local"}).escalate_to is None


def test_the_example_file_shows_every_setting_with_a_valid_value(tmp_path):
    example = (files("queueloop.config") / "queueloop.example.toml").read_text()
    uncommented = re.sub(r"^# (?=\w+ = |\[)", "", example, flags=re.MULTILINE)
    (tmp_path / "queueloop.toml").write_text(uncommented)

    assert (
        tomllib.loads(uncommented).keys() == Settings.model_fields.keys() == load_settings().model_fields_set
    )
