"""Drawing one file's diff."""
