"""A check as it was asked for, which the command lines of its fixes must repeat."""

from dataclasses import dataclass, replace
from pathlib import Path

from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._maps._conventions import Green
from nexttan.io._files import suffix_of
from nexttan.io._formats import SCENE_FORMATS, SceneFormat
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io._scene import Texture


@dataclass(frozen=True)
class Request:
    """The arguments of `check_asset`."""

    path: Path
    frame: MapFrame
    limits: ReadLimits = DEFAULT_LIMITS
    normal_map: Path | None = None
    tile: int | None = None
    stated_green: Green | None = None
    """The owner's, or once it is about one map, the material's."""
    material: str | None = None
    """The one material that `green` holds for, where the file's materials differ in theirs."""

    @property
    def green(self) -> Green:
        return self.stated_green or self.frame.green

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
        return self.frame.tangent_rule.method

    def is_named(self, texture: Texture) -> bool:
        """Whether the owner named this image, and not a material."""
        return texture.path is not None and texture.path in (self.path, self.normal_map)

    def as_typed(self, texture: Texture) -> Texture:
        """With its path spelled as the asset's was. Readers resolve it."""
        folder = self.path.parent.resolve()
        if self.is_named(texture) or not (texture.path and texture.path.is_relative_to(folder)):
            return texture
        return replace(texture, path=self.path.parent / texture.path.relative_to(folder))
