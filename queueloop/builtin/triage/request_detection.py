"""Finding the questions and requests in a mail, which decide whether it needs a reply."""

import re
from itertools import pairwise

from queueloop.builtin.triage import mail_text
from queueloop.builtin.triage.cues import cue, has_cue, starts_with_cue
from queueloop.core.mail import Mail

_QUESTION = re.compile(r"""[\w%€$£.…][ )"'”]{0,2}(?:[?؟]+!*\)?(?:\s|$)|？)|¿""")
_REPORTED = re.compile(r"""["“«][^"“”«»]{1,200}[?？]\s?["”»]""")
_UNMARKED_QUESTION = re.compile(
    r"(?:[^,]{0,80}, )?(?:(?:what|when|where|which|who|how|why)(?: \w+){0,2} )?"
    r"(?:do|does|did|is|are|can|could|should|would|will) (?:you|we|i|it|they|the|this|that)\b.*\w$",
    re.IGNORECASE,
)
# Matches a wish for something from the reader, but not "I would like to add" or "we need to".
_WISH = re.compile(
    r"\b(?:i|we)(?:['’]d| would| really| also| still| urgently)+ (?:like|love|welcome|appreciate|value|need)"
    r" (?!to\b)|\bi (?:need|require) (?!to\b)|\bhop(?:e|ing) (?:that )?(?:you|someone) (?:can|could|might) "
    r"|\b(?:can|could|would|will) (?:everyone|everybody|each of you|one of you|any of you|people|folks) ",
    re.IGNORECASE,
)


def find_requests(mail: Mail) -> list[str]:
    written = mail_text.sentences_of(mail_text.own_words(mail))
    # A reply inherits its subject, and with it a question that is not its own.
    subject = [] if mail_text.is_follow_up(mail) else [mail_text.bare_subject(mail)]
    waivers = [at for at, sentence in enumerate(written) if has_cue("no_reply_needed", sentence)]
    if waivers:  # "No action is needed on this. But could you..."
        return [later for later in written[waivers[-1] :] if has_cue("direct_request", later)]
    asked = [one for one, after in pairwise([*written, ""]) if _asks(one) and not _is_rhetorical(one, after)]
    return asked + [topic for topic in subject if _asks(topic)]


def _asks(sentence: str) -> bool:
    if has_cue("small_print", sentence):
        return False
    rest = _without_courtesies(_REPORTED.sub("", sentence))
    is_question = _QUESTION.search(rest) is not None
    if has_cue("offer", rest):
        return has_cue("direct_request", rest) or (is_question and not starts_with_cue("offer", rest))
    is_worded_so = has_cue("direct_request", rest) or has_cue("request", rest) or _WISH.search(rest)
    return bool(is_question or is_worded_so or _starts_as_request(rest))


def _without_courtesies(sentence: str) -> str:
    """The rest may still be a request: "Please find it attached, and confirm it"."""
    thanks = rf"{cue('thanks')}(?:(?! and | but | please )[^,;:?-])*"
    pleasantry = rf"{cue('pleasantry')}(?: \w+)?\s*(?:[?.!,]+|$)"
    wish = rf"^(?:i )?hope (?:you had|you are|you're|all is)[^,;]*|{cue('courtesy')}"
    return re.sub(f"{thanks}|{pleasantry}|{wish}", "", sentence, flags=re.IGNORECASE).strip()


def _starts_as_request(sentence: str) -> bool:
    """A question without a question mark, or an imperative without "please"."""
    lead = rf"(?:[^,]{{0,80}}, )?(?:{cue('softener')} )?"
    forms = [cue("request_opening"), rf"{cue('order')} {cue('object')}"]
    if not sentence.endswith("!"):
        forms.append(cue("question_opening"))
    opening = re.match(rf"{lead}(?:{'|'.join(forms)})", sentence, re.I)
    return bool(opening or _UNMARKED_QUESTION.match(sentence))


def _is_rhetorical(sentence: str, following: str) -> bool:
    if not sentence.endswith("?") or re.search(r"\byour?\b", sentence, re.IGNORECASE):
        return False
    is_stock_phrase = re.search(rf"{cue('rhetorical')}\?", sentence, re.I) is not None
    return is_stock_phrase or starts_with_cue("own_answer", following)
