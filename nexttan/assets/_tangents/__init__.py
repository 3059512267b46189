"""Adding tangents to an asset."""
