"""Baking one mesh's detail into a map on another. See docs/baking.md."""
