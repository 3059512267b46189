"""Lends an image that a glTF file embeds to a job that works on image files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from nexttan._base._errors import FileError, InputError
from nexttan._base._wording import some_of
from nexttan.io._files import PathLike, blaming
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Material, Texture, image_key, textures_of
from nexttan.io._textures import texture_bytes
from nexttan.io.asset import Asset, check_destination, open_asset


@contextmanager
def embedded_image(
    source: PathLike, destination: PathLike, name: str, limits: ReadLimits
) -> Iterator[tuple[Path, Path]]:
    """A file to read the image from, and a PNG to write. If the block succeeds, `destination`
    becomes `source` with that PNG in the image's place."""
    check_destination(source, destination)
    with open_asset(source, limits) as asset, blaming(source), TemporaryDirectory() as folder:
        slots = _slots_of(asset, name)
        old, new = Path(folder, "old"), Path(folder, "new.png")
        old.write_bytes(texture_bytes(slots[0][2], limits=limits))
        try:
            yield old, new
        except FileError as error:
            reason = str(error).removeprefix(f"{old}: ").removeprefix(f"{new}: ")
            raise InputError(f"the image {name!r}: {reason}") from error
        data = new.read_bytes()
        for material, slot, texture in slots:
            asset.set_texture(material, slot, replace(texture, path=None, data=data))
        asset.save(destination)


def _slots_of(asset: Asset, name: str) -> list[tuple[Material | None, str, Texture]]:
    materials = dict.fromkeys(use.material for use in asset.uses)
    slots = [(m, slot, texture) for m in materials for slot, texture in textures_of(m).items()]
    found = [each for each in slots if each[2].name == name]
    if (count := len({image_key(texture) for _, _, texture in found})) != 1:
        listed = some_of(repr(texture.name) for _, _, texture in slots)
        raise InputError(f"has {count} images named {name!r}; name one of: {listed or 'none'}")
    return found
