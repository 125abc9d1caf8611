"""Review a coding agent's run, and decide on it."""
