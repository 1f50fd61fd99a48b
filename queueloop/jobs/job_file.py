"""Reading a job's file: YAML, `extends`, and the options that its user sets."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from queueloop.core.encoding import decode
from queueloop.core.limits import Limits
from queueloop.core.validation import did_you_mean, explain_invalid
from queueloop.errors import UsageError
from queueloop.jobs.job import SEARCH, Job
from queueloop.runtime.blobs import digest_of
from queueloop.runtime.script_code import ScriptCode

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # counted with aliases expanded
MAX_EXTENDS = 10
_MERGED_KEYS = ("options", "limits", "mcp")
_HOOK_KEYS = {"propose", "plan", "refine", "checks", "act", "digest", "reports"}
_CODE_KEYS = {*_HOOK_KEYS, "tools", "mcp", "options_schema"}


@dataclass(frozen=True)
class JobFile:
    job: Job
    name: str
    path: Path | None  # None for a built-in job, and for one that is defined in Python
    folder: Path | None  # where its modules are looked up
    script: ScriptCode | None = None


def running_script() -> Path:
    """Its file, or else the working folder, as in a notebook."""
    main = sys.modules["__main__"]
    file = Path(getattr(main, "__file__", None) or "")
    return file.resolve() if file.is_file() and "ipykernel" not in sys.modules else Path.cwd()


@dataclass(frozen=True)
class PythonJob:
    """A job that a Python program gives. Its keys may hold classes and functions."""

    name: str
    keys: Mapping[str, Any]
    folder: Path  # the working folder when it was made, which `extends` is relative to
    is_named: bool = False  # by its user
    script: Path = field(default_factory=running_script)


@dataclass(frozen=True)
class Assignments:
    """The options that one command sets."""

    texts: Sequence[str] = ()  # as KEY=VALUE
    values: Mapping[str, Any] = field(default_factory=dict)


class _JobYamlLoader(yaml.SafeLoader):
    """YAML as people expect it: `no`, `NO`, `010` and dates stay text, and a repeated key is a mistake."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"{key.value} is given twice", key.start_mark)
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


_JobYamlLoader.yaml_implicit_resolvers = {}
for _tag, _pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "~|null|Null|NULL|",
    "int": r"[-+]?(0|[1-9][0-9_]*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    _JobYamlLoader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), None)


def built_in_jobs() -> dict[str, Path]:
    folder = Path(str(files("queueloop.config"))) / "jobs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_job(
    job: str | PythonJob,
    saved: Mapping[str, Mapping[str, Any]],
    assignments: Assignments,
    *,
    with_script: bool = True,
    in_process: bool = False,
) -> JobFile:
    """`saved` holds the settings' options by job name. Without its script, a job can only be looked at."""
    chain = _extends_chain(job)
    keys: dict[str, Any] = {}
    for _, written in reversed(chain):
        for key, value in written.items():
            merges = key in _MERGED_KEYS and isinstance(value, dict) and isinstance(keys.get(key), dict)
            keys[key] = keys[key] | value if merges else value
    user_files = [path for path, _ in chain if path not in built_in_jobs().values()]
    root = chain[-1][0]
    # A job that Python defines is known by its script, wherever that is started from.
    place = job.script / job.name if isinstance(job, PythonJob) and len(chain) == 1 else root
    keys.setdefault(
        "memory", f"{root.stem}-{digest_of(bytes(place))[:8]}" if root in user_files else root.stem
    )
    in_python = chain[0][0] if isinstance(job, PythonJob) and set(job.keys) != {"extends"} else None
    if isinstance(job, PythonJob) and not in_python:  # it only names a job
        user_files, chain = user_files[1:], chain[1:]
    # The job's modules are looked up beside the first file in the chain that refers to code.
    with_code = [path for path, written in chain if _refers_to_code(written) and path != in_python]
    code_file = next((path for path in (*with_code, *user_files) if path in user_files), None)
    folder, script = code_file and code_file.parent, None
    if isinstance(job, PythonJob):
        from queueloop.jobs.job_objects import script_folder, with_references  # slow to import

        referenced = with_references(
            keys, None if code_file == in_python else folder, with_script, in_process
        )
        keys, script = referenced.keys, referenced.script
        if in_python and code_file == in_python:
            folder = referenced.folder or script_folder()
    if keys.get("loop") == "research" and isinstance(given := keys.setdefault("options", {}), dict):
        base_folder = next(
            (path.parent for path, written in chain if SEARCH in (written.get("options") or ())), Path()
        )
        keys["options"] = given | {SEARCH: _search_sources(given.get(SEARCH), base_folder)}
    try:
        loaded = Job.model_validate(keys)
    except ValidationError as error:
        known = [*Job.model_fields, *Limits.model_fields, "extends"]
        where = job if isinstance(job, str) else "Job" if in_python else job.keys["extends"]
        raise UsageError(explain_invalid(error, known, lambda key: f"{where}: {key}")) from error

    options = dict(loaded.options)
    for path, _ in reversed(chain):
        for key, value in saved.get(path.stem, {}).items():
            options[_require_option(key, options, f"options.{path.stem}")] = value
    for key, value in assignments.values.items():
        options[_require_option(key, options, "options")] = value
    for assignment in assignments.texts:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, not {assignment!r}.")
        options[key] = _option_value(text, loaded.options[_require_option(key, options, "--set")])
    if loaded.loop == "research":
        options[SEARCH] = _search_sources(options[SEARCH], Path())
    path = user_files[0] if user_files and not in_python else None
    return JobFile(loaded.model_copy(update={"options": options}), chain[0][0].stem, path, folder, script)


