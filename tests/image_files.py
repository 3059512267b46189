"""Images of any texels, normals or not."""

from pathlib import Path

from nexttan.io.images.oiio import image_bytes


def write_image(path, texels):
    Path(path).write_bytes(image_bytes(texels, path))
