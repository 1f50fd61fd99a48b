import importlib.util
import subprocess
import sys

from tests.support.forked import PRELOADED


def test_the_command_line_imports_no_large_library_before_a_command_needs_it():
    code = "import sys, queueloop.cli.main; print({'redis', 'pydantic', 'structlog'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def loaded_by(code, modules):
    code = f"import sys; {code}; print(sorted({set(modules)} & set(sys.modules)))"
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_a_table_of_rows_needs_no_document_search_or_detection_library():
    code = (
        "import queueloop.api.runs, queueloop.workers.process, queueloop.core.encoding as encoding; "
        "encoding.decode('Zoë,語'.encode())"
    )
    unwanted = ["chardet", "numpy", "PIL", "lxml", "openpyxl", "mcp", "babel", "queueloop.builtin"]
    assert loaded_by(code, unwanted) == "[]"


def test_the_modules_that_the_tests_preload_exist():
    """The fork server passes over one that has moved, and the suite would only get slower."""
    assert [name for name in PRELOADED if not importlib.util.find_spec(name)] == []
