"""An open FBX file. Its geometries are its Geometry objects, and their faces of each material."""

from pathlib import Path

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._objects import Geometry
from nexttan.io._files import PathLike
from nexttan.io._scene import Texture, Use, has_rare_textures, turned_name
from nexttan.io.scenes._delivery import Delivery
from nexttan.io.scenes._scene_file import Edits, Saved, SceneFile, TangentHolder, WrittenTangents
from nexttan.io.scenes.fbx._document import FbxDocument
from nexttan.io.scenes.fbx._materials import ShadingReader
from nexttan.io.scenes.fbx._transforms import stated_space
from nexttan.io.scenes.fbx._uses import ModelReader, ShownMesh
from nexttan.io.scenes.fbx._write_layers import write_normals, write_tangents
from nexttan.io.scenes.fbx._write_textures import ImageWriter, place_of

#: What parts do not hold, by the kind of object and its subkind, or any subkind.
_NOT_IN_PARTS = {
    (b"Deformer", b"Skin"): "skins",
    (b"Model", b"LimbNode"): "bones",
    (b"Deformer", b"BlendShape"): "morph targets",
    (b"AnimationCurve", None): "animation",
    (b"Deformer", b"VertexCacheDeformer"): "animation",
    (b"Model", b"Camera"): "cameras",
    (b"Model", b"Light"): "lights",
    (b"Model", b"LodGroup"): "LOD groups",
    (b"Constraint", None): "constraints",
    (b"LayeredTexture", None): "layered textures",
}


class FbxFile(SceneFile):
    makes = ("tangents", "normals", "textures", "baked", "images", "files", "alone")

    def load(self) -> None:
        self._document = FbxDocument(Path(self.path), self.limits)
        self.space, turn = stated_space(self._document.settings)
        self._materials = ShadingReader(self._document, self.notes)
        self._models = ModelReader(self._document, self._materials, turn, self.geometry)

    def shown(self) -> list[Use]:
        return self._models.shown

    def hidden(self) -> list[Use]:
        return self._models.hidden

    def holders(self) -> list[TangentHolder]:
        turned = {
            use.geometry.whole or use.geometry: name
            for use in self.shown() + self.hidden()
            if (name := turned_name(use.material))
        }
        shapes = self._models.shapes.values()
        return [shape.holder()._replace(turned=turned.get(shape.whole, "")) for shape in shapes]

    def files(self) -> set[Path]:
        return {file for image in self._materials.images.values() for file in image.candidates}

    def images(self) -> dict[str, Texture]:
        embedded = (image for image in self._materials.images.values() if image.contents)
        return {place_of(image): Texture(image.name, data=image.data) for image in embedded}

    def left_out(self) -> list[str]:
        objects = self._document.objects.values()
        kinds = {(each.kind, subkind) for each in objects for subkind in (each.subkind, None)}
        others = {subkind for kind, subkind in kinds if kind == b"Geometry"}
        meshes = [shape.stored for shape in self._models.shapes.values()]
        materials = {use.material for use in self.shown() if use.material}
        found = {name: True for kind, name in _NOT_IN_PARTS.items() if kind in kinds} | {
            "curves and NURBS": bool(others - {b"Mesh", b"Shape", None}),
            "other UV sets": any(len(mesh.uv_sets) > 1 for mesh in meshes),
            "other colour sets": any(mesh.color_sets > 1 for mesh in meshes),
            "other textures": any(has_rare_textures(each) or each.unread for each in materials),
            "hierarchy": any(model.holders(b"Model") for model in self._document.all(b"Model")),
        }
        return [name for name, has in found.items() if has]

    def obstacle(self, edits: Edits) -> str:
        for geometry, rule in edits.tangents.items():
            if rule.quads != "mikktspace" and geometry.mesh.face_sizes is not None:
                return f"{geometry.name!r} keeps its polygons, and so not another cut of its quads"
        try:
            ImageWriter(self._document, self._materials, self._models, edits)
        except InputError as error:
            return str(error)
        return ""

    def write(self, path: PathLike, edits: Edits, progress: Progress | None) -> Saved:
        images = ImageWriter(self._document, self._materials, self._models, edits)
        shapes = {shape.whole: shape for shape in self._models.shapes.values()}
        written: dict[Geometry, WrittenTangents] = {}
        notes = []
        for whole, rule in edits.tangents.items():
            shape = shapes[whole]
            if shape.uv_set is None:
                written[whole] = WrittenTangents(obstacle="no UVs")
            else:
                notes += _remarks(shape, has_normals=whole in edits.shapes)
                geometry = edits.reshaped(whole)
                written[whole] = write_tangents(shape.stored, shape.uv_set, geometry, rule)
            if progress is not None:
                progress(len(written), len(edits.tangents))
        for whole, normals in edits.normals.items():
            write_normals(shapes[whole].stored, normals)
        delivery = Delivery(self, path, edits, self._materials.anchor.parent)
        images.write(delivery)
        pieces = self._document.dialect.pieces(self._document.root)
        with delivery.writing() as temporary, temporary.open("wb") as file:
            file.writelines(pieces)
        return Saved(list(dict.fromkeys(notes)) + delivery.notes, written, delivery.written)


def _remarks(shape: ShownMesh, *, has_normals: bool) -> list[Note]:
    notes = []
    if len(shape.mapped_sets) > 1:
        text = f"the normal textures of {shape.whole.name!r} differ in UVs"
        notes.append(Note("several-uv-sets", f"{text}; tangents follow {shape.uv_set!r}"))
    if not (has_normals or shape.stored.has_normals):
        text = "where a mesh has no normals, tangents suit those that its smoothing implies"
        notes.append(Note("implied-normals", text))
    return notes
