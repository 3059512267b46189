"""Applies the fixes that a check offers, and saves the result. See docs/fixing.md."""
