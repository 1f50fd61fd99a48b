"""Reading the YAML data that is installed in `queueloop.config`."""

from importlib import resources
from typing import Any

import yaml


def read_config(folder: str, name: str) -> Any:
    source = resources.files("queueloop.config") / folder / f"{name}.yaml"
    return yaml.load(source.read_text(encoding="utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
