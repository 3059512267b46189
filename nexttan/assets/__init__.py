"""Workflows: a file goes in and a file comes out. Each command is one of these functions."""

from nexttan.assets._batch import Outcome, run_batch

__all__ = ["Outcome", "run_batch"]
