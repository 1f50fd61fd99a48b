"""The read_history tool, which shows the model the quoted part of a mail."""

from queueloop.builtin.triage.analysis import mail_of
from queueloop.core.job_api import Item


def read_history(item: Item) -> str:
    """Read this mail in full, with the earlier messages that it quotes."""
    mail = mail_of(item)
    return mail.text if mail.text.strip() != mail.own_text.strip() else "This mail quotes nothing."
