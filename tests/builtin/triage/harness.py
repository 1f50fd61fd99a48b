"""Takes mail through the triage job's proposal, checks and `act`, as a worker does, but in this process."""

import dataclasses
import hashlib
from email.message import EmailMessage

from queueloop.builtin.triage.act import act
from queueloop.builtin.triage.schema import Triage
from queueloop.core.job_api import Answer, Item, Outcome, Question
from queueloop.documents.read import read_document
from queueloop.jobs import hooks
from queueloop.jobs.job_file import Assignments, load_job

JOB = load_job("triage", {}, Assignments()).job
SCHEMA = Triage.model_json_schema()


def make_mail(body, subject="Hello", sender="ines@harbour.example", attached=(), **headers):
    """Sent on Tuesday, 10 March 2026. `attached` holds names, media types and contents."""
    message = EmailMessage()
    standard = {"From": sender, "To": "me@studio.example", "Date": "Tue, 10 Mar 2026 09:00:00 +0100"}
    for name, value in (standard | {"Subject": subject} | headers).items():
        message[name.replace("_", "-")] = value
    message["Message-ID"] = f"<{hashlib.sha256(body.encode()).hexdigest()[:12]}@harbour.example>"
    message.set_content(body)
    for name, media_type, content in attached:
        message.add_attachment(content, *media_type.split("/"), filename=name)
    return message.as_bytes()


class Memory(dict):
    set = dict.__setitem__


@dataclasses.dataclass
class Services:
    file: bytes
    children: dict = dataclasses.field(default_factory=dict)

    def content(self):
        return self.file

    def add_child(self, job, name, content, facts=None):
        self.children[name] = (job, content, facts)
        return hashlib.sha256(content).hexdigest()[:8]


class JudgedMail:
    def __init__(self, item, submitted=None):
        self.submitted = submitted
        proposal = hooks.propose(JOB, item)
        self.item = dataclasses.replace(
            item, proposal=proposal, author="proposal" if submitted is None else "model"
        )
        self.verdict = hooks.judge(JOB, SCHEMA, submitted or {}, self.item)
        self.result, self.questions = self.verdict.result, self.verdict.questions

    def fields(self, *names):
        return tuple(self.result[name] for name in names)

    def submit(self, **values):
        return JudgedMail(self.item, values)

    def correct(self, **texts):
        answers = [Answer(Question("A correction", field=field), text) for field, text in texts.items()]
        return JudgedMail(
            dataclasses.replace(self.item, answers=[*self.item.answers, *answers]), self.submitted
        )

    def enqueued_bills(self):
        result = act(Outcome(self.result, completed=not self.questions), self.item)
        assert [child["name"] for child in result["children"]] == list(self.item.services.children)
        return list(self.item.services.children)


class TriageHarness:
    """Its mails share one memory."""

    def __init__(self, **options):
        self.options = JOB.options | options
        self.memory = Memory()

    def read(self, content, **facts):
        item = Item(
            "1",
            "inbox",
            "mail.eml",
            hashlib.sha256(content).hexdigest(),
            self.options,
            self.memory,
            lambda progress: None,
            document=read_document(content),
            facts=facts,
            services=Services(content),
        )
        return JudgedMail(item)
