"""The checks behind `nexttan.assets.check`. docs/checks.md tabulates them."""
