"""The seven tabs of a run."""
