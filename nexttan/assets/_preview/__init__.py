"""The views of a whole asset. See docs/preview.md."""

from nexttan.assets._preview._workflow import preview_asset

__all__ = ["preview_asset"]
