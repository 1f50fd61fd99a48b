"""Checks --escalate-to and its flags against a job, and puts them in the job's spec."""

import re
from collections.abc import Mapping
from typing import Any

from queueloop.core.validation import did_you_mean
from queueloop.errors import UsageError
from queueloop.jobs.job import Job
from queueloop.jobs.spec import Escalation, Spec
from queueloop.models.availability import check_not_retired, check_priced
from queueloop.models.choice import PREFIXES, ModelChoice, choose_model, parse_price
from queueloop.settings import Settings

_DEFAULT_AGREEMENT = 0.95
_FREE_TEXT = re.compile(
    "(abstract|analysis|body|comment|description|detail|draft|evidence|excerpt|explanation|gist|headline|"
    "justification|message|note|quote|rationale|reason|reasoning|remark|reply|response|summary|text|thought|"
    "translation|why)s?"
)


def with_escalation(spec: Spec, escalation: Escalation | None) -> Spec:
    """Items of a child job are in no sample, so the strong model does them."""
    if escalation is None:
        return spec
    _check_job(spec.job)
    if not escalation.has_named_fields:
        escalation = escalation.model_copy(update={"fields": default_fields(spec)})
    for name in escalation.fields:
        if spec.fields and name not in spec.fields:
            raise UsageError(f"--agree-on: the result has no field {name}{did_you_mean(name, spec.fields)}.")
    strong = {"model": escalation.model, "fallback": None}
    children = {name: child.model_copy(update=strong) for name, child in spec.children.items()}
    return spec.model_copy(update={"escalation": escalation, "children": children})


def chosen_escalation(settings: Settings, spec: Spec, stored: Escalation | None) -> Escalation | None:
    """What the settings give. The rest stays as `stored`, the batch's own, has it."""
    if (settings.escalate_to or "").strip().lower() == "none":
        return None
    if not (settings.escalate_to or stored):
        if settings.agreement or settings.agree_on or settings.escalate_price:
            raise UsageError("--agreement, --agree-on and --escalate-price go with --escalate-to MODEL.")
        return None
    if spec.model.provider == "none":
        raise UsageError("--escalate-to needs a cheap model to begin with, and --model none has none.")
    named = settings.agree_on or (stored.fields if stored and stored.has_named_fields else ())
    return Escalation(
        model=_strong_model(settings, spec.model, stored.model if stored else None),
        agreement=settings.agreement or (stored.agreement if stored else _DEFAULT_AGREEMENT),
        fields=tuple(dict.fromkeys(named)),
        has_named_fields=bool(named),
    )


def default_fields(spec: Spec) -> tuple[str, ...]:
    """Two models seldom word free text alike, so it is compared only if there is nothing else."""
    fields, schema = spec.writable_fields, spec.result_schema
    definitions = {**schema.get("definitions", {}), **schema.get("$defs", {})}
    closed = [name for name in fields if not _holds_free_text(name, fields[name], definitions)]
    return tuple(closed or fields)


def _holds_free_text(name: str, part: Any, definitions: Mapping[str, Any]) -> bool:
    """Any other string is compared: a wrong guess then costs money, but lets no wrong label through."""
    if not isinstance(part, dict) or part.keys() & {"enum", "const", "format", "pattern"}:
        return False
    if "$ref" in part:
        unvisited = dict(definitions)  # so that a recursive schema ends
        return _holds_free_text(name, unvisited.pop(part["$ref"].rpartition("/")[2], None), unvisited)
    alternatives = (each for key in ("anyOf", "oneOf", "allOf") for each in part.get(key, ()))
    inner = [(name, each) for each in (*alternatives, part.get("items"))]
    inner += part.get("properties", {}).items()
    last_word = "".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)[-1:]).lower()
    if "string" in part.get("type", ()) and _FREE_TEXT.fullmatch(last_word):
        return True
    return any(_holds_free_text(key, each, definitions) for key, each in inner)


def _check_job(job: Job) -> None:
    if job.loop != "task":
        raise UsageError(f"--escalate-to works with `loop: task`, and this job has `loop: {job.loop}`.")
    twice = "--escalate-to has two models do some rows, so"
    for tool in job.tools:
        if tool.effects:
            raise UsageError(
                f"{twice} the effects of {tool.function} would happen twice. Move them to `act`."
            )
    for name, server in job.mcp.items():
        listed = server.read_only if isinstance(server.read_only, list) else []
        only_reads = server.read_only is True or (server.allow and set(server.allow) <= set(listed))
        if server.effects or server.verify or not only_reads:
            raise UsageError(
                f"{twice} the tools of mcp.{name} must have no effects. "
                "Offer only such tools with `allow`, and say so with `read_only: true`."
            )


def _strong_model(settings: Settings, cheap: ModelChoice, stored: ModelChoice | None) -> ModelChoice:
    try:
        strong = _named(settings.escalate_to, cheap) if settings.escalate_to else stored
        assert strong
        if stored and stored.key == strong.key:
            strong = strong.model_copy(update={"price": stored.price})
        if settings.escalate_price and strong.provider != "local":
            strong = strong.model_copy(update={"price": parse_price(settings.escalate_price)})
        check_not_retired(strong)
        check_priced(settings.model_dump(exclude_none=True), strong)
    except UsageError as error:
        message = str(error).replace("--model", "--escalate-to", 1).replace("--price", "--escalate-price", 1)
        raise UsageError(message) from error
    if strong.key == cheap.key:
        raise UsageError(f"--escalate-to must name another model than the batch's own, {cheap.label}.")
    if strong.pricing == "unknown" and cheap.pricing == "priced":
        raise UsageError(f"The cost ceiling needs the price of {strong.label}: --escalate-price IN,OUT.")
    return strong


def _named(name: str, cheap: ModelChoice) -> ModelChoice:
    """It stays on the batch's server, unless its name says that it runs somewhere else."""
    prefix = name.strip().lower().partition(":")[0]
    is_local = prefix == "local" or (name.endswith(".gguf") and not cheap.base_url)
    is_elsewhere = is_local or (":" in name and PREFIXES.get(prefix, cheap.provider) != cheap.provider)
    return choose_model(name, None if is_elsewhere else cheap.base_url, None)
