"""A document's path within the filing folder, from a template and values that cannot be trusted."""

import datetime
import posixpath
import re
import string
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any

from queueloop.core.formatting import as_text
from queueloop.errors import UsageError

MAX_VALUE_BYTES = 80  # so that a long value leaves room for those after it
MAX_NAME_BYTES = 200  # file systems take 255, and a number and an extension may follow

_DATE_FORMAT = re.compile(r"(?=.*%)(?:[^%{}]|%[YymdbBGV])+")
_EXTENSION = re.compile(r"\.[A-Za-z0-9_]{1,12}\Z")
_FORBIDDEN = re.compile(r'[/\\:*?"<>|]')
_WINDOWS_DEVICE = re.compile(r"^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.I)

# While a path is built, a missing value is marked by its field's name between two NULs.
_MISSING = "\0([^\0]*)\0"
_MISSING_AND_PUNCTUATION = re.compile(
    rf"^(?:{_MISSING}[ ,._-]*)+|[ ,._#-]*(?:\({_MISSING}\)|\[{_MISSING}\]|{_MISSING})"
)


def check_template(template: str, fields: Collection[str]) -> None:
    def refuse(cause: str) -> UsageError:
        return UsageError(f"file_as: {template!r} {cause}.")

    try:
        pieces = list(string.Formatter().parse(template))
    except ValueError:
        raise refuse("has a brace that is not part of a {field}") from None
    for _, field, date_format, conversion in pieces:
        if field is not None and (field not in fields or conversion):
            raise refuse(f"may only hold the plain names of fields. They are: {', '.join(fields)}")
        if date_format and not _DATE_FORMAT.fullmatch(date_format):
            raise refuse(f"gives {field} a format that is not a date's. Use %Y, %y, %m, %d, %b, %B, %G or %V")
    outline = "".join(text + (date_format or "x" * bool(field)) for text, field, date_format, _ in pieces)
    if not all(part.strip(" .") for part in outline.split("/")):
        raise refuse("must be a path within the folder, such as '{category}/{vendor}'")
    if not outline.isprintable() or _FORBIDDEN.search(outline.replace("/", "")):
        raise refuse('holds a character that some file systems refuse. Leave out \\ : * ? " < > |')


def name_for(template: str, result: Mapping[str, Any], source: str) -> tuple[str, str]:
    """The path without its extension, and the extension of `source`."""
    own_name = posixpath.basename(source)
    extension = found[0] if (found := _EXTENSION.search(own_name)) else ""
    filled = "".join(
        text + ((_format_value(result.get(field), date_format) or f"\0{field}\0") if field else "")
        for text, field, date_format, _ in string.Formatter().parse(template)
    )
    *folders, file = filled.split("/")
    names = [_safe_name(folder) or _name_for_missing_value(folder) for folder in folders]
    names.append(_safe_name(file) or _safe_name(_cleaned(own_name.removesuffix(extension))) or "document")
    return "/".join(names), extension


def numbered(stem: str, extension: str, number: int) -> str:
    return f"{stem} ({number}){extension}" if number > 1 else stem + extension


def is_numbered(name: str, stem: str, extension: str) -> bool:
    return re.fullmatch(rf"{re.escape(stem)}( \([0-9]+\))?{re.escape(extension)}", name) is not None


def collision_key(name: str) -> str:
    """Equal for names that a file system may treat as one, by ignoring case or Unicode normalisation."""
    return unicodedata.normalize("NFD", name).casefold()


def _format_value(value: object, date_format: str | None) -> str:
    text = as_text(value)
    if date_format:
        try:
            return datetime.datetime.fromisoformat(text).strftime(date_format)
        except ValueError:
            pass
    text = _truncate(_cleaned(text), MAX_VALUE_BYTES)
    return text if text.strip(" .-") else ""


def _cleaned(text: str) -> str:
    shown = "".join(letter for letter in " ".join(text.split()) if letter.isprintable())
    return unicodedata.normalize("NFC", _FORBIDDEN.sub("-", shown.replace('"', "'")))


def _safe_name(part: str) -> str:
    # A dot in front hides a file, and Windows drops one at the end.
    name = " ".join(_MISSING_AND_PUNCTUATION.sub("", part).split()).lstrip(" .")
    return _WINDOWS_DEVICE.sub(r"\g<0>_", _truncate(name, MAX_NAME_BYTES).rstrip(" ."))


def _name_for_missing_value(part: str) -> str:
    missing = re.search(_MISSING, part)
    return _safe_name(_cleaned(f"no {missing[1].replace('_', ' ') if missing else 'name'}"))


def _truncate(text: str, max_bytes: int) -> str:
    return text.encode()[:max_bytes].decode(errors="ignore").strip()
