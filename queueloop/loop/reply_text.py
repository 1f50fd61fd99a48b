"""Finding a reply's answer in its text: the JSON and the written calls that follow its reasoning."""

import ast
import json
import re
from dataclasses import dataclass, field
from typing import Any

from queueloop.loop import loose_json
from queueloop.loop.loose_json import BadReply

_MAX_FALSE_STARTS = 200
_MAX_MENDED = 300_000  # characters in all: each false start may run to the end of the text
_REASONING = (
    r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning(?:_content)?|reflection|analysis|scratch_?pad"
    r"|inner_monologue|draft)"
)
_MARK = re.compile(
    rf"""(?P<json>(?:\[\s*)?\{{\s*(?:["'“}}]|//|/\*|\w+\s*:))
    |(?P<closes></\s*{_REASONING}\s*>|\[/{_REASONING}\]|◁/think▷|<\|(?:end_(?:of_)?|/){_REASONING}\|>|<channel\|>
        |(?P<to>\bto=[\w.-]+\s*)?<\|channel\|>\s*(?:final(?:<\|message\|>)?|commentary)
        |assistant(?:final|commentary))
    |(?P<opens><{_REASONING}(?:\s[^<>]{{0,200}}(?<!/))?>|\[(?:think(?:ing)?|reasoning)\]|◁think▷
        |<\|(?:begin_of_|start_)?{_REASONING}\|>|<\|channel\|?>\s*(?:analysis|thought)|\A(?-i:analysis(?=[A-Z])))
    |(?P<fence>```{_REASONING}[ ]*\n)
    |(?P<tagged><function=(?P<a>[^<>\s]+)>|<(?:\w+:)?invoke\s+name="(?P<b>[^"<>]+)">
        |<tool_call>\s*(?P<c>[\w.-]+)(?=\s*(?:<arg_key>|</tool_call>)))(?!\s*[{{`])""",
    re.IGNORECASE | re.VERBOSE,
)
_FAMILY = re.compile(r"channel|assistant|think|thought|reason|reflection|analysis|scratch|inner|draft")
_PARAMETER = re.compile(
    r"""\s*(?:<(?:\w+:)?parameter(?:=|\s+name=")([^"<>]+)"?[^<>]*>|<arg_key>([^<>]+)</arg_key>\s*<arg_value>)"""
    r"\n?(.*?)\n?</(?:(?:\w+:)?parameter|arg_value)>",
    re.DOTALL,
)
_CALL_END = re.compile(r"\s*(?:</(?:function|(?:\w+:)?invoke|tool_call)>|\Z)")
# What the chat templates of open models put before a call's arguments.
_NAME_BEFORE = re.compile(
    r"(?:(?:<function=|\[TOOL_CALLS\]|<tool_call>|\bto=|sep\W>|\bAction:(?=.*\sAction Input)|(?=functions\.))"
    r"\s*(?P<name>[\w.-]+)"
    r"(?:[\s>:(]|\d|json|```|\[ARGS\]|\[CALL_ID\]\w+|<\|\w+\|>|Action Input|commentary)*+"
    r"|\b(?P<called>[\w.-]+)\(\s*)\Z"
)
_MARKUP = re.compile(r"```\w*|</?\|?[\w:]+\|?>(?:assistant)?|\[TOOL_CALLS\]|\Ajson\b")
_FENCE_LINE = re.compile(r"^ *```(\w*) *$", re.MULTILINE)
_PATTERN = re.compile(r"\{[^{}]*(?:\.\.\.|…|:\s*<)[^{}]*\}")  # such as {"team": ...}
_PLACEHOLDER = re.compile(r"""\{\s*"[^"]*"\s*:\s*"(?:\.\.\.|…)"[^{}]*\}""")  # the same, as valid JSON
_PYTHON_CALLS = re.compile(
    r"(?:```(?:python|tool_code)?)?\s*(\[?[\w.]+\(\s*(?:\w+\s*=.*)?\)\]?)\s*(?:```)?", re.DOTALL
)


@dataclass(frozen=True)
class Written:
    """A JSON value in the text. With a `name` before it, it is that tool's arguments."""

    value: Any
    source: str
    name: str | None = None


@dataclass
class Answer:
    written: list[Written] = field(default_factory=list)
    around: list[str] = field(default_factory=list)  # the text between them
    broken: str | None = None  # why something that starts as JSON is not JSON
    follows_reasoning: bool = False

    @property
    def prose(self) -> str:
        parts = (_MARKUP.sub("", part).strip() for part in self.around)
        return " ".join(part for part in parts if any(map(str.isalnum, part)))


