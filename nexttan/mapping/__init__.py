"""Texture coordinates, parametric meshes and bump mapping. See docs/mapping.md."""

from nexttan._base._publishing import publish
from nexttan._maps._bump import height_slopes
from nexttan.mapping._blinn import bump, bump_mesh
from nexttan.mapping._deform import deform
from nexttan.mapping._optics import Refraction, reflect, refract
from nexttan.mapping._parametric import parametric_mesh
from nexttan.mapping._project_mesh import project_mesh
from nexttan.mapping._projections import Landings, project, two_stage

__all__ = [
    "bump",
    "bump_mesh",
    "deform",
    "height_slopes",
    "parametric_mesh",
    "project",
    "project_mesh",
    "reflect",
    "refract",
    "two_stage",
]

publish(__name__, Landings, Refraction)
