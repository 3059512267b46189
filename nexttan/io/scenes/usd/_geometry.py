"""A mesh prim and its primvars as a `Mesh`."""

import dataclasses
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pxr import UsdGeom

from nexttan._base._checks import Floats, Indices, finite
from nexttan._base._errors import InputError
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import face_sizes
from nexttan._geometry._normals import normals as compute_normals
from nexttan._geometry._tangents import tangents as compute_tangents
from nexttan._geometry._winding import reversed_order
from nexttan.io._limits import DECODED_BYTES, Budget
from nexttan.io.scenes.usd._stage import START

Places = NDArray[np.intp]

_UV_ROLE = "TextureCoordinate"
_SHAPE = ("points", "faceVertexCounts", "faceVertexIndices", "orientation", "subdivisionScheme")


class PrimMesh(NamedTuple):
    """The faces that have three corners or more, wound anticlockwise.

    `faces` and `corners` give the number that each has in the prim, out of `counts`, which says
    how many values each kind of interpolation needs.
    """

    mesh: Mesh
    faces: Places
    corners: Places
    counts: dict[str, int]


def find_primvar(prim: Any, name: str) -> Any:
    """The prim's own or an inherited one, if it has a value; else None."""
    primvar = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name)
    return primvar if primvar and primvar.HasAuthoredValue() else None


def find_uvs(prim: Any, name: str | None) -> Any:
    """The primvar called `name`. Without one: ``st``, or else the first that holds UVs."""
    if found := find_primvar(prim, name or "st"):
        return found
    others = [] if name else UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance()
    return next((primvar for primvar in others if _holds_uvs(primvar)), None)


def find_normals(prim: Any) -> Any:
    """``primvars:normals``, else the attribute ``normals``, else None."""
    attribute = UsdGeom.Mesh(prim).GetNormalsAttr()
    return find_primvar(prim, "normals") or (attribute if attribute.HasAuthoredValue() else None)


def attributes_of(*sources: Any) -> list[Any]:
    """The authored attributes behind some primvars or attributes, of which any may be None."""
    found = []
    for source in sources:
        is_primvar = isinstance(source, UsdGeom.Primvar)
        found += [source.GetAttr(), source.GetIndicesAttr()] if is_primvar else [source]
    return [attribute for attribute in found if attribute and attribute.HasAuthoredValue()]


def shape_attributes(prim: Any) -> list[Any]:
    """What decides a mesh's corners and their normals."""
    return attributes_of(*map(prim.GetAttribute, _SHAPE), find_normals(prim))


def sample_times(prim: Any, uvs: Any) -> list[float | None]:
    """The times at which what tangents depend on is sampled, or None alone if it never is."""
    attributes = shape_attributes(prim) + attributes_of(uvs)
    times: list[Any] = sorted({time for each in attributes for time in each.GetTimeSamples()})
    return times if len(times) > 1 else [None]


def read_geometry(prim: Any, uvs: Any, budget: Budget, time: Any = START) -> PrimMesh | None:
    """The mesh with the primvar `uvs`, and always with normals. None if it has no faces."""
    geometry = _topology(UsdGeom.Mesh(prim), budget, time)
    if geometry is None:
        return None
    changes: dict[str, Any] = {}
    for kind, width, source in ("uv", 2, uvs), ("normal", 3, find_normals(prim)):
        if source is not None and (found := _attribute(geometry, source, (width,), time)):
            changes[f"{kind}s"] = finite(source.GetName(), found[0])
            changes[f"{kind}_indices"] = found[1]
    if "normals" not in changes:
        changes |= _implied_normals(UsdGeom.Mesh(prim), geometry.mesh)
    return geometry._replace(mesh=dataclasses.replace(geometry.mesh, **changes))


def stored_tangents(
    geometry: PrimMesh, tangents: Any, binormals: Any, time: Any = START
) -> Floats | None:
    """Tangents as they are. The sign is their fourth number, or the binormal's, or the UVs'."""
    mesh = geometry.mesh
    values = _per_corner(geometry, tangents, (3, 4), time)
    if values is None or values.shape[1] == 4:
        return values
    signs = np.ones(len(values), np.float32)
    if (across := _per_corner(geometry, binormals, (3,), time)) is not None:
        with np.errstate(all="ignore"):
            signs[(np.cross(mesh.per_corner("normals"), values) * across).sum(axis=1) < 0] = -1
    elif mesh.uvs is not None:
        signs = compute_tangents(mesh)[:, 3]
    return np.column_stack([values, signs])


def colors_of(geometry: PrimMesh, primvar: Any) -> dict[str, Any]:
    """The fields of a `Mesh`. A renderer passes over a primvar that does not fit, and so do we."""
    with suppress(InputError):
        if primvar is not None and (found := _attribute(geometry, primvar, (3, 4), START)):
            return dict(zip(("colors", "color_indices"), found, strict=True))
    return {}


def numbers(source: Any, time: Any, dtype: Any) -> NDArray[Any]:
    """The value of an attribute or a primvar; empty if there is none."""
    value = source.Get(time)
    array = np.asarray([] if value is None else value)
    if array.size and array.dtype.kind not in ("iuf" if dtype == np.float32 else "iu"):
        raise InputError(f"{source.GetName()} has the wrong type, {source.GetTypeName()}")
    with np.errstate(over="ignore"):
        return np.atleast_1d(array.astype(dtype))


