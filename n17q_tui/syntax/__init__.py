"""Highlighting, code structure and shell commands."""
