"""The triage job: sorts mail, and decides what needs a reply or a person."""
