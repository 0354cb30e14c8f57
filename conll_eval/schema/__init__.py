"""Header detection and column mapping, for every reader."""
