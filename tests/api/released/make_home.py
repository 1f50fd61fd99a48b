"""Builds format-2.tar.xz, a working folder with its home, with the `queueloop` command of commit 26286b8.

    python -m tests.api.released.make_home PATH/TO/queueloop /srv/example

The folder must not exist, and is removed afterwards. Its path is stored in the home, so choose a neutral one.
In the archive, `out/` has the release's exports, and `shown.json` what its `status` and `show` printed.
"""

import getpass
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from tests.support.model_server import ScriptedModel, submit, tool

ARCHIVE = Path(__file__).with_name("format-2.tar.xz")
EXAMPLES = Path(__file__).parents[3] / "examples"
COPIED = {
    "invoices": ("invoices", ["wendelin.pdf", "quillon.pdf"]),
    "mail": ("mail", ["invoice.eml", "meeting.eml"]),
    "library": ("research/documents", ["lease.txt", "thornfield-mill-2026.txt", "purchases.csv"]),
}
JOBS = {
    "books": ["invoices", "invoices"],
    "inbox": ["triage", "mail"],
    "asked": ["research", "questions.txt", "--set", "search=library"],
    "half": ["research", "questions.csv", "--set", "search=library", "--concurrency", "1"],
}
RYE = "What does a sack of dark rye cost?"
RENT = "What is the rent of the shop, and the deposit?"
NOTICE = "How much notice ends the lease early?"
# For each question, what each of its rounds finds: the source and the quotation.
FINDINGS = {
    RYE: [("thornfield-mill-2026.txt", "dark rye to £22.40")],
    RENT: [("lease.txt", "£16,800 a year"), ("lease.txt", "The Landlord holds £4,200")],
    NOTICE: [("lease.txt", "at least nine months' written notice")],
}
# It names no currency, so only an answer or the memory of one can give it.
INVOICE = """\
Acorn Supplies Ltd
sales@acorn.example

INVOICE
Invoice number: {number}
Invoice date: {date}

Bill to:
Beacon Works

Description        Qty     Price      Amount
Printer paper        2     50.00      100.00

Subtotal                              100.00
Tax 5%                                  5.00
Total                                 105.00
"""


def command(batch, model):
    """Only `asked` stores an address. The others take it from `environment`, so any port can serve them."""
    named = ["scripted", "--base-url", model.url] if batch == "asked" else ["ollama:scripted"]
    return [*JOBS[batch], "--name", batch, "--price", "1,2", "--model", *named]


def environment(model):
    return {"OLLAMA_BASE_URL": model.url, "QUEUELOOP_CONTEXT_TOKENS": "32000"}


def question_in(call):
    return next((question for question in FINDINGS if question in call.text), None)


def script(call):
    if not (question := question_in(call)):
        is_first_look = "quillon" in call.text.lower() and "step 1 of" in call.last
        return tool("calculate", expression="1200 * 1.23") if is_first_look else submit({})
    findings = [
        {"claim": f"It says: {quote}.", "quote": quote, "source": source}
        for source, quote in FINDINGS[question]
    ]
    if "You research one item" not in call.text:
        return submit({"answer": "; ".join(finding["quote"] for finding in findings)})
    if len(findings) > 1 and findings[0]["claim"] not in call.text:
        # So long a reply that the ceiling stops the batch before the next round.
        notes = {"findings": findings[:1], "open_questions": ["What deposit does the landlord hold?"]}
        return submit(notes, usage=(100_000, 100))
    return submit({"findings": findings[-1:], "done": True, "coverage": 1})


def write_sources(folder):
    for name, (source, files) in COPIED.items():
        (folder / name).mkdir()
        for file in files:
            shutil.copy(EXAMPLES / source / file, folder / name)
    (folder / "invoices/acorn.txt").write_text(INVOICE.format(number="A-1001", date="15 January 2026"))
    (folder / "questions.txt").write_text(f"{RYE}\n")
    (folder / "questions.csv").write_text(f'asker,question\nAda,{RYE}\nBo,"{RENT}"\nCy,{NOTICE}\n')
    # The release stores the name of the host with each change and each worker.
    (folder / "site").mkdir()
    (folder / "site/sitecustomize.py").write_text("import socket\nsocket.gethostname = lambda: 'example'\n")


def build(program, folder, model):
    env = environment(model) | {
        "PATH": os.environ["PATH"],
        "HOME": os.environ["HOME"],
        "LOGNAME": "robin",
        "PYTHONPATH": str(folder / "site"),
        "QUEUELOOP_HOME": str(folder / "home"),
        "XDG_CONFIG_HOME": str(folder / "no-config"),
    }

    def cli(*args, expect=0):
        done = subprocess.run([program, *args], cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout

    for batch in ("inbox", "books", "asked"):
        cli("run", *command(batch, model), "--out", f"out/{batch}")
    cli("answer", "books", "acorn.txt", "CAD")
    cli("run", *command("half", model), "--out", "out/half", "--max-cost", "0.1", expect=3)

    shown = {}
    for batch in JOBS:
        rows = map(json.loads, (folder / "out" / batch / "results.jsonl").read_text().splitlines())
        shown[batch] = {
            "status": json.loads(cli("status", batch, "--json")),
            "items": [json.loads(cli("show", batch, row["id"], "--json")) for row in rows],
        }
    (folder / "shown.json").write_text(json.dumps(shown))


def pack(folder):
    """Leaves out Redis's log and locks, which hold no data. The files keep their times."""
    shutil.rmtree(folder / "site")
    for path in (folder / "home/redis").iterdir():
        if path.name != "appendonlydir":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for path in filter(Path.is_file, folder.rglob("*")):
        refuse_local_names(path, path.read_bytes())
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name, filter=without_owner)


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def refuse_local_names(path, content):
    """Redis compresses values only in its base file, which stays empty in a home this small."""
    assert not path.name.endswith(".rdb") or len(content) < 128, f"{path} holds values"
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            content = b"\n".join(map(packed.read, packed.namelist()))
    host, user = re.escape(socket.gethostname()), re.escape(getpass.getuser())
    found = re.search(rf"/(work|tmp|root|{user})\b|\b{user} on |\b{host}\b".encode(), content)
    assert not found, f"{path} holds {content[max(0, found.start() - 30) : found.end() + 30]}"


def main(program, folder):
    folder.mkdir()
    try:
        write_sources(folder)
        with ScriptedModel(script) as model:
            build(program, folder, model)
        pack(folder)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
