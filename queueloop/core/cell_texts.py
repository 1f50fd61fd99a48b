"""Times and bytes as the text that a row holds, and back. A time is a count of its unit, as in Arrow."""

import base64
import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_MICROSECOND = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=UTC)
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_PAST_MICROSECONDS = re.compile(r"(?<=\.\d{6})\d+")
_DURATIONS = TypeAdapter(timedelta)
_BASE64 = "base64:"
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def zone_named(name: str | None) -> tzinfo | None:
    """A zone that is not known here becomes UTC, which shows the same instant."""
    if not name:
        return None
    try:
        return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        return UTC


def timestamp_text(count: int, unit: str, zone: tzinfo | None) -> str:
    micro, nano = divmod(count * _NANOSECONDS[unit], 1000)
    moment = (_UTC_EPOCH if zone else _EPOCH) + micro * _MICROSECOND
    return _iso_text(moment.astimezone(zone) if zone else moment, nano)


def timestamp_count(text: str, unit: str, *, has_zone: bool) -> int:
    rest, nano = _split_nanoseconds(text)
    moment = datetime.fromisoformat(rest)
    if not _TIMESTAMP.match(text) or has_zone != (moment.tzinfo is not None):
        raise ValueError(text)
    return _count(moment - (_UTC_EPOCH if has_zone else _EPOCH), nano, unit)


def time_text(count: int, unit: str) -> str:
    micro, nano = divmod(count * _NANOSECONDS[unit], 1000)
    moment = _EPOCH + micro * _MICROSECOND
    if moment.date() != _EPOCH.date():
        raise ValueError(count)
    return _iso_text(moment.time(), nano)


def time_count(text: str, unit: str) -> int:
    return timestamp_count(f"{_EPOCH.date()}T{text}", unit, has_zone=False)


def duration_text(count: int, unit: str) -> str:
    """ISO 8601, such as P1DT2H."""
    nanoseconds = count * _NANOSECONDS[unit]
    if nanoseconds % 1000:
        seconds, fraction = divmod(abs(nanoseconds), 10**9)
        return f"{'-' * (count < 0)}PT{seconds}.{fraction:09}S"
    return str(_DURATIONS.dump_python(nanoseconds // 1000 * _MICROSECOND, mode="json"))


def duration_count(text: str, unit: str) -> int:
    if found := re.fullmatch(r"(-?)PT(\d+)\.(\d{9})S", text):
        return _count(timedelta(), int("".join(found.groups())), unit)
    if not text.startswith(("P", "-P")):
        raise ValueError(text)
    return _count(_DURATIONS.validate_python(text), 0, unit)


def binary_text(content: bytes) -> str:
    """Older writers store text as bytes, so what reads as text is given as text."""
    text = content.decode(errors="replace")
    if "\ufffd" in text or _CONTROL.search(text) or text.startswith(_BASE64):
        return _BASE64 + base64.b64encode(content).decode()
    return text


def binary_content(text: str) -> bytes:
    is_encoded = text.startswith(_BASE64)
    return base64.b64decode(text.removeprefix(_BASE64), validate=True) if is_encoded else text.encode()


def _iso_text(moment: datetime | time, nano: int) -> str:
    if not nano:
        return moment.isoformat()
    whole, _, rest = moment.isoformat(timespec="microseconds").partition(".")
    return f"{whole}.{rest[:6]}{nano:03}{rest[6:]}"


def _split_nanoseconds(text: str) -> tuple[str, int]:
    found = _PAST_MICROSECONDS.search(text)
    if found and len(found[0]) > 3:
        raise ValueError(text)
    return _PAST_MICROSECONDS.sub("", text), int(found[0].ljust(3, "0")) if found else 0


def _count(span: timedelta, nano: int, unit: str) -> int:
    count, rest = divmod(span // _MICROSECOND * 1000 + nano, _NANOSECONDS[unit])
    if rest:
        raise ValueError(f"finer than {unit}")
    return count
