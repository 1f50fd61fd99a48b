"""A mail's headers, text and attachments, the same for every mail format."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Attachment:
    name: str  # "" when the mail gives none
    media_type: str  # detected from the content where possible, else as declared
    size: int
    embedded: bool = False  # an image that the body shows, such as a logo


@dataclass(frozen=True)
class Mail:
    subject: str
    sender: str  # the address in From; "" when there is none
    sender_name: str
    recipients: tuple[str, ...]  # the addresses in To
    copied: tuple[str, ...]  # and in Cc
    date: str | None  # ISO, with its offset
    message_id: str | None  # with its angle brackets
    references: tuple[str, ...]  # the mails that it answers, oldest first
    headers: tuple[tuple[str, str], ...]  # all of them, decoded, with names in lower case
    text: str  # the whole body as plain text
    own_text: str  # the body without quoted history; what is forwarded stays
    attachments: tuple[Attachment, ...] = ()
    links: tuple[str, ...] = ()  # the targets of an HTML body's links
    kind: Literal["mail", "bounce", "auto_reply", "invitation"] = "mail"
    is_html_only: bool = False

    def header(self, name: str) -> str | None:
        return next((value for found, value in self.headers if found == name.lower()), None)
