"""Builds the URLs of pages and of the JSON API."""

from urllib.parse import quote, urlencode


def page(*parts: object, **query: object) -> str:
    """Empty parameters are left out."""
    path = "/" + "/".join(quote(str(part), safe="", errors="replace") for part in parts)
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, doseq=True, errors='replace')}" if given else path


def batch(name: str, /, *parts: object, **query: object) -> str:
    return page("batches", name, *parts, **query)


def item(name: str, item_id: str, /, *parts: object, **query: object) -> str:
    return batch(name, "items", item_id, *parts, **query)


def api(name: str, /, *parts: object) -> str:
    return page("api", "batches", name, *parts)
