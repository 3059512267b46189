"""An asset as a new glTF file, which holds what it shows in glTF's own units and conventions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nexttan._baking._low import usable_tangents, with_usable_tangents
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._base._wording import some_of
from nexttan._geometry._gpu_mesh import indexed
from nexttan._geometry._matrices import product
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import with_uvs
from nexttan._geometry._objects import Geometry
from nexttan._geometry._welding import weld_points
from nexttan.io._files import PathLike
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import COMMON_SLOTS, Part, Use, image_paths, textures_of
from nexttan.io.scenes import gltf
from nexttan.io.scenes._scene_file import Edits, Saved, SceneFile, WrittenTangents

#: What every format can be saved as.
EXPORTS = gltf.SUFFIXES
#: The kinds of edit that the new file shows.
EXPORTED_EDITS = ("tangents", "normals", "textures", "baked", "decodings", "files", "alone")


def export(
    file: SceneFile,
    uses: Sequence[tuple[Use, Use]],
    edits: Edits,
    path: PathLike,
    progress: Progress | None,
    whole_objects: bool,
) -> Saved:
    """`uses` are those that are shown, each as the file has it and as it has been edited."""
    _check_texture_bytes([use for _, use in uses], file.limits)
    to_gltf = file.space.matrix_to(gltf.SPACE)
    meshes: dict[Geometry, Mesh] = {}
    written: dict[Geometry, WrittenTangents] = {}
    parts = []
    mended: list[str] = []
    for done, (stored, use) in enumerate(uses, 1):
        if use.geometry not in meshes:
            sound = (
                with_usable_tangents(with_uvs(use.mesh)) if _has_unusable_tangents(use) else None
            )
            mended += [use.name] * (sound is not None)
            meshes[use.geometry] = _finished(stored.geometry, sound or use.mesh, edits, written)
        matrix = product(to_gltf, use.matrix)
        parts.append(Part(use.name, meshes[use.geometry], matrix, use.material, use.owner))
        if progress is not None:
            progress(done, len(uses))
    named = as_nodes(parts) if whole_objects else parts
    notes = gltf.write_parts(path, named, add_tangents=False, limits=file.limits)
    if any(note.code == "file-not-read" for note in file.notes):  # the reader knows better why
        notes = [note for note in notes if note.code != "texture-missing"]
    if mended:
        text = f"tangents that have no direction are now MikkTSpace's, in {some_of(mended)}"
        notes.append(Note("tangents-mended", text))
    for geometry in edits.tangents.keys() - written.keys():
        written[geometry] = WrittenTangents(obstacle="it is not shown, and so not in the output")
    return Saved([*about_left_out(file.left_out()), *notes], written)


def about_left_out(lost: Sequence[str]) -> list[Note]:
    text = f"the output is a new file, without the mesh's {', '.join(lost)}; keep the input"
    return [Note("left-out", text)] if lost else []


def as_nodes(parts: Sequence[Part]) -> list[Part]:
    """Each name becomes a node, and Blender computes the tangents of each node again.

    So the groups of an object keep their own names only if they do not touch.
    """
    owned = [replace(p, owner=p.name) if p.owner is None else p for p in parts]
    objects: dict[str | None, list[Part]] = {}
    for part in owned:
        objects.setdefault(part.owner, []).append(part)
    names = {owner: owner or own[0].name for owner, own in objects.items() if _touch(own)}
    return [replace(part, name=names.get(part.owner, part.name)) for part in owned]


def _touch(parts: list[Part]) -> bool:
    """Whether two that differ in name have a point in common."""
    numbers = {name: k for k, name in enumerate(dict.fromkeys(part.name for part in parts))}
    if len(numbers) == 1:
        return False
    points = np.concatenate([part.mesh.per_corner("positions") for part in parts])
    owners = np.repeat([numbers[p.name] for p in parts], [p.mesh.corner_count for p in parts])
    return bool((owners != owners[weld_points(points)]).any())


def _has_unusable_tangents(use: Use) -> bool:
    """Exporters leave zeros on degenerate faces, which glTF does not allow."""
    return use.mesh.tangents is not None and not usable_tangents(use.mesh.tangents).all()


def _finished(
    stored: Geometry, mesh: Mesh, edits: Edits, written: dict[Geometry, WrittenTangents]
) -> Mesh:
    """A mesh with new tangents is split here, where that can be counted in `written`."""
    if (rule := edits.rule_for(stored)) is None or mesh.tangents is None:
        return mesh
    split = indexed(mesh)
    holder = stored if stored in edits.tangents else stored.whole or stored
    so_far = written.get(holder, WrittenTangents())
    written[holder] = WrittenTangents(
        stored.mesh.tangents is not None,
        so_far.vertices_added + split.vertex_count - mesh.vertex_count,
        so_far.corners_repaired + edits.reshaped(stored).repairs(rule),
    )
    return split


def _check_texture_bytes(uses: list[Use], limits: ReadLimits) -> None:
    materials = {use.material for use in uses if use.material and use.mesh.uvs is not None}
    textures = (t for m in materials for slot, t in textures_of(m).items() if slot in COMMON_SLOTS)
    paths = {path for texture in textures for path in image_paths(texture)}
    if (size := sum(path.stat().st_size for path in paths)) > limits.max_bytes:
        raise InputError(f"its textures have {size:,} bytes, but max_bytes is {limits.max_bytes:,}")
