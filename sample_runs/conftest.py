# The sample project's tests are for the scripted agent to run, and one scenario is named like a test.
collect_ignore = ["project", "scripted"]
