"""Rewriting a normal map so that it shades the same in another frame. See docs/rebasing.md."""
