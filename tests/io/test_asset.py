"""Edits show in an open asset, and in no copy that was made before them."""

import numpy as np
import pytest

import nexttan as nt
from nexttan._geometry._objects import TangentRule
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io._scene import Texture
from nexttan.io.asset import open_asset
from nexttan.io.images.oiio import image_bytes


@pytest.mark.parametrize("name", ["a.obj", "a.glb"])
def test_edits_are_values_until_they_are_saved(tmp_path, name):
    nt.write_mesh(tmp_path / name, nt.mapping.parametric_mesh(lambda u, v: (0, v, -u), 1, 1))
    image = image_bytes(np.uint8([[[128, 128, 255]]]), "flat.png")
    with open_asset(tmp_path / name, DEFAULT_LIMITS) as asset:
        untouched, (use,) = asset.copy(), asset.uses
        asset.set_tangents(use.geometry, TangentRule())
        asset.set_texture(use.material, "normal", Texture("flat", data=image))
        assert untouched.uses[0].mesh.tangents is untouched.uses[0].material is None
        (edited,) = asset.parts
        asset.save(tmp_path / "b.glb")
    for part in edited, *nt.read_scene(tmp_path / "b.glb"):
        assert {tuple(row) for row in part.mesh.tangents.tolist()} == {(0, 0, -1, 1)}
        assert part.material.normal_texture.data == image
