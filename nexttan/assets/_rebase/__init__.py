"""Rebasing the maps of an asset. See docs/rebasing.md."""

from nexttan.assets._rebase._workflow import rebase_asset

__all__ = ["rebase_asset"]