def _refers_to_code(keys: Mapping[str, Any]) -> bool:
    return bool(keys.keys() & _CODE_KEYS) or isinstance(keys.get("output"), str)


def _extends_chain(job: str | PythonJob) -> list[tuple[Path, dict[str, Any]]]:
    """The job's file, then the files that it extends. Keys from Python stand for a file that is not there."""
    chain: list[tuple[Path, dict[str, Any]]] = []
    name: Any = job
    if isinstance(job, PythonJob):
        own = {key: value for key, value in job.keys.items() if value is not None}
        name = own.pop("extends", None)
        chain.append((job.folder / f"{job.name}.py", own))
    while name is not None:
        where = f"{chain[-1][0]}: extends" if len(chain) > isinstance(job, PythonJob) else "JOB"
        if not isinstance(name, str):
            raise UsageError(f"{where}: give the name of one job.")
        if len(chain) > MAX_EXTENDS:
            raise UsageError(f"{where}: jobs extend each other in a circle, or over {MAX_EXTENDS} deep.")
        known = built_in_jobs()
        path = known.get(name) or ((chain[-1][0].parent if chain else Path()) / name).absolute()
        if not path.is_file():
            raise UsageError(
                f"{where}: {name!r} is neither a file nor a built-in job{did_you_mean(name, known)}. "
                f"The built-in jobs are {', '.join(known)}."
            )
        written = _read(path)
        name = written.pop("extends", None)
        chain.append((path, written))
    return chain


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is over {MAX_BYTES:,} bytes, so it is no job file.")
        keys = _parse(decode(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from error
    if not isinstance(keys, dict):
        raise UsageError(f"{path}: a job file holds keys, of which `instructions` and `output` are required.")
    # A key with nothing after it, as when its entries are commented out, is an absent key.
    return {key: value for key, value in keys.items() if value is not None}


def _parse(text: str) -> Any:
    try:
        value = yaml.load(text, _JobYamlLoader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise ValueError(f"{line}{error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError("this is not YAML, or it is nested too deeply") from error
    unvisited, count = [(value, 0)], 0
    while unvisited:
        part, depth = unvisited.pop()
        if (count := count + 1) > MAX_VALUES or depth > 64:
            raise ValueError(f"it holds over {MAX_VALUES:,} values, or is nested over 64 deep")
        if isinstance(part, dict | list):
            unvisited += [(inner, depth + 1) for inner in (part.values() if isinstance(part, dict) else part)]
        elif not isinstance(part, str | int | float | None):
            raise ValueError("it holds a tagged value that JSON cannot hold")
    return value


def _search_sources(given: Any, folder: Path) -> list[str]:
    """Makes existing paths absolute. Anything else is taken to be the name of a batch."""
    names = [str(name) for name in given] if isinstance(given, list) else [str(given)] * bool(given)
    for whole in (",".join(names), ", ".join(names)):  # --set splits at commas
        if len(names) > 1 and os.path.lexists(folder / os.path.expanduser(whole)):  # noqa: PTH111
            names = [whole]
    paths = {name: folder / os.path.expanduser(name) for name in names if name}  # noqa: PTH111
    return [os.path.realpath(path) if os.path.lexists(path) else name for name, path in paths.items()]


def _require_option(key: str, options: Mapping[str, Any], where: str) -> str:
    if key not in options:
        have = f"Its options are {', '.join(options)}." if options else "It has none."
        raise UsageError(f"{where}: the job has no option {key!r}{did_you_mean(key, options)}. {have}")
    return key


def _option_value(text: str, default: Any) -> Any:
    if isinstance(default, str):
        return text
    if not text.lstrip().startswith(("[", "{")):
        if isinstance(default, list | dict):
            return [part.strip() for part in text.split(",") if part.strip()]
        if default is None:
            return text
    try:
        return _parse(text)
    except ValueError as error:
        raise UsageError(f"--set: cannot read {text!r}: {error}") from error
