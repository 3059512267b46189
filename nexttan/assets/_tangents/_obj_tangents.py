"""OBJ in, glTF with tangents out."""

import dataclasses
import functools

import numpy as np

from nexttan._base._checks import Mask
from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan._base._vectors import unit_rows
from nexttan._geometry._gpu_mesh import indexed
from nexttan._geometry._mesh_arrays import face_sizes
from nexttan._geometry._normals import with_normals
from nexttan._geometry._pieces import split_faces
from nexttan._geometry._tangents import tangents_and_repairs
from nexttan.assets._tangents._report import PrimitiveReport, TangentReport
from nexttan.io._files import PathLike, blaming
from nexttan.io._scene import Material, Part, Texture, normal_texture
from nexttan.io.scenes.gltf import write_parts
from nexttan.io.scenes.obj._read import ObjFile, cut_parts, read_file


def add_obj_tangents(
    source: PathLike,
    destination: PathLike,
    *,
    overwrite: bool,
    normal_mapped_only: bool,
    allow_outside: bool,
    max_bytes: int,
    progress: Progress | None,
) -> TangentReport:
    """OBJ has no tangents, so `overwrite` changes nothing."""
    advance = progress or (lambda _done, _total: None)
    file = read_file(source, max_bytes)
    advance(1, 4)
    with blaming(source):
        file, repairs = _with_tangents(file)
        advance(2, 4)
        parts, notes = cut_parts(file, max_bytes, allow_outside)
        _check_texture_bytes(parts, max_bytes)
        finished = [
            _finish(part, repaired, normal_mapped_only)
            for part, repaired in zip(parts, repairs, strict=True)
        ]
    advance(3, 4)
    notes += write_parts(destination, _without_lost_textures([part for part, _ in finished]))
    advance(4, 4)
    return TangentReport(tuple(report for _, report in finished), tuple(notes))


def _with_tangents(file: ObjFile) -> tuple[ObjFile, list[int]]:
    """The file with normals and tangents, and how many corners of each part were repaired.

    A baker works on whole objects with their polygons uncut, so this does too. Part by part, there
    would be a seam at every change of group or material.
    """
    mesh = file.mesh
    if mesh.normals is not None:  # as glTF will store them; OBJ's are often cut to four digits
        mesh = dataclasses.replace(mesh, normals=unit_rows(mesh.normals))
    mesh = with_normals(mesh)
    repaired: Mask = np.zeros(mesh.corner_count, bool)
    if mesh.uvs is not None:
        ids: dict[tuple[bytes, bool], int] = {}
        objects = [ids.setdefault((key.object, key.has_uvs), len(ids)) for key in file.keys]
        tangents = np.empty((mesh.corner_count, 4), np.float32)
        for piece, corners in split_faces(mesh, np.array(objects, np.uint32)[file.face_parts]):
            tangents[corners], repaired[corners] = tangents_and_repairs(piece)
        mesh = dataclasses.replace(mesh, tangents=tangents)
    repaired_parts = np.repeat(file.face_parts, face_sizes(mesh))[repaired]
    repairs = np.bincount(repaired_parts, minlength=len(file.keys)).tolist()
    return dataclasses.replace(file, mesh=mesh), repairs


def _finish(part: Part, repaired: int, normal_mapped_only: bool) -> tuple[Part, PrimitiveReport]:
    """The part as it is written, and what became of it."""
    triangles = part.mesh.corner_count - 2 * part.mesh.face_count
    reason = ""
    if part.mesh.uvs is None:
        reason = "no UVs"
    elif normal_mapped_only and not normal_texture(part):
        reason = "no normal map"
    if reason:
        mesh = dataclasses.replace(part.mesh, tangents=None)
        report = PrimitiveReport(part.name, "skipped", reason, triangles)
    else:
        mesh = indexed(part.mesh)
        added = mesh.vertex_count - part.mesh.vertex_count
        report = PrimitiveReport(part.name, "added", "", triangles, added, repaired)
    return dataclasses.replace(part, mesh=mesh), report


def _check_texture_bytes(parts: list[Part], max_bytes: int) -> None:
    materials = {part.material for part in parts if part.material and part.mesh.uvs is not None}
    textures = (t for m in materials for t in (m.color_texture, m.normal_texture) if t)
    size = sum(path.stat().st_size for path in {texture.path for texture in textures} if path)
    if size > max_bytes:
        raise InputError(f"its textures have {size:,} bytes, but max_bytes is {max_bytes:,}")


def _without_lost_textures(parts: list[Part]) -> list[Part]:
    """The reader has noted why each of them is lost, which the writer could only guess."""

    def found(texture: Texture | None) -> Texture | None:
        return texture if texture and texture.path else None

    @functools.cache
    def cleaned(material: Material | None) -> Material | None:
        return material and dataclasses.replace(
            material,
            color_texture=found(material.color_texture),
            normal_texture=found(material.normal_texture),
        )

    return [dataclasses.replace(part, material=cleaned(part.material)) for part in parts]
