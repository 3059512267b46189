"""gltfpack stores UVs as small integers, and puts their range into each texture's transform."""

from dataclasses import replace

import numpy as np

from nexttan._base._checks import finite
from nexttan._geometry._mesh import Mesh
from nexttan.io._scene import Material, Texture
from nexttan.io._textures import image_uvs
from nexttan.io.scenes.gltf._accessors import FLOAT
from nexttan.io.scenes.gltf._json import Entry


class UvUnpacker:
    """Moves that range back into the UVs, where a bake, or a map from elsewhere, expects it."""

    def __init__(self, root: Entry) -> None:
        self._is_quantized = "KHR_mesh_quantization" in root.array("extensionsUsed")
        self._materials: dict[Material, Material] = {}

    def unpack(self, mesh: Mesh, material: Material, uvs: Entry) -> tuple[Mesh, Material]:
        """A pair that looks the same. Parts that shared a material still do."""
        guide = material.normal_texture or material.color_texture
        is_packed = self._is_quantized and uvs.integer("componentType") != FLOAT
        if not is_packed or mesh.uvs is None or guide is None or not _keeps_tangents(guide):
            return mesh, material
        if material not in self._materials:
            self._materials[material] = replace(
                material,
                color_texture=_after(material.color_texture, guide),
                normal_texture=_after(material.normal_texture, guide),
            )
        moved = finite(f"{uvs.path}, under its texture's transform", image_uvs(guide, mesh.uvs))
        return replace(mesh, uvs=moved), self._materials[material]


def _keeps_tangents(texture: Texture) -> bool:
    """Whether it has a transform, and one that neither turns nor mirrors."""
    m = texture.uv_transform
    return m is not None and bool(m[0, 0] > 0 and m[1, 1] > 0 and m[0, 1] == m[1, 0] == 0)


def _after(texture: Texture | None, guide: Texture) -> Texture | None:
    """The texture for UVs to which `guide`'s transform has been applied."""
    if texture is None:
        return None
    own, applied = texture.uv_transform, guide.uv_transform
    assert applied is not None
    if own is not None and np.array_equal(own, applied):
        return replace(texture, uv_transform=None)
    rest = np.eye(3) if own is None else own.copy()
    with np.errstate(all="ignore"):
        rest[:, :2] /= applied.diagonal()[:2]
        rest[:, 2] -= (rest[:, :2] * applied[:2, 2]).sum(axis=1)
    return replace(texture, uv_transform=rest)
