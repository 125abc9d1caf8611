"""What a project's configuration checks and permits, read by meaning."""
