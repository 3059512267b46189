"""Checks or mends many files as one delivery, in which an image is judged once."""

from nexttan.assets._delivery._verdict import BatchReport
from nexttan.assets._delivery._workflows import check_assets, fix_asset, fix_assets

__all__ = ["BatchReport", "check_assets", "fix_asset", "fix_assets"]
