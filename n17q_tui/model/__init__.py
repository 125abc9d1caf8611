"""Frozen records and the policy. No I/O."""
