"""Files: bytes to meshes and arrays, and back. One module a format."""
