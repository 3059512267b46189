"""Puts primvars and shader inputs into a layer."""

from typing import Any

from pxr import Sdf, UsdGeom, Vt

from nexttan._base._checks import Floats, packed
from nexttan.io.scenes.usd._sites import Site

#: A primvar's values at each time, or for all times under None.
Samples = dict[float | None, Floats]


def write_primvar(layer: Any, site: Site, name: str, samples: Samples, was_indexed: bool) -> None:
    """Replace whatever the site has under that name, and block weaker layers' indices."""
    path = site.path.AppendProperty(f"primvars:{name}")
    remove_primvar(layer, path)
    is_wide = next(iter(samples.values())).shape[1] == 4
    attribute = write_attribute(layer, path, "float4[]" if is_wide else "vector3f[]")
    attribute.SetInfo("interpolation", UsdGeom.Tokens.faceVarying)
    for time, values in samples.items():
        array = (Vt.Vec4fArray if is_wide else Vt.Vec3fArray).FromNumpy(packed(values))
        if time is None:
            attribute.default = array
        else:
            layer.SetTimeSample(path, site.offset.GetInverse() * time, array)
    if was_indexed:
        write_attribute(layer, _indices(path), "int[]", Sdf.ValueBlock())


def write_vectors(
    layer: Any, path: Any, values: Floats, interpolation: str, was_indexed: bool
) -> None:
    """Normals, for all times."""
    remove_primvar(layer, path)
    spec = write_attribute(layer, path, "normal3f[]", Vt.Vec3fArray.FromNumpy(packed(values)))
    spec.SetInfo("interpolation", interpolation)
    if was_indexed:
        write_attribute(layer, _indices(path), "int[]", Sdf.ValueBlock())


def remove_primvar(layer: Any, path: Any) -> None:
    for spec in filter(None, map(layer.GetAttributeAtPath, (path, _indices(path)))):
        layer.GetPrimAtPath(path.GetParentPath()).RemoveProperty(spec)


def write_attribute(layer: Any, path: Any, kind: str, value: Any = None) -> Any:
    """A `value` that is a path is a connection. What else the spec holds stays."""
    is_uniform = path.name == "info:id"
    spec = layer.GetAttributeAtPath(path) or Sdf.AttributeSpec(
        Sdf.CreatePrimInLayer(layer, path.GetParentPath()),
        path.name,
        Sdf.ValueTypeNames.Find(kind),
        Sdf.VariabilityUniform if is_uniform else Sdf.VariabilityVarying,
    )
    if isinstance(value, Sdf.Path):
        spec.connectionPathList.explicitItems = [value.StripAllVariantSelections()]
    elif value is not None:
        spec.default = value
    return spec


def define_prim(layer: Any, path: Any, kind: str, attributes: dict[str, Any]) -> None:
    """The keys of `attributes` are declarations, such as ``"float inputs:scale"``."""
    spec = Sdf.CreatePrimInLayer(layer, path)
    spec.specifier, spec.typeName = Sdf.SpecifierDef, kind
    for declaration, value in attributes.items():
        type_name, name = declaration.split()
        write_attribute(layer, path.AppendProperty(name), type_name, value)


def bind_material(layer: Any, path: Any, material: Any) -> None:
    spec = Sdf.CreatePrimInLayer(layer, path)
    schemas = spec.GetInfo("apiSchemas")
    items = "explicitItems" if schemas.isExplicit else "prependedItems"
    setattr(schemas, items, list(dict.fromkeys([*getattr(schemas, items), "MaterialBindingAPI"])))
    spec.SetInfo("apiSchemas", schemas)
    name = "material:binding"
    binding = spec.relationships.get(name) or Sdf.RelationshipSpec(spec, name, custom=False)
    binding.targetPathList.explicitItems = [material.StripAllVariantSelections()]


def _indices(path: Any) -> Any:
    return path.ReplaceName(f"{path.name}:indices")
