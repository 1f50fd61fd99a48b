import re
from importlib.resources import files

import pytest
import yaml

from queueloop.core.builtin_names import _FORMAT_2, PREFIX
from queueloop.jobs.job import Job
from queueloop.runtime.isolation import resolve

CONFIG = files("queueloop.config")
NAMES = [PREFIX + name for name in yaml.safe_load((CONFIG / "builtin.yaml").read_text("utf-8"))]


@pytest.mark.parametrize("name", NAMES)
def test_each_stable_name_leads_to_code(name):
    assert callable(resolve(name))


def test_the_built_in_jobs_name_their_code_only_by_stable_names():
    texts = [file.read_text("utf-8") for file in (CONFIG / "jobs").iterdir()]
    used = {name for text in texts for name in re.findall(r"queueloop[\w.]*:[\w.]+", text)}
    assert used and used <= set(NAMES)


def test_every_module_path_of_format_2_has_a_stable_name():
    assert set(_FORMAT_2.values()) <= set(NAMES)


def test_a_job_of_format_2_is_read_with_stable_names_wherever_it_names_code():
    old = "queueloop.jobs.invoices"
    job = Job(
        instructions="Read it.",
        output=f"{old}.schema:Invoice",
        checks=[f"{old}.checks:check_iban", "mine:check"],
        tools=[f"{old}.calculator:calculate"],
        overview={"columns": [], "counts_if": f"{old}.schema:is_booked"},
    )
    assert job.output == "queueloop:invoices.Invoice"
    assert job.checks == ["queueloop:invoices.check_iban", "mine:check"]
    assert job.tools[0].function == "queueloop:invoices.calculate"
    assert job.overview.counts_if == "queueloop:invoices.is_booked"
