"""Following a JSON Schema reference, such as `#/$defs/line`, within one document."""

from typing import Any


def follow_pointer(root: Any, reference: str) -> Any:
    """None if nothing is there."""
    target = root
    for step in reference.split("/")[1:]:
        if isinstance(target, list):
            target = {str(index): part for index, part in enumerate(target)}
        target = target.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else None
    return target
