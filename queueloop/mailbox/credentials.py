"""Passwords and tokens. Each is read when it is needed, and is never stored, logged or quoted."""

import os
import subprocess
from dataclasses import dataclass, field

from queueloop.errors import BatchStop

_COMMAND_TIMEOUT = 20


@dataclass(frozen=True)
class Secret:
    setting: str  # the name of the setting or environment variable
    given: str = field(repr=False)  # the secret, or the command that prints it

    @property
    def is_token(self) -> bool:
        return "token" in self.setting.lower()

    def reveal(self) -> str:
        return self._run_command() if self.setting.endswith("_command") else self.given.rstrip("\r\n")

    def _run_command(self) -> str:
        try:
            done = subprocess.run(
                self.given,
                shell=True,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                timeout=_COMMAND_TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            cause = f"did not end within {_COMMAND_TIMEOUT} s"
        else:
            # Password managers print notes below the password.
            first_line = next(iter(done.stdout.splitlines()), b"")
            if done.returncode == 0 and first_line:
                return first_line.decode(errors="replace")
            cause = f"ended with status {done.returncode}" if done.returncode else "printed nothing"
        raise BatchStop("auth", f"{self.setting} {cause}. It must print the secret without asking anything.")


def imap_secret() -> Secret | None:
    return _first_set("imap_token", "imap_password")


def smtp_secret() -> Secret | None:
    return _first_set("smtp_password")


def _first_set(*names: str) -> Secret | None:
    from queueloop.settings import load_settings

    for name in names:
        if value := os.environ.get(variable := f"QUEUELOOP_{name.upper()}"):
            return Secret(variable, value)
    settings = load_settings()
    for name in names:
        if command := getattr(settings, setting := f"{name}_command"):
            return Secret(setting, command)
    return None
