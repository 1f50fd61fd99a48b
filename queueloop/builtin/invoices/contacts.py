"""Web domains and phone numbers, by which a business is recognised."""

import regex

from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.lexicon import lexicon

_DOMAIN = regex.compile(
    r"(?:@|www\.|//|(?<![\w.@-])(?=[\w-]+\.(?:com|net|io|org|co\.[a-z]{2})\b(?!@)))"
    r"(?:[\w-]+\.)*?([\w-]{3,}\.(?:com?\.|org\.)?[a-z]{2,8})(?![\w.]*\w)"
)
_PHONE = regex.compile(r"(?<![\w.,-])\+?\(?\d[\d ()./-]{6,18}\d(?![\w,])")
_PHONE_FORM = regex.compile(r"\+|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}$|0\d{1,4}[ /-]\d{3,4} ?\d{3,4}$")


def find_domains(text: str) -> list[str]:
    """Without those of mail providers, social networks and billing services, which many businesses print."""
    domains = _DOMAIN.findall(text.lower())
    shared = {"shared_domain", "processor"}
    return [one for one in domains if not _is_wholly(one.partition(".")[0], shared)]


def _is_wholly(text: str, tags: set[str]) -> bool:
    return any(p.tags & tags and p.end - p.start == len(text) for p in lexicon("parties").find(text))


def find_phones(text: str) -> list[str]:
    """The last eight digits of each, which are the same with and without the country's code."""
    is_labelled = "contact" in lexicon("parties").tags(text)
    numbers = (one for one in _PHONE.findall(without_dates(text)) if is_labelled or _PHONE_FORM.match(one))
    digits = (regex.sub(r"\D", "", number) for number in numbers)
    return [number[-8:] for number in digits if 8 <= len(number) <= 15]


def has_phone(text: str) -> bool:
    return bool(find_phones(text))