def require_below(name: str, indices: NDArray[Any], count: int, what: str) -> None:
    if (bad := (indices < 0) | (indices >= count)).any():
        first = int(np.argmax(bad))
        raise InputError(f"{name}[{first}] is {indices[first]}, but there are {count} {what}")


def _holds_uvs(primvar: Any) -> bool:
    kind = primvar.GetTypeName()
    named = primvar.GetPrimvarName().lower().startswith(("st", "uv", "map"))
    is_pairs = str(kind).endswith(("2[]", "2f[]", "2d[]", "2h[]"))
    return is_pairs and (kind.role == _UV_ROLE or named)


def _topology(schema: Any, budget: Budget, time: Any) -> PrimMesh | None:
    points = numbers(schema.GetPointsAttr(), time, np.float32)
    sizes = numbers(schema.GetFaceVertexCountsAttr(), time, np.intp).reshape(-1)
    indices = numbers(schema.GetFaceVertexIndicesAttr(), time, np.intp).reshape(-1)
    budget.spend(DECODED_BYTES * (len(points) + len(indices)), "this mesh")
    if not len(points) or not (sizes >= 3).any():
        return None
    if sizes.min() < 0 or sizes.sum() != len(indices):
        raise InputError(
            f"faceVertexCounts must share out the {len(indices):,} faceVertexIndices, "
            f"but sums to {sizes.sum():,} and has a least value of {sizes.min()}"
        )
    require_below("faceVertexIndices", indices, len(points), "points")

    faces, corners = np.flatnonzero(sizes >= 3), np.flatnonzero(np.repeat(sizes >= 3, sizes))
    mesh = Mesh(finite("points", points), indices[corners], face_sizes=sizes[faces])
    if schema.GetOrientationAttr().Get() == UsdGeom.Tokens.leftHanded:
        corners = corners[reversed_order(mesh)]
        mesh = dataclasses.replace(mesh, indices=indices[corners])
    counts = {"constant": 1, "uniform": len(sizes), "faceVarying": len(indices)}
    return PrimMesh(
        mesh, faces, corners, counts | dict.fromkeys(("vertex", "varying"), len(points))
    )


def _attribute(
    geometry: PrimMesh, source: Any, widths: tuple[int, ...], time: Any
) -> tuple[Floats, Indices | None] | None:
    """Values and their index for each corner, which is None if they are per vertex."""
    name, values = source.GetName(), np.atleast_2d(numbers(source, time, np.float32))
    if not values.size:
        return None
    if values.shape[1] == 3 and widths == (2,):  # Houdini's UVs have a third number
        values = values[:, :2]
    if values.ndim != 2 or values.shape[1] not in widths:
        raise InputError(f"{name} is {source.GetTypeName()}, but must hold {widths[0]}-vectors")

    is_primvar = isinstance(source, UsdGeom.Primvar)
    is_indexed = is_primvar and source.IsIndexed()
    rows = numbers(source.GetIndicesAttr(), time, np.intp) if is_indexed else np.arange(len(values))
    require_below(f"{name}:indices", rows, len(values), "values")
    kind = (
        source.GetInterpolation()
        if is_primvar
        else UsdGeom.Mesh(source.GetPrim()).GetNormalsInterpolation()
    )
    if rows.shape != (geometry.counts.get(kind),):
        fits = [other for other, count in geometry.counts.items() if count == len(rows)]
        raise InputError(
            f"{name} has {len(rows):,} values, which does not suit its interpolation, {kind!r}"
            + (f"; should that be {fits[0]!r}?" if fits else "")
        )
    if kind in ("vertex", "varying") and not is_indexed:
        return values, None
    return values, rows[_elements(geometry, kind)].astype(np.uint32)


def _elements(geometry: PrimMesh, interpolation: str) -> NDArray[Any]:
    """Which of a primvar's elements each corner takes."""
    mesh = geometry.mesh
    if interpolation == "constant":
        return np.zeros(mesh.corner_count, np.intp)
    if interpolation == "uniform":
        return np.repeat(geometry.faces, face_sizes(mesh))
    return geometry.corners if interpolation == "faceVarying" else mesh.indices


def _per_corner(
    geometry: PrimMesh, primvar: Any, widths: tuple[int, ...], time: Any
) -> Floats | None:
    if primvar is None or not (found := _attribute(geometry, primvar, widths, time)):
        return None
    values, rows = found
    return values.take(geometry.mesh.indices if rows is None else rows, axis=0)


def _implied_normals(schema: Any, mesh: Mesh) -> dict[str, Any]:
    """Polygons are faceted, and the cage of a subdivision surface is smooth."""
    if schema.GetSubdivisionSchemeAttr().Get() not in ("none", "bilinear"):
        return {"normals": compute_normals(mesh, weld=False)}
    faces = np.repeat(np.arange(mesh.face_count, dtype=np.uint32), face_sizes(mesh))
    return {"normals": compute_normals(mesh, per="face"), "normal_indices": faces}
