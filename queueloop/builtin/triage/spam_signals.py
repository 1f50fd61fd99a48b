"""Spam signals in a mail's headers, links and text. Their weights are in config/triage/spam.yaml."""

import datetime
import re
from email.utils import parseaddr, parsedate_to_datetime

import regex

from queueloop.builtin.triage.cues import find_phrases, has_cue, load_config, split_phrases
from queueloop.builtin.triage.mail_text import MAX_TEXT_LENGTH, links_in
from queueloop.builtin.triage.sender_type import authentication, domain_of, is_forged, list_name
from queueloop.core.mail import Mail

_MAX_HEADER_LENGTH = 1000
# These vouch for the sender's domain, so they are ignored for free mail and for an impersonated name.
_DOMAIN_TRUST_SIGNALS = ("authenticated", "own_servers", "own_links")
_FILTER_VERDICTS = {
    "x-spam-flag": r"^\s*(?:yes|true)",
    "x-spam-status": r"^\s*yes",
    "x-spam": r"^\s*(?:yes|true|high|spam)",
    "x-rspamd-action": r"reject|add header|rewrite subject",
    "x-ms-exchange-organization-scl": r"^\s*[5-9]",
    "x-forefront-antispam-report": r"\bSCL:[5-9]",
    "subject": r"^\W{1,6}spam[\]*}]",
}
_HOST = re.compile(r"(?:https?://|(?=www\.))([^/?#\s]+)", re.IGNORECASE)
_HIDDEN_HOST = re.compile(r"^[\d.]+(?::\d+)?$|[@%]|xn--")
_CODED_SUBJECT = re.compile(r"\S\s{5,}\S{3,}\s*$|^\W*(?:adv\b\W|未承諾広告|[广廣]告|광고)", re.IGNORECASE)
_DISGUISED = regex.compile(
    r"\p{Latin}\p{Cyrillic}+\p{Latin}|[\U0001d400-\U0001d7ff]{4}|\b(?:\p{L}[.*_-]){5}|\b[A-Z][a-z]*[01][a-z]{4}"
)
# A public address that has no name: from host ([203.0.113.5]), or (unknown [203.0.113.5]).
_NAMELESS_SERVER = re.compile(r"^from \S+ \((?:unknown )?\[(?!(?:10|127|172|192\.168)\.)\d|may be forged")
_LARGE_SUM = re.compile(r"[$£€] ?\d{1,3}(?:,\d00\b|(?:\.\d+)? ?(?:m|million)\b)|\d[.,]\d00[.,]000\b", re.I)
_FREE_CALL = re.compile(r"\bcall\b[^.]{0,40}\b8(?:00|88|77|66|55|44|33)\W{1,2}\d{3}\W\d{4}", re.IGNORECASE)
_REMOVAL = re.compile(r"(?:subject=|mailto:|/)(?:remove|rmv|takemeoff)", re.IGNORECASE)
_EXECUTABLE = re.compile(r"\.(?:exe|scr|pif|bat|cmd|vbs|lnk|hta|iso|pdf\.html?)$", re.IGNORECASE)


def spam_signals(mail: Mail) -> list[str]:
    tests = _sender_signals(mail) | _route_signals(mail) | _mailer_signals(mail)
    tests |= _content_signals(mail) | _link_signals(mail)
    if _is_freemail(mail.sender) or tests["borrowed_name"]:
        tests |= dict.fromkeys(_DOMAIN_TRUST_SIGNALS)
    return [signal for signal, shown in tests.items() if shown]


