"""An open glTF or GLB file. Its geometries are its primitives."""

from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._progress import Progress
from nexttan._geometry._objects import Geometry
from nexttan.io._files import PathLike
from nexttan.io._limits import PART_BYTES
from nexttan.io._scene import Material, Space, Use
from nexttan.io.scenes._scene_file import Edits, Saved, SceneFile, TangentHolder
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._geometry import MeshReader
from nexttan.io.scenes.gltf._images import embed_images
from nexttan.io.scenes.gltf._json import Entry
from nexttan.io.scenes.gltf._load import load
from nexttan.io.scenes.gltf._materials import material_entries
from nexttan.io.scenes.gltf._nodes import (
    instance_count,
    instance_matrices,
    other_scenes,
    placed_nodes,
)
from nexttan.io.scenes.gltf._primitives import Primitive
from nexttan.io.scenes.gltf._save import linked_files, save, wants_glb
from nexttan.io.scenes.gltf._tangents import tangent_holder, write_tangents
from nexttan.io.scenes.gltf._textures import write_textures

SPACE = Space(1.0, "y")


class GltfFile(SceneFile):
    def load(self) -> None:
        self.space = SPACE
        self._document = load(self.path, self.limits)
        self._root, self._reader = self._document.root, MeshReader(self._document)
        self._meshes: dict[str, dict[Geometry, Primitive]] = {}
        self._entries: dict[Material | None, Entry] = {}

    def shown(self) -> list[Use]:
        if not self._root.array("nodes"):  # then each mesh is shown at the origin
            meshes = self._root.items("meshes")
            return [use for mesh in meshes for use in self._uses(Entry({}), mesh, [np.eye(4)])]
        return list(self._scene_uses(None))

    def hidden(self) -> list[Use]:
        uses = list(self._scene_uses(None, slice(1, None)))
        for scene in other_scenes(self._root):
            uses += self._scene_uses(scene, slice(None))
        placed = self._meshes_in_scenes()
        has_nodes = bool(self._root.array("nodes"))
        for mesh in self._root.items("meshes"):
            if mesh.path not in placed:
                uses += self._uses(Entry({}), mesh, [np.eye(4)], slice(0 if has_nodes else 1, None))
        return uses

    def holders(self) -> list[TangentHolder]:
        return [tangent_holder(*pair) for pair in self._primitives.items()]

    def files(self) -> set[Path]:
        return self._document.files | linked_files(self._document)

    def left_out(self) -> list[str]:
        root, primitives = self._root, self._document.primitives()
        attributes = {name for each in primitives for name in each.child("attributes").data}
        materials = [material for material in self._entries if material]
        found = {
            "skins": root.array("skins"),
            "morph targets": any(primitive.array("targets") for primitive in primitives),
            "animation": root.array("animations"),
            "other textures": any(material.other_textures for material in materials),
            "other UV sets": "TEXCOORD_1" in attributes,
            "vertex colours": "COLOR_0" in attributes,
            "other scenes": other_scenes(root),
            "material variants": "KHR_materials_variants" in root.child("extensions"),
        }
        return [name for name, has in found.items() if has]

    def write(self, path: PathLike, edits: Edits, progress: Progress | None) -> Saved:
        document, editor = self._document, Editor(self._document)
        chosen = {g: primitive for g, primitive in self._primitives.items() if g in edits.tangents}
        notes, written = write_tangents(editor, chosen, edits.tangents, progress)
        slots = [(self._entries.get(old), new) for old, new in edits.textures.items()]
        write_textures(document, editor, slots)
        if wants_glb(path) and not document.is_glb:
            notes += embed_images(document, editor)
        editor.finish()
        return Saved(notes + save(document, path), written)

    @cached_property
    def _primitives(self) -> dict[Geometry, Primitive]:
        meshes = map(self._members, self._root.items("meshes"))
        return {geometry: primitive for mesh in meshes for geometry, primitive in mesh.items()}

    def _members(self, mesh: Entry) -> dict[Geometry, Primitive]:
        if mesh.path not in self._meshes:
            name, entries = mesh.text("name", "") or mesh.path, mesh.items("primitives")
            members = {}
            for index, entry in enumerate(entries):
                primitive = Primitive(self._document, entry)
                own = name if len(entries) == 1 else f"{name}/{index}"
                members[self.geometry(own, partial(self._reader.mesh, primitive))] = primitive
            self._meshes[mesh.path] = members
        return self._meshes[mesh.path]

    def _meshes_in_scenes(self) -> set[str]:
        scenes = [None, *other_scenes(self._root)]
        nodes = (node for scene in scenes for node, _ in placed_nodes(self._root, scene))
        return {node.follow("mesh", self._root, "meshes").path for node in nodes if "mesh" in node}

    def _scene_uses(self, scene: int | None, variants: slice = slice(1)) -> Iterator[Use]:
        for node, world in placed_nodes(self._root, scene):
            if "mesh" in node:
                mesh = node.follow("mesh", self._root, "meshes")
                count = instance_count(self._root, node) * max(len(self._members(mesh)), 1)
                self._document.spend(PART_BYTES * count, node.path)
                matrices = instance_matrices(self._document, node, world)
                yield from self._uses(node, mesh, matrices, variants)

    def _uses(
        self, node: Entry, mesh: Entry, matrices: list[Doubles], variants: slice = slice(1)
    ) -> list[Use]:
        """`variants` chooses among a primitive's own material and then its variants' ones."""
        name = node.text("name", "") or mesh.text("name", "") or node.path or mesh.path
        pairs = [
            (geometry, self._material(primitive, entry))
            for geometry, primitive in self._members(mesh).items()
            if not primitive.why_no_triangles
            for entry in material_entries(self._root, primitive.entry)[variants]
        ]
        return [
            Use(name, geometry, matrix.copy(), material)
            for matrix in matrices
            for geometry, material in pairs
        ]

    def _material(self, primitive: Primitive, entry: Entry | None) -> Material | None:
        self._reader.reserve(primitive)
        if entry is None:
            return None
        material = self._reader.material(primitive, entry)
        self._entries[material] = entry
        return material
