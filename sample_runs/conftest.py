# The sample project's tests are for the scripted agent to run.
collect_ignore = ["project"]
