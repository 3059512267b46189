"""The checks behind `nexttan.assets.check_asset`. docs/checks.md tabulates them."""
