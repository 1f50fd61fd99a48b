"""Up-front validation of the options that would otherwise fail only when a mail is answered."""

from pydantic import field_validator

from queueloop.builtin.triage.options import Template, TriageOptions
from queueloop.errors import UsageError
from queueloop.jobs.templates import check_template, render

_SAMPLE_NAMES = {"Ann Lee": "", "Ann": " for a sender with one name", "": " for a sender without a name"}


class CheckedOptions(TriageOptions):
    """Checked once, before anything is queued. Each item then needs only `TriageOptions`."""

    @field_validator("greeting")
    @classmethod
    def _greeting_renders(cls, text: str) -> str:
        _check_renders(text)
        return text

    @field_validator("templates")
    @classmethod
    def _templates_render(cls, templates: dict[str, Template]) -> dict[str, Template]:
        for name, template in templates.items():
            try:
                _check_renders(template.text)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
        return templates

    @field_validator("send")
    @classmethod
    def _has_a_server(cls, send: bool) -> bool:
        if send:
            from queueloop.mailbox import smtp

            try:
                smtp.account()
            except UsageError as error:
                raise ValueError(str(error)) from None
        return send


def _check_renders(text: str) -> None:
    check_template(text)
    for name, case in _SAMPLE_NAMES.items():
        try:
            render(text, {"name": name, "subject": "Opening hours"})
        except ValueError as error:
            raise ValueError(f"{error}{case}. The text may use `name` and `subject`") from None
