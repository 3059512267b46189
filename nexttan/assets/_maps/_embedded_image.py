"""Lends an image that a glTF file embeds to a job that works on image files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nexttan._base._errors import FileError, InputError
from nexttan._base._wording import some_of
from nexttan.io._files import PathLike
from nexttan.io._formats import for_output
from nexttan.io._textures import texture_bytes
from nexttan.io.scenes import gltf
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._images import embed_images, read_image, replace_image
from nexttan.io.scenes.gltf._json import Entry, quoted
from nexttan.io.scenes.gltf._load import opened
from nexttan.io.scenes.gltf._save import save, wants_glb


@contextmanager
def embedded_image(
    source: PathLike, destination: PathLike, name: str, max_bytes: int, allow_outside: bool
) -> Iterator[tuple[Path, Path]]:
    """A file to read the image from, and a PNG to write. If the block succeeds, `destination`
    becomes `source` with that PNG in the image's place."""
    for_output(source, dict.fromkeys(gltf.SUFFIXES))
    to_glb = wants_glb(destination)
    with opened(source, max_bytes, allow_outside) as document, TemporaryDirectory() as folder:
        image = _find(document, name)
        old, new = Path(folder, "old"), Path(folder, "new.png")
        old.write_bytes(texture_bytes(read_image(document, image), max_bytes=max_bytes))
        try:
            yield old, new
        except FileError as error:
            reason = str(error).removeprefix(f"{old}: ").removeprefix(f"{new}: ")
            raise InputError(f"the image {quoted(name)}: {reason}") from error
        editor = Editor(document)
        replace_image(document, editor, image, new.read_bytes())
        if to_glb and not document.is_glb:
            embed_images(document, editor)
        editor.finish()
        save(document, destination)


def _find(document: Document, name: str) -> Entry:
    images = document.root.items("images")
    found = [image for image in images if name in (image.path, image.text("name", ""))]
    if len(found) != 1:
        listed = some_of(f"{i.path} {quoted(i.text('name', ''))}" for i in found or images)
        raise InputError(
            f"has {len(found)} images named {quoted(name)}; name one of: {listed or 'none'}"
        )
    return found[0]
