"""What the triage job may do in a mailbox. By default it does nothing."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from queueloop.mailbox.address import is_plain_address


def _as_list(given: Any) -> Any:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else given


def _one_address(given: str) -> str:
    if not is_plain_address(given):
        raise ValueError("give one plain address, such as you@example.com")
    return given


def _folder(given: str) -> str:
    if not given.isprintable():
        raise ValueError("a folder's name cannot hold a line break or another control character")
    return given


Folder = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_folder)
]
FlagReason = Literal["high", "needs_reply", "escalate", "review"]


class ActionOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    move: dict[str, Folder] = {}  # by category
    move_spam: Folder | None = None
    flag: Annotated[list[FlagReason], BeforeValidator(_as_list)] = []
    drafts: bool = False
    drafts_folder: Folder | None = None  # else the one that the server marks as such
    greeting: str = "Hello {{ name }},"  # opens a draft for which no template fits
    send: bool = False
    max_sends: int = Field(10, ge=0, le=1000)  # a night, from noon to noon
    from_address: Annotated[str, AfterValidator(_one_address)] | None = None
