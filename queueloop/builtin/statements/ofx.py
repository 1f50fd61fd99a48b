"""OFX and QFX statements. One tokenizer reads the SGML of version 1 and the XML of version 2.

Banks mix the two and leave `&` unescaped, so an XML parser would refuse many files.
"""

import html
import re
from dataclasses import dataclass, field

from queueloop.builtin.statements.ofx_entries import Values, booked_entries
from queueloop.builtin.statements.periods import Period
from queueloop.builtin.statements.schema import StatementOptions
from queueloop.core.charsets import codec_of_label
from queueloop.errors import ItemError

_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)"
    r"|<(?P<end>/?)(?:\w+:)?(?P<tag>[A-Z][\w.]*+)(?:\s+xmlns[^<>]*+)?\s*+/?>|(?P<text><|[^<]+)",
    re.I | re.S,
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_STATEMENTS = ("STMTRS", "CCSTMTRS", "INVSTMTRS", "LOANSTMTRS")
_ENTRIES = ("STMTTRN", "LOANSTMTTRN")
_LISTS = ("BANKTRANLIST", "INVTRANLIST", "LOANTRANLIST")
_GROUPS = ("CURRENCY", "ORIGCURRENCY", "BANKACCTTO", "CCACCTTO", "STMTTRNP", "STATUS")
_CUT_OFF = "The OFX file is cut off, so transactions may be missing. Download it again."


@dataclass
class _Account:
    values: Values = field(default_factory=dict)
    entries: list[Values] = field(default_factory=list)


def ofx_codec(content: bytes) -> str | None:
    """The one that the header of version 1 declares."""
    declared = re.search(rb"OFXHEADER:.{0,200}?CHARSET: ?([\w-]+)", content[:1000], re.S)
    return codec_of_label(re.sub(r"^8859", "iso8859", declared[1].decode())) if declared else None


def read_ofx(text: str, file: str, options: StatementOptions) -> list[Period]:
    tags = _tags(text)
    ends = [tag for tag, _ in tags if tag.lstrip("/") in (*_LISTS, *_ENTRIES, "OFX")]
    if not ends or ends[-1] not in ("/OFX", *(f"/{name}" for name in _LISTS)):
        raise ItemError("unreadable", _CUT_OFF)
    accounts = _accounts(tags)
    refusal = _refusal(tags)
    if not accounts:
        cause = refusal or "The OFX file holds no statement."
        raise ItemError("unreadable", f"{cause} Download the account's transactions again.")
    warnings = [refusal] if refusal else []
    warnings += [_CUT_OFF] if ends[-1] != "/OFX" else []
    periods = []
    for account in accounts:
        periods.append(_period(account, file, options, warnings))
        warnings = []
    return periods


def _tags(text: str) -> list[tuple[str, str]]:
    """Each tag with the text after it. An end tag keeps its slash."""
    tags: list[tuple[str, list[str]]] = [("", [])]
    for token in _TOKEN.finditer(text):
        if token["tag"]:
            tags.append((token["end"] + token["tag"].upper(), []))
        elif token["text"]:
            tags[-1][1].append(_ENTITY.sub(lambda entity: html.unescape(entity[0]), token["text"]))
        elif token["data"]:
            tags[-1][1].append(token["data"])
    return [(tag, "".join(texts).strip()) for tag, texts in tags]


def _accounts(tags: list[tuple[str, str]]) -> list[_Account]:
    """Values are kept by name, since an empty value that is not closed looks like the start of a group."""
    accounts: list[_Account] = []
    target: Values = {}
    group = ""
    for tag, text in tags:
        if tag in _STATEMENTS or (not accounts and tag in (*_LISTS, *_ENTRIES)):
            accounts.append(_Account())
            target, group = accounts[-1].values, ""
        if tag in _ENTRIES:
            target, group = {}, ""
            accounts[-1].entries.append(target)
        elif tag[1:] in _ENTRIES and accounts:
            target, group = accounts[-1].values, ""
        elif tag in _GROUPS and not text:
            group = group or tag
        elif tag == f"/{group}":
            group = ""
        elif text and not tag.startswith("/"):
            in_group = group in ("STMTTRNP", "STATUS") or tag in ("CURRATE", "CURSYM", "BANKID", "ACCTID")
            key = f"{group}.{tag}" if group and in_group else tag
            if key == "TRNAMT" and accounts and (key in target or target is accounts[-1].values):
                raise ItemError("unreadable", f"The amount {text[:20]} is in no entry. Download it again.")
            target.setdefault(key, text)
    return accounts


def _refusal(tags: list[tuple[str, str]]) -> str:
    """What the bank answered, if it answered a request with an error."""
    for index, (tag, text) in enumerate(tags):
        if tag == "SEVERITY" and text.upper() == "ERROR":
            message = dict(tags[index : index + 3]).get("MESSAGE", "")[:200]
            return f"The bank sent an error in place of a statement{message and f' ({message})'}."
    return ""


def _period(account: _Account, file: str, options: StatementOptions, warnings: list[str]) -> Period:
    values = account.values
    currency = values.get("CURDEF", "").upper() or options.currency
    transactions, notes = booked_entries(account.entries, currency, options)
    if "DTTRADE" in values:
        notes.append("Trades in securities and their income are not read, only the cash entries.")
    name = " ".join(filter(None, (values.get("BANKID"), values.get("ACCTID")))) if "ACCTID" in values else ""
    return Period(file, name, currency, "", tuple(transactions), warnings=(*warnings, *notes))