def answer_in(text: str) -> Answer:
    """Only what follows the last of the reasoning counts. A tag inside a JSON string is just text."""
    return _whole(text) or _scan(text)


def _whole(text: str) -> Answer | None:
    """For a text that is one value or call, and nothing else."""
    try:
        value = loose_json.loads(text)
    except ValueError:
        return _python_calls(text)
    return answer_in(value) if isinstance(value, str) else Answer([Written(value, text)])


def _scan(text: str) -> Answer:
    answer, reasoning = Answer(), None  # the family of the tag that is open
    position = begins = taken = false_starts = 0
    while mark := _MARK.search(text, position):
        position = mark.end()
        if mark["json"] and _PLACEHOLDER.match(text, mark.start()):
            continue
        if mark["json"] or (mark["tagged"] and not reasoning):
            mends = false_starts * len(text) < _MAX_MENDED
            try:
                written, start, position = (
                    _json(text, mark, taken, mends) if mark["json"] else _tagged(text, mark)
                )
            except ValueError as error:
                position, false_starts = mark.start() + 1, false_starts + 1
                if false_starts > _MAX_FALSE_STARTS:
                    raise BadReply(f"The reply is not valid JSON: {error}") from None
                if not _PATTERN.match(text, mark.start()):
                    answer.broken = answer.broken or str(error)
                continue
            answer.around.append(text[taken:start])
            answer.written.append(written)
            taken = position
        elif mark["opens"]:
            reasoning = reasoning or _family(mark[0])
        elif mark["fence"] and not reasoning:
            position = begins = taken = _end_of_fence(text, position)
            answer = Answer(follows_reasoning=True)
        elif mark["closes"] and reasoning in (None, "channel" if mark["to"] else _family(mark[0])):
            answer, reasoning = Answer(follows_reasoning=True), None
            begins = taken = mark.start() if mark["to"] else position
    if reasoning:
        return Answer(follows_reasoning=True)
    answer.around.append(text[taken:])
    return (_whole(text[begins:]) if begins else None) or answer


def _end_of_fence(text: str, position: int) -> int:
    depth = 1
    for fence in _FENCE_LINE.finditer(text, position):
        if not (depth := depth + (1 if fence[1] else -1)):
            return fence.end()
    return len(text)


def _family(tag: str) -> str:
    """A block ends at a closing tag of its own family, so that one inside it does not end it."""
    name = _FAMILY.findall(tag.casefold())[:1]
    return "channel" if name == ["assistant"] or tag == "analysis" else "".join(name) or "other"


def _json(text: str, mark: re.Match[str], taken: int, mends: bool) -> tuple[Written, int, int]:
    value, end = loose_json.value_at(text, mark.start(), mends=mends)
    named = _NAME_BEFORE.search(text, max(taken, mark.start() - 200), mark.start())
    start = named.start() if named else mark.start()
    return Written(value, text[start:end], named and (named["name"] or named["called"])), start, end


def _tagged(text: str, mark: re.Match[str]) -> tuple[Written, int, int]:
    """A call with a tag for each argument. The values are text until a schema says otherwise."""
    arguments: dict[str, str] = {}
    position = mark.end()
    while parameter := _PARAMETER.match(text, position):
        name, position = (parameter[1] or parameter[2]).strip(), parameter.end()
        if arguments.setdefault(name, parameter[3]) != parameter[3]:
            raise ValueError(f"{name[:80]!r} has two values")
    if not (end := _CALL_END.match(text, position)):
        raise ValueError("a call's tags do not close")
    written = Written(arguments, text[mark.start() : end.end()], mark["a"] or mark["b"] or mark["c"])
    return written, mark.start(), end.end()


def _python_calls(text: str) -> Answer | None:
    """For an answer that is nothing but `[lookup(id=3)]`, as Llama writes it."""
    if not (found := _PYTHON_CALLS.fullmatch(text.strip())):
        return None
    try:
        body = ast.parse(found[1], mode="eval").body
        calls = body.elts if isinstance(body, ast.List) else [body]
        return Answer([_python_call(call, found[1]) for call in calls])
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None


def _python_call(call: ast.expr, source: str) -> Written:
    if not isinstance(call, ast.Call) or call.args:
        raise ValueError("not a call with named arguments")
    pairs = (
        f"{json.dumps(each.arg or '')}: {ast.get_source_segment(source, each.value)}"
        for each in call.keywords
    )
    return Written(loose_json.loads(f"{{{', '.join(pairs)}}}"), ast.unparse(call), ast.unparse(call.func))
