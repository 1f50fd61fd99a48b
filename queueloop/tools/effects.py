"""Calling a tool with side effects: verifying the effect, and never repeating it blindly."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from queueloop.tools.outputs import Output, brief_output
from queueloop.tools.tool import NoAnswer

_UNKNOWN = "Its effect may or may not have happened; do not repeat it without checking."
_VERIFIED = "Its effect was verified, so it is done."
_INTERRUPTED = "An earlier try of this call was interrupted."


@dataclass(frozen=True)
class SideEffectCall:
    call: Callable[[], Awaitable[Output]]  # may raise NoAnswer
    # Returns None if the effect is absent, and a failed output if it cannot tell.
    verify: Callable[[], Awaitable[Output | None]] | None
    idempotent: bool
    shown_bytes: int

    async def run(self, interrupted: bool) -> Output:
        if interrupted and (resolved := await self._resolve_interrupted_call()):
            return resolved
        try:
            output = await self.call()
        except NoAnswer as error:
            if self.verify is None:
                return self._message(f"{error} {_UNKNOWN}", failed=True)
            output = self._message(str(error), failed=True)
        return self._combine_with_verification(output, await self.verify()) if self.verify else output

    async def _resolve_interrupted_call(self) -> Output | None:
        """None when the call can safely be made again."""
        detail = ""
        if self.verify:
            evidence = await self.verify()
            if evidence is None:
                return None
            if not evidence.failed:
                return self._quote(f"{_INTERRUPTED} {_VERIFIED}", evidence)
            detail = f"Verifying failed: {evidence.head}"
        return None if self.idempotent else self._message(f"{_INTERRUPTED} {_UNKNOWN} {detail}", failed=True)

    def _combine_with_verification(self, output: Output, evidence: Output | None) -> Output:
        prefix = "The call failed:" if output.failed else "The call returned:"
        if evidence is None:
            return self._quote(
                f"The effect did not happen: verifying found no trace. {prefix}", output, failed=True
            )
        if evidence.failed:
            return self._quote(f"{_UNKNOWN} Verifying failed: {evidence.head}\n{prefix}", output, failed=True)
        if output.failed:
            return self._quote(f"{prefix} {output.head}\n{_VERIFIED}", evidence)
        return output

    def _quote(self, verdict: str, source: Output, *, failed: bool = False) -> Output:
        output = self._message(f"{verdict} {source.head}", failed=failed)
        unquoted = source.size - len(source.head.encode()) + source.dropped
        return replace(output, dropped=output.dropped + unquoted, cut_off=source.cut_off)

    def _message(self, text: str, *, failed: bool = False) -> Output:
        output = brief_output(text.strip(), self.shown_bytes, failed=failed)
        return replace(output, uncertain=_UNKNOWN in text)
