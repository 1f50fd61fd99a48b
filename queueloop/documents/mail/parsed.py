"""ParsedMail, a mail's headers, bodies and files before rendering, and the limits on parsing one."""

from dataclasses import dataclass, field

from queueloop.errors import ItemError

MAX_NESTING = 30  # of parts, and of attached mails
MAX_PARTS = 2000
MAX_HEADER_CHARACTERS = 32_000
MAX_OPENED_BYTES = 1_000_000_000  # a part counts once for each level that it is in


@dataclass(frozen=True)
class Body:
    """One section of the body, as plain text, as HTML or as both."""

    plain: str = ""
    html: str = ""


@dataclass(frozen=True)
class MailFile:
    name: str
    media_type: str
    content: bytes
    content_id: str = ""
    embedded: bool = False


@dataclass
class ParsedMail:
    headers: list[tuple[str, str]]  # with their RFC 2047 words still encoded
    bodies: list[Body] = field(default_factory=list)
    files: list[MailFile] = field(default_factory=list)
    calendars: list[str] = field(default_factory=list)
    attached: list["ParsedMail"] = field(default_factory=list)  # the mails among its files
    delivery_status: str | None = None
    unread: list[str] = field(default_factory=list)  # which parts were not read, and why

    def header(self, name: str) -> str:
        return next((value for found, value in self.headers if found == name and value), "")


class PartBudget:
    """Enforces the limits on parts, bytes and nesting, across one file and all the mails inside it."""

    def __init__(self) -> None:
        self._parts = self._bytes = 0

    def count_part(self, size: int, depth: int) -> None:
        self._parts += 1
        self._bytes += size
        if depth > MAX_NESTING:
            raise too_large(f"is nested more than {MAX_NESTING} levels deep")
        if self._parts > MAX_PARTS:
            raise too_large(f"has more than {MAX_PARTS:,} parts")
        if self._bytes > MAX_OPENED_BYTES:
            raise too_large("has very large parts that are deeply nested")


def too_large(what: str) -> ItemError:
    return ItemError("too_large", f"The mail {what}. Open it in a mail program, and save the parts you need.")
