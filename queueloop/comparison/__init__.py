"""Scoring against a labelled table: one batch for `eval`, and several jobs and models for `compare`."""
