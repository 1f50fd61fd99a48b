"""Running jobs at the times that the settings give."""
