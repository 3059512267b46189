"""A primitive as a `Mesh`, and the materials that go with its UVs."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Doubles, Floats, Indices, finite
from nexttan._base._errors import InputError
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import normals as compute_normals
from nexttan.io._limits import DECODED_BYTES
from nexttan.io._scene import Material, Texture
from nexttan.io._textures import image_uvs
from nexttan.io.scenes.gltf._accessors import ALL, Selection, read_floats
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry
from nexttan.io.scenes.gltf._materials import MaterialReader, material_entries, mesh_uv_set
from nexttan.io.scenes.gltf._packed_uvs import UvUnpacker
from nexttan.io.scenes.gltf._posing import posed_mesh
from nexttan.io.scenes.gltf._primitives import Primitive, used_vertices


class MaterialOrigin(NamedTuple):
    """The entry that a material was read from, and the UVs that it was read for."""

    entry: Entry
    uv_set: str = "TEXCOORD_0"
    packing: Texture | None = None


class MeshReader:
    def __init__(self, document: Document) -> None:
        self._document, self._root = document, document.root
        self.materials, self._unpacker = MaterialReader(document), UvUnpacker(document.root)
        self._reserved: set[str] = set()
        self.origins: dict[Material, MaterialOrigin] = {}

    def reserve(self, primitive: Primitive) -> None:
        """Pay for its mesh, once, so that too large a scene is refused before any is decoded."""
        if primitive.entry.path in self._reserved:
            return
        self._reserved.add(primitive.entry.path)
        vertices, corners = primitive.vertex_count, 3 * primitive.triangle_count
        is_sparse = any("sparse" in accessor for accessor in primitive.attributes.values())
        if primitive.entry.path in self._borrowers and not is_sparse:
            vertices = min(vertices, corners)
        self._document.spend(DECODED_BYTES * (vertices + corners), primitive.entry.path)

    def material(self, primitive: Primitive, entry: Entry) -> Material:
        """One of the primitive's materials, for the UVs that `mesh` gives it."""
        uv_set, guide = mesh_uv_set(self._root, primitive.entry), self._packing(primitive)
        material = self.materials.read(entry, uv_set)
        if guide is not None:
            material = self._unpacker.unpacked(material, guide)
        self.origins[material] = MaterialOrigin(entry, uv_set, guide)
        return material

    def mesh(self, primitive: Primitive, uv_set: str | None) -> Mesh:
        self.reserve(primitive)
        attributes = primitive.attributes
        if uv_set is not None and uv_set not in attributes:
            raise InputError(f"{primitive.entry.path} has no {uv_set}, which its material uses")
        uv_name = uv_set or mesh_uv_set(self._root, primitive.entry)
        used, corners = self._vertices(primitive)
        positions = primitive.values("POSITION", which=used)
        tangents = normal_indices = None
        if "NORMAL" in attributes:
            normals = primitive.values("NORMAL", which=used)
            if "TANGENT" in attributes:
                tangents = read_floats(self._document, attributes["TANGENT"], 4, used)[corners]
        else:  # the specification asks for flat normals, and that stored tangents be ignored
            normals = compute_normals(positions, corners, per="face")
            normal_indices = np.arange(len(corners), dtype=np.uint32) // 3
        mesh = Mesh(
            positions,
            corners,
            uvs=primitive.values(uv_name, which=used) if uv_name in attributes else None,
            normals=normals,
            normal_indices=normal_indices,
            tangents=tangents,
            uv_origin="top-left",
            colors=self._colors(primitive, used),
        )
        if uv_set is None and mesh.uvs is not None and (guide := self._packing(primitive)):
            place = f"{attributes[uv_name].path}, under its texture's transform"
            return replace(mesh, uvs=finite(place, image_uvs(guide, mesh.uvs)))
        return mesh

    def posed(self, primitive: Primitive, joints: Doubles, uv_set: str | None) -> Mesh:
        mesh = self.mesh(primitive, uv_set)
        self._document.spend(DECODED_BYTES * mesh.corner_count, primitive.entry.path)
        return posed_mesh(mesh, primitive, self._vertices(primitive)[0], joints)

    def _vertices(self, primitive: Primitive) -> tuple[Selection, Indices]:
        """Those that its mesh has, and its corners among them."""
        if primitive.entry.path in self._borrowers:
            return used_vertices(primitive.corners(), primitive.vertex_count)
        return ALL, primitive.corners()

    def _colors(self, primitive: Primitive, used: Selection) -> Floats | None:
        if (accessor := primitive.attributes.get("COLOR_0")) is None:
            return None
        width = 3 if accessor.option("type", ["VEC3", "VEC4"]) == "VEC3" else 4
        return read_floats(self._document, accessor, width, used)

    def _packing(self, primitive: Primitive) -> Texture | None:
        """The texture whose transform holds the range of the primitive's UVs, if one does."""
        uv_name = mesh_uv_set(self._root, primitive.entry)
        own = material_entries(self._root, primitive.entry)[0]
        if own is None or not self._unpacker.are_packed(primitive.attributes.get(uv_name)):
            return None
        return self._unpacker.guide(self.materials.read(own, uv_name))

    @cached_property
    def _borrowers(self) -> set[str]:
        """The primitives that index into shared positions. Each gets only the vertices it uses."""
        positions = {
            entry.path: entry.child("attributes").integer("POSITION")
            for entry in self._document.primitives()
            if "indices" in entry and "POSITION" in entry.child("attributes")
        }
        users = Counter(positions.values())
        return {path for path, accessor in positions.items() if users[accessor] > 1}
