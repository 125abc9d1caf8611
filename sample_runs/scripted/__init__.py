"""A coding agent with a script in place of a model. Its edits and commands are real."""
