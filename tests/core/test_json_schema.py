from datetime import datetime

import pytest
from pydantic import BaseModel, Field

from queueloop.core.json_schema import FORMATS, schema_errors, string_format_errors

DRAFTS = [{}, {"$schema": "http://json-schema.org/draft-04/schema#"}]


@pytest.mark.parametrize("draft", DRAFTS)
@pytest.mark.parametrize("name", FORMATS)
def test_each_standard_format_is_checked_and_its_example_passes(name, draft):
    schema = draft | {"properties": {"when": {"format": name}}}
    assert schema_errors({"when": FORMATS[name]}, schema) == schema_errors({"when": None}, schema) == []
    [mistake] = schema_errors({"when": "next (Tuesday" if name == "regex" else "next Tuesday"}, schema)
    assert mistake.startswith("when: 'next") and FORMATS[name] in mistake


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("date-time", "2026-02-30T10:00:00Z"),
        ("date-time", "2026-03-17"),
        ("time", "25:00:00Z"),
        ("duration", "P"),
        ("email", "ask @ the desk"),
        ("uri", "example.com/page"),
        ("uri", "https://example.com/\ud800"),
    ],
)
def test_a_near_miss_is_refused(name, text):
    assert len(schema_errors(text, {"format": name})) == 1


def test_a_format_of_ones_own_is_only_a_note():
    assert schema_errors("next Tuesday", {"format": "weekday"}) == []


def test_the_format_of_a_pydantic_text_is_checked_but_not_its_own_types():
    class Visit(BaseModel):
        at: datetime
        link: str | None = Field(json_schema_extra={"format": "uri"})

    def wrong(link):
        return string_format_errors(
            Visit(at="2026-03-17T09:30", link=link).model_dump(), Visit.model_json_schema()
        )

    assert wrong(None) == wrong("https://example.com") == []
    assert [mistake[:20] for mistake in wrong("next Tuesday")] == ["link: 'next Tuesday'"]
