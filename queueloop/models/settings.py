"""A job's `model_settings`, which go with each of its calls. They are stored, so they hold no secrets."""

import json
import re
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from queueloop.core.variables import VARIABLE, refuse_secrets

HEADER_VALUE = re.compile(r"[ -~]*")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OWN_HEADERS = re.compile(r"host|connection|upgrade|expect|content-.*|(accept|transfer)-encoding", re.I)
_CREDENTIAL = re.compile(r"(?i:^(bearer|basic) +\S)|\b(sk-|AIza)[\w-]{16,}")

# Why `extra_body` cannot hold a field, and the fields in any server's spelling.
_REFUSED_FIELDS = {
    "the output limit is limits.output_tokens": "max_tokens max_completion_tokens max_output_tokens "
    "max_new_tokens max_tokens_to_sample max_gen_len max_length n_predict num_predict",
    "it has a key of its own in model_settings": "temperature seed reasoning_effort",
    "the cost ceiling could not allow for it": "n n_cmpl best_of candidate_count num_return_sequences "
    "use_beam_search service_tier speed inference_geo models fallbacks route plugins web_search_options "
    "search_parameters enable_search prediction modalities response_modalities audio mcp_servers container "
    "previous_response_id conversation cached_content cache_control prompt_cache_options "
    "prompt_cache_retention context_management data_sources chat_template",
    "the server would drop input without saying so": "truncation truncate_prompt_tokens transforms num_ctx",
    "queueloop builds that part of the request": "model messages input contents prompt system instructions "
    "system_instruction stream stream_options background tools tool_choice tool_config functions "
    "function_call response_format text output_config output_format response_mime_type response_schema "
    "response_json_schema",
}
# Some servers take the same fields inside one of these.
_FIELD_GROUPS = ("generationconfig", "options", "parameters", "samplingparams", "extrabody")


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


_REASONS = {_folded(name): reason for reason, names in _REFUSED_FIELDS.items() for name in names.split()}


class ModelSettings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True
    )

    temperature: float | None = Field(default=None, ge=0, le=2, strict=True, allow_inf_nan=False)
    seed: int | None = Field(default=None, ge=-(2**63), lt=2**63, strict=True)
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    headers: dict[str, str] = Field(default_factory=dict)  # ${NAME} is read from the worker's environment
    extra_body: dict[str, Any] = Field(default_factory=dict)

    @property
    def varies_replies(self) -> bool:
        """Whether equal requests are meant to get different replies."""
        return bool(self.temperature)

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name):
                raise ValueError("a header's name must be one word, such as X-Team")
            if _OWN_HEADERS.fullmatch(name):
                raise ValueError(f"{name} cannot be set: queueloop sets it")
            if not HEADER_VALUE.fullmatch(value):
                raise ValueError(f"{name} must be one line of ASCII")
            if _CREDENTIAL.search(value) and not VARIABLE.search(value):
                raise ValueError(f'{name} holds a key, and jobs are stored; write "${{A_VARIABLE}}" for it')
        return refuse_secrets(headers)

    @field_validator("extra_body")
    @classmethod
    def _check_extra_body(cls, body: dict[str, Any]) -> dict[str, Any]:
        try:
            as_json: dict[str, Any] = json.loads(
                json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
            )
        except (TypeError, ValueError):
            raise ValueError("it must hold only what JSON can; put a date in quotes") from None
        _check_fields(as_json)
        return as_json


def _check_fields(fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if reason := _REASONS.get(_folded(name)):
            raise ValueError(f"{name} cannot be set here: {reason}")
        if _folded(name) in ("apikey", "authorization", "password", "secret", "accesstoken"):
            raise ValueError(f"{name} looks like a secret, and jobs are stored; send it in `headers`")
        if _folded(name) in _FIELD_GROUPS:
            if not isinstance(value, dict):
                raise ValueError(f"{name} must be a mapping")
            _check_fields(value)


NO_SETTINGS = ModelSettings()