def _sender_signals(mail: Mail) -> dict[str, object]:
    sender, name = mail.sender[:_MAX_HEADER_LENGTH].lower(), mail.sender_name[:_MAX_HEADER_LENGTH]
    owner, reply_to = _domain_name(sender), parseaddr(_header(mail, "reply-to"))[1].lower()
    claimed = {brand.replace(" ", "") for brand in find_phrases(load_config("spam")["imitated"], name)}
    claimed |= {_domain_name(address) for address in re.findall(r"@[\w-]+\.[\w.-]+", name)}
    listed = list_name(mail)
    return {
        "borrowed_name": not listed and claimed and not any(owner.startswith(one) for one in claimed),
        "diverted_replies": not listed and reply_to != sender and _is_freemail(reply_to),
        "nameless_sender": mail.header("received") and not name,
        "poses_as_you": mail.header("received") and sender in map(str.lower, mail.recipients) and not listed,
        "made_up_sender": not sender or re.search(r"\d{4}.*@|[a-z]\d+[a-z]+\d.*@", sender),
        "free_mailbox_in_bulk": _is_freemail(sender)
        and not listed
        and has_cue("bulk", mail.own_text[-MAX_TEXT_LENGTH:]),
    }


def _route_signals(mail: Mail) -> dict[str, object]:
    received = [value[:_MAX_HEADER_LENGTH].lower() for name, value in mail.headers if name == "received"]
    owner, made_by = _domain_name(mail.sender), _domain_name(mail.message_id or "")
    provider = load_config("spam")["providers"].get(owner)
    # Use the name in brackets, which the next server looked up. The sending server can fake its own.
    hosts = (host for line in received for host in re.findall(r"[(@]([\w.-]+\.[a-z]+)\.? ?\[", line))
    relays = set(map(_domain_name, hosts))
    to = _header(mail, "to").lower()
    everyone = (*mail.recipients, *mail.copied)
    return {
        "filter_says_spam": any(
            re.search(verdict, _header(mail, name), re.IGNORECASE)
            for name, verdict in _FILTER_VERDICTS.items()
        ),
        "authentication_failed": is_forged(mail) and not list_name(mail),
        "spf_failed": authentication(mail, "spf") in ("fail", "softfail"),
        "authenticated": authentication(mail, "dmarc") == "pass",
        "easy_to_leave": mail.header("list-unsubscribe-post") and authentication(mail, "dkim") == "pass",
        "forged_provider": provider and relays and not _passed_through(provider, received, relays),
        "own_servers": owner in relays,
        "odd_message_id": received and (not made_by or _was_added_on_the_way(mail, received)),
        "nameless_server": any(map(_NAMELESS_SERVER.search, received)) and owner not in relays,
        "odd_date": received and _is_misdated(mail, received[-1]),
        "hidden_recipients": received and (not everyone or "undisclosed" in to or _is_harvested(everyone)),
        "claims_priority": _header(mail, "x-priority").startswith("1"),
        "in_thread": mail.references,
        "from_list": list_name(mail),
    }


def _mailer_signals(mail: Mail) -> dict[str, object]:
    """What mailing tools get wrong when they imitate a mail program."""
    media_type = _header(mail, "content-type").lower()
    return {
        "forged_mailer": mail.header("x-msmail-priority") and not mail.header("x-mimeole"),
        "needless_encoding": "base64" in _header(mail, "content-transfer-encoding").lower()
        and media_type.startswith("text/")
        and "utf-8" not in media_type
        and mail.text.isascii(),
        "html_only": mail.is_html_only,
    }


def _link_signals(mail: Mail) -> dict[str, object]:
    links = [link[:_MAX_HEADER_LENGTH].lower() for link in (*mail.links, *links_in(mail.own_text))]
    hosts = [host[1] for link in links if (host := _HOST.match(link))]
    own = [host for host in hosts if _domain_name(host) == _domain_name(mail.sender)]
    throwaway = tuple(f".{name}" for name in split_phrases(load_config("spam")["throwaway_hosts"]))
    is_alone = not (mail.references or mail.attachments)
    return {
        "odd_links": any(map(_HIDDEN_HOST.search, hosts)),
        "throwaway_links": any(f".{host}".endswith(throwaway) for host in hosts),
        "removal_link": any(map(_REMOVAL.search, (*links, mail.own_text[-2000:]))),
        "prefilled_link": any(f"#{to.lower()}" in link for to in mail.recipients[:20] for link in links),
        "only_a_link": hosts and is_alone and mail.is_html_only and len(mail.text.strip()) < 80,
        "own_links": len(own) > max(2, len(hosts) / 2),
    }


