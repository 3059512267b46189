"""New normals for mesh prims, in the attribute that has the old ones."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pxr import UsdGeom

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan.io.scenes.usd._authoring import write_vectors
from nexttan.io.scenes.usd._geometry import PrimMesh, attributes_of, find_normals, shape_attributes
from nexttan.io.scenes.usd._sites import choices_behind, find_site
from nexttan.io.scenes.usd._stage import label_of


def plan_normals(prim: Any, geometry: PrimMesh, normals: Floats) -> dict[Any, Callable[[], None]]:
    """The step that writes them, by its place in the root layer."""
    source, label = find_normals(prim), f"the normals of {label_of(prim)}"
    own, shape = attributes_of(source), shape_attributes(prim)
    if not own or own[0].GetPrim() != prim:
        raise InputError(f"{label} are implied or inherited, and cannot be changed")
    if any(attribute.GetNumTimeSamples() > 1 for attribute in shape):
        raise InputError(f"{label} belong to a mesh that is animated")
    choices = choices_behind(prim, own)
    if not set(choices_behind(prim, shape)) <= set(choices):
        raise InputError(f"{label} also serve variants that have another shape")
    if isinstance(site := find_site(prim, own, choices), str):
        raise InputError(f"{label} cannot be changed, as {site}; run this on that file")
    is_primvar = isinstance(source, UsdGeom.Primvar)
    was = source.GetInterpolation() if is_primvar else UsdGeom.Mesh(prim).GetNormalsInterpolation()
    path, root = site.path.AppendProperty(own[0].GetName()), prim.GetStage().GetRootLayer()
    return {
        path: partial(write_vectors, root, path, *_stored(geometry, normals, was), len(own) > 1)
    }


def _stored(geometry: PrimMesh, normals: Floats, interpolation: str) -> tuple[Floats, str]:
    """Those that were per point stay so if they can, since blend shapes need that."""
    up, points = np.array([0, 0, 1], np.float32), geometry.mesh.indices
    if interpolation in ("vertex", "varying"):
        values = np.tile(up, (geometry.counts[interpolation], 1))
        values[points] = normals
        if np.array_equal(values[points], normals):
            return values, interpolation
    values = np.tile(up, (geometry.counts["faceVarying"], 1))
    values[geometry.corners] = normals
    return values, "faceVarying"
