import pytest

from queueloop.core.masking import masked
from tests.support.model_server import submit, tool
from tests.support.project import step_of

KEY = "crm-" + "private-7731"
RULES = """
import os
from queueloop import ItemError, UsageError

def fail(kind):
    text = "GET /customers?key=" + os.environ["CRM_KEY"]
    raise ItemError("unreadable", text) if kind is ItemError else kind(text)

def lookup() -> str:
    "Looks the customer up."
    fail(KIND)

def propose(item): fail(KIND)
def check(result, item): fail(KIND)
def report(export): fail(RuntimeError)
"""


def test_only_long_values_of_secret_looking_variables_are_masked(monkeypatch):
    for name, value in {
        "CRM_KEY": KEY,
        "OLD_TOKEN": KEY[:9],
        "USE_AUTH": "true",
        "REGION": "eu-central-1",
    }.items():
        monkeypatch.setenv(name, value)
    assert masked(f"{KEY} is not true in eu-central-1") == "[key] is not true in eu-central-1"


@pytest.mark.parametrize("kind", ["RuntimeError", "ValueError", "ItemError"])
def test_a_key_in_an_error_of_a_jobs_code_is_not_stored_sent_or_shown(project, provider, kind):
    project.write("rules.py", RULES.replace("KIND", kind))
    propose = {} if kind == "ItemError" else {"propose": "rules:propose"}  # it would end the item at once
    project.job(tools=["rules:lookup"], checks=["rules:check"], reports=["rules:report"], **propose)
    project.tickets(1)
    provider.script = lambda call: tool("lookup") if step_of(call) == 1 else submit({"team": "billing"})
    process = project.start(*project.arguments(provider), CRM_KEY=KEY)
    process.wait()
    written = [path.read_bytes() for path in project.folder.rglob("*") if path.is_file()]
    sent = "".join(call.text for call in provider.calls)
    assert "key=[key]" in sent and "key=[key]" in project.results()[0]["error"]["message"]
    assert "key=[key]" in process.output() and "in report" in process.output()
    assert KEY not in sent and not any(KEY.encode() in content for content in written)