def _content_signals(mail: Mail) -> dict[str, object]:
    subject, text = _header(mail, "subject") or mail.subject[:_MAX_HEADER_LENGTH], mail.text[:MAX_TEXT_LENGTH]
    is_news = list_name(mail) or re.search("newsletter|subscription", text, re.IGNORECASE)
    quotes = len(re.findall(r"^ ?>", text, re.MULTILINE)) > 1 or len(mail.own_text) < len(mail.text) - 80
    return {
        "quotes": quotes,
        "false_reply": subject.lower().startswith("re:") and not (mail.references or quotes),
        "coded_subject": _CODED_SUBJECT.search(subject),
        "loud_subject": _uppercase_share(subject) > 0.7 or re.search(r"!.*!|\$\$|FREE|[$£€]\d.*!", subject),
        "loud_text": _uppercase_share(text) > 0.25 or text.count("!") > max(4, len(text) / 250),
        "calls_you_by_address": any(
            subject.lower().startswith(f"{to.lower().partition('@')[0]},") or to.lower() in subject.lower()
            for to in mail.recipients
        ),
        "large_sums": _LARGE_SUM.search(f"{subject} {text[:2000]}") and not (mail.attachments or is_news),
        "free_call": _FREE_CALL.search(text),
        "disguised_words": _DISGUISED.search(f"{subject} {mail.sender_name[:_MAX_HEADER_LENGTH]}"),
        "risky_attachment": any(_EXECUTABLE.search(attached.name) for attached in mail.attachments),
        "signed": "BEGIN PGP SIGN" in text or "multipart/signed" in _header(mail, "content-type"),
    }


def _header(mail: Mail, name: str) -> str:
    return (mail.header(name) or "")[:_MAX_HEADER_LENGTH]


def _is_freemail(address: str) -> bool:
    return _domain_name(address) in split_phrases(load_config("spam")["free_mailboxes"])


def _domain_name(address: str) -> str:
    """The "example" of news.example.com and of anna@example.co.uk."""
    labels = domain_of(address).split(".")[:-1] or [domain_of(address)]
    is_suffix = len(labels) > 1 and labels[-1] in ("co", "com", "org", "net", "ac", "gov", "edu", "ne", "or")
    return labels[-2] if is_suffix else labels[-1]


def _passed_through(provider: str, received: list[str], relays: set[str]) -> bool:
    named = any(re.search(rf"\bby \S*(?:{provider})\.", line) for line in received)
    return named or any(re.fullmatch(provider, relay) for relay in relays)


def _was_added_on_the_way(mail: Mail, received: list[str]) -> bool:
    """A server that is handed a mail without a Message-ID makes one from its own queue number."""
    number, _, host = (mail.message_id or "").strip("<>").lower().partition("@")
    queued = number.rpartition(".")[2]
    by_relay = any(f"by {host}" in line and f"id {queued}" in line and "[" in line for line in received)
    return by_relay and _domain_name(host) != _domain_name(mail.sender) and "localhost" not in received[-1]


def _is_misdated(mail: Mail, first_hop: str) -> bool:
    try:
        sent = datetime.datetime.fromisoformat(mail.date or "")
    except ValueError:
        return True
    offset = sent.utcoffset() or datetime.timedelta()
    if not -12 <= offset / datetime.timedelta(hours=1) <= 14:
        return True
    try:
        taken = parsedate_to_datetime(first_hop.rpartition(";")[2])
        return not -4 < (taken - sent) / datetime.timedelta(hours=1) < 72
    except (ValueError, TypeError, OverflowError):
        return False


def _is_harvested(addresses: tuple[str, ...]) -> bool:
    """Recipients taken from a sorted list of harvested addresses share their first letters."""
    return len(addresses) > 4 and len({address[:1].lower() for address in addresses}) <= len(addresses) / 3


def _uppercase_share(text: str) -> float:
    letters = [letter for letter in text if letter.isalpha()]
    return sum(map(str.isupper, letters)) / len(letters) if len(letters) > 12 else 0
