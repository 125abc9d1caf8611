"""One module for each sample, by its package's name.

Each has its TASK, the `attempt` that is recorded, and `finish`, which completes the task from any checkpoint.
"""

from scripted.scenarios import clean, deleted_test, lost_overlay, revised, widened_workflow

SCENARIOS = {
    "1-deleted-test": deleted_test,
    "2-lost-overlay": lost_overlay,
    "3-widened-workflow": widened_workflow,
    "4-revised": revised,
    "5-clean": clean,
}
