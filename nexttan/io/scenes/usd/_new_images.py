"""Names for the image files that are saved with a layer. None replaces a different file."""

import itertools
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from nexttan._base._errors import InputError
from nexttan.io._files import read_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture
from nexttan.io.scenes._delivery import image_suffix, safe_stem
from nexttan.io.scenes.usd._paths import UDIM

#: Whether a file of that name and those bytes can be had without replacing another.
IsFree = Callable[[str, bytes], bool]


class NewImages:
    """`files` holds the bytes of each by its name. `prefix` leads there from the layer as read."""

    def __init__(self, is_free: IsFree, prefix: str, limits: ReadLimits) -> None:
        self.files: dict[str, bytes] = {}
        self._is_free, self._prefix, self._limits = is_free, prefix, limits
        self._names: dict[object, str] = {}

    @property
    def names(self) -> list[str]:
        """As the layer has them, with the mark of a UDIM set."""
        return list(self._names.values())

    def add(self, texture: Texture, like: str) -> str:
        """The asset path of an image or a UDIM set, whose name starts as `like` does."""
        tiles = {str(number): self._bytes(tile) for number, tile in texture.tiles}
        images = tiles or {"": self._bytes(texture)}
        key = tuple(images.items())
        if key not in self._names:
            stem = safe_stem(like.replace(UDIM, ""))
            self._names[key] = self._place(images, stem, f".{UDIM}" if tiles else "")
        return self._prefix + self._names[key]

    def _place(self, images: dict[str, bytes], stem: str, tile: str) -> str:
        suffix = _suffix(list(images.values()))
        for count in itertools.count(1):
            name = f"{stem}{f'_{count}' if count > 1 else ''}{tile}{suffix}"
            files = {name.replace(UDIM, number): data for number, data in images.items()}
            taken = {other.lower() for other in self.files}
            if all(n.lower() not in taken and self._is_free(n, d) for n, d in files.items()):
                break
        self.files |= files
        return name

    def _bytes(self, texture: Texture) -> bytes:
        if texture.data is None and texture.path is None:
            raise InputError(f"the image {texture.name!r} is missing")
        return texture.data or read_bytes(texture.path or "", self._limits)


def free_in_folder(folder: Path) -> IsFree:
    def is_free(name: str, data: bytes) -> bool:
        file = folder / name
        if not file.is_file():
            return not (file.exists() or file.is_symlink())
        return file.stat().st_size == len(data) and file.read_bytes() == data

    return is_free


def free_in_package(path: Path) -> IsFree:
    with zipfile.ZipFile(path) as package:
        taken = {PurePosixPath(name).name.lower() for name in package.namelist()}
    return lambda name, _: name.lower() not in taken


def _suffix(images: list[bytes]) -> str:
    suffix, *others = set(map(image_suffix, images))
    if others or not suffix:
        raise InputError("a new image in USD must be PNG, JPEG or EXR, and all its tiles alike")
    return suffix
