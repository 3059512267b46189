"""Meshes: their normals, tangents, triangles, edges and transforms, and rays against them."""
