"""A file with the edits that have been made to it so far, none of which is saved.

Mended maps are kept as texels, so that an image is encoded once however many fixes it needs.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from nexttan._base._errors import FileError, InputError
from nexttan._maps._channel_layout import Channels
from nexttan.assets._check._request import Request
from nexttan.assets._maps._files import with_depth
from nexttan.io._files import blaming, why_unwritable
from nexttan.io._formats import SCENE_FORMATS, for_input
from nexttan.io._scene import Material, Texture, Use, image_key, normal_slots, textures_of
from nexttan.io._textures import texture_bytes, texture_label
from nexttan.io.asset import Asset, open_asset
from nexttan.io.images import png
from nexttan.io.images._formats import IMAGE_SUFFIXES, format_named, format_of, written_format
from nexttan.io.images._image import EncodedImage, ImageFile
from nexttan.io.images._normal_maps import Storage, StoredMap, parse_stored_map
from nexttan.io.images.oiio import rescaled

#: Every suffix that is checked.
IS_IMAGE = dict.fromkeys(SCENE_FORMATS, False) | dict.fromkeys(IMAGE_SUFFIXES, True)


class UnsavableError(InputError):
    """An edit can be made, but could not be saved."""


class MendedMap(NamedTuple):
    """`stored` may have more bits than the file, whose texels are of `dtype`."""

    stored: StoredMap
    dtype: np.dtype


@dataclass
class Draft:
    """`asset` is None for a lone image. Files that share images share `maps`, by `image_key`."""

    request: Request
    asset: Asset | None
    maps: dict[Hashable, MendedMap] = field(default_factory=dict)
    is_edited: bool = False
    """Whether the asset has edits to save."""
    _last_read: dict[Hashable, StoredMap] = field(default_factory=dict)

    @property
    def given(self) -> Texture | None:
        """The image that the owner named, if any."""
        path = self.request.normal_map if self.asset else self.request.path
        return None if path is None else Texture(path.name, path)

    @property
    def instances(self) -> list[Use]:
        """Their numbers stay the same under every edit."""
        uses = self.asset.instances if self.asset else []
        material = self.given and Material("", normal_texture=self.given)
        return [replace(use, material=material) for use in uses] if material else uses

    @property
    def converts(self) -> bool:
        """Whether it is a lone image that is to be saved in another format."""
        path, destination = self.request.path, self.request.destination
        return bool(
            not self.asset and destination and format_named(destination) != format_named(path)
        )

    def label(self, texture: Texture) -> str:
        return str(texture_label(self.request.as_typed(texture)))

    def file(self, texture: Texture) -> ImageFile:
        limits = self.request.limits
        data = texture_bytes(self.request.as_typed(texture), limits=limits)
        return ImageFile(data, self.label(texture), limits)

    def stored(self, texture: Texture) -> StoredMap:
        """The map as it now is. Only the last one that was decoded is kept."""
        if (key := image_key(texture)) in self.maps:
            return self.maps[key].stored
        if key not in self._last_read:
            self._last_read.clear()
            self._last_read[key] = _parsed(self.file(texture), self.request.channels)
        return self._last_read[key]

    def set_map(self, texture: Texture, stored: StoredMap) -> None:
        """Raises `UnsavableError` if it could not be saved."""
        stored = stored._replace(srgb=False)
        old = self.maps.get(key := image_key(texture))
        self.maps[key] = MendedMap(stored, old.dtype if old else self.stored(texture).texels.dtype)
        try:
            obstacle = "" if old else self._map_obstacle(texture)
        except InputError as error:
            obstacle = str(error)
        if obstacle:
            raise UnsavableError(obstacle)

    def encoded(self, texture: Texture) -> bytes:
        """A mended map's new file."""
        stored, dtype = self.maps[image_key(texture)]
        if stored.texels.dtype != dtype:
            stored = stored._replace(texels=rescaled(stored.texels, dtype))
        if self.converts and (name := self.request.destination):
            storage = with_depth(Storage(channels=stored.channels), stored, name)
            return storage.file_bytes(stored.in_bands("up"), name, stored.packed)
        if self.becomes_png(texture):
            return png.write(EncodedImage([stored.texels], stored.texels.shape[1::-1]), "map.png")
        return stored.file_bytes(self.file(texture))

    def becomes_png(self, texture: Texture) -> bool:
        """An embedded map does so rather than lose more, unless it is in a format for the GPU."""
        if texture.path is not None:
            return False
        format = format_of(self.file(texture).data)
        return format.lossy and not format.blocks

    def loses(self, texture: Texture) -> bool:
        """Whether a map that is mended must be compressed again."""
        if self.converts and (name := self.request.destination):
            format = written_format(name)
        else:
            format = format_of(self.file(texture).data)
        is_exact = format.written_exactly or self.becomes_png(texture)
        return format.lossy and not is_exact and self.stored(texture).compression != "none"

    def copy(self, maps: dict[Hashable, MendedMap]) -> "Draft":
        return replace(self, asset=self.asset and self.asset.copy(), maps=maps)

    def obstacle(self) -> str:
        """Why the edits of the asset could not be saved."""
        destination = self.request.destination
        return self.asset.obstacle(destination, alone=bool(destination)) if self.asset else ""

    def _map_obstacle(self, texture: Texture) -> str:
        if slot := self._other_slot(texture):
            return f"the image is also the {slot} texture, which would change with it"
        file = self.file(texture)
        format, data = format_of(file.data), file.data
        if format.lossy or format.blocks or not format.types or format.extras(file).fixed:
            data = self.encoded(texture)
        if self.asset and not self.request.is_named(texture):
            trial = self.copy(self.maps)
            assert trial.asset
            trial.asset.replace_image(texture, data)
            return trial.obstacle()
        return why_unwritable(texture.path) if texture.path and not self.request.destination else ""

    def _other_slot(self, texture: Texture) -> str:
        """A slot in which the asset shows the image as something other than normals."""
        for material in {use.material for use in self.asset.uses} if self.asset else ():
            others = textures_of(material)
            for each in normal_slots(material):
                del others[each.slot]
            for slot, other in others.items():
                # Packed data has a channel of its own, which mending leaves as it is.
                is_packed = other.channel == "a" or (other.channel and self.stored(texture).packed)
                if image_key(other) == image_key(texture) and not is_packed:
                    return slot
        return ""


@contextmanager
def open_draft(request: Request, maps: dict[Hashable, MendedMap] | None = None) -> Iterator[Draft]:
    maps, path = {} if maps is None else maps, request.path
    if not for_input(path, IS_IMAGE):
        with open_asset(path, request.limits) as asset, blaming(path):
            yield Draft(request, asset, maps)
    elif request.normal_map is None:
        yield Draft(request, None, maps)
    else:
        raise FileError(f"{path}: is an image, but normal_map (--map) needs a mesh to lie on")


def _parsed(file: ImageFile, channels: Channels | None) -> StoredMap:
    """Whatever it holds, short of a grey image, which is an `OtherImageError`."""
    return parse_stored_map(
        file.data,
        file.name,
        channels=channels,
        guess_range=True,
        judge=lambda _: None,
        limits=file.limits,
    )
