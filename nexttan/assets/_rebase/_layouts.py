"""The triangles that read each image of an asset, with their frames."""

import numpy as np

from nexttan._base._checks import finite
from nexttan._base._errors import InputError
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import IndexedSurface
from nexttan._geometry._objects import Geometry
from nexttan._geometry._transform import is_sound
from nexttan._rebasing._layout import Layout, Sheet, TilingError, lay_out
from nexttan._rebasing._rewrite import Change
from nexttan.assets._rebase._plan import NO_PLACE, Job, User
from nexttan.io._scene import Use
from nexttan.io._textures import image_uvs

_WEAKEST, _STRONGEST = 1e-6, 1e6
#: Tangents are the same within this in each component, which allows for 8-bit ones.
_SAME_TANGENT = 0.008


def moves(old: Geometry, before: MapFrame, new: Geometry, after: MapFrame) -> bool:
    """Whether the same faces get other tangents."""
    ours, theirs = before.triangles(old).tangents, after.triangles(new).tangents
    if ours is None or theirs is None:
        return False
    if not (before.as_drawn(old).engine.reads_tangents and after.engine.reads_tangents):
        return before.as_drawn(old).basis != after.basis
    return not np.allclose(ours, theirs, rtol=0, atol=_SAME_TANGENT)


class Layouts:
    """Lays uses over their images. Instances share their mesh, and count once if they are alike."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._turns_count = change.is_foreign or "object" in (
            change.before.space,
            change.after.space,
        )
        self._surfaces: dict[object, IndexedSurface] = {}

    def before(self, job: Job) -> Layout | None:
        """In the old frame, unless the job is skipped, as it is from now on if its map tiles."""
        before = self._change.before
        try:
            if not job.skipped:
                return Layout(self.sheets(job.users, before, job.tile, as_drawn=not job.is_given))
        except TilingError as error:
            job.skipped = str(error)
        return None

    def sheets(
        self, users: list[User], frame: MapFrame, tile: int | None, *, as_drawn: bool
    ) -> list[Sheet]:
        sheets = {}
        for _, use, slot in users:
            linear, texture = np.eye(4), slot.texture
            if is_sound(use.matrix):
                linear[:3, :3] = use.matrix[:3, :3]
            elif self._turns_count:  # a scale of 0 hides a thing, until an animation shows it
                continue
            if (key := (use.geometry, use.material, self._likeness(use))) in sheets:
                continue
            geometry = use.geometry.on_uvs(texture.uv_set)
            drawn = frame.as_drawn(geometry) if as_drawn else frame
            if (own := (geometry, drawn.tangents, drawn.tangent_rule)) not in self._surfaces:
                self._surfaces[own] = drawn.indexed(drawn.triangles(geometry))
            surface = drawn.applied_to(self._surfaces[own].placed(linear), texture.uv_transform)
            uvs = finite("the transformed uvs", image_uvs(texture, surface.uvs_of()))
            shows = _WEAKEST <= abs(slot.strength) <= _STRONGEST  # or else any map will do
            sheets[key] = lay_out(surface, uvs, tile, texture.wrap)._replace(
                strength=slot.strength if shows else 1,
                offset=use.matrix[:3, 3] if is_sound(use.matrix) else np.zeros(3),
            )
        if not sheets:
            raise InputError(NO_PLACE)
        # A texel serves its first face, and an instance whose green the engine inverts comes last.
        return sorted(sheets.values(), key=lambda sheet: sheet.surface.inverts_green)

    def _likeness(self, use: Use) -> object:
        """Equal for instances that need the same map. Only a stretch changes a tangent frame."""
        if self._change.is_foreign or not is_sound(use.matrix):
            return use.matrix.tobytes()
        linear = use.matrix[:3, :3] / np.abs(use.matrix[:3, :3]).max()
        shape = linear if self._turns_count else linear.T @ linear
        return np.linalg.det(linear) < 0, *(shape / np.abs(shape).max()).round(5).flat
