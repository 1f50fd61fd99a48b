"""The built-in jobs. The engine loads their code by name, and never imports it."""
