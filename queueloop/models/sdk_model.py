"""A model behind pydantic-ai, and the form in which its provider is sent a request."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, cast

from pydantic_ai.exceptions import ModelAPIError, UserError
from pydantic_ai.messages import ModelMessage
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings as SdkSettings
from pydantic_ai.tools import ToolDefinition

from queueloop.models import translate
from queueloop.models.chat import Prefix, Request, ToolSpec
from queueloop.models.choice import Provider
from queueloop.models.features import NOTHING, Feature, Lacking
from queueloop.models.history import turns_of
from queueloop.models.keys import job_headers
from queueloop.models.prefix import PREFIXES_KEPT, SCHEMA_NAME, unpack
from queueloop.models.settings import ModelSettings
from queueloop.models.strict import Schema, can_be_strict, has_object_root, is_recursive, strict_for_openai

SUBMIT = "submit"
SUBMIT_TEXT = "Give your reply by calling submit."
SAMPLING_VERSION = "2023-06-01"  # of Anthropic's API; the later one rejects a temperature
# For Claude models that take a budget and no effort. It must leave room for the reply.
LEAST_THINKING = 1024
THINKING_BUDGETS = {"minimal": LEAST_THINKING, "low": 2048, "medium": 10_000}


class Offer(NamedTuple):
    system: str
    parameters: ModelRequestParameters


@dataclass
class SdkModel:
    model: Model
    settings: dict[str, Any] = field(default_factory=dict)
    sdk: Provider = "openai"
    cache_marks: bool = False  # needs explicit cache breakpoints; others find a shared prefix themselves
    cache_options: dict[str, Any] = field(default_factory=dict)  # settings that a gateway may reject
    service: Provider | None = None  # as in ModelChoice

    def __post_init__(self) -> None:
        self._offer = lru_cache(PREFIXES_KEPT)(self._build_offer)

    def prepare(
        self, request: Request, lacking: Lacking = NOTHING
    ) -> tuple[list[ModelMessage], SdkSettings, ModelRequestParameters]:
        """The request as pydantic-ai takes it, for a call or a provider batch."""
        has_options = Feature.CACHE_OPTIONS not in lacking
        settings = self.settings | (self.cache_options if has_options else {})
        settings |= self._job_settings(request.settings, request.output_tokens)
        settings["max_tokens"] = request.output_tokens
        system, parameters = self._offer(request.prefix, lacking)
        if self.sdk == "anthropic" and _thinks_on_a_budget(settings):
            lacking |= {Feature.TOOL_MESSAGES}  # a native call must then follow its signed thinking
        turns, marks = turns_of(request, lacking), self.cache_marks and has_options
        # OpenAI has no field for a failure, and pydantic-ai would wrap the output in more JSON.
        messages = translate.to_messages(
            system, turns, request.images, cache_marks=marks, error_marks=self.sdk != "openai"
        )
        return messages, cast(SdkSettings, settings), parameters

    def _job_settings(self, job: ModelSettings, output_tokens: int) -> dict[str, Any]:
        given: dict[str, Any] = {
            "temperature": job.temperature,
            "seed": job.seed,
            "extra_headers": job_headers(job, self.service) or None,
            "extra_body": dict(job.extra_body) or None,
        }
        if effort := job.reasoning_effort:
            given |= {"thinking": effort != "none" and effort, "thinking_summary": False}
        if self.sdk == "anthropic":
            given |= self._for_older_claude(job, output_tokens)
        return {name: value for name, value in given.items() if value is not None}

    def version_header(self, job: ModelSettings) -> dict[str, str]:
        """Older Claude models take a temperature, but only in the older API."""
        sets_sampling = job.temperature is not None or job.extra_body.keys() & {"top_p", "top_k"}
        takes_it = self.sdk == "anthropic" and not self.model.profile.get(
            "anthropic_disallows_sampling_settings"
        )
        return {"anthropic-version": SAMPLING_VERSION} if sets_sampling and takes_it else {}

    def _for_older_claude(self, job: ModelSettings, output_tokens: int) -> dict[str, Any]:
        """These models think on a budget."""
        profile, effort = self.model.profile, job.reasoning_effort or "none"
        given: dict[str, Any] = {}
        if version := self.version_header(job):
            given["extra_headers"] = version | job_headers(job, self.service)
        if effort != "none" and not profile.get("anthropic_supports_adaptive_thinking"):
            budget = min(THINKING_BUDGETS.get(effort, output_tokens), output_tokens // 2)
            given["thinking"] = False
            if budget >= LEAST_THINKING:
                given["anthropic_thinking"] = {"type": "enabled", "budget_tokens": budget}
        return given

    def _build_offer(self, prefix: Prefix, lacking: Lacking) -> Offer:
        shared = unpack(prefix, lacking)
        tools = list(map(_definition, shared.tools))
        if (schema := shared.reply_schema) is None:
            return Offer(shared.system, ModelRequestParameters(function_tools=tools))
        if has_object_root(schema):
            if parameters := self._structured(_copy(schema), tools, strict=Feature.STRICT not in lacking):
                return Offer(shared.system, parameters)
            if not tools:
                submit = _definition(ToolSpec(SUBMIT, "Give the reply.", schema))
                system = f"{shared.system}\n\n{SUBMIT_TEXT}".lstrip()
                return Offer(system, ModelRequestParameters(function_tools=[submit]))
        return self._build_offer(prefix, lacking | {Feature.THIS_SCHEMA})

    def _structured(
        self, schema: Schema, tools: list[ToolDefinition], *, strict: bool
    ) -> ModelRequestParameters | None:
        """None if the provider's structured output cannot express the schema."""
        try:
            closed = self._strict(schema) if strict else None
            if closed is None and self.sdk != "openai":  # the others have no mode that is not strict
                return None
            output = OutputObjectDefinition(closed or schema, name=SCHEMA_NAME, strict=closed is not None)
            parameters = ModelRequestParameters(
                function_tools=tools, output_mode="native", output_object=output
            )
            self.model.prepare_request(None, parameters)  # checks the model's support and limits
        except (UserError, ModelAPIError, ValueError):
            return None
        return parameters

    def _strict(self, schema: Schema) -> Schema | None:
        if self.sdk == "openai":
            return strict_for_openai(schema)
        if not can_be_strict(schema) or is_recursive(schema):
            return None
        if self.sdk == "google":
            return schema  # its profile transforms it
        from pydantic_ai.providers.anthropic import AnthropicJsonSchemaTransformer

        return AnthropicJsonSchemaTransformer(schema, strict=True).walk()


def _thinks_on_a_budget(settings: dict[str, Any]) -> bool:
    thinking = settings.get("extra_body", {}).get("thinking") or settings.get("anthropic_thinking")
    return isinstance(thinking, dict) and thinking.get("type") == "enabled"


def _definition(tool: ToolSpec) -> ToolDefinition:
    """Not strict: strict modes refuse many schemas, and the loop validates arguments itself."""
    schema = _copy(tool.parameters)
    return ToolDefinition(
        name=tool.name, description=tool.description, parameters_json_schema=schema, strict=False
    )


def _copy(schema: Schema) -> Schema:
    """SDKs edit what they are given."""
    return cast(Schema, json.loads(json.dumps(schema)))
