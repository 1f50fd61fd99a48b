"""Calling a language model: providers, API keys, prices and errors."""
