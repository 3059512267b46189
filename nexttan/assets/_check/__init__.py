"""The checks behind `nexttan.assets.check_asset`. docs/checks.md tabulates them."""

from nexttan.assets._check._workflow import check_asset

__all__ = ["check_asset"]
