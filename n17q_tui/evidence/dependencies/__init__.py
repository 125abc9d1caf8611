"""Manifests and lockfiles, read by package."""
