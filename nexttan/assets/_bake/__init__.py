"""Baking from files to files. See docs/baking.md."""

from nexttan.assets._bake._workflow import BakeReport, bake_asset

__all__ = ["BakeReport", "bake_asset"]
