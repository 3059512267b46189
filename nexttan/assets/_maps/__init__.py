"""Workflows on lone normal maps."""
