"""Putting new images into the slots of materials."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from pxr import Gf, Sdf, UsdShade

from nexttan._base._errors import InputError
from nexttan.io._scene import Material, Texture, Triple
from nexttan.io.scenes.usd._authoring import bind_material, define_prim, write_attribute
from nexttan.io.scenes.usd._geometry import find_uvs
from nexttan.io.scenes.usd._materials import ContextSurface
from nexttan.io.scenes.usd._network import kind_of, numbers_of, source_of
from nexttan.io.scenes.usd._new_images import NewImages
from nexttan.io.scenes.usd._sites import PrimAddress, choices_behind, find_site, origin_of
from nexttan.io.scenes.usd._stage import START, OpenStage
from nexttan.io.scenes.usd._texture_nodes import Sampler
from nexttan.io.scenes.usd._uses import UseReader

Changes = dict[Material | None, dict[str, Texture]]

_SPACES = {"raw": "raw", "srgb": "sRGB", "auto": "auto"}
_WRAP_TOKENS = {"edge": "clamp", "mirror": "mirror", "border": "black"}


class SlotWriter:
    """Plans while the stages are as they were read, and edits later."""

    def __init__(self, opened: OpenStage, reader: UseReader, images: NewImages) -> None:
        self._root, self._reader, self._images = opened.stage.GetRootLayer(), reader, images
        self._steps: dict[object, Callable[[], object]] = {}
        # What each attribute that names a file is to name afterwards, in each combination.
        self._expected: list[tuple[PrimAddress, str, str, str]] = []

    def plan(self, changes: Changes) -> None:
        prims = [prim for prims in self._reader.meshes.values() for prim in prims]
        users = [(prim, material) for prim in prims for _, material in self._reader.subsets(prim)]
        for slot, texture in changes.get(None, {}).items():
            for prim in (prim for prim, material in users if material is None):
                self._add_material(prim, slot, texture)
        meshes = {material: prim for prim, material in users if material}
        for material, mesh in meshes.items():
            for address in self._reader.looks.addresses[material]:
                self._plan_material(material, address.prim, mesh, changes.get(material, {}))

    def write(self) -> None:
        with Sdf.ChangeBlock():
            for step in self._steps.values():
                step()
        for address, name, expected, label in self._expected:
            if _file_name(address.prim.GetAttribute(name)) != expected:
                raise InputError(
                    f"{label} shares its texture node with a material, slot or variant "
                    "that is to keep its image or to get another; write an image instead"
                )

    def _plan_material(
        self, material: Material, prim: Any, mesh: Any, slots: dict[str, Texture]
    ) -> None:
        surfaces = self._reader.looks.surfaces(UsdShade.Material(prim))
        label = f"the material {material.name!r}"
        for slot, sampler in (each for surface in surfaces for each in surface.samplers.items()):
            file = source_of(sampler.node, "file")
            name = _file_name(file)
            if slot in slots:
                name = self._images.add(slots[slot], sampler.texture.name)
                self._set(file, "asset", Sdf.AssetPath(name), label)
                if sampler.texture.scale:
                    self._set_unpacking(sampler, _unpacked(slots[slot], material, slot), label)
            address = PrimAddress(prim.GetStage(), file.GetPrimPath())
            self._expected.append((address, file.GetName(), name, label))
        for slot in slots.keys() - {slot for surface in surfaces for slot in surface.samplers}:
            shader = _empty_surface(material, surfaces, slot)
            path = _site(shader.GetPrim(), [shader.GetIdAttr()], label)
            name = self._images.add(slots[slot], f"{material.name}_normal")
            self._add_normal_map(shader.GetPrim(), path, mesh, slots[slot], name)

    def _set(self, attribute: Any, kind: str, value: Any, label: str) -> None:
        prim, name = attribute.GetPrim(), attribute.GetName()
        path = _site(prim, [attribute], label).AppendProperty(name)
        self._steps[path] = partial(write_attribute, self._root, path, kind, value)

    def _set_unpacking(self, sampler: Sampler, new: Texture, label: str) -> None:
        old, node = sampler.texture, sampler.node
        if (new.scale, new.bias, new.color_space) == (old.scale, old.bias, old.color_space):
            return
        alphas = numbers_of(node, "scale", (1,) * 4), numbers_of(node, "bias", (0,) * 4)
        if kind_of(node) != "UsdUVTexture" or tuple(alphas[0][:3]) != old.scale:
            if (new.scale, new.bias, old.color_space) == (old.scale, old.bias, "raw"):
                return
            raise InputError(f"{label} unpacks its normal map in nodes that cannot be changed")
        file = source_of(node, "file")
        for declaration, value in _decoding(new, alphas[0][3], alphas[1][3]).items():
            kind, name = declaration.split()
            if source := source_of(node, name.removeprefix("inputs:")):
                self._set(source, kind, value, label)
            else:
                beside = file if file.GetPrim() == node.GetPrim() else node.GetIdAttr()
                path = _site(node.GetPrim(), [beside], label).AppendProperty(name)
                self._steps[path] = partial(write_attribute, self._root, path, kind, value)

    def _add_material(self, mesh: Any, slot: str, texture: Texture) -> None:
        """Below the mesh, so that it goes wherever a reference or a variant takes that."""
        label = str(mesh.GetPath())
        if slot != "normal":
            raise InputError(f"{label} has no material, and can be given only a normal map")
        owner = _site(mesh, [mesh.GetAttribute("points")], label)
        material = owner.AppendChild(_free_name(mesh, "Material"))
        surface = material.AppendChild("Surface")
        output = {"token outputs:surface": surface.AppendProperty("outputs:surface")}
        shader = {"token info:id": "UsdPreviewSurface", "token outputs:surface": None}
        self._steps[material] = partial(define_prim, self._root, material, "Material", output)
        self._steps[surface] = partial(define_prim, self._root, surface, "Shader", shader)
        self._steps[owner] = partial(bind_material, self._root, owner, material)
        self._add_normal_map(None, surface, mesh, texture, self._images.add(texture, "normal"))

    def _add_normal_map(
        self, shader: Any, path: Any, mesh: Any, texture: Texture, file: str
    ) -> None:
        """The nodes go beside the surface shader, which is at `path` in the root layer."""
        uvs = find_uvs(mesh, texture.uv_set or self._reader.tangent_look(mesh).uvs)
        if uvs is None or texture.uv_transform is not None:
            raise InputError(f"{mesh.GetPath()}: a new normal map needs UVs, with no transform")
        above = path.GetPrimPath().GetParentPath()
        image, reader = (
            above.AppendChild(_free_name(shader and shader.GetParent(), name))
            for name in ("NormalMap", "NormalMapUVs")
        )
        u, v = (_WRAP_TOKENS.get(mode, "repeat") for mode in texture.wrap)
        nodes = {
            reader: {
                "token info:id": "UsdPrimvarReader_float2",
                "string inputs:varname": uvs.GetPrimvarName(),
                "float2 outputs:result": None,
            },
            image: {
                "token info:id": "UsdUVTexture",
                "asset inputs:file": Sdf.AssetPath(file),
                "float2 inputs:st": reader.AppendProperty("outputs:result"),
                "token inputs:wrapS": u,
                "token inputs:wrapT": v,
                **_decoding(_unpacked(texture, Material(""), "normal"), 1, 0),
                "float3 outputs:rgb": None,
            },
        }
        for node, attributes in nodes.items():
            self._steps[node] = partial(define_prim, self._root, node, "Shader", attributes)
        wire, output = path.AppendProperty("inputs:normal"), image.AppendProperty("outputs:rgb")
        self._steps[wire] = partial(write_attribute, self._root, wire, "normal3f", output)


def _site(prim: Any, attributes: list[Any], label: str) -> Any:
    authored = [attribute for attribute in attributes if origin_of(attribute)]
    site = find_site(prim, authored, choices_behind(prim, authored))
    if isinstance(site, str):
        raise InputError(f"{label} cannot be changed, as {site}; run this on that file")
    return site.path


def _empty_surface(material: Material, surfaces: list[ContextSurface], slot: str) -> Any:
    kinds = [surface.shader.GetShaderId() for surface in surfaces]
    if slot != "normal" or material.unread or kinds != ["UsdPreviewSurface"]:
        raise InputError(
            f"the material {material.name!r} has no {slot} texture to replace, and only a "
            "normal map can be added, to a UsdPreviewSurface alone; write an image instead"
        )
    return surfaces[0].shader


def _unpacked(texture: Texture, material: Material, slot: str) -> Texture:
    """One that states no scale is an ordinary normal map, of the material's strength and green."""
    if texture.scale and texture.bias:
        return texture
    x = material.normal_scale if slot == "normal" else 1.0
    y = -x if slot == "normal" and material.green == "down" else x
    return replace(texture, scale=(2 * x, 2 * y, 2), bias=(-x, -y, -1), color_space="raw")


def _decoding(texture: Texture, alpha_scale: float, alpha_bias: float) -> dict[str, Any]:
    def widened(values: Triple | None, alpha: float) -> Any:
        return Gf.Vec4f(*values or (), alpha)

    return {
        "float4 inputs:scale": widened(texture.scale, alpha_scale),
        "float4 inputs:bias": widened(texture.bias, alpha_bias),
        "token inputs:sourceColorSpace": _SPACES[texture.color_space],
    }


def _file_name(attribute: Any) -> str:
    value = attribute.Get(START)
    return value.path if isinstance(value, Sdf.AssetPath) else ""


def _free_name(parent: Any, name: str) -> str:
    while parent and parent.GetChild(name):
        name += "_"
    return name
