import json
import runpy
import subprocess
import sys

import pytest

from queueloop.core.money import usd
from queueloop.core.tracebacks import explain, log_traceback, traceback_of
from queueloop.errors import UsageError

SECRET = "sk-" + "private-7731"


def raised_by(function, *args):
    with pytest.raises(Exception) as caught:
        function(*args)
    return caught.value


def logged_tracebacks(stderr):
    lines = [json.loads(line) for line in stderr.splitlines() if line.startswith("{")]
    return [line["exception"] for line in lines if line["event"] == "unexpected_error"]


def test_a_traceback_shows_queueloops_own_lines_and_no_value():
    text = traceback_of(raised_by(usd, SECRET))
    assert 'money.py", line' in text and "cost >= 1" in text and text.endswith("TypeError")
    assert SECRET not in text


def test_no_message_note_or_line_of_a_users_code_is_shown_however_errors_are_nested(tmp_path):
    (script := tmp_path / "rules.py").write_text(
        f"def first():\n    {{}}['{SECRET}']\n"
        "try:\n    first()\n"
        "except KeyError as error:\n"
        f"    error.add_note('{SECRET}')\n"
        f"    raise ExceptionGroup('{SECRET}', [OSError(2, '{SECRET}')]) from error\n"
    )
    text = traceback_of(raised_by(runpy.run_path, str(script)))
    assert all(
        part in text for part in ("line 2, in first", "KeyError", "FileNotFoundError", "ExceptionGroup")
    )
    assert SECRET not in text


def test_an_error_that_is_its_own_cause_ends():
    error = raised_by(usd, SECRET)
    error.__cause__ = error
    assert traceback_of(error).count("TypeError") == 1


def test_only_an_unexpected_error_is_logged_and_only_once(logged):
    log_traceback.cache_clear()
    assert explain(UsageError("Give a name.")) == "Give a name."
    assert logged == []
    said = [explain(raised_by(usd, SECRET)) for _ in range(2)]
    assert "TypeError at money.py:" in said[0] and SECRET not in said[0]
    assert [entry["event"] for entry in logged] == ["unexpected_error"]


@pytest.mark.parametrize(
    "call", ["sys.exit(main.main())", "threading.Thread(target=fail).start()"], ids=["command", "thread"]
)
def test_a_fault_in_a_command_or_a_thread_is_logged_on_standard_error(call):
    code = (
        "import sys, threading; from queueloop.cli import main\n"
        "from queueloop.core.logs import configure_logs\n"
        f"def fail(*_, **__): raise RuntimeError('{SECRET}')\n"
        f"main.cli.main = fail; configure_logs('info', terminal=False); {call}"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    (text,) = logged_tracebacks(done.stderr)
    assert "in fail" in text and text.endswith("RuntimeError")
    assert SECRET not in done.stderr and done.stdout == ""


@pytest.mark.parametrize("key", [{"propose": "rules:propose"}, {"checks": ["rules:check"]}], ids=str)
def test_a_fault_in_a_jobs_code_is_logged_without_the_items_text(project, provider, key):
    project.write(
        "rules.py",
        "def propose(item):\n    return {}[item.row['text']]\n"
        "def check(result, item):\n    return {}[item.row['text']]\n",
    )
    project.job(**key)
    project.write("rows.jsonl", "".join(json.dumps({"text": f"{SECRET} {n}"}) + "\n" for n in range(3)))
    process = project.start(*project.arguments(provider))
    process.wait()
    (text,) = logged_tracebacks(process.output())
    assert 'rules.py", line' in text and text.endswith("KeyError")
    assert not any(SECRET in line for line in process.output().splitlines() if line.startswith("{"))
