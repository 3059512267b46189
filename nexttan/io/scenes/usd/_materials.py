"""Materials of UsdPreviewSurface or MaterialX nodes, and the primvars that they name."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from pxr import UsdShade

from nexttan.io._scene import Material, Texture, image_key, normal_slots, strength_and_green
from nexttan.io.scenes.usd._network import (
    UnreadNodeError,
    described,
    kind_of,
    numbers_of,
    source_of,
    text_of,
    upstream,
)
from nexttan.io.scenes.usd._sites import PrimAddress, origin_of
from nexttan.io.scenes.usd._stage import OpenStage
from nexttan.io.scenes.usd._texture_nodes import Sampler, TextureReader
from nexttan.io.scenes.usd._uv_nodes import READERS


class _Model(NamedTuple):
    """What a surface shader calls its inputs, and its colour by default."""

    color: str
    grey: float
    opacity: str
    normals: dict[str, str]
    values: dict[str, tuple[str, float]]
    """The input and the default of each further slot."""
    glow: tuple[str, float, float]
    """The input that multiplies the emission, its default, and its value for a factor of 1."""
    anisotropy: str = ""
    in_world: bool = True
    """Whether it takes its normals in world space, and not in tangent space."""


_MODELS = {
    "UsdPreviewSurface": _Model(
        "diffuseColor",
        0.18,
        "opacity",
        {"normal": "normal"},
        {
            "occlusion": ("occlusion", 1),
            "roughness": ("roughness", 0.5),
            "metalness": ("metallic", 0),
            "emission": ("emissiveColor", 0),
        },
        ("", 1, 1),
        in_world=False,
    ),
    "standard_surface": _Model(
        "base_color",
        0.8,
        "opacity",
        {"normal": "normal", "clearcoat_normal": "coat_normal"},
        {
            "roughness": ("specular_roughness", 0.2),
            "metalness": ("metalness", 0),
            "emission": ("emission_color", 1),
        },
        ("emission", 0, 1),
        "specular_anisotropy",
    ),
    "open_pbr": _Model(
        "base_color",
        0.8,
        "geometry_opacity",
        {"normal": "geometry_normal", "clearcoat_normal": "geometry_coat_normal"},
        {
            "roughness": ("specular_roughness", 0.3),
            "metalness": ("base_metalness", 0),
            "emission": ("emission_color", 1),
        },
        ("emission_luminance", 0, 1000),
        "specular_roughness_anisotropy",
    ),
    "gltf_pbr": _Model(
        "base_color",
        1.0,
        "alpha",
        {"normal": "normal", "clearcoat_normal": "clearcoat_normal"},
        {
            "occlusion": ("occlusion", 1),
            "roughness": ("roughness", 1),
            "metalness": ("metallic", 1),
            "emission": ("emissive", 0),
        },
        ("emissive_strength", 1, 1),
        "anisotropy_strength",
    ),
}


class Look(NamedTuple):
    """A material and its primvars' names. `uvs` is the normal texture's, else the colour's."""

    material: Material | None = None
    uvs: str | None = None
    tangents: str = "tangents"
    binormals: str = "binormals"
    colors: str = "displayColor"
    """The primvar that gives the surface its colour, if one does."""
    is_preview: bool = False
    """Whether it has a UsdPreviewSurface."""

    @property
    def is_normal_mapped(self) -> bool:
        return self.material is not None and self.material.normal_texture is not None


class ContextSurface(NamedTuple):
    """The shader of one render context, and its textures by slot."""

    shader: Any
    samplers: dict[str, Sampler]
    unread: str = ""


