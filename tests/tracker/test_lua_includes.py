"""Lua finds a missing name only when its line runs, so the includes of each file are checked here."""

import re
from collections import Counter

import pytest

from queueloop.tracker.scripts import LUA, includes_of, source_of

SCRIPTS = {path.name.removesuffix(".lua"): path for path in LUA.iterdir() if path.name.endswith(".lua")}
INCLUDES = {path.name.removesuffix(".lua"): path for path in (LUA / "include").iterdir()}
FILES = SCRIPTS | {f"include/{name}": path for name, path in INCLUDES.items()}
BUILT_IN = re.compile(
    "and|break|do|else|elseif|end|false|for|function|if|in|local|nil|not|or|repeat|return|then|true|until|"
    "while|ARGV|cjson|ipairs|math|next|pairs|redis|string|table|tonumber|type|unpack"
)
RUN_DURING_A_BACKUP = {"dump_keys", "restore_keys", "release_backup_lock", "lock_batch", "unlock_batch"}
START_OR_END_WAITS = {"claim", "finish", "renew_leases", "reserve", "settle", "stop", "tick"}


def code_of(source):
    """Without comments, strings, fields (`item.id`) and the keys of tables (`{id = 1}`)."""
    code = re.sub(r"""--.*|"[^"\n]*"|'[^'\n]*'""", "", source)
    code = re.sub(r"(?<!\.)\.\w+", "", code)
    while table := re.search(r"\{([^{}]*)\}", code):
        code = code.replace(table[0], "(" + re.sub(r"\w+ =(?!=)", "", table[1]) + ")")
    return code


def names_in(code):
    return {name for name in re.findall(r"\b[A-Za-z_]\w*", code) if not BUILT_IN.fullmatch(name)}


def declared_in(source):
    """Its local variables, functions and parameters, at any depth."""
    code = code_of(source)
    variables = re.findall(r"\b(?:local|for) (?:function )?(\w+(?:, \w+)*)", code)
    parameters = re.findall(r"\bfunction ?\w*\(([^)]*)\)", code)
    return names_in(" ".join(variables + parameters))


def defined_by(include):
    source = INCLUDES[include].read_text()
    return names_in(" ".join(re.findall(r"^local (?:function )?(\w+(?:, \w+)*)", source, re.MULTILINE)))


def mistakes_in(source):
    declared = declared_in(source)
    used = names_in(code_of(source)) - declared
    defined = {include: defined_by(include) for include in includes_of(source)}
    offered = set().union(*defined.values())
    return [
        *(f"no include defines {name}" for name in sorted(used - offered)),
        *(f"{include} is not used" for include, names in defined.items() if not names & used),
        # This check does not follow scopes, so such a name would hide a use of the include.
        *(f"{name} shadows a name of an include" for name in sorted(declared & offered)),
    ]


@pytest.mark.parametrize("name", sorted(FILES))
def test_a_file_includes_exactly_what_it_uses(name):
    assert mistakes_in(FILES[name].read_text()) == []


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        ("-- include: base\nreturn {key = args.batch .. month_key()}", "no include defines month_key"),
        ("-- include: base, money\nreturn {month_key = args.month_key} -- month_key", "money is not used"),
        ("-- include: base\nlocal now = args.time", "now shadows a name of an include"),
    ],
)
def test_a_wrong_include_is_found(source, mistake):
    assert mistakes_in(source) == [mistake]


def test_no_two_includes_define_the_same_name():
    counts = Counter(name for include in INCLUDES for name in defined_by(include))
    assert [name for name, count in counts.items() if count > 1] == []


def test_each_include_is_sent_once_and_after_those_that_it_needs():
    sent = {name: re.findall(r"^-- (\w+): ", source_of(name), re.MULTILINE) for name in SCRIPTS}
    for headings in sent.values():
        order = [heading for heading in headings if heading in INCLUDES]
        assert len(order) == len(set(order))
        for index, include in enumerate(order):
            assert set(includes_of(INCLUDES[include].read_text())) <= set(order[:index])
    assert set(INCLUDES) <= set().union(*sent.values())


@pytest.mark.parametrize("name", sorted(SCRIPTS))
def test_a_script_opens_with_its_contract_and_its_guards(name):
    source = SCRIPTS[name].read_text()
    assert re.match(rf"-- {name}: .*\n-- args: .*\n-- returns: ", source, re.DOTALL)

    first, second, *_ = (line for line in source.splitlines() if line and not line.startswith("--"))
    is_guarded = first == "if is_locked_for_backup() then return busy_error() end"
    assert is_guarded == (name not in RUN_DURING_A_BACKUP)
    assert second.endswith("correct_for_clock_jump()") == (name in START_OR_END_WAITS)
