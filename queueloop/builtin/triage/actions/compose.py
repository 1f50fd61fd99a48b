"""Composing a reply. The text is the user's; the mail supplies only a name, a subject and a quote."""

import re
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate

from queueloop.core.mail import Mail
from queueloop.errors import UsageError
from queueloop.jobs.templates import render

# Refolding would encode a long Message-ID, and no mail program would find the thread.
_POLICY = SMTP.clone(refold_source="none", cte_type="7bit")
_ID = re.compile(r"<(?!.*=\?)[!-;=?-~]{1,900}>")
_NAME = re.compile(r"(?:[^\W\d_]|[ '’-]|\.(?= |$)){1,60}")
_MAX_REFERENCES = 20
_SUBJECT_LENGTH = 300
_QUOTE_LENGTH = 20_000


def render_template(template: str, mail: Mail) -> str:
    last, comma, first = mail.sender_name.partition(", ")
    name = _one_line(f"{first} {last}" if comma else last)
    try:
        text = render(template, {"name": name if _NAME.fullmatch(name) else "", "subject": _subject(mail)})
    except ValueError as error:
        raise UsageError(f"A template is faulty: {error}. It may use `name` and `subject`.") from error
    return re.sub(r"(?<=\w) ,", ",", text.strip())  # "Hello ," where there is no name


def with_quote(text: str, mail: Mail) -> str:
    said = mail.own_text.strip()
    lines = said[:_QUOTE_LENGTH].splitlines() + ["[...]"] * (len(said) > _QUOTE_LENGTH)
    quote = "\n".join(f"> {_printable(line)}".rstrip() for line in lines)
    day = f"On {mail.date[:10]}, " if mail.date else ""
    return f"{text}\n\n\n{day}{_one_line(mail.sender_name or mail.sender)} wrote:\n{quote}"


def build_reply(
    mail: Mail, body: str, *, sender: str | None, recipient: str | None, message_id: str
) -> EmailMessage:
    message = EmailMessage(_POLICY)
    subject = _subject(mail)
    headers = {
        "From": sender,
        "To": recipient,
        "Subject": subject if subject.lower().startswith("re:") else f"Re: {subject}".strip(),
        "Date": formatdate(localtime=True),
        "Message-ID": message_id,
    }
    for name, value in headers.items():
        if value:
            message[name] = value
    ids = [known for known in (*mail.references, mail.message_id) if known and _ID.fullmatch(known)]
    if mail.message_id in ids:
        message.set_raw("In-Reply-To", mail.message_id)
    if ids:
        message.set_raw("References", "\n ".join(dict.fromkeys([ids[0], *ids[-_MAX_REFERENCES:]])))
    message.set_content(body, cte="quoted-printable")
    return message


def _subject(mail: Mail) -> str:
    # The email package decodes `=?...?=` once more, and what comes out may hold a line break.
    return _one_line(mail.subject)[:_SUBJECT_LENGTH].replace("=?", "= ?")


def _one_line(text: str) -> str:
    return " ".join(_printable(text).split())


def _printable(text: str) -> str:
    return re.sub("[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
