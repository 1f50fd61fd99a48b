import subprocess
import sys
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.errors import UsageError
from queueloop.models.choice import ModelChoice, choose_model
from queueloop.models.keys import missing_key
from tests.models.wire_formats import KEY

URL = "http://models.test:8000/v1"


@pytest.mark.parametrize(
    ("name", "url", "expected"),
    [
        (None, None, ("local", "", "free")),
        ("local", None, ("local", "", "free")),
        ("local:owner/repo/file.gguf", None, ("local", "owner/repo/file.gguf", "free")),
        ("none", URL, ("none", "", "free")),
        ("gpt-6-luna", None, ("openai", "gpt-6-luna", "priced")),
        ("o3", None, ("openai", "o3", "priced")),
        ("claude-haiku-4-5", None, ("anthropic", "claude-haiku-4-5", "priced")),
        ("google-gla:gemini-3.5-flash", None, ("google", "gemini-3.5-flash", "priced")),
        ("openai:not-yet-released", None, ("openai", "not-yet-released", "unknown")),
        ("ollama:gpt-oss:20b", None, ("ollama", "gpt-oss:20b", "free")),
        ("ollama:gpt-oss:120b-cloud", None, ("ollama", "gpt-oss:120b-cloud", "unknown")),
        ("gpt-4o-mini", URL, ("compatible", "gpt-4o-mini", "unknown")),
        ("openai:gpt-4o-mini", URL, ("openai", "gpt-4o-mini", "priced")),
        ("meta/llama:free", URL, ("compatible", "meta/llama:free", "unknown")),
        ("served.gguf", URL, ("compatible", "served.gguf", "unknown")),
        (None, URL, ("compatible", "default", "unknown")),
    ],
)
def test_a_name_says_where_the_model_runs_and_whether_its_price_is_known(name, url, expected):
    choice = choose_model(name, url, None)
    assert (choice.provider, choice.name, choice.pricing) == expected


def test_a_gguf_file_is_stored_by_its_absolute_path(tmp_path, monkeypatch):
    (tmp_path / "small.gguf").touch()
    monkeypatch.chdir(tmp_path)
    for name in ("small.gguf", "local:small.gguf", "local:./small.gguf"):
        assert choose_model(name, None, None).name == str(tmp_path / "small.gguf")


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (("llama3", None, None), "--model"),
        (("gpt-oss-20b", None, None), "--model"),
        (("openai:", None, None), "--model"),
        (("absent.gguf", None, None), "--model"),
        (("m", "models.test:8000", None), "--base-url"),
        (("m", "http://models.test:port", None), "--base-url"),
        (("m", f"http://me:{KEY}@models.test", None), "--base-url"),
        (("m", f"{URL}?key={KEY}", None), "--base-url"),
        *((("m", URL, price), "--price") for price in ("1", "0,15,0,60", "-1,2", "nan,1", "inf,1", "a,b")),
        *((("m", URL, price), "cached input") for price in ("1,2,3", "1,2,-1", "1,2,nan", "1,2,")),
    ],
)
def test_a_mistake_names_its_flag_and_never_a_secret(flags, named):
    with pytest.raises(UsageError, match=named) as raised:
        choose_model(*flags)
    assert KEY not in str(raised.value)


def test_a_stored_choice_comes_back_equal_and_holds_no_key():
    choice = choose_model("m", URL + "/", "$0.15, 0.60")
    assert choice.price == (Decimal("0.15"), Decimal("0.60"))
    assert ModelChoice.model_validate_json(choice.model_dump_json()) == choice
    assert KEY not in choice.model_dump_json()


def test_choices_share_limits_only_for_one_model_at_one_address():
    key = choose_model("m", URL, None).key
    assert key == choose_model("openai:m", URL + "/chat/completions", "1,2").key
    assert key not in (choose_model("n", URL, None).key, choose_model("openai:m", None, None).key)


def test_only_a_providers_own_service_needs_a_key(monkeypatch):
    assert missing_key(choose_model("gpt-4o", None, None)) is None
    monkeypatch.setenv("OPENAI_API_KEY", " ")
    assert "OPENAI_API_KEY" in missing_key(choose_model("gpt-4o", None, None))
    assert missing_key(choose_model("openai:gpt-4o", URL, None)) is None
    monkeypatch.setenv("OPENAI_API_KEY", "“pasted”")
    assert "character" in missing_key(choose_model("gpt-4o", None, None))


def test_choosing_a_model_imports_no_sdk():
    code = "import sys, queueloop.models.choice; print({'pydantic_ai', 'genai_prices'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def _flag(*beginnings):
    return st.none() | st.builds(str.__add__, st.sampled_from(["", *beginnings]), st.text(max_size=12))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(_flag("local:", "local:~", "openai:", "gpt-"), _flag("http://", "https://["), _flag("1,", "1,1e"))
def test_any_flags_give_a_storable_choice_or_a_usage_error(name, url, price):
    try:
        choice = choose_model(name, url, price)
    except UsageError as error:
        assert "--" in str(error)
    else:
        assert choice.label
        assert ModelChoice.model_validate_json(choice.model_dump_json()) == choice
