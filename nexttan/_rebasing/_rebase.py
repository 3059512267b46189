"""`nexttan.rebase`."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan._frames._engines import TargetName
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource, index_surface
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES
from nexttan._maps._blend import strength
from nexttan._maps._conventions import MapSpace
from nexttan._maps._texels import normal_image
from nexttan._rebasing._layout import Layout, lay_out
from nexttan._rebasing._rewrite import Band, Change, Rebased, rewrite


def rebase(
    normals: ArrayLike,
    mesh: Mesh,
    *,
    from_target: TargetName = "blender",
    target: TargetName | None = None,
    from_space: MapSpace = "tangent",
    space: MapSpace = "tangent",
    from_tangents: TangentSource = "shipped",
    tangents: TangentSource = "shipped",
    from_quads: QuadRule = "mikktspace",
    quads: QuadRule | None = None,
    from_axes: str = SAME_AXES,
    axes: str = SAME_AXES,
    onto: Mesh | None = None,
    tile: int | None = None,
    padding: int = 16,
    tolerance: float = 0.5,
    progress: Progress | None = None,
) -> Rebased:
    """The map that shades in a new frame as `normals` does on `mesh` in its own.

    Each ``from_`` option describes the map as it is, and its partner the map to make.

    Parameters
    ----------
    normals : (height, width, 3) array_like
        Decoded, so with y up whatever the target. A map that tiles across `mesh` is refused.
    mesh : Mesh
        The mesh that the map was made for.
    from_target, target : str
        A shading basis or an engine; see `TARGETS`. Without `target` it stays as it is.
    from_space, space : {"tangent", "object"}
        The space that the map is in, and is to be in.
    from_tangents, tangents : {"shipped", "mikktspace", "average", "area"}
        "shipped" is the mesh's own tangents if it has any, and else MikkTSpace's.
    from_quads, quads : {"mikktspace", "fixed", "shortest"}
        How quads are cut; see `triangulate`. Without `quads` it stays as it is.
    from_axes, axes : str
        What red, green and blue hold in object space, such as ``"x,-z,y"``.
    onto : Mesh, optional
        The same model with the same UVs, but other normals, tangents or triangles.
    tile : int, optional
        The UDIM tile that the map is. Without it, UVs wrap.
    padding : int
        How many texels around the islands follow them. 0 leaves all others as they are.
    tolerance : float
        The degrees by which faces that share a texel may disagree without a conflict.
    progress : callable, optional
        Gets the work done and its total.

    Returns
    -------
    Rebased

    Raises
    ------
    InputError
        If a mesh has no UVs, the map repeats across it, or an option is unknown.

    Examples
    --------
    A flat map on a wall that faces +X, in object space:

    >>> square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    >>> wall = nt.Mesh(square @ [[0, 1, 0], [0, 0, 1]], [[0, 1, 2, 3]], uvs=square)
    >>> result = nt.rebase(np.tile([0.0, 0, 1], (2, 2, 1)), wall, space="object")
    >>> result.normals[0, 0].tolist(), result.conflicts.any().item()
    ([1.0, 0.0, 0.0], False)
    """
    before = MapFrame(from_target, from_space, from_tangents, from_quads, from_axes, "from_")
    after = MapFrame(target or from_target, space, tangents, quads or from_quads, axes)
    change = Change(before, after, onto is not None, tile, padding, tolerance)
    image = normal_image("normals", normals)
    if onto is not None and (not isinstance(onto, Mesh) or onto.uvs is None):
        raise InputError(f"onto is {onto!r:.60}, but must be an nt.Mesh with UVs")

    old = _layout(mesh, before, change.tile)
    new = _layout(mesh if onto is None else onto, after, change.tile)
    size = image.shape[:2]
    covered, conflicts, unchecked = (np.zeros(size, bool) for _ in range(3))
    errors = np.zeros(size, np.float32)

    def record(band: Band) -> None:
        covered.flat[band.texels], errors.flat[band.texels] = True, band.errors
        conflicts.flat[band.texels], unchecked.flat[band.texels] = band.conflicts, band.unchecked

    result = rewrite(lambda rows: strength(image[rows], 1), old, new, change, record, progress)
    return Rebased(result, covered, errors, conflicts, unchecked)


def _layout(mesh: Mesh, frame: MapFrame, tile: int | None) -> Layout:
    surface = index_surface(mesh, frame.target, tangents=frame.tangents, quads=frame.quads)
    return Layout([lay_out(frame.applied_to(surface), surface.uvs_of(), tile)])
