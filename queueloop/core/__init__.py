"""Shared types, and small helpers that every layer may use."""
