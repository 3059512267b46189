"""Putting new images into the slots of materials."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from pxr import Sdf, UsdShade

from nexttan._base._errors import InputError
from nexttan.io._scene import TANGENT_SLOTS, Material, Texture
from nexttan.io.scenes._scene_file import Edits
from nexttan.io.scenes.usd._authoring import bind_material, define_prim, write_attribute
from nexttan.io.scenes.usd._geometry import find_uvs
from nexttan.io.scenes.usd._network import kind_of, numbers_of, source_of, upstream
from nexttan.io.scenes.usd._new_images import NewImages
from nexttan.io.scenes.usd._new_nodes import (
    PREVIEW_INPUTS,
    decoding_inputs,
    image_node,
    output_of,
    reader_node,
)
from nexttan.io.scenes.usd._sites import PrimAddress, choices_behind, find_site, origin_of
from nexttan.io.scenes.usd._stage import START, OpenStage, blaming_prim
from nexttan.io.scenes.usd._texture_nodes import Sampler
from nexttan.io.scenes.usd._uses import UseReader


class SlotWriter:
    """Plans while the stages are as they were read, and edits later."""

    def __init__(self, opened: OpenStage, reader: UseReader, images: NewImages) -> None:
        self._root, self._reader, self._images = opened.stage.GetRootLayer(), reader, images
        self._steps: dict[object, Callable[[], object]] = {}
        # What each attribute that names a file is to name afterwards, in each combination.
        self._expected: list[tuple[PrimAddress, str, str, str]] = []
        self._rewired: list[tuple[PrimAddress, str, str, str]] = []
        self._claims: dict[object, object] = {}

    def plan(self, edits: Edits) -> None:
        prims = [prim for prims in self._reader.meshes.values() for prim in prims]
        users = []
        for prim in prims:
            with self._reader.passing_over_damage(), blaming_prim(prim):
                users += [(prim, material) for _, material in self._reader.subsets(prim)]
        if slots := edits.textures.get(None):
            for prim in (prim for prim, material in users if material is None):
                self._add_material(prim, slots)
        meshes = {material: prim for prim, material in users if material}
        for material, mesh in meshes.items():
            for address in self._reader.looks.addresses[material]:
                self._plan_material(material, address.prim, mesh, edits)

    def write(self) -> None:
        with Sdf.ChangeBlock():
            for step in self._steps.values():
                step()
        for address, name, expected, label in self._expected:
            if _file_name(address.prim.GetAttribute(name)) != expected:
                raise _shared_node(label)
        for address, wire, expected, label in self._rewired:
            node = upstream(UsdShade.Shader(address.prim), wire)
            if node is None or node.GetPrim().GetName() != expected:
                raise InputError(f"{label} has a stronger {wire}, which would hide the new texture")

    def _plan_material(self, material: Material, prim: Any, mesh: Any, edits: Edits) -> None:
        """A slot gets new nodes if it is empty, or if it is baked and can have them."""
        surfaces = self._reader.looks.surfaces(UsdShade.Material(prim))
        label, slots = f"the material {material.name!r}", edits.textures.get(material, {})
        kinds = [surface.shader.GetShaderId() for surface in surfaces]
        takes_nodes = kinds == ["UsdPreviewSurface"] and not material.unread
        rewired = slots.keys() - {slot for surface in surfaces for slot in surface.samplers}
        if takes_nodes:
            rewired |= edits.baked.get(material, set())
        for slot, sampler in (each for surface in surfaces for each in surface.samplers.items()):
            if slot not in rewired:
                self._plan_node(sampler, slot, material, edits)
        for slot in sorted(rewired):
            if not takes_nodes or slot not in PREVIEW_INPUTS:
                raise InputError(
                    f"{label} has no {slot} texture to replace, and one can be added only to "
                    "a UsdPreviewSurface alone; write an image instead"
                )
            shader = surfaces[0].shader
            path = _site(shader.GetPrim(), [shader.GetIdAttr()], label)
            file = self._images.add(slots[slot], f"{material.name}_{slot}")
            node = self._add_map(shader.GetPrim(), path, mesh, slot, slots[slot], file)
            address = PrimAddress(prim.GetStage(), shader.GetPath())
            self._rewired.append((address, PREVIEW_INPUTS[slot].name, node, label))

    def _plan_node(self, sampler: Sampler, slot: str, material: Material, edits: Edits) -> None:
        label, file = f"the material {material.name!r}", source_of(sampler.node, "file")
        name, wanted = _file_name(file), sampler.texture
        if (new := edits.textures.get(material, {}).get(slot)) is not None:
            is_baked = slot in edits.baked.get(material, ())
            if is_baked and (slot != "normal" or sampler.texture.uv_transform is not None):
                raise InputError(f"{label} has a {slot} texture in nodes that cannot be replaced")
            name = self._images.add(new, sampler.texture.name)
            self._set(file, "asset", Sdf.AssetPath(name), label)
            if slot in TANGENT_SLOTS and sampler.texture.scale:
                wanted = _unpacked(new, Material("") if is_baked else material, slot)
        if decoding := edits.decodings.get(material, {}).get(slot):
            wanted = replace(wanted, **decoding._asdict())
        self._set_unpacking(sampler, wanted, label)
        if self._claims.setdefault((file.GetPrim().GetStage(), file.GetPath()), name) != name:
            raise _shared_node(label)
        address = PrimAddress(file.GetPrim().GetStage(), file.GetPrimPath())
        self._expected.append((address, file.GetName(), name, label))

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
        for declaration, value in decoding_inputs(new, alphas[0][3], alphas[1][3]).items():
            kind, name = declaration.split()
            if source := source_of(node, name.removeprefix("inputs:")):
                self._set(source, kind, value, label)
            else:
                beside = file if file.GetPrim() == node.GetPrim() else node.GetIdAttr()
                path = _site(node.GetPrim(), [beside], label).AppendProperty(name)
                self._steps[path] = partial(write_attribute, self._root, path, kind, value)

    def _add_material(self, mesh: Any, slots: dict[str, Texture]) -> None:
        """Below the mesh, so that it goes wherever a reference or a variant takes that."""
        label = str(mesh.GetPath())
        if others := sorted(slots.keys() - PREVIEW_INPUTS.keys()):
            raise InputError(f"{label} has no material, and a new one has no {others[0]}")
        owner = _site(mesh, [mesh.GetAttribute("points")], label)
        material = owner.AppendChild(_free_name(mesh, "Material"))
        surface = material.AppendChild("Surface")
        output = {"token outputs:surface": surface.AppendProperty("outputs:surface")}
        shader = {"token info:id": "UsdPreviewSurface", "token outputs:surface": None}
        self._steps[material] = partial(define_prim, self._root, material, "Material", output)
        self._steps[surface] = partial(define_prim, self._root, surface, "Shader", shader)
        self._steps[owner] = partial(bind_material, self._root, owner, material)
        for slot, texture in slots.items():
            self._add_map(None, surface, mesh, slot, texture, self._images.add(texture, slot))

    def _add_map(
        self, shader: Any, path: Any, mesh: Any, slot: str, texture: Texture, file: str
    ) -> str:
        """The image node's name. It goes beside the surface, which is at `path` in the layer."""
        uvs = find_uvs(mesh, texture.uv_set or self._reader.tangent_look(mesh).uvs)
        if uvs is None or texture.uv_transform is not None:
            raise InputError(f"{mesh.GetPath()}: a new {slot} map needs UVs, with no transform")
        above = path.GetPrimPath().GetParentPath()
        image, reader = (
            above.AppendChild(_free_name(shader and shader.GetParent(), slot.title() + ending))
            for ending in ("Map", "MapUVs")
        )
        texture = _unpacked(texture, Material(""), slot)
        nodes = {
            reader: reader_node(uvs.GetPrimvarName()),
            image: image_node(slot, texture, file, reader),
        }
        for node, attributes in nodes.items():
            self._steps[node] = partial(define_prim, self._root, node, "Shader", attributes)
        kind, name = PREVIEW_INPUTS[slot]
        wire = path.AppendProperty(f"inputs:{name}")
        output = image.AppendProperty(output_of(slot, texture)[1])
        self._steps[wire] = partial(write_attribute, self._root, wire, kind, output)
        return str(image.name)


def _shared_node(label: str) -> InputError:
    return InputError(
        f"{label} shares its texture node with a material, slot or variant "
        "that is to keep its image or to get another; write an image instead"
    )


def _site(prim: Any, attributes: list[Any], label: str) -> Any:
    authored = [attribute for attribute in attributes if origin_of(attribute)]
    site = find_site(prim, authored, choices_behind(prim, authored))
    if isinstance(site, str):
        raise InputError(f"{label} cannot be changed, as {site}; run this on that file")
    return site.path


def _unpacked(texture: Texture, material: Material, slot: str) -> Texture:
    """One that states no scale is an ordinary normal map, of the material's strength and green."""
    if texture.scale and texture.bias:
        return texture
    x = material.normal_scale if slot == "normal" else 1.0
    y = -x if slot == "normal" and material.green == "down" else x
    return replace(texture, scale=(2 * x, 2 * y, 2), bias=(-x, -y, -1), color_space="raw")


def _file_name(attribute: Any) -> str:
    value = attribute.Get(START)
    return value.path if isinstance(value, Sdf.AssetPath) else ""


def _free_name(parent: Any, name: str) -> str:
    while parent and parent.GetChild(name):
        name += "_"
    return name
