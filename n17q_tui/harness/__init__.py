"""Runs an agent program in a workspace of its own."""
