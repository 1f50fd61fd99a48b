import subprocess
import sys


def test_the_command_line_imports_no_large_library_before_a_command_needs_it():
    code = "import sys, queueloop.cli.main; print({'redis', 'pydantic', 'structlog'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
