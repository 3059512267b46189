"""Workflows: a file goes in and a file comes out. Each command is one of these functions."""

from nexttan.assets._add_tangents import add_tangents
from nexttan.assets._batch import Outcome, run_batch
from nexttan.assets._tangent_report import PrimitiveReport, TangentReport

__all__ = ["Outcome", "PrimitiveReport", "TangentReport", "add_tangents", "run_batch"]
