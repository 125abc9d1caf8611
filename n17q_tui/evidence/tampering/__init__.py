"""Compares the tests before a change with the tests after it."""
