"""gltfpack stores UVs as small integers, and puts their range into each texture's transform."""

from dataclasses import replace

import numpy as np

from nexttan.io._scene import Material, Texture, textures_of, with_textures
from nexttan.io.scenes.gltf._accessors import FLOAT
from nexttan.io.scenes.gltf._json import Entry


class UvUnpacker:
    """Moves that range back into the UVs, where a bake, or a map from elsewhere, expects it."""

    def __init__(self, root: Entry) -> None:
        self._is_quantized = "KHR_mesh_quantization" in root.array("extensionsUsed")
        self._materials: dict[tuple[Material, Texture], Material] = {}

    def are_packed(self, uvs: Entry | None) -> bool:
        return self._is_quantized and uvs is not None and uvs.integer("componentType") != FLOAT

    def guide(self, material: Material) -> Texture | None:
        """The texture whose transform is to be applied to packed UVs."""
        guide = material.normal_texture or material.color_texture
        return guide if guide and guide.uv_set is None and _keeps_tangents(guide) else None

    def unpacked(self, material: Material, guide: Texture) -> Material:
        """The material that looks the same on those UVs. Parts that shared one still do."""
        if (material, guide) not in self._materials:
            own = {slot: t for slot, t in textures_of(material).items() if t.uv_set is None}
            moved = {slot: _after(texture, guide) for slot, texture in own.items()}
            self._materials[material, guide] = with_textures(material, moved)
        return self._materials[material, guide]


def _keeps_tangents(texture: Texture) -> bool:
    """Whether it has a transform, and one that neither turns nor mirrors."""
    m = texture.uv_transform
    return m is not None and bool(m[0, 0] > 0 and m[1, 1] > 0 and m[0, 1] == m[1, 0] == 0)


def _after(texture: Texture, guide: Texture) -> Texture:
    """The texture for UVs to which `guide`'s transform has been applied."""
    own, applied = texture.uv_transform, guide.uv_transform
    assert applied is not None
    if own is not None and np.array_equal(own, applied):
        return replace(texture, uv_transform=None)
    rest = np.eye(3) if own is None else own.copy()
    with np.errstate(all="ignore"):
        rest[:, :2] /= applied.diagonal()[:2]
        rest[:, 2] -= (rest[:, :2] * applied[:2, 2]).sum(axis=1)
    return replace(texture, uv_transform=rest)
