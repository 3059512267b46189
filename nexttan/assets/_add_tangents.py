"""Adds MikkTSpace tangents to an asset."""

from collections.abc import Callable

from nexttan._checks import whole_number
from nexttan._limits import MAX_BYTES
from nexttan._progress import Progress
from nexttan.assets._gltf_tangents import add_gltf_tangents
from nexttan.assets._obj_tangents import add_obj_tangents
from nexttan.assets._tangent_report import TangentReport
from nexttan.io._files import PathLike
from nexttan.io._formats import for_input, for_output

_GLTF = (".gltf", ".glb")

#: For each suffix that is read, the function for each suffix that it can be written as.
ROUTES: dict[str, dict[str, Callable[..., TangentReport]]] = {
    ".gltf": dict.fromkeys(_GLTF, add_gltf_tangents),
    ".glb": dict.fromkeys(_GLTF, add_gltf_tangents),
    ".obj": dict.fromkeys(_GLTF, add_obj_tangents),
}


def add_tangents(
    source: PathLike,
    destination: PathLike,
    *,
    overwrite: bool = False,
    normal_mapped_only: bool = False,
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> TangentReport:
    """Write a .gltf, .glb or .obj file again as .gltf or .glb, with MikkTSpace tangents.

    Parameters
    ----------
    source, destination : path
        They may be one file. If anything fails, `destination` is left as it was.
    overwrite : bool
        Redo the tangents of primitives that already have them.
    normal_mapped_only : bool
        Leave alone the primitives whose material has no normal texture.
    allow_outside : bool
        Read and embed files that `source` names outside its own folder.
    max_bytes : int
        The most that `source` may hold or decode to.

    Returns
    -------
    TangentReport
        `.primitives` says what became of each primitive, and why if it was left alone. `.notes`
        are about the whole file.

    Examples
    --------
    >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    >>> nt.write_mesh("tile.obj", nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2]))
    >>> nt.assets.add_tangents("tile.obj", "tile.glb").primitives[0].action
    'added'
    >>> nt.read_mesh("tile.glb").tangents[0].tolist()
    [1.0, 0.0, 0.0, 1.0]
    """
    return for_output(destination, for_input(source, ROUTES))(
        source,
        destination,
        overwrite=overwrite,
        normal_mapped_only=normal_mapped_only,
        allow_outside=allow_outside,
        max_bytes=whole_number("max_bytes", max_bytes, minimum=0),
        progress=progress,
    )