class LookReader:
    """Gives one material for a prim in all the instances and variants where it is the same."""

    def __init__(self, opened: OpenStage) -> None:
        #: The prims that each material was read from.
        self.addresses: dict[Material, list[PrimAddress]] = defaultdict(list)
        self._textures = TextureReader(opened)
        self._by_prim: dict[object, Look] = {}
        self._by_content: dict[object, Look] = {}

    def read(self, prim: Any, *, two_sided: bool = False) -> Look:
        """What is bound to a mesh or a subset, or to an ancestor."""
        material = bound_material(prim)
        if material is None:
            return Look()
        key = prim.GetStage(), shared_path(material.GetPrim()), two_sided
        if key not in self._by_prim:
            self._by_prim[key] = self._first_alike(material, two_sided)
        return self._by_prim[key]

    def _first_alike(self, material: Any, two_sided: bool) -> Look:
        prim, surfaces = material.GetPrim(), self.surfaces(material)
        look = _look(material, surfaces)
        assert look.material
        look = look._replace(material=replace(look.material, double_sided=two_sided))
        nodes = (sampler.node for surface in surfaces for sampler in surface.samplers.values())
        path = prim.GetPrimStack()[-1].path if prim.IsInstanceProxy() else prim.GetPath()
        key = path, repr(look), *(origin_of(source_of(node, "file")) for node in nodes)
        look = self._by_content.setdefault(key, look)
        assert look.material
        self.addresses[look.material].append(PrimAddress(prim.GetStage(), prim.GetPath()))
        return look

    def surfaces(self, material: Any) -> list[ContextSurface]:
        """One for each render context. The one that stands for the material comes first."""
        outputs = material.GetSurfaceOutputs() if material else []
        contexts = sorted(output.GetBaseName().rpartition(":")[0] for output in outputs)
        shaders = (material.ComputeSurfaceSource(context)[0] for context in contexts)
        found = map(self._surface, {s.GetPath(): s for s in shaders if s}.values())
        return sorted(found, key=lambda s: ("normal" not in s.samplers, not _model(s.shader)))

    def _surface(self, shader: Any) -> ContextSurface:
        if (model := _model(shader)) is None:
            return ContextSurface(shader, {}, f"its surface is {described(shader)}")
        found, unread = {"color": self._textures.plain_map(shader, model.color)}, ""
        for slot, wire in model.normals.items():
            try:
                found[slot] = self._textures.normal_map(shader, wire, in_world=model.in_world)
            except UnreadNodeError as reason:
                unread = unread or str(reason)
        slots = {wire: slot for slot, (wire, _) in model.values.items()}
        for wire in (each.GetBaseName() for each in shader.GetInputs()):
            if slot := slots.get(wire, ""):
                found[slot] = self._textures.value_map(shader, wire, is_scalar=slot != "emission")
            elif wire not in (model.color, *model.normals.values()):
                found[wire] = self._textures.plain_map(shader, wire)
        return ContextSurface(shader, {slot: each for slot, each in found.items() if each}, unread)


def bound_material(prim: Any) -> Any:
    """It is a prim of another type, or of none, if what defines it could not be loaded."""
    binding = UsdShade.MaterialBindingAPI(prim)
    for purpose in "preview", "full":
        material, relationship = binding.ComputeBoundMaterial(purpose)
        if material:
            return material
        if relationship and (targets := relationship.GetTargets()):
            above = (prim.GetStage().GetPrimAtPath(p) for p in targets[-1].GetAncestorsRange())
            if (holder := next(filter(None, above), None)) and _names_materialx(holder):
                return UsdShade.Material(holder)
    return None


def needs_tangents(material: Material | None) -> bool:
    return bool(material and (normal_slots(material) or material.anisotropic))


def shared_path(prim: Any) -> Any:
    """A prim's path, or the one path that it has in all instances."""
    return (prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim).GetPath()


def _model(shader: Any) -> _Model | None:
    return _MODELS.get(kind_of(shader))


