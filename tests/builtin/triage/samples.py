"""The mails of samples.yaml, with the headers that servers would have added."""

from email.utils import parseaddr
from pathlib import Path

import yaml

from tests.builtin.triage.harness import make_mail

SAMPLES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
_TAKEN = "by mx.studio.example; Tue, 10 Mar 2026 09:00:05 +0100"


def delivered(sender, subject, body, more=None):
    headers = dict(more or {})
    route, domain = headers.pop("route", "plain"), parseaddr(sender)[1].partition("@")[2]
    server = {"gmail.com": "google.com"}.get(domain, domain)
    origin = {
        "plain": "out.carrier.example (out.carrier.example [198.51.100.7])",
        "signed": f"out.{server} (out.{server} [198.51.100.7])",
    }.get(route, "pc ([203.0.113.5])")
    headers["Received"] = f"from {origin} {_TAKEN}"
    if verdict := {"signed": "pass", "forged": "fail"}.get(route):
        headers["Authentication-Results"] = (
            f"mx.studio.example; spf={verdict}; dkim={verdict}; dmarc={verdict}"
        )
    if headers.pop("html", False):
        markup = "".join(f"<p>{line}</p>" for line in body.splitlines())
        return make_mail(markup, subject, sender, **headers).replace(b"text/plain", b"text/html")
    return make_mail(body, subject, sender, **headers)
