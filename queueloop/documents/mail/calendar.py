"""The events of an iCalendar part as a few lines of text."""

import re

_PROPERTY = re.compile(r'^([A-Za-z-]++)((?:"[^"\n]*"|[^":\n])*+):(.*)', re.M)
_DATE_TIME = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\d(Z?))?")
_METHODS = {
    "REQUEST": "Invitation",
    "CANCEL": "Cancelled event",
    "REPLY": "Answer to the invitation",
    "COUNTER": "New time proposed for",
}
_LABELS = {"DTSTART": "Starts", "DTEND": "Ends", "RRULE": "Repeats", "LOCATION": "Where"}
MAX_EVENTS = 20


def describe_events(calendar: str) -> list[str]:
    method = ""
    open_components: list[str] = []
    events: list[dict[str, str]] = []
    for name, options, value in _PROPERTY.findall(calendar):
        name, value = name.upper(), value.strip()
        if name == "BEGIN":
            open_components.append(value.upper())
            if open_components[-1] == "VEVENT":
                events.append({})
        elif name == "END":
            del open_components[-1:]
        elif name == "METHOD":
            method = value.upper()
        elif open_components[-1:] == ["VEVENT"]:
            events[-1][name] = _format_time(value, options) if name.startswith("DT") else _unescape(value)
    return [_describe(event, _METHODS.get(method, "Event")) for event in events[:MAX_EVENTS]]


def _describe(event: dict[str, str], title: str) -> str:
    details = (f"{label}: {event[name]}" for name, label in _LABELS.items() if event.get(name))
    return "\n".join([f"{title}: {event.get('SUMMARY', '')}".strip(), *details])


def _format_time(value: str, options: str) -> str:
    if not (found := _DATE_TIME.fullmatch(value)):
        return value
    year, month, day, hour, minute, utc = found.groups()
    if not hour:
        return f"{year}-{month}-{day}"
    zone = re.search(r'TZID=("[^"]*"|[^;]*)', options)
    name = "UTC" if utc else zone[1].strip('"') if zone else ""
    return f"{year}-{month}-{day} {hour}:{minute} {name}".strip()


def _unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "nN" else found[1], value)
