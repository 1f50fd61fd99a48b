"""A model's reply as typed calls, in whatever form it wrote them, as long as that has one meaning."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from queueloop.loop import confidence, loose_json, surroundings
from queueloop.loop.loose_json import BadReply, as_object, storable
from queueloop.loop.reply_text import Answer, Written, answer_in
from queueloop.loop.result_form import ARGUMENTS, CONFIDENCE, RESULT, TWO_MEANINGS, Submission
from queueloop.loop.toolset import SUBMIT, Action, Toolset
from queueloop.models.chat import Reply

MAX_CALLS = 64
_NAMES = ("tool", "name", "tool_name", "function", "action", "recipient_name")
_AROUND_CALLS = ("tool_calls", "tool_call", "function_call", "function", "tool_use", "tool_uses")
_SPELLING = re.compile(r"""\\+[nrt]|[\s\\"']""")  # what quoting or reformatting changes in JSON


class NoAnswer(BadReply):
    """Neither a call nor a result."""


@dataclass(frozen=True)
class _Call:
    name: str
    arguments: Any
    beside: Mapping[str, Any] | None = None  # what stood next to the name and the arguments
    is_bare: bool = False  # a result, with nothing to say that it is one


@dataclass(frozen=True)
class ReplyReader:
    toolset: Toolset
    asked_for: Literal["calls", "result"]
    sources: Sequence[str] = ()  # the item and the tools' outputs, which a model may quote
    proposed: Collection[str] = ()  # the fields of the proposal

    def read(self, reply: Reply) -> list[Action]:
        """Raises BadReply."""
        try:
            answer = answer_in(reply.text) if reply.text else Answer()
            prose = answer.prose
            if reply.calls:
                calls = [_Call(self._native_name(call.name), call.arguments) for call in reply.calls]
            else:
                calls = self._written_calls(answer, prose)
            if len(calls) > MAX_CALLS:
                raise BadReply(f"The reply makes {len(calls)} calls. Make at most {MAX_CALLS} in a step.")
            actions = [self._action(call, answer, prose) for call in calls]
            if reply.calls and answer.written and (answer.follows_reasoning or not prose):
                self._require_same_result(actions, answer)
        except RecursionError:
            raise BadReply("The reply is nested too deep.") from None
        return actions

    def _native_name(self, name: str) -> str:
        """Some gateways get structured output through a tool of their own."""
        return SUBMIT if name in ("json", "json_tool_call") and not self.toolset.has_own_tools else name

    def _written_calls(self, answer: Answer, prose: str) -> list[_Call]:
        if answer.broken:
            raise BadReply(f"The reply is not valid JSON: {answer.broken}")
        is_alone = len(answer.written) == 1 and not prose
        found = {
            at: calls for at, each in enumerate(answer.written) if (calls := self._calls(each, is_alone))
        }
        if found and not is_alone:
            if self._is_quoted(answer.written[max(found)]):  # the model may mean it, or only mention it
                raise BadReply("The reply's last JSON is copied from the input. Reply with your own alone.")
            found = {at: calls for at, calls in found.items() if not self._is_quoted(answer.written[at])}
        if found and answer.around:
            found = self._meant(answer, found)
        if not (calls := [call for some in found.values() for call in some]):
            raise NoAnswer
        bare = [call.arguments for call in calls if call.is_bare]
        if bare and not self._are_results(calls):
            raise BadReply("The reply holds both a call and a result. Give one of them alone.")
        if any(self.toolset.may_be_arguments(value, prose) for value in bare):
            raise BadReply(TWO_MEANINGS)
        return calls

    def _meant(self, answer: Answer, found: dict[int, list[_Call]]) -> dict[int, list[_Call]]:
        """Without the drafts before a final answer. Raises BadReply if the rest may only be mentioned."""
        final, last = surroundings.first_final(answer), max(found)
        is_clear = (
            final <= last
            and surroundings.is_last_word(answer, last)
            and all(_is_only_confidence(each.value) for each in answer.written[last + 1 :])
            and all(
                self._are_results(calls) or (at >= final and surroundings.stands_apart(answer, at))
                for at, calls in found.items()
            )
        )
        if not is_clear or self._is_disputed(found[last][-1], surroundings.text_after(answer, last)):
            raise BadReply("It is not clear that the JSON is your answer. Reply with one JSON object alone.")
        return {at: calls for at, calls in found.items() if at >= final}

    def _are_results(self, calls: Sequence[_Call]) -> bool:
        return all(self.toolset.name_of(call.name) == SUBMIT for call in calls)

    def _is_disputed(self, call: _Call, remark: str) -> bool:
        if not (remark.strip("`\n ") and self._are_results([call])):
            return False
        result, shape = self._action(call, Answer(), "").args.get(RESULT), self.toolset.result.shape
        return isinstance(result, dict) and surroundings.disagrees(
            remark, result, shape.fields, shape.choices
        )

    def _is_quoted(self, written: Written) -> bool:
        words = _SPELLING.sub("", written.source)
        return any(words in _SPELLING.sub("", source) for source in self.sources)

    def _require_same_result(self, actions: list[Action], answer: Answer) -> None:
        """A server may take a native call out of the reasoning, and leave the answer in the text."""
        written = [
            self._action(call, answer, "") for each in answer.written for call in self._calls(each, False)
        ]
        native, in_text = (
            [a.args.get(RESULT) for a in some if a.tool == SUBMIT] for some in (actions, written)
        )
        if native and any(result not in native for result in in_text):
            raise BadReply(TWO_MEANINGS)

    def _calls(self, written: Written, is_alone: bool) -> list[_Call]:
        if written.name:
            return [_Call(written.name, written.value)]
        return list(self._calls_in(written.value, is_alone))

    def _calls_in(self, value: Any, is_alone: bool) -> Iterator[_Call]:
        form = self.toolset.result
        if isinstance(value, list):
            for part in value:
                yield from self._calls_in(part, is_alone and len(value) == 1)
        elif not isinstance(value, dict):
            return
        elif call := self._as_call(value):
            yield call
        elif key := next((key for key in _AROUND_CALLS if value.get(key) and not form.is_field(key)), None):
            inner = [call for call in self._calls_in(value[key], False) if not call.is_bare]
            yield from inner or self._as_result(value, is_alone)
        else:
            yield from self._as_result(value, is_alone)

    def _as_result(self, value: dict[str, Any], is_alone: bool) -> Iterator[_Call]:
        given = self._unwrap(value, is_bare=True)
        if self._is_result(given) if is_alone else self.toolset.result.recognises(given.result):
            yield _Call(SUBMIT, value, is_bare=True)

    def _is_result(self, given: Submission) -> bool:
        """An object such as {"error": "No idea"} must not pass because every field is optional."""
        return given.is_marked or given.result == {} or self.toolset.result.recognises(given.result)

    def _as_call(self, value: dict[str, Any]) -> _Call | None:
        toolset, form = self.toolset, self.toolset.result
        key = next((key for key in _NAMES if isinstance(value.get(key), str)), None)
        if key is None:
            name = next(iter(value), "")
            is_keyed = len(value) == 1 and toolset.has(name) and isinstance(value[name], dict)
            return _Call(name, value[name]) if is_keyed and not form.is_field(name) else None
        name, is_known = value[key], toolset.has(value[key])
        under = next((each for each in ARGUMENTS if each in value), None)
        rest = {each: part for each, part in value.items() if each not in (key, under)}
        if under is None:
            is_named = key == "tool" and not form.recognises(rest)
            is_call = not form.is_field(key) and (is_known or (is_named and not form.shape.is_open))
            return _Call(name, rest) if is_call else None
        call = _Call(name, value[under], rest)
        if not is_known:
            return None if form.recognises(value) else call
        if not (form.is_field(key) and form.is_field(under) and form.has_only_fields(value)):
            return call
        return call if self._is_call_not_result(call, value) else None

    def _is_call_not_result(self, call: _Call, value: dict[str, Any]) -> bool:
        """For a job whose own fields are named like the parts of a call."""
        form, arguments = self.toolset.result, as_object(call.arguments)
        if arguments is None or (
            self.asked_for == "calls" and value.keys() - {"thought"} == {"tool", "args"}
        ):
            return arguments is not None
        action = self._action(call, Answer(), "")
        if self.toolset.validation_error(action):
            return False
        if action.tool == SUBMIT and not form.recognises(action.args[RESULT]):
            return False
        if form.could_be_result(value):
            raise BadReply(TWO_MEANINGS)
        return True

    def _action(self, call: _Call, answer: Answer, prose: str) -> Action:
        tool, beside = self.toolset.name_of(call.name), call.beside or {}
        arguments = _arguments(call)
        if tool == SUBMIT:
            given = self._unwrap(arguments, is_bare=call.is_bare)
            given.note(beside)
            action = self._submit(given, answer, is_bare=call.is_bare)
        else:
            action = self.toolset.read_call(tool, arguments)
        thought = str(beside.get("thought") or action.thought or prose)
        return Action(storable(tool), storable(action.args), storable(thought))

    def _unwrap(self, value: dict[str, Any], *, is_bare: bool) -> Submission:
        form = self.toolset.result
        as_result = None if self.asked_for == "calls" else not form.is_flat
        return form.unwrap(value, is_wrapped=as_result if is_bare else True)

    def _submit(self, given: Submission, answer: Answer, *, is_bare: bool) -> Action:
        form = self.toolset.result
        if not self._is_result(given) or not (is_bare or given.is_marked or given.result):
            return Action(SUBMIT, {}, given.remark)  # the model is then told that it lacks a result
        args = {RESULT: form.read(given.result, self.proposed)}
        if not (given.confidences or form.is_field(CONFIDENCE)):
            apart = [each.source for each in answer.written if _is_only_confidence(each.value)]
            given.confidences += confidence.in_prose(" ".join(answer.around + apart))
        if (lowest := confidence.lowest(given.confidences)) is not None:
            args[CONFIDENCE] = lowest
        return Action(SUBMIT, args, given.remark)


def _is_only_confidence(value: Any) -> bool:
    return isinstance(value, dict) and CONFIDENCE in value and len(value) <= 2


def _arguments(call: _Call) -> dict[str, Any]:
    arguments = call.arguments
    if isinstance(arguments, str):
        try:
            arguments = loose_json.loads(arguments.strip() or "{}")
        except ValueError as error:
            raise BadReply(f"The arguments of {call.name[:80]} are not valid JSON: {error}") from None
    if (found := {} if arguments is None else as_object(arguments)) is None:
        raise BadReply(f"The arguments of {call.name[:80]} must be a JSON object.")
    return found