def _look(material: Any, surfaces: list[ContextSurface]) -> Look:
    prim = material.GetPrim()
    if not surfaces and _names_materialx(prim):
        reason = "it is defined in a .mtlx file, which this build of USD cannot load"
        return Look(Material(prim.GetName(), unread=reason))
    look = Look(
        Material(prim.GetName(), unread=_unread(surfaces)),
        tangents=text_of(material, "frame:tangentsPrimvarName") or "tangents",
        binormals=text_of(material, "frame:binormalsPrimvarName") or "binormals",
    )
    if not surfaces or (model := _model(surfaces[0].shader)) is None:
        return look
    shader, samplers, _ = surfaces[0]
    leading = (samplers[s].uvs for s in ("normal", "clearcoat_normal", "color") if s in samplers)
    uvs = next(leading, None)
    textures = {
        slot: each.texture
        if (each.uvs or "st") == (uvs or "st")
        else replace(each.texture, uv_set=each.uvs or "st")
        for slot, each in samplers.items()
    }
    normal, factors = textures.pop("normal", None), _factors(shader, model, textures)
    has_own_color = "color" in textures and textures["color"].uv_set is None
    color = textures.pop("color") if has_own_color else None
    colors = _color_primvar(shader, model)
    strength, green = strength_and_green(normal) if normal else (1.0, None)
    found = Material(
        prim.GetName(),
        _color(shader, model, samplers.get("color")),
        color,
        normal,
        strength,
        green=green,
        other_textures=tuple(textures.items()),
        anisotropic=bool(model.anisotropy) and _is_set(shader, model.anisotropy),
        unread=_unread(surfaces),
        **factors,
    )
    is_preview = any(kind_of(surface.shader) == "UsdPreviewSurface" for surface in surfaces)
    return look._replace(material=found, uvs=uvs, colors=colors, is_preview=is_preview)


def _factors(shader: Any, model: _Model, textures: dict[str, Texture]) -> dict[str, Any]:
    """The fields of a material. A texture's scale moves there from `textures`, if it can."""
    found = {}
    for slot, (wire, default) in model.values.items():
        if (texture := textures.get(slot)) is None:
            found[slot] = numbers_of(shader, wire, (default,) * (3 if slot == "emission" else 1))
            continue
        scale, bias = texture.scale or (1, 1, 1), texture.bias or (0, 0, 0)
        is_factor = abs(scale[0] + bias[0] - 1) < 1e-6 if slot == "occlusion" else not any(bias)
        found[slot] = list(scale) if is_factor else [1.0] * 3
        if is_factor:
            textures[slot] = replace(texture, scale=None, bias=None)
    wire, default, unit = model.glow
    glow = numbers_of(shader, wire, (default,))[0] / unit if wire else 1
    return {
        "roughness": found["roughness"][0],
        "metalness": found["metalness"][0],
        "emission": tuple(glow * each for each in found["emission"]),
        "occlusion_strength": found["occlusion"][0] if "occlusion" in textures else 1.0,
    }


def _color_primvar(shader: Any, model: _Model) -> str:
    reader = upstream(shader, model.color)
    wire = READERS.get(kind_of(reader)) if reader else None
    return text_of(reader, wire) if wire else ""


def _unread(surfaces: list[ContextSurface]) -> str:
    """Beside a normal map that is read, another renderer's shader is taken to show the same."""
    maps = [each.samplers["normal"].texture for each in surfaces if "normal" in each.samplers]
    if others := [each for each in maps if image_key(each) != image_key(maps[0])]:
        return f"another render context has a normal map of its own, {others[0].name}"
    return next((each.unread for each in (surfaces[:1] if maps else surfaces) if each.unread), "")


def _color(shader: Any, model: _Model, image: Sampler | None) -> tuple[float, float, float, float]:
    if _color_primvar(shader, model):
        red = green = blue = 1.0
    elif image is None:
        red, green, blue = numbers_of(shader, model.color, (model.grey,) * 3)
    elif kind_of(image.node) == "UsdUVTexture":
        red, green, blue = numbers_of(image.node, "scale", (1, 1, 1))
    else:
        red = green = blue = 1.0
    return red, green, blue, numbers_of(shader, model.opacity, (1,))[0]


def _is_set(shader: Any, wire: str) -> bool:
    return bool(upstream(shader, wire) or numbers_of(shader, wire, (0,))[0])


def _names_materialx(prim: Any) -> bool:
    """Whether it or an ancestor refers to a .mtlx file."""
    while not prim.IsPseudoRoot():
        for spec in prim.GetPrimStack():
            arcs = [*spec.referenceList.GetAppliedItems(), *spec.payloadList.GetAppliedItems()]
            if any(arc.assetPath.endswith(".mtlx") for arc in arcs):
                return True
        prim = prim.GetParent()
    return False
