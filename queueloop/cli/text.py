"""Commands and models as the messages name them."""

import shlex

from queueloop.core.formatting import printable

_MODELS = {"none": "no model", "local": "the local model"}


def command(*words: object) -> str:
    return printable(shlex.join(["queueloop", *map(str, words)]))


def model_name(label: str) -> str:
    return _MODELS.get(label, f"the model {label}")
