"""The result of the triage job. No field can name a recipient or carry a reply's text."""

import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

Priority = Literal["high", "normal", "low"]
Decision = Literal["reply", "escalate", "none"]

# Marks a field that code fills in. The model neither sees nor sets it.
DERIVED: dict[str, Any] = {"readOnly": True}


class Child(BaseModel):
    """An attachment that became an item of the invoices job."""

    name: str
    id: str


class Triage(BaseModel):
    """What a mail is, and what is to be done about it."""

    category: str = Field(description="One of the user's categories")
    priority: Priority = "normal"
    spam: bool = Field(False, description="Unsolicited bulk mail or fraud, not what the user subscribed to")
    needs_reply: bool = Field(False, description="The sender waits for the user's answer")
    summary: str = Field("", description="One line")
    deadline: datetime.date | None = Field(None, description="The day by which the user must act")
    decision: Decision = Field("none", description="reply with a template, or escalate to a person")
    template: str | None = Field(None, description="For a reply: the name of a template that clearly fits")
    reason: str = Field("", description="Why, in one line")
    subject: str = Field("", json_schema_extra=DERIVED)
    sender: str = Field("", json_schema_extra=DERIVED)
    attachments: list[str] = Field([], json_schema_extra=DERIVED)
    date: str | None = Field(None, json_schema_extra=DERIVED)
    children: list[Child] = Field([], json_schema_extra=DERIVED)
    actions: list[dict[str, Any]] = Field([], json_schema_extra=DERIVED)  # what was done in the mailbox
