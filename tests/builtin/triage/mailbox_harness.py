"""Takes a mailbox's mail to the triage job's actions, as a worker does, but in this process."""

import datetime
import json
from dataclasses import dataclass, replace
from types import SimpleNamespace

from queueloop.builtin.triage.act import apply_mailbox_actions
from queueloop.core.job_api import Answer, Item, Outcome, Question
from queueloop.documents.read import read_document
from queueloop.ingest.entries import Entry
from queueloop.ingest.sources.imap import mailbox_entries
from queueloop.mailbox.address import parse_mailbox

OPTIONS = {
    "categories": ["work", "news"],
    "templates": {
        "thanks": {"when": "any", "text": "Hello {{ name }},\n\nThank you."},
        "later": {"when": "any", "text": "Later."},
    },
}
RESULT = {"category": "work", "spam": False, "needs_reply": True, "decision": "reply", "template": "thanks"}


class Killed(BaseException):
    """Stands for kill -9: nothing in the actions catches it."""


class Memory:
    def __init__(self):
        self.values = {}
        self.writes_left = None  # until the process dies, just before a write

    def get(self, key):
        return json.loads(self.values.get(key, "null"))

    def set(self, key, value):
        if self.writes_left == 0:
            self.writes_left = None
            raise Killed
        self.writes_left = self.writes_left and self.writes_left - 1
        self.values[key] = json.dumps(value)

    def setdefault(self, key, value):
        if key not in self.values:
            self.set(key, value)
        return self.get(key)


@dataclass
class ReceivedMail:
    item: Item
    result: dict | None = None
    question: Question | None = None

    def act(self, *, completed=True, undo=False, **fields):
        returned = apply_mailbox_actions(Outcome(RESULT | fields, completed, self.result, undo), self.item)
        self.result, self.question = returned if isinstance(returned, tuple) else (returned, None)
        return self

    def answer(self, text):
        self.item = replace(self.item, answers=[*self.item.answers, Answer(self.question, text)])
        return self.act()

    @property
    def log(self):
        return [f"{line['action']} {line['status']}" for line in self.result["actions"]]


class MailboxHarness:
    def __init__(self, account, folder="INBOX", **options):
        self.account = account
        self.folder = folder
        self.options = OPTIONS | options
        self.memory = Memory()

    def receive(self, content, batch="b", **how):
        self.account.deliver(content, self.folder, **how)
        return self.newest(batch)

    def newest(self, batch="b"):
        mailbox = parse_mailbox(self.account.url.replace("INBOX", self.folder))
        entries = mailbox_entries(mailbox, None, datetime.date(2000, 1, 1))
        entry = next(entry for entry in entries if isinstance(entry, Entry))
        item = Item(
            id=entry.identity[:16],
            batch=batch,
            source=entry.source,
            digest="",
            options=self.options,
            memory=self.memory,
            on_progress=print,
            document=read_document(entry.content, ocr=False),
            facts=entry.facts,
            services=SimpleNamespace(content=lambda: entry.content),
        )
        return ReceivedMail(item)
