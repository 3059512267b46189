"""Images of normals: texels, blending, bump, sampling, the UV raster and UDIM tiles."""
