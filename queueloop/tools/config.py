"""A job file's `tools`, `mcp` and `fetch`. They are stored with the batch, so they hold no secrets."""

import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from queueloop.core.builtin_names import from_format_2
from queueloop.core.variables import refuse_secrets

RESERVED_NAMES = frozenset({"submit", "ask", "read_output"})
_HOST = re.compile(r"(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:.]+\])(?::\d{1,5})?")


def _check_reference(text: str) -> str:
    module, _, name = text.partition(":")
    if not all(part.isidentifier() for part in [*module.split("."), *name.split(".")]):
        raise ValueError(f'"{text}" must have the form "module:function", such as "crm:find_customer"')
    return from_format_2(text)


def _check_host(text: str) -> str:
    host = text.strip().lower()
    if not _HOST.fullmatch(host):
        raise ValueError(f'"{text}" must be a host, such as example.com, *.example.com or localhost:8080')
    return host


Reference = Annotated[str, AfterValidator(_check_reference)]


class _StrictConfig(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True
    )


class FunctionTool(_StrictConfig):
    function: Reference
    verify: Reference | None = None  # takes the same arguments, and says whether the effect is there
    effects: bool = False

    @model_validator(mode="before")
    @classmethod
    def _expand_short_forms(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"function": value}
        if isinstance(value, dict) and value.get("verify"):
            return {**value, "effects": True}
        return value


class McpServer(_StrictConfig):
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}  # ${NAME} in a value is read from the worker's environment
    url: str | None = None
    headers: dict[str, str] = {}  # likewise
    allow: list[str] | None = None  # None offers every tool
    effects: bool | list[str] = False  # all of its tools, or the named ones
    read_only: bool | list[str] = False  # likewise, for tools that the server does not mark
    verify: dict[str, Reference] = {}  # by the server's name for a tool

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("it must be a full address, such as http://localhost:8000/mcp")
            if "@" in parts.netloc:
                raise ValueError("it must hold no password, since jobs are stored; use `headers`")
        return url

    @field_validator("env", "headers")
    @classmethod
    def _refuse_secrets(cls, values: dict[str, str]) -> dict[str, str]:
        return refuse_secrets(values)

    @model_validator(mode="after")
    def _check_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        if self.url and (self.args or self.env):
            raise ValueError("`args` and `env` go with `command`, not with `url`")
        if self.command and self.headers:
            raise ValueError("`headers` goes with `url`, not with `command`")
        return self


class Fetch(_StrictConfig):
    hosts: list[Annotated[str, AfterValidator(_check_host)]] = Field(min_length=1)
    max_bytes: int = Field(default=10 * 2**20, gt=0)  # after decompression
    seconds: float | None = Field(default=None, gt=0)  # never longer than the tool time limit
    max_redirects: int = Field(default=5, ge=0, le=20)
