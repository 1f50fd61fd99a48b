"""Job files, as people write them."""

import pytest

from queueloop.errors import UsageError
from queueloop.jobs.job_file import Assignments, load_job

MINIMAL_JOB = "instructions: Sort it.\noutput: {type: object}\n"


@pytest.fixture
def load(tmp_path):
    def from_text(text, *assignments, saved=None):
        path = tmp_path / "job.yaml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return load_job(str(path), saved or {}, Assignments(assignments)).job

    return from_text


def test_every_job_has_a_step_limit_and_a_ceiling(load):
    limits = load(MINIMAL_JOB + "limits:\n").limits

    assert (limits.steps, limits.attempts, limits.cost, limits.per, limits.quality) == (8, 3, 5, None, 0.6)
    assert (limits.output_tokens, limits.tool_timeout, limits.model_timeout) == (2048, 30, 120)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("output: {type: object}", "instructions: this key is required"),
        (MINIMAL_JOB + "limit: {}", "limit: there is no such key (did you mean limits?)"),
        (MINIMAL_JOB + "limits: {step: 3}", "limits.step: there is no such key (did you mean steps?)"),
        (MINIMAL_JOB + "limits: {steps: 101}", "limits.steps"),
        (MINIMAL_JOB + "limits: {steps: null}", "limits.steps"),
        (MINIMAL_JOB + "limits: {cost: null}", "limits.cost"),
        (MINIMAL_JOB + "limits: {cost: .inf}", "limits.cost"),
        (MINIMAL_JOB + "limits: {cost: true}", "limits.cost"),
        (MINIMAL_JOB + "checks: [known_team]", "checks.0"),
        (MINIMAL_JOB + "input: '{{ text'", "input"),
        (MINIMAL_JOB + "instructions: Again.", "line 3: instructions is given twice"),
        (MINIMAL_JOB + "extends: job.yaml", "circle"),
        (MINIMAL_JOB + "extends: invoice", "did you mean invoices?"),
        (MINIMAL_JOB + "options: !!python/object/apply:os.getcwd []", "line 3"),
        ("instructions: x\noutput: {type: objet}", "output: not a valid JSON Schema at type"),
        ("instructions: x\noutput: {type: array}", "output: a result is an object"),
        ("instructions: x\noutput: {team: {type: string}}", "under `properties`"),
        (
            "instructions: x\noutput: {$ref: 'http://localhost:9/s.json'}",
            "must point at a part of this schema",
        ),
        ("a: [", "line 1"),
        ("- a", "a job file holds keys"),
        ("", "a job file holds keys"),
        ("a: &a [*a]", "nested"),
        pytest.param("a: " + "[" * 5000, "nested", id="deep"),
        pytest.param(
            "k0: &k0 [1]\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(40)),
            "values",
            id="aliases",
        ),
    ],
)
def test_a_mistake_is_named(load, text, named):
    with pytest.raises(UsageError) as refusal:
        load(text)

    assert named in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_editors_encoding_gives_the_same_job(load, encoding):
    assert (
        load("instructions: Grüße – sortiere.\r\noutput: {}\r\n".encode(encoding)).instructions
        == "Grüße – sortiere."
    )


def test_words_that_old_yaml_takes_for_other_things_stay_text(load):
    job = load(
        "instructions: x\noutput: {properties: {on: {enum: [yes, no, NO, 010, 2026-01-02, 1:30, 7, true]}}}"
    )

    assert job.output["properties"] == {
        "on": {"enum": ["yes", "no", "NO", "010", "2026-01-02", "1:30", 7, True]}
    }


def test_extends_merges_options_and_limits_and_shares_the_memory(load):
    job = load("extends: invoices\noptions: {categories: [travel, office]}\nlimits: {cost: 1}")
    base = load_job("invoices", {}, Assignments()).job

    assert job.options == base.options | {"categories": ["travel", "office"]}
    assert (job.limits.cost, job.limits.steps, job.checks, job.memory) == (
        1,
        base.limits.steps,
        base.checks,
        base.memory,
    )


def test_a_flag_beats_the_settings_which_beat_the_job_and_keeps_the_options_type(load):
    text = MINIMAL_JOB + "options: {name: a, tags: [x], size: 1, kept: b}"
    job = load(text, "name=007", "tags=p, q", "size=3", saved={"job": {"name": "c", "kept": "d"}})

    assert job.options == {"name": "007", "tags": ["p", "q"], "size": 3, "kept": "d"}
