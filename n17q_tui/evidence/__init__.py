"""Pure functions from events and changed files to order, receipts and findings."""
