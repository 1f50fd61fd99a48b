"""Telling the format of a bank statement from its text."""

import re
from typing import Literal

_HEAD = 20_000
_CAMT = re.compile(r"<(?:[\w.-]+:)?BkToCstmr(?:Stmt|AcctRpt|DbtCdtNtfctn)")
_OFX = re.compile(r"<\?OFX\s|<(?:\w+:)?OFX[\s>]", re.I)
_MT940_START = re.compile(r"(?:^|[\r\n]|\{4:|@@)[ \t]*:(?:20|25P?):")
_MT940_BODY = re.compile(r"(?:[\r\n]|@@)[ \t]*:(?:6[02][FM]?: ?[CD] ?\d{6}|61: ?\d{6}|34F:[A-Z]{3})", re.I)


def statement_format(text: str) -> Literal["camt", "ofx", "mt940"] | None:
    """None for anything else, a table included."""
    head = text[:_HEAD]
    is_markup = head.lstrip().startswith("<")
    if is_markup and _CAMT.search(head):
        return "camt"
    if re.search(r"^[ \t]*OFXHEADER ?:", head, re.M) or (is_markup and _OFX.search(head)):
        return "ofx"
    if _MT940_START.search(head) and _MT940_BODY.search(head):
        return "mt940"
    return None
