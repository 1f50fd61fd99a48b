"""What a batch stores about its job and models, so that any worker can run it."""

import json
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from queueloop.core.builtin_names import for_fingerprint
from queueloop.errors import ItemError
from queueloop.jobs.code_digests import digests_here
from queueloop.jobs.job import SEARCH, Job
from queueloop.models.choice import ModelChoice
from queueloop.runtime.blobs import digest_of
from queueloop.runtime.isolation import Scope

# These change how results are paid for or shown, not what they are.
_NOT_IN_FINGERPRINT = {
    "limits",
    "overview",
    "reports",
    "digest",
    "file_as",
    "memory",
    "related_by",
    "reuse",
    "fallback_model",
    "fallback_price",
    "output",
    "export_options",
    "options_schema",
}


class Specialist(BaseModel):
    job: str  # its name among the batch's `children`
    does: str
    is_plain: bool = False


class StoredIndex(BaseModel):
    blob: str
    content: str  # a digest of what it holds


class Escalation(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: ModelChoice  # the strong one
    agreement: float
    fields: tuple[str, ...]  # that are compared; none stands for all that a result has
    has_named_fields: bool = False  # the user chose them, so an edit of the job leaves them alone
    samples_all: bool = False  # for `run --sample`


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    job: Job
    folder: str | None  # where the job's modules are looked up
    code: str  # a digest of those modules
    files: dict[str, str] = Field(default_factory=dict)  # a digest for each module, installed ones too
    script: str | None = None  # a digest of the code that is defined in a script or notebook
    has_keyed_tool: bool = False
    instructions: str  # rendered with the options
    result_schema: dict[str, Any]
    model: ModelChoice
    fallback: ModelChoice | None = None
    batch_api: bool = False
    pack: int = 1  # rows in a call
    escalation: Escalation | None = None
    children: dict[str, "Spec"] = Field(default_factory=dict)  # flat, and set only on the top-level spec
    specialists: dict[str, Specialist] = Field(default_factory=dict)
    role_models: dict[str, ModelChoice] = Field(default_factory=dict)
    index: StoredIndex | None = None
    encoding: str | None = None  # of the sources that are not Unicode; None detects it
    # For the items that `retry --model` reopened, until the next `run`.
    retry_model: ModelChoice | None = None
    file: str | None = None  # the job's file; None for a built-in job, and for one defined in Python
    set_options: list[str] | None = None  # those that the user set, which an edit of the file leaves alone
    lineage: str = ""  # an id shared by all versions of one job within a batch
    server: str | None = None  # the address of an unnamed model, which is all that identifies it

    def of(self, job: str | None) -> "Spec":
        """The spec of a child's job, or this one for an item of the batch's own job."""
        if job and job not in self.children:
            raise ItemError(
                "unsupported", f"The job no longer lists {job} among its children or specialists."
            )
        return self.children[job].model_copy(update={"retry_model": self.retry_model}) if job else self

    def with_current_code(self) -> "Spec":
        """Refreshes the digests of the job's modules, if this machine has the job's folder."""
        children = {name: child.with_current_code() for name, child in self.children.items()}
        is_here = self.folder is not None and Path(self.folder).is_dir()
        files = is_here and digests_here(self.files, self.folder)
        return self.model_copy(update={"files": files or self.files, "children": children})

    def with_models_of(self, other: "Spec") -> "Spec":
        children = {
            name: child.with_models_of(other.children.get(name, other))
            for name, child in self.children.items()
        }
        models = {
            name: getattr(other, name) for name in ("model", "fallback", "role_models", "batch_api", "pack")
        }
        return self.model_copy(update=models | {"children": children, "escalation": other.escalation})

    def without_indexes(self) -> "Spec":
        children = {name: child.without_indexes() for name, child in self.children.items()}
        return self.model_copy(update={"index": None, "children": children})

    def memory_after(self, earlier: "Spec") -> str | None:
        """The default memory name comes from the job file's path, so keep the old one if the file moved."""
        by_path = re.compile(r".+-[0-9a-f]{8}")
        is_unnamed = all(by_path.fullmatch(spec.job.memory or "") for spec in (self, earlier))
        return earlier.job.memory if is_unnamed and self.name == earlier.name else self.job.memory

    @property
    def may_have_effects(self) -> bool:
        """Through a tool. An MCP server's may, unless the job says that they only read."""
        servers = (server.read_only is not True for server in self.job.mcp.values())
        return self.has_keyed_tool or any(tool.effects for tool in self.job.tools) or any(servers)

    @property
    def memory_name(self) -> str:
        return self.job.memory or self.name

    @property
    def all_jobs(self) -> list["Spec"]:
        return [self, *self.children.values()]

    @property
    def models(self) -> list[ModelChoice]:
        named = ((spec.model, spec.fallback, *spec.role_models.values()) for spec in self.all_jobs)
        strong = [self.escalation.model] if self.escalation else []
        return [model for models in named for model in models if model] + strong

    @property
    def scope(self) -> Scope:
        if not (self.job.mcp or self.job.has_own_code):
            return Scope()  # built-in code shares its processes, wherever the job's file is
        return Scope(self.folder, "".join(["job", self.code, self.script or "", *self.files.values()]))

    @property
    def job_version(self) -> str:
        return _digest([*self._job_parts, *(child.job_version for child in self.children.values())])

    @property
    def fingerprint(self) -> str:
        """Of the job and its model."""
        model = [self.model.provider, self.model.name, *filter(None, [self.server])]
        if strong := self.escalation:
            model += [strong.model.provider, strong.model.name, str(strong.agreement), *sorted(strong.fields)]
        return _digest([*self._job_parts, *model, *(child.fingerprint for child in self.children.values())])

    @property
    def _job_parts(self) -> list[Any]:
        # Exclude defaults, so that a key added in a later release does not change existing fingerprints.
        job = self.job.model_dump(mode="json", exclude=_NOT_IN_FINGERPRINT, exclude_defaults=True)
        # Headers say how a call travels, not what it asks.
        if settings := {key: part for key, part in job.pop("model_settings", {}).items() if key != "headers"}:
            job["model_settings"] = settings
        job = _with_fingerprint_names(job)
        job["options"] = {
            key: value for key, value in self.job.options.items() if key not in self.job.export_options
        }
        if self.index:
            job["options"][SEARCH] = self.index.content
        return [job, self.result_schema, self.code]

    @property
    def fields(self) -> dict[str, Any]:
        return dict(self.result_schema.get("properties", {}))

    @property
    def read_only_fields(self) -> set[str]:
        return {name for name, part in self.fields.items() if isinstance(part, dict) and part.get("readOnly")}

    @property
    def writable_fields(self) -> dict[str, Any]:
        hidden = self.read_only_fields
        return {name: part for name, part in self.fields.items() if name not in hidden}

    @property
    def writable_schema(self) -> dict[str, Any]:
        """The result's schema as the model sees it."""
        if not (hidden := self.read_only_fields):
            return self.result_schema
        required = [name for name in self.result_schema.get("required", []) if name not in hidden]
        return self.result_schema | {"properties": self.writable_fields, "required": required}


def _with_fingerprint_names(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_fingerprint_names(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(_with_fingerprint_names, value))
    return for_fingerprint(value) if isinstance(value, str) else value


def _digest(parts: list[Any]) -> str:
    return digest_of(json.dumps(parts, sort_keys=True).encode())[:12]
