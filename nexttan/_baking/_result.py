"""What a bake gives, and how each of its maps is stored."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from nexttan._baking._error import Deviation
from nexttan._baking._settings import MapName
from nexttan._baking.passes import PASSES
from nexttan._baking.passes._pass import ValueRange
from nexttan._base._checks import Floats, Mask, choice
from nexttan._base._errors import FileError
from nexttan._base._publishing import top_level
from nexttan._frames._engines import TargetName, find_target
from nexttan._maps._conventions import Green, MapSpace
from nexttan._maps._miscoding import undo_miscoding
from nexttan._maps._texels import Channels
from nexttan.io._files import PathLike, blaming, write_bytes
from nexttan.io.images._formats import written_format
from nexttan.io.images._normal_maps import Storage, bands
from nexttan.io.images.oiio import Texels, image_bytes, rescaled


@top_level
@dataclass(frozen=True, eq=False)
class Bake:
    """Baked maps. Every array is (height, width), with row 0 at the top.

    Attributes
    ----------
    normals
        (height, width, 3) unit vectors. In tangent space y is up, whatever the target.
    height
        How far outside the low surface the high one is, along the ray; negative inside.
    covered
        The texels that have a sample on the low mesh. The others are padding.
    missed
        The covered texels in which a ray found nothing, and took the low surface instead.
    overlapped
        The texels in which a sample lies on more than one triangle.
    space, target
        The space of the normals, and the engine or basis that they are for.
    front, back
        How far outside the low mesh the rays started, and how far inside they ended, as given or
        chosen. `front` is 0 with a cage.
    warnings
        What may have spoiled the bake.
    other_maps
        Each with its name. `maps` has them too.
    ranges
        For a map with units, what black and white stand for in an image of integers.
    error
        How far the mapped low mesh is from the high one, unless no ray found that.
    """

    normals: Floats = field(repr=False)
    height: Floats = field(repr=False)
    covered: Mask = field(repr=False)
    missed: Mask = field(repr=False)
    overlapped: Mask = field(repr=False)
    space: MapSpace
    target: TargetName
    front: float
    back: float
    warnings: tuple[str, ...] = ()
    other_maps: tuple[tuple[MapName, Floats], ...] = field(default=(), repr=False)
    ranges: tuple[tuple[MapName, ValueRange], ...] = ()
    error: Deviation | None = None

    @property
    def green(self) -> Green:
        """The direction that `save` writes: the target's, in tangent space."""
        return find_target(self.target).green if self.space == "tangent" else "up"

    @property
    def maps(self) -> dict[MapName, Floats]:
        """Every map by its name. "normal" and "height" are always among them."""
        return {"normal": self.normals, "height": self.height, **dict(self.other_maps)}

    def save(
        self,
        path: PathLike,
        *,
        bits: int | None = None,
        channels: Channels | None = None,
        signed: bool = False,
        dither: bool = False,
        max_tilt: float | None = None,
        mips: bool = True,
        map: MapName = "normal",
        compression: str | None = None,
    ) -> None:
        """Write one map as an image. Normals get the target's green.

        Parameters
        ----------
        path : path
            Its suffix gives the format.
        bits : {8, 16, 32}, optional
            For each channel. Floats hold a map's own values, and integers hold its `ranges`.
        channels, max_tilt, mips
            For the normal map: its channel layout, the steepest normal in degrees, and whether
            a compressed file has mip levels.
        signed, dither : bool
            For directions: whether floats run from -1 to 1, and whether integers are dithered.
        map : str
            One of `maps`.
        compression : str, optional
            The block format of a normal map in .dds or .ktx2, such as "bc7", or "none".

        Raises
        ------
        InputError
            If that map was not baked.
        FileError
            If the format cannot hold the map, or the file cannot be written.
        """
        choice("map", map, self.maps)
        storage = Storage(bits, channels, self.green, signed, dither, max_tilt, mips, compression)
        write_bytes(path, map_bytes(self, map, storage, path))


def check_room(path: PathLike, space: MapSpace, storage: Storage) -> None:
    if space == "object" and not (storage.keeps_z(path) and storage.max_tilt is None):
        raise FileError(
            f"{path}: an object-space map points every way, so it needs three channels "
            "(BC5 in .dds has two) and no max_tilt"
        )


def map_bytes(result: Bake, name: MapName, storage: Storage, path: PathLike) -> bytes:
    """The image file. The layout of `storage` is for the normal map alone."""
    if name == "normal":
        check_room(path, result.space, storage)
        return storage.file_bytes(result.normals, path)
    green = "up" if name == "object" else storage.green
    plain = Storage(storage.bits, green=green, signed=storage.signed, dither=storage.dither)
    with blaming(path):
        if written_format(path).blocks:
            raise FileError(f"{path}: is compressed for normals, so it cannot hold the {name} map")
        dtype = plain.type(path)
    if PASSES[name].kind == "direction":
        return plain.file_bytes(result.maps[name], path)
    texels = stored_texels(result, name, dtype)
    if texels.shape[2] == 4 and (
        result.maps[name][..., 3].min() > 0.999 or not plain.keeps_alpha(path)
    ):
        texels = texels[..., :3]
    return image_bytes(texels, path)


def stored_texels(result: Bake, name: MapName, dtype: str) -> Texels:
    """(height, width, channels). Floats are the map itself."""
    image = np.atleast_3d(result.maps[name])
    if np.dtype(dtype).kind == "f":
        return image.astype(dtype, copy=False)
    kind = PASSES[name].kind
    least, most = np.array(dict(result.ranges).get(name, (-1 if kind == "direction" else 0, 1)))
    middle, span = (least + most) / 2, np.where(most > least, most - least, 1)
    texels = np.empty(image.shape, dtype)
    for rows in bands(*image.shape[:2]):
        fractions = ((image[rows] - middle) / span + 0.5).astype(np.float32)
        if kind == "color":
            fractions[..., :3] = undo_miscoding("linearized", fractions[..., :3])  # the sRGB curve
        texels[rows] = rescaled(fractions, dtype)
    return texels
