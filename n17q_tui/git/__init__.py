"""The one home of git."""
