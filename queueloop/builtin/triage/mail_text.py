"""The text that the sender wrote: its sentences, an excerpt and a one-line summary."""

import functools
import re

from queueloop.builtin.triage.cues import has_cue, is_cue, starts_with_cue
from queueloop.core.mail import Mail
from queueloop.documents.mail.quotes import text_above_forward

MAX_TEXT_LENGTH = 20_000  # characters
_MAX_EXCERPT_LENGTH = 600
_WRAP_LENGTH = 55  # a line this long was probably broken by the mail program

_LINK = re.compile(r"(?:https?://|www\.)[^\s<>\"]+", re.IGNORECASE)
_SIGNATURE = re.compile(r"^(?:-- ?|_{20,})$", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\d\.)(?<!\b[A-Z][a-z]\.)\s+|(?<=\d\.)\s+(?=[A-Z][a-z]* [a-z])")
_QUOTED = re.compile(r"[A-Za-z]{0,12}>")  # some programs put the writer's initials first
_FORWARD_HEADER = re.compile(r"-{3,}[^-]+-{3,}$|(?:From|To|Cc|Date|Sent|Attachments): ")
_POSTSCRIPT = re.compile(r"p\.? ?s\b", re.IGNORECASE)
_SUBJECT_TAGS = re.compile(r"^(?:\s*(?:(?:re|fwd?|aw|wg|sv)\s*:|\[[^\]]{1,40}\]))+", re.IGNORECASE)


def links_in(text: str) -> list[str]:
    return _LINK.findall(text[:MAX_TEXT_LENGTH])


def one_line(text: str, max_length: int = 200) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 5 * max_length]).split())
    return line if len(line) <= max_length else line[: max_length - 1].rsplit(" ", 1)[0] + "…"


def bare_subject(mail: Mail) -> str:
    return one_line(_SUBJECT_TAGS.sub("", mail.subject[:1000]))


def is_follow_up(mail: Mail) -> bool:
    return bool(mail.references or _SUBJECT_TAGS.match(mail.subject[:1000]))


@functools.lru_cache(maxsize=1)
def own_words(mail: Mail) -> str:
    """Without what is forwarded, unless that is all there is."""
    return text_above_forward(mail.own_text) or mail.own_text


def sentences(mail: Mail) -> list[str]:
    return sentences_of(mail.own_text, is_signed=own_words(mail) == mail.own_text)


@functools.lru_cache(maxsize=2)
def sentences_of(text: str, is_signed: bool = True) -> list[str]:
    """Without links, quoted lines and the signature."""
    text = _LINK.sub("", text[:MAX_TEXT_LENGTH])
    body = next((part for part in _SIGNATURE.split(text) if part.strip()), "")
    lines = [line.strip() for line in body.strip().splitlines()]
    passages: list[str] = []
    runs_on = False
    for line in _above_sign_off(lines) if is_signed else lines:
        if line and not _QUOTED.match(line):
            if passages and (runs_on or (line[0].islower() and not _is_greeting(passages[-1]))):
                passages[-1] += f" {line}"
            else:
                passages.append(line)
        runs_on = len(line) >= _WRAP_LENGTH
    parts = (part for passage in passages for part in _SENTENCE_END.split(" ".join(passage.split())))
    return [part for part in parts if any(map(str.isalpha, part))]


def _above_sign_off(lines: list[str]) -> list[str]:
    """The lines before the sign-off, plus any postscript."""
    ends = (at for at, line in enumerate(lines) if at and is_cue("sign_off", line[:40].rstrip(",.!")))
    end = next(ends, len(lines))
    postscript = next((at for at in range(end, len(lines)) if _POSTSCRIPT.match(lines[at])), len(lines))
    return lines[:end] + lines[postscript:]


@functools.lru_cache(maxsize=1)
def excerpt(mail: Mail) -> str:
    """The subject and opening sentences, for embedding and cue matching."""
    return " ".join([f"{bare_subject(mail)}.", *_content_sentences(mail)])[:_MAX_EXCERPT_LENGTH]


def summary(mail: Mail, asked: list[str]) -> str:
    telling = (sentence for sentence in (*asked, *_content_sentences(mail)) if len(sentence.split()) > 3)
    return one_line(next(telling, bare_subject(mail)))


def _content_sentences(mail: Mail) -> list[str]:
    said = (part for part in sentences(mail) if not _FORWARD_HEADER.match(part))
    return [part for part in said if not (_is_greeting(part) or has_cue("small_talk", part))]


def _is_greeting(sentence: str) -> bool:
    return len(sentence) < 40 and starts_with_cue("greeting", sentence)
