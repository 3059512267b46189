"""What a bake gives."""

from dataclasses import dataclass, field

from nexttan._base._checks import Floats, Mask
from nexttan._base._errors import FileError
from nexttan._base._publishing import top_level
from nexttan._frames._engines import find_target
from nexttan._maps._conventions import Green, MapSpace
from nexttan._maps._texels import Channels
from nexttan.io._files import PathLike, write_bytes
from nexttan.io.images._normal_maps import Storage


@top_level
@dataclass(frozen=True, eq=False)
class Bake:
    """A baked map. Every array is (height, width), with row 0 at the top."""

    normals: Floats = field(repr=False)
    """(height, width, 3) unit vectors. In tangent space y is up, whatever the target."""
    height: Floats = field(repr=False)
    """How far outside the low surface the high one is, along the ray; negative inside."""
    covered: Mask = field(repr=False)
    """The texels that have a sample on the low mesh. The others are padding."""
    missed: Mask = field(repr=False)
    """The covered texels in which a ray found nothing, and took the low surface instead."""
    overlapped: Mask = field(repr=False)
    """The texels in which a sample lies on more than one triangle."""
    space: MapSpace
    target: str
    front: float
    """As given or chosen; 0 with a cage."""
    back: float
    warnings: tuple[str, ...] = ()

    @property
    def green(self) -> Green:
        """The direction that `save` writes: the target's, in tangent space."""
        return find_target(self.target).green if self.space == "tangent" else "up"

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
    ) -> None:
        """Write the normals as the target expects them. The options are `write_normal_map`'s."""
        storage = Storage(bits, channels, self.green, signed, dither, max_tilt, mips)
        check_room(path, self.space, storage)
        write_bytes(path, storage.file_bytes(self.normals, path))


def check_room(path: PathLike, space: MapSpace, storage: Storage) -> None:
    if space == "object" and not (storage.keeps_z(path) and storage.max_tilt is None):
        raise FileError(
            f"{path}: an object-space map points every way, so it needs three channels "
            "(BC5 in .dds has two) and no max_tilt"
        )
