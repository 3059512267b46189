"""The image files of textures. A Texture object names one, and its Video object may embed it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nexttan.io._scene import Texture
from nexttan.io.scenes._finder import FileFinder, anchor_of, present
from nexttan.io.scenes.fbx._document import FbxDocument, FbxObject
from nexttan.io.scenes.fbx._records import Record, name_text

#: The records and then the properties that hold a file's name. Exporters differ in their case.
RELATIVE_NAMES = (b"RelativeFilename",), (b"RelPath",)
ABSOLUTE_NAMES = (b"FileName", b"Filename"), (b"Path",)


@dataclass(eq=False)
class FbxImage:
    """Objects that name one file show one image, and only one of them need embed it."""

    names: tuple[bytes, ...]
    document: FbxDocument
    anchor: Path
    textures: list[FbxObject] = field(default_factory=list)
    videos: list[FbxObject] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The last part of its path."""
        if not self.names:
            return (self.videos or self.textures)[0].name
        return name_text(re.split(rb"[/\\]", self.names[0])[-1])

    @cached_property
    def contents(self) -> list[Record]:
        """The records that embed it."""
        found = (video.record.find(b"Content") for video in self.videos)
        return [each for each in found if each and each.value(0, bytes | memoryview)]

    @cached_property
    def data(self) -> bytes | None:
        return self.document.dialect.content(self.contents[0]) if self.contents else None

    @cached_property
    def candidates(self) -> list[Path]:
        return [] if self.contents else _files_named(self.names, self.anchor)

    def texture(self, finder: FileFinder) -> Texture:
        if self.contents:
            return Texture(self.name, data=self.data)
        path = finder.choose(name_text(self.names[0]) if self.names else self.name, self.candidates)
        return Texture(self.name, path, outside=path is None and bool(self.candidates))


def find_anchor(document: FbxDocument) -> Path:
    """The place from which the names of its images resolve."""
    sources = document.all(b"Video") + document.all(b"Texture")
    names = {name for source in sources for name in _names(source)}
    return anchor_of(document.path, lambda place: set(_files_named(names, place)))


def find_images(document: FbxDocument, anchor: Path) -> dict[FbxObject, FbxImage]:
    """That of each Texture object that has one."""
    by_name: dict[object, FbxImage] = {}
    by_video: dict[FbxObject, FbxImage] = {}
    found = {}
    for video in document.all(b"Video"):
        names = _names(video)
        by_video[video] = by_name.setdefault(names or video, FbxImage(names, document, anchor))
        by_video[video].videos.append(video)
    for texture in document.all(b"Texture"):
        names, image = _names(texture), next(map(by_video.get, texture.held(b"Video")), None)
        if names and not (image and (image.contents or image.names == names)):
            image = by_name.setdefault(names, FbxImage(names, document, anchor))
        if image:
            image.textures.append(texture)
            found[texture] = image
    return found


def _files_named(names: Collection[bytes], anchor: Path) -> list[Path]:
    """The files that a link may mean. Autodesk's programs unpack theirs to a .fbm folder."""
    folders = anchor.parent, anchor.with_suffix(".fbm")
    return [file for folder in folders for name in names for file in present(name, folder)]


def _names(source: FbxObject) -> tuple[bytes, ...]:
    names = map(source.record.text, RELATIVE_NAMES[0] + ABSOLUTE_NAMES[0])
    return tuple(dict.fromkeys(name.replace(b"\\", b"/") for name in names if name))
