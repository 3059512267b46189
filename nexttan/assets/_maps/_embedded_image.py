"""Lends an image that a glTF file embeds to a job that works on image files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nexttan._base._errors import FileError, InputError
from nexttan._base._notes import Note
from nexttan._base._wording import some_of
from nexttan.io._files import PathLike, blaming
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture
from nexttan.io._textures import texture_bytes
from nexttan.io.asset import check_destination, open_asset
from nexttan.io.images._formats import format_of


@contextmanager
def embedded_image(
    source: PathLike,
    destination: PathLike,
    name: str,
    limits: ReadLimits,
    notes: list[Note] | None = None,
) -> Iterator[tuple[Path, Path]]:
    """A file to read the image from, and a PNG to write. If the block succeeds, `destination`
    becomes `source` with that PNG in the image's place, and `notes` gains those of the save."""
    check_destination(source, destination)
    with open_asset(source, limits) as asset, blaming(source), TemporaryDirectory() as folder:
        place, image = _find(asset.images, name)
        old, new = Path(folder, "old"), Path(folder, "new.png")
        old.write_bytes(data := texture_bytes(image, limits=limits))
        if format_of(data).blocks:  # the extension that names it allows no PNG
            raise InputError(f"the image {name!r} is compressed for a GPU; convert its source")
        try:
            yield old, new
        except FileError as error:
            reason = str(error).removeprefix(f"{old}: ").removeprefix(f"{new}: ")
            raise InputError(f"the image {name!r}: {reason}") from error
        asset.set_image(place, new.read_bytes())
        saved = asset.save(destination)
    if notes is not None:
        notes += saved.notes


def _find(images: dict[str, Texture], name: str) -> tuple[str, Texture]:
    """By its place in the file, or else by its name."""
    if name in images:
        return name, images[name]
    found = {place: image for place, image in images.items() if image.name == name}
    if len(found) != 1:
        listed = some_of(
            f"{place} {image.name!r:.160}" for place, image in (found or images).items()
        )
        raise InputError(f"has {len(found)} images named {name!r}; name one of: {listed or 'none'}")
    return found.popitem()
