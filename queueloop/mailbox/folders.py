"""Finding and creating IMAP folders."""

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from queueloop.mailbox.connection import suppress_refusal


def find_folder(client: IMAPClient, name: str) -> str | None:
    """The server's own name for it: `work/bills` may be `INBOX.Work.Bills` there."""
    listed = client.list_folders()
    names = [str(found) for flags, _, found in listed if b"\\noselect" not in map(bytes.lower, flags)]
    if name in names:
        return name
    spellings = (name.casefold(), _server_name(client, name).casefold())
    return next((found for found in names if found.casefold() in spellings), None)


def ensure_folder(client: IMAPClient, name: str) -> str:
    if found := find_folder(client, name):
        return found
    native = _server_name(client, name)
    try:
        client.create_folder(native)
    except IMAPClientError:
        if not find_folder(client, native):  # else another worker has just made it
            raise
    with suppress_refusal():
        client.subscribe_folder(native)  # many mail programs show no other folders
    return native


def _server_name(client: IMAPClient, name: str) -> str:
    personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
    prefix = personal[0][0] if personal else ""
    separator = next((mark.decode() for _, mark, _ in client.list_folders(pattern="INBOX") if mark), "/")
    return str(prefix + name.replace("/", separator).removeprefix(prefix))
