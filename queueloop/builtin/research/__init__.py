"""The built-in research job: its result, its check and its report."""
