"""Dialogs. They are imported when first opened."""
