"""A check as it was asked for, which the command lines of its fixes must repeat."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from nexttan._base._checks import choice
from nexttan._base._limits import MAX_BYTES
from nexttan._frames._engines import TargetName
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._channel_layout import Channels, as_layout
from nexttan._maps._conventions import Green, is_green_down
from nexttan._maps._raster import checked_tile
from nexttan.assets._check._findings import CODES
from nexttan.io._files import PathLike, suffix_of
from nexttan.io._formats import SCENE_FORMATS, SceneFormat
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io._scene import NormalSlot, Texture


@dataclass(frozen=True)
class Request:
    """The arguments of `check_asset`. `destination` is where a mended file is to go."""

    path: Path
    frame: MapFrame
    limits: ReadLimits = DEFAULT_LIMITS
    normal_map: Path | None = None
    tile: int | None = None
    stated_green: Green | None = None
    ignored: frozenset[str] = frozenset()
    channels: Channels | None = None
    """The layout of every map, with green up, if the owner states it."""
    destination: Path | None = None

    @classmethod
    def of(
        cls,
        path: PathLike = "",
        *,
        normal_map: PathLike | None = None,
        target: TargetName = "blender",
        tangents: TangentSource = "shipped",
        quads: QuadRule = "mikktspace",
        tile: int | None = None,
        green: Green | None = None,
        input_channels: Channels | None = None,
        ignore: Iterable[str] = (),
        allow_outside: bool = False,
        max_bytes: int = MAX_BYTES,
    ) -> "Request":
        suffix_of(path), is_green_down(green or "up")
        layout = (
            None if input_channels is None else as_layout(input_channels, name="input_channels")
        )
        return cls(
            Path(path),
            MapFrame(target, tangents=tangents, quads=quads),
            ReadLimits(max_bytes, allow_outside),
            None if normal_map is None else Path(normal_map),
            None if tile is None else checked_tile(tile),
            "down" if layout and layout.green == "down" else green,
            checked_codes("ignore", ignore),
            str(layout.with_green("up")) if layout else None,
        )

    @property
    def format(self) -> SceneFormat | None:
        """None for a lone image."""
        return SCENE_FORMATS.get(suffix_of(self.path))

    @property
    def recomputes_tangents(self) -> bool:
        return self.frame.tangents != "shipped"

    @property
    def recomputed(self) -> TangentSource:
        """The tangents that shipped ones are compared with."""
        return self.frame.tangents if self.recomputes_tangents else "mikktspace"

    def green(self, slot: NormalSlot | None = None) -> Green:
        """The direction that a map should have: the owner's, the material's or the target's."""
        return self.stated_green or (slot.green if slot else None) or self.frame.green

    def is_named(self, texture: Texture) -> bool:
        """Whether the owner named this image, and not a material."""
        return texture.path is not None and texture.path in (self.path, self.normal_map)

    def as_typed(self, texture: Texture) -> Texture:
        """With its path spelled as the asset's was. Readers resolve it."""
        folder = self.path.parent.resolve()
        if self.is_named(texture) or not (texture.path and texture.path.is_relative_to(folder)):
            return texture
        return replace(texture, path=self.path.parent / texture.path.relative_to(folder))


def checked_codes(name: str, codes: Iterable[str]) -> frozenset[str]:
    listed = [codes] if isinstance(codes, str) else list(codes)
    for code in listed:
        choice(name, code, CODES)
    return frozenset(listed)
