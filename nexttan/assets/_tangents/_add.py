"""Adds MikkTSpace tangents to an asset."""

from collections.abc import Callable
from typing import Any

from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan.assets._tangents._gltf_tangents import add_gltf_tangents
from nexttan.assets._tangents._obj_tangents import add_obj_tangents
from nexttan.assets._tangents._report import TangentReport
from nexttan.io._files import PathLike, checked_max_bytes
from nexttan.io._formats import for_input, for_output
from nexttan.io.scenes import gltf, usd

Route = Callable[..., TangentReport]


def _add_usd_tangents(source: PathLike, destination: PathLike, **options: Any) -> TangentReport:
    usd.require_pxr()
    from nexttan.assets._tangents._usd_tangents import add_usd_tangents

    return add_usd_tangents(source, destination, **options)


_FROM_GLTF: dict[str, Route] = dict.fromkeys(gltf.SUFFIXES, add_gltf_tangents)
_FROM_OBJ: dict[str, Route] = dict.fromkeys(gltf.SUFFIXES, add_obj_tangents)
_FROM_LAYER: dict[str, Route] = dict.fromkeys(usd.LAYER_SUFFIXES, _add_usd_tangents)

#: For each suffix that is read, the function for each suffix that it can be written as.
ROUTES: dict[str, dict[str, Route]] = {
    **dict.fromkeys(gltf.SUFFIXES, _FROM_GLTF),
    ".obj": _FROM_OBJ,
    **dict.fromkeys(usd.LAYER_SUFFIXES, _FROM_LAYER),
    usd.PACKAGE_SUFFIX: {usd.PACKAGE_SUFFIX: _add_usd_tangents},
}


def add_tangents(
    source: PathLike,
    destination: PathLike,
    *,
    overwrite: bool = False,
    normal_mapped_only: bool = False,
    tangent_primvar: str | None = None,
    binormal_primvar: str | None = None,
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> TangentReport:
    """Write a file again with MikkTSpace tangents: glTF, GLB and OBJ as glTF or GLB, USD as USD.

    Parameters
    ----------
    source, destination : path
        They may be one file. If anything fails, `destination` is left as it was.
    overwrite : bool
        Redo the tangents of primitives that already have them.
    normal_mapped_only : bool
        Leave alone the primitives whose material has no normal texture.
    tangent_primvar, binormal_primvar : str, optional
        The names to write in USD. By default they are those that the material asks for, else
        ``"tangents"`` and ``"binormals"``. With ``binormal_primvar=""`` there are no binormals,
        and each tangent has its sign as a fourth number.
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
    route = for_output(destination, for_input(source, ROUTES))
    primvars = {"tangent_primvar": tangent_primvar, "binormal_primvar": binormal_primvar}
    for key, name in primvars.items():
        if not isinstance(name, str | None):
            raise InputError(f"{key} is {name!r}, but must be a name")
    return route(
        source,
        destination,
        overwrite=overwrite,
        normal_mapped_only=normal_mapped_only,
        allow_outside=allow_outside,
        max_bytes=checked_max_bytes(max_bytes),
        progress=progress,
        **(primvars if route is _add_usd_tangents else {}),
    )
