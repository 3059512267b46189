"""Puts face-varying primvars into a root layer, where they hold for the geometry that they suit."""

from pathlib import Path
from typing import Any, NamedTuple

from pxr import Sdf, UsdGeom, Vt

from nexttan._base._checks import Floats, packed
from nexttan.io.scenes.usd._geometry import find_normals

_SHAPE = ("points", "faceVertexCounts", "faceVertexIndices", "normals", "orientation")


class Site(NamedTuple):
    """A path in the root layer.

    `offset` takes its times to the stage's, `varies` says whether a variant chooses the geometry,
    and `indexed` names the primvars that have indices there now.
    """

    path: Any
    offset: Any
    varies: bool
    indexed: frozenset[str]


def find_site(prim: Any, primvars: list[str]) -> Site | str:
    """Where new primvars of a mesh belong, or why there is no such place.

    That is beside the strongest opinion on its shape or on `primvars`, which may be in a variant
    or in the prim that instances refer to. If another layer holds that, it is an `over`.
    """
    names = [f"primvars:{name}{end}" for name in ["normals", *primvars] for end in ("", ":indices")]
    spec, offset = next(
        (
            (spec, offset)
            for spec, offset in prim.GetPrimStackWithLayerOffsets()
            if not set(spec.attributes.keys()).isdisjoint([*_SHAPE, *names])
        ),
        (prim.GetPrimStack()[0], Sdf.LayerOffset()),
    )
    varies = spec.path.ContainsPrimVariantSelection()
    indexed = frozenset(n for n in primvars if n and prim.HasAttribute(f"primvars:{n}:indices"))
    if spec.layer == prim.GetStage().GetRootLayer():
        return Site(spec.path, offset, varies, indexed)
    if prim.IsInstanceProxy():
        return f"it is instanced from {Path(spec.layer.identifier).name}; add tangents to that file"
    return Site(prim.GetPath(), Sdf.LayerOffset(), varies, indexed)


def sample_times(prim: Any, uvs: Any) -> list[float | None]:
    """The times at which what tangents depend on is sampled, or None alone if it never is."""
    schema = UsdGeom.Mesh(prim)
    shape = schema.GetPointsAttr(), schema.GetFaceVertexIndicesAttr()
    sources = [source for source in (*shape, uvs, find_normals(prim)) if source is not None]
    times: list[Any] = sorted({time for source in sources for time in source.GetTimeSamples()})
    return times if len(times) > 1 else [None]


def write_primvar(layer: Any, site: Site, name: str, samples: dict[float | None, Floats]) -> None:
    """Replace whatever the site has under that name, and block weaker layers' indices."""
    owner = Sdf.CreatePrimInLayer(layer, site.path)
    for old in f"primvars:{name}", f"primvars:{name}:indices":
        if old in owner.properties:
            owner.RemoveProperty(owner.properties[old])
    is_wide = next(iter(samples.values())).shape[1] == 4
    kind = Sdf.ValueTypeNames.Float4Array if is_wide else Sdf.ValueTypeNames.Vector3fArray
    attribute = Sdf.AttributeSpec(owner, f"primvars:{name}", kind)
    attribute.SetInfo("interpolation", UsdGeom.Tokens.faceVarying)
    for time, values in samples.items():
        array = (Vt.Vec4fArray if is_wide else Vt.Vec3fArray).FromNumpy(packed(values))
        if time is None:
            attribute.default = array
        else:
            layer.SetTimeSample(attribute.path, site.offset.GetInverse() * time, array)
    if name in site.indexed:
        indices = Sdf.AttributeSpec(owner, f"primvars:{name}:indices", Sdf.ValueTypeNames.IntArray)
        indices.default = Sdf.ValueBlock()
