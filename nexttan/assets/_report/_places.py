"""Where a finding is: on which part, at which point, and at which texel of which image."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Doubles, Floats
from nexttan._base._vectors import dots, unit
from nexttan._geometry._edges import area_vectors
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._transform import is_sound
from nexttan.assets._check._findings import Finding
from nexttan.assets._drawing import by_image
from nexttan.assets._report._picture import Mark
from nexttan.io._scene import Texture, Use, normal_slots, normal_texture
from nexttan.io._textures import image_uvs

_NEAREST_TRIED = 64


class Place(NamedTuple):
    """A fault of a whole part has no point, and no mark on its map."""

    use: Use
    texture: Texture | None
    mark: Mark | None = None
    point: Doubles | None = None
    facing: Doubles | None = None
    """The direction, in the world, from which the point is seen best."""


class _Faces(NamedTuple):
    """The triangles of a use under one image: (n, 3, 3) in the world, and (n, 3, 2) as marks."""

    use: Use
    texture: Texture | None
    corners: Doubles
    marks: Floats | None

    def place(self, triangle: int, weights: Doubles) -> Place:
        corners = self.corners[triangle]
        turn = np.sign(np.linalg.det(self.use.matrix[:3, :3]))
        facing = unit(turn * area_vectors(corners[None])[0], (0, 0, 1))
        across, down = (0, 0) if self.marks is None else weights @ self.marks[triangle] % 1
        mark = None if self.marks is None else (float(across), float(down))
        return Place(self.use, self.texture, mark, weights @ corners, facing)


def locate(
    finding: Finding, uses: Sequence[Use], mark_of: Callable[[Texture], Mark | None]
) -> Place | None:
    """`mark_of` gives the place on an image, for a finding that is about one."""
    name = finding.where[0] if finding.where else ""
    drawn = [use for use in uses if use.mesh.face_count and is_sound(use.matrix)]
    if parts := [use for use in drawn if use.name == name]:
        if finding.position is None:
            return Place(parts[0], normal_texture(parts[0]))
        point = np.array(finding.position)
        return _nearest([(each, each.corners, point) for use in parts for each in _faces_of(use)])
    users = (u for u in drawn for slot in normal_slots(u.material) if _shows(slot.texture, name))
    faces = [each for use in dict.fromkeys(users) for each in _faces_of(use, name)]
    if not (faces and faces[0].texture and (mark := mark_of(faces[0].texture))):
        return None
    return _nearest(
        [(f, _in_first_repeat(f.marks), np.array(mark)) for f in faces if f.marks is not None]
    )


def _shows(texture: Texture, name: str) -> bool:
    """Findings spell an image's path as the user typed the asset's."""
    images = [texture, *(tile for _, tile in texture.tiles)]
    return any(name == t.name or (t.path and t.path.name == Path(name).name) for t in images)


def _faces_of(use: Use, image_name: str | None = None) -> list[_Faces]:
    textures = [slot.texture for slot in normal_slots(use.material)]
    textures = [t for t in textures if image_name is None or _shows(t, image_name)]
    found = []
    for geometry, image in by_image(use.geometry, textures[0] if textures else Texture(""), None):
        mesh, marks = triangle_mesh(geometry.mesh), None
        corners = mesh.per_corner("positions") @ use.matrix[:3, :3].T + use.matrix[:3, 3]
        if textures and mesh.uvs is not None:
            marks = np.nan_to_num(image_uvs(image, mesh.per_corner("uvs"))).reshape(-1, 3, 2)
            if mesh.uv_origin == "bottom-left":
                marks[..., 1] = 1 - marks[..., 1]
        if image_name is None or _shows(image, image_name):
            found.append(_Faces(use, image if textures else None, corners.reshape(-1, 3, 3), marks))
    return found


def _in_first_repeat(marks: Floats) -> Doubles:
    moved: Doubles = marks - np.floor(marks.mean(axis=1, keepdims=True, dtype=np.float64))
    return moved


def _nearest(searches: Sequence[tuple[_Faces, Doubles, Doubles]]) -> Place | None:
    """Each search is for a point among the triangles of some faces, in space or on the image."""
    found = [(*_nearest_point(corners, point), faces) for faces, corners, point in searches]
    if not found:
        return None
    _, triangle, weights, faces = min(found, key=lambda each: each[0])
    return faces.place(triangle, weights)


def _nearest_point(corners: Doubles, point: Doubles) -> tuple[float, int, Doubles]:
    """Its distance, triangle and weights. Off the triangles it is only about the nearest."""
    offsets = corners - point
    centres = offsets.mean(axis=1)
    near = np.argsort(dots(centres, centres))[:_NEAREST_TRIED]
    first, sides = offsets[near, 0], offsets[near, 1:] - offsets[near, :1]
    along = np.einsum("nij,ni->nj", np.linalg.pinv(sides), -first)
    weights = np.column_stack([1 - along.sum(axis=1), along]).clip(0)
    weights /= weights.sum(axis=1, keepdims=True)
    gaps = np.linalg.norm(np.einsum("nk,nki->ni", weights, offsets[near]), axis=1)
    return float(gaps.min()), int(near[gaps.argmin()]), weights[gaps.argmin()]
