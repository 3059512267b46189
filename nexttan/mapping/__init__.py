"""Texture coordinates, parametric meshes and bump mapping. See docs/mapping.md."""

from nexttan._bump import height_slopes
from nexttan.mapping._deform import deform
from nexttan.mapping._parametric import parametric_mesh

__all__ = ["deform", "height_slopes", "parametric_mesh"]
