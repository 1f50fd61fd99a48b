"""`${NAME}` in a job's headers and environments. Jobs are stored, so they name secrets and hold none."""

import os
import re

from queueloop.core.masking import SECRET_NAME

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


def refuse_secrets(values: dict[str, str]) -> dict[str, str]:
    for name, value in values.items():
        if SECRET_NAME.search(name) and not VARIABLE.search(value):
            raise ValueError(
                f"{name} looks like a secret, and jobs are stored; "
                'put it in an environment variable and write "${THAT_VARIABLE}"'
            )
    return values


def expand(text: str) -> str:
    """Raises KeyError with the name of a variable that is not set."""
    return VARIABLE.sub(lambda variable: os.environ[variable[1]].strip(), text)
