"""The options of the triage job."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from queueloop.builtin.triage.schema import Priority
from queueloop.mailbox.address import is_plain_address


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | dict) else given


def _by_name(given: Any) -> Any:
    """Accepts a mapping by name, or a list of names, `name: ...` pairs or mappings with a `name` key."""
    if isinstance(given, dict):
        return given
    named: dict[str, Any] = {}
    for entry in given if isinstance(given, list) else [given]:
        if not isinstance(entry, dict):
            named[str(entry)] = {}
        elif "name" in entry:
            named[str(entry["name"])] = {key: value for key, value in entry.items() if key != "name"}
        else:
            named |= entry
    return named


def _described(given: Any) -> Any:
    return {"description": given or ""} if isinstance(given, str | None) else given


def _split_commas(given: Any) -> Any:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else given


def _one_address(given: str) -> str:
    if not is_plain_address(given):
        raise ValueError("give one plain address, such as you@example.com")
    return given


def _folder(given: str) -> str:
    if not given.isprintable():
        raise ValueError("a folder's name cannot hold a line break or another control character")
    return given


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Pattern = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
Examples = Annotated[list[Text], BeforeValidator(_as_list), Field(max_length=50)]
Folder = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_folder)
]
FlagReason = Literal["high", "needs_reply", "escalate", "review"]


class Category(BaseModel):
    model_config = ConfigDict(extra="forbid")

    description: str = ""
    examples: Examples = []


class Template(BaseModel):
    model_config = ConfigDict(extra="forbid")

    when: Text  # the mail that it answers
    examples: Examples = []
    text: Text


class Rule(BaseModel):
    """Applies to mail that meets all of its conditions."""

    model_config = ConfigDict(extra="forbid")

    sender: Pattern | None = None
    domain: Pattern | None = None  # with its subdomains
    subject: Pattern | None = None  # a part of it
    list: Pattern | None = None  # a part of the list's name or address

    category: Name | None = None
    priority: Priority | None = None
    spam: bool | None = None
    template: Name | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_dump(include={"category", "priority", "spam", "template"}, exclude_none=True)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (self.sender or self.domain or self.subject or self.list):
            raise ValueError("say which mail the rule is for, with sender, domain, subject or list")
        if not self.settings:
            raise ValueError("say what the rule sets: category, priority, spam or template")
        return self


class TriageOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # What the job may do in a mailbox. By default it does nothing.
    move: dict[str, Folder] = {}  # by category
    move_spam: Folder | None = None
    flag: Annotated[list[FlagReason], BeforeValidator(_split_commas)] = []
    drafts: bool = False
    drafts_folder: Folder | None = None  # else the one that the server marks as such
    greeting: str = "Hello {{ name }},"  # opens a draft for which no template fits
    send: bool = False
    max_sends: int = Field(10, ge=0, le=1000)  # a night, from noon to noon
    from_address: Annotated[str, AfterValidator(_one_address)] | None = None

    categories: Annotated[
        dict[Name, Annotated[Category, BeforeValidator(_described)]],
        BeforeValidator(_by_name),
        Field(min_length=1, max_length=100),
    ]
    me: Annotated[list[Pattern], BeforeValidator(_as_list)] = Field([])  # the user's own addresses
    rules: Annotated[list[Rule], BeforeValidator(_as_list)] = Field([])
    templates: Annotated[dict[Name, Template], BeforeValidator(_by_name)] = Field({}, max_length=100)

    @model_validator(mode="after")
    def _references_exist(self) -> Self:
        for rule in self.rules:
            _check_known(rule.category, self.categories, "a rule names the category")
            _check_known(rule.template, self.templates, "a rule names the template")
        for category in self.move:
            _check_known(category, self.categories, "move names the category")
        return self


def _check_known(name: str | None, known: Collection[str], what: str) -> None:
    if name and not match_name(name, known):
        raise ValueError(f"{what} {name!r}, and you have {', '.join(known) or 'none'}")


def match_name(text: Any, names: Iterable[str]) -> str | None:
    """The one of `names` that a person or a model means, whatever its case."""
    return next((name for name in names if name.casefold() == str(text).strip().casefold()), None)
