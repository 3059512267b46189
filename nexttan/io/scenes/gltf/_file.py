"""An open glTF or GLB file. Its geometries are its primitives."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._objects import Geometry
from nexttan.io._files import PathLike
from nexttan.io._limits import PART_BYTES
from nexttan.io._scene import TANGENT_SLOTS, Material, Space, Texture, Use, has_rare_textures
from nexttan.io.scenes._delivery import Delivery
from nexttan.io.scenes._scene_file import Edits, Saved, SceneFile, TangentHolder
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._folding import fold, fold_obstacle
from nexttan.io.scenes.gltf._geometry import MaterialOrigin, MeshReader
from nexttan.io.scenes.gltf._images import embed_images
from nexttan.io.scenes.gltf._json import Entry, quoted
from nexttan.io.scenes.gltf._load import load
from nexttan.io.scenes.gltf._materials import material_entries
from nexttan.io.scenes.gltf._nodes import all_nodes, instance_count, instance_matrices, shown_nodes
from nexttan.io.scenes.gltf._normals import write_normals
from nexttan.io.scenes.gltf._primitives import Primitive
from nexttan.io.scenes.gltf._save import linked_files, relink, save, wants_glb
from nexttan.io.scenes.gltf._skins import SkinPlacer
from nexttan.io.scenes.gltf._split_extensions import forget_restatements
from nexttan.io.scenes.gltf._tangents import tangent_holder, write_tangents
from nexttan.io.scenes.gltf._textures import (
    SlotChange,
    TextureWriter,
    default_material,
    slot_obstacle,
)

SPACE = Space(1.0, "y")

#: A node, its mesh and its world matrix.
_Placed = tuple[Entry, Entry, Doubles]


class GltfFile(SceneFile):
    makes = ("tangents", "normals", "folds", "textures", "baked", "images", "files", "alone")

    def load(self) -> None:
        self.space = SPACE
        self._document = load(self.path, self.limits)
        self._root, self._reader = self._document.root, MeshReader(self._document)
        self._meshes: dict[str, dict[Geometry, Primitive]] = {}
        self._folded_sets: dict[Material, str] = {}
        self._skins = SkinPlacer(self._document, self.notes)

    def shown(self) -> list[Use]:
        self._nodes = {use: each[0] for each in self._shown for use in self._uses(*each, slice(1))}
        return list(self._nodes)

    def posed(self, use: Use) -> Use:
        if (joints := self._skins.pose(self._nodes[use])) is None:
            return use
        read = partial(self._reader.posed, self._primitives[use.geometry], joints)
        return replace(use, geometry=self.geometry(use.geometry.name, read))

    def hidden(self) -> list[Use]:
        shown = {node.path for node, _, _ in self._shown}
        others = self._with_meshes([n for n in all_nodes(self._root) if n[0].path not in shown])
        placed = {mesh.path for _, mesh, _ in self._shown + others}
        others += [each for each in self._bare_meshes() if each[1].path not in placed]
        variants = [use for each in self._shown for use in self._uses(*each, slice(1, None))]
        return variants + [use for each in others for use in self._uses(*each, slice(None))]

    def images(self) -> dict[str, Texture]:
        images = self._root.items("images")
        return {image.path: self._reader.materials.image(image) for image in images}

    def holders(self) -> list[TangentHolder]:
        return [tangent_holder(*pair) for pair in self._primitives.items()]

    def files(self) -> set[Path]:
        return self._document.files | linked_files(self._document)

    def left_out(self) -> list[str]:
        root, primitives = self._root, self._document.primitives()
        attributes = {name for each in primitives for name in each.child("attributes").data}
        found = {
            "skins": root.array("skins"),
            "morph targets": any(primitive.array("targets") for primitive in primitives),
            "animation": root.array("animations"),
            "other textures": any(map(has_rare_textures, self._reader.origins)),
            "other UV sets": "TEXCOORD_1" in attributes,
            "other scenes": root.array("scenes")[1:],
            "material variants": "KHR_materials_variants" in root.child("extensions"),
        }
        return [name for name, has in found.items() if has]

    def obstacle(self, edits: Edits) -> str:
        reasons = [self._why_no_fold(material) for material in edits.folds]
        reasons += [slot_obstacle(*change) for change in edits.textures.items()]
        reasons += [
            f"{quoted(whole.name)} has no normals to change"
            for whole in edits.normals
            if "NORMAL" not in self._primitives[whole].attributes
        ]
        return next(filter(None, reasons), "")

    def write(self, path: PathLike, edits: Edits, progress: Progress | None) -> Saved:
        document, delivery = self._document, Delivery(self, path, edits, self._document.folder)
        notes = self._write_shapes(edits)
        editor = Editor(document)
        slots = [
            SlotChange(self._origin(material), new, edits.baked.get(material, frozenset()))
            for material, new in edits.textures.items()
        ]
        textures = TextureWriter(document, editor)  # first, since tangents follow a new map's UVs
        textures.set_images(edits.images)
        textures.set_slots(slots)
        remade = {(each.origin.entry.path, slot) for each in slots for slot in each.textures}
        remade |= {(self._origin(m).entry.path, s) for m in edits.folds for s in TANGENT_SLOTS}
        chosen = {g: primitive for g, primitive in self._primitives.items() if g in edits.tangents}
        about_tangents, written = write_tangents(editor, chosen, edits.tangents, remade, progress)
        notes += about_tangents + textures.finish()
        if any(note.code == "extension-dropped" for note in notes):
            forget_restatements(self._root)
        if wants_glb(path) and not document.is_glb:
            notes += embed_images(document, editor, delivery)
        editor.finish()
        relink(document, delivery)
        notes += save(document, delivery) + delivery.notes
        return Saved(notes, written, delivery.written)

    def _write_shapes(self, edits: Edits) -> list[Note]:
        """Each step reads what the last one wrote, as the tangents then do."""
        notes = []
        if edits.normals:
            editor, normals = Editor(self._document), edits.normals
            notes = write_normals(editor, {self._primitives[g]: normals[g] for g in normals})
            self._read_again(editor)
        if edits.folds:
            editor = Editor(self._document)
            for material in edits.folds:
                origin, users = self._origin(material), self._users(material)
                self._folded_sets[material] = fold(editor, material, origin, users)
            self._read_again(editor)
        return notes

    def _read_again(self, editor: Editor) -> None:
        editor.finish()
        for geometry, old in self._primitives.items():
            self._primitives[geometry] = Primitive(self._document, old.mesh, old.entry)

    def _origin(self, material: Material | None) -> MaterialOrigin:
        """Where its edits go. Asking for None's makes one."""
        if material is None:
            return default_material(self._document)
        origin = self._reader.origins[material]
        return origin._replace(uv_set=self._folded_sets.get(material, origin.uv_set))

    def _why_no_fold(self, material: Material) -> str:
        return fold_obstacle(material, self._origin(material), self._users(material))

    def _users(self, material: Material) -> list[Primitive]:
        return [self._primitives[each] for each in self._wearers[self._origin(material).entry.path]]

    @cached_property
    def _wearers(self) -> dict[str, list[Geometry]]:
        """By the path of a material. Lines and points count."""
        found = defaultdict(list)
        for geometry, primitive in self._primitives.items():
            for entry in filter(None, material_entries(self._root, primitive.entry)):
                found[entry.path].append(geometry)
        return found

    @cached_property
    def _primitives(self) -> dict[Geometry, Primitive]:
        meshes = map(self._members, self._root.items("meshes"))
        return {geometry: primitive for mesh in meshes for geometry, primitive in mesh.items()}

    def _members(self, mesh: Entry) -> dict[Geometry, Primitive]:
        if mesh.path not in self._meshes:
            name, entries = mesh.text("name", "") or mesh.path, mesh.items("primitives")
            members = {}
            for index, entry in enumerate(entries):
                primitive = Primitive(self._document, mesh, entry)
                own = name if len(entries) == 1 else f"{name}/{index}"
                members[self.geometry(own, partial(self._reader.mesh, primitive))] = primitive
            self._meshes[mesh.path] = members
        return self._meshes[mesh.path]

    @cached_property
    def _shown(self) -> list[_Placed]:
        if not self._root.array("nodes"):
            return self._bare_meshes()
        return self._with_meshes(shown_nodes(self._root))

    def _with_meshes(self, nodes: list[tuple[Entry, Doubles]]) -> list[_Placed]:
        return [
            (node, node.follow("mesh", self._root, "meshes"), self._skins.matrix(node, world))
            for node, world in nodes
            if "mesh" in node
        ]

    def _bare_meshes(self) -> list[_Placed]:
        """Each mesh at the origin, with no node."""
        return [(Entry({}), mesh, np.eye(4)) for mesh in self._root.items("meshes")]

    def _uses(self, node: Entry, mesh: Entry, world: Doubles, variants: slice) -> list[Use]:
        """`variants` chooses among a primitive's own material and then its other ones."""
        pairs = []
        for geometry, primitive in self._members(mesh).items():
            if not primitive.why_no_triangles:
                self._reader.reserve(primitive)
                for entry in material_entries(self._root, primitive.entry)[variants]:
                    material = self._reader.material(primitive, entry) if entry else None
                    pairs.append((geometry, material))
        count = instance_count(self._root, node) * len(pairs)
        self._document.spend(
            PART_BYTES * (count or len(self._members(mesh))), node.path or mesh.path
        )
        name = node.text("name", "") or mesh.text("name", "") or node.path or mesh.path
        return [
            Use(name, geometry, matrix.copy(), material)
            for matrix in (instance_matrices(self._document, node, world) if pairs else ())
            for geometry, material in pairs
        ]
