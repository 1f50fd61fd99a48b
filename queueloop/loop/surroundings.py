"""Telling from the text around some JSON whether the model gives it as its answer, or only mentions it.

It is the answer if the reply ends with it, or if it stands apart and all that follows is a remark. The
English words here only add to that test of layout, which holds in any language.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from queueloop.loop.reply_text import Answer
from queueloop.loop.shapes import folded

_FINAL = re.compile(
    r"(?<!end )\bfinal[ _](?:answer|response|result|output)[ *]*(?:[:\]>\n]|is\b)|^[ *#]*final[ *]*:"
    r"|here(?: is|'s) my (?:response|answer):|done thinking|<answer>|<unused95>|<\|inner_suffix\|>|</details>"
    r"|&lt;/think\w*&gt;",
    re.IGNORECASE | re.MULTILINE,
)
_TAG = (
    r"(?:<|&lt;)[/|｜]*[^\W\d][\w:▁|｜-]*(?:\s\w+=[^<>]{0,200})?(?:>|&gt;)(?:assistant)?"
    r"|\[/?[A-Z][A-Z_ ]{3,40}\]"
)
_MARKUP = re.compile(rf"```\w*|{_TAG}|\Ajson\b|\\boxed")
_HARMLESS_TAG = re.compile(
    r"</(?:answer|json|result|output|response|tool_call|function)>|</?(?:confidence|explanation|note|br)>"
)
_WORD = re.compile(r"[^\W_]")
_OPEN_SENTENCE = re.compile(r"""(?:[^\W_]|,)[ \t`*"'(]*\Z""")
_ANNOUNCED = re.compile(r"\b(?:answer|result|json|output) is[ `*]*\Z", re.IGNORECASE)
_NEXT_WORD = re.compile(r"""[ \t`*"')\]}]*(?:[,;，、]|(?!because|since)(\w))""")
_SECOND_THOUGHT = re.compile(
    r"(?:^|[.!?])[ *#(-]*(?:(?:but |oh,? )?(?:wait|actually)\b|correct(?:ion|ed)|no[,.!]|hmm|oops|on second"
    r"|scratch that|(?:answer|response)[ *]*(?::|$))"
    r"|\b(?:that|this)(?: is|'s| was) (?:wrong|incorrect|not right)",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_CHOSEN = re.compile(r"\b(?:any|not|than)(?: an?| the)? \W?\Z")  # "any other questions", "not tech"


def first_final(answer: Answer) -> int:
    """Which of the written values is the first after a mark such as "Final answer:". 0 if none is."""
    return next((at for at, gap in enumerate(answer.around[:-1]) if _FINAL.search(gap)), 0)


def stands_apart(answer: Answer, at: int) -> bool:
    """Whether a written value is no part of a sentence."""
    before, after = _MARKUP.sub("\n", answer.around[at])[-200:], _MARKUP.sub("", answer.around[at + 1])
    is_tagged = answer.written[at].source.startswith(("<", "[TOOL_CALLS]"))
    if (
        _WORD.search(before)
        and _OPEN_SENTENCE.search(before)
        and not (is_tagged or _ANNOUNCED.search(before))
    ):
        return False
    following = _WORD.search(after) and _NEXT_WORD.match(after)
    return not following or (following[1] or "").isupper()


def is_last_word(answer: Answer, at: int) -> bool:
    """Whether a written value ends the reply, or stands apart with no sign of another answer after it."""
    if not answer.around:
        return True
    tail = text_after(answer, at)
    # A fence that closes without having opened is the end of the reasoning's own.
    may_close = not answer.follows_reasoning or "```" in answer.around[at] + answer.written[at].source
    if tail.count("```") > may_close or _FINAL.search(tail):
        return False
    if not _MARKUP.sub("", tail).strip(" \t\r\n`*$)]}"):
        return True
    rest = _HARMLESS_TAG.sub("", tail)
    mark = re.search(_TAG, rest)
    if mark and _WORD.search(_MARKUP.sub("", rest[mark.end() :])):
        return False
    return stands_apart(answer, at) and not _SECOND_THOUGHT.search(_MARKUP.sub("", tail))


def text_after(answer: Answer, at: int) -> str:
    return "\n".join(answer.around[at + 1 :])


def disagrees(remark: str, result: Mapping[str, Any], fields: Iterable[str], choices: Iterable[str]) -> bool:
    """Whether a remark names a choice that the result does not hold, or gives a field another value."""
    remark, held = remark.casefold(), set(_values_in(result))
    for choice in set(map(folded, choices)) - held - {""}:
        for found in re.finditer(rf"(?<![a-z0-9]){re.escape(choice)}(?![a-z0-9])", remark):
            if not _NOT_CHOSEN.search(remark, max(0, found.start() - 12), found.start()):
                return True
    for name in fields:
        given, own = re.escape(folded(name)), tuple(_values_in(result.get(name)))
        # "Note: ..." is how a remark opens, whatever the job's fields are called.
        sign = r"""["']\s*:|\s*=""" if name not in result else r"""["'*`]*\s*[:=]"""
        for found in re.finditer(rf"""\b{given}(?:{sign})[\s"'*`\[]*""", remark):
            if not remark.startswith(own, found.end()):
                return True
    return False


def _values_in(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping | list):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _values_in(part)
    else:
        yield "null" if value is None else folded(str(value))
