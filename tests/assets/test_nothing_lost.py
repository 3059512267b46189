"""Each command that writes a glTF asset leaves every use looking as it did.

The assets are random. The judge is a model of a viewer that shares no code with the package.
"""

from types import SimpleNamespace

import numpy as np
import pytest

import nexttan as nt
from tests.gltf_files import Builder, File, decoded, encoded
from tests.normal_models import degrees_between, shade, unit
from tests.validator import ERROR, codes, validate

SIDE, STEPS, MESHES = 96, 4, 4
COAT, VARIANTS, WEBP = "KHR_materials_clearcoat", "KHR_materials_variants", "EXT_texture_webp"
#: In degrees: 8-bit texels, and a map that is filtered twice.
TOLERANCE = 1.5


def bent_sheet(random, cell):
    """Part of a cylinder, in a quarter of the image. Its tangents are twisted off MikkTSpace's."""
    s, t = (each.ravel() for each in np.meshgrid(*[np.linspace(0, 1, STEPS + 1)] * 2))
    bend, twist = random.uniform(0.3, 0.8), random.uniform(-0.5, 1, len(s))
    normals = np.stack([np.sin(bend * s), 0 * s, np.cos(bend * s)], 1)
    along = np.cross([0, 1, 0], normals)
    tangents = np.cos(twist)[:, None] * along + np.sin(twist)[:, None] * [0, 1, 0]
    corner = np.arange(STEPS * (STEPS + 1)).reshape(STEPS, -1)[:, :-1].reshape(-1, 1)
    indices = np.uint16(corner + np.array([0, 1, STEPS + 2, 0, STEPS + 2, STEPS + 1])).ravel()
    return indices, {
        "POSITION": np.float32(normals / bend + t[:, None] * [0, 1, 0]),
        "NORMAL": np.float32(normals),
        "TANGENT": np.float32(np.column_stack([tangents, 1 + 0 * s])),
        "TEXCOORD_0": np.float32(
            0.4 * np.stack([s, 1 - t], 1) + 0.05 + np.divmod(cell, 2) / np.float32(2)
        ),
    }


def rolling_map(random):
    y, x = np.indices((SIDE, SIDE)) * (2 * np.pi / SIDE)
    a, b = random.uniform(0, 6, 2)
    normals = unit(np.dstack([0.6 * np.sin(x + a), 0.6 * np.cos(y + b), 1 + 0 * x]))
    return np.uint8(np.round(127.5 * normals + 127.5))


def add_materials(built, random):
    """Four, which draw their textures from three maps. One map has a WebP source too."""
    maps = [rolling_map(random) for _ in range(3)]
    for number, texels in enumerate(maps):
        built.add("textures", {"source": built.image(encoded(texels), name=f"map{number}")})
    webp = built.image(encoded(maps[0], ".webp"), "webp")
    built.json["textures"][0]["extensions"] = {WEBP: {"source": webp}}
    built.add("textures", {"source": 1})
    for number in range(4):
        normal, coat, color = random.integers(4, size=3).tolist()
        material = {
            "normalTexture": {"index": normal if number else 0, "scale": [1, 0.8][number == 2]},
            "pbrMetallicRoughness": {"baseColorTexture": {"index": color}},
        }
        if number % 2:
            layer = {"clearcoatFactor": 1, "clearcoatNormalTexture": {"index": coat}}
            material["extensions"] = {COAT: layer}
        built.add("materials", material)


def random_asset(seed, path):
    """Two scenes, a mesh in neither, variants, a skin, an instance and a mesh with no tangents."""
    random, built = np.random.default_rng(seed), Builder()
    add_materials(built, random)
    skinned, bare = random.choice(MESHES, 2, replace=False).tolist()
    for cell in range(MESHES):
        indices, attributes = bent_sheet(random, cell)
        if cell == bare:
            del attributes["TANGENT"]
        if cell == skinned:
            count = len(attributes["POSITION"])
            attributes["JOINTS_0"] = np.uint8([[0, 0, 0, 0]] * count)
            attributes["WEIGHTS_0"] = np.float32([[1, 0, 0, 0]] * count)
        own, other = random.choice(4, 2, replace=False).tolist()
        variants = {VARIANTS: {"mappings": [{"material": other, "variants": [0]}]}}
        built.primitive(indices, {"material": own, "extensions": variants}, **attributes)
    built.json["meshes"] = [{"primitives": [p]} for p in built.json["meshes"][0]["primitives"]]
    nodes = [{"mesh": mesh % MESHES} for mesh in range(MESHES + 1)]
    for node in nodes:
        if node["mesh"] == skinned:
            node["skin"] = 0
    nodes.append({})
    for node in nodes:
        node["rotation"] = unit(random.normal(size=4)).tolist()
        node["translation"] = random.normal(size=3).tolist()
    built.json |= {
        "nodes": nodes,
        "skins": [{"joints": [5]}],
        "scenes": [{"nodes": [0, 1, 5]}, {"nodes": [1, 2, 4, 5]}],
        "extensions": {VARIANTS: {"variants": [{"name": "other"}]}},
    }
    built.uses(COAT, VARIANTS, WEBP)
    return built.write(path, None if path.suffix == ".glb" else "in.bin")


class Viewer(File):
    """Shades points of every primitive, under each material that it can have."""

    def __init__(self, path, basis="normalized", *, prefers_webp, green_down=()):
        super().__init__(path)
        self.basis, self.prefers_webp = basis, prefers_webp
        self.texels = [decoded(self.image(k))[..., :3] for k in range(len(self.json["images"]))]
        for image in green_down:
            self.texels[image] = self.texels[image] * [1, -1, 1] + [0, 1, 0]

    def looks(self):
        """By (primitive, variant, slot): normals in the mesh's own space, or colours."""
        found = {}
        for k, primitive in enumerate(self.primitives):
            for variant, owner in enumerate(
                [primitive, *primitive["extensions"][VARIANTS]["mappings"]]
            ):
                material = self.json["materials"][owner["material"]]
                color = material["pbrMetallicRoughness"]["baseColorTexture"]
                found[k, variant, "color"] = self._sample(k, color)
                found[k, variant, "normal"] = self._normals(k, material["normalTexture"])
                if coat := material.get("extensions", {}).get(COAT):
                    found[k, variant, "coat"] = self._normals(k, coat["clearcoatNormalTexture"])
        return found

    def _sample(self, k, info):
        texture = self.json["textures"][info["index"]]
        if self.prefers_webp:
            texture = texture.get("extensions", {}).get(WEBP, texture)
        texels = self.texels[texture["source"]]
        uvs = self.per_corner("TEXCOORD_0", k).reshape(-1, 3, 2).mean(axis=1)
        cells, shares = np.divmod(uvs * texels.shape[1::-1] - 0.5, 1)
        (x, y), (s, t) = cells.astype(int).T, shares.T[..., None]
        rows = [(1 - s) * texels[y + row, x] + s * texels[y + row, x + 1] for row in (0, 1)]
        return (1 - t) * rows[0] + t * rows[1]

    def _normals(self, k, info):
        scale, normals = info.get("scale", 1), self.per_corner("NORMAL", k)
        mapped = unit((2 * self._sample(k, info) - 1) * [scale, scale, 1])
        if "TANGENT" in self.primitives[k]["attributes"]:
            tangents = self.per_corner("TANGENT", k)
        else:  # MikkTSpace's, which on these sheets run around the cylinder
            tangents = np.column_stack([np.cross([0, 1, 0], normals), np.ones(len(normals))])
        corners = {
            "positions": self.per_corner("POSITION", k),
            "normals": normals,
            "uvs": self.per_corner("TEXCOORD_0", k) * [1, -1],
        }
        count = len(mapped)
        mesh = SimpleNamespace(per_corner=corners.get, tangents=tangents, face_count=count)
        return shade(mesh, self.basis, mapped, np.arange(count), np.full((count, 3), 1 / 3))


def tangents(source, out):
    nt.assets.add_tangents(source, out)
    return {}


def rebase_to_another_target(source, out):
    nt.assets.rebase_asset(source, out, from_target="gltf", target="unity")
    return {"basis": "mikktspace"}


def rebase_to_new_tangents(source, out):
    nt.assets.rebase_asset(source, out, from_target="gltf", target="gltf", tangents="mikktspace")
    for k in range(MESHES):
        assert np.abs(File(out).per_corner("TANGENT", k)[:, 1]).max() < 1e-3  # the twist is gone
    return {}


def convert_an_image(source, out):
    nt.assets.convert_map(source, out, image="map0", to_green="down")
    return {"green_down": [0]}


COMMANDS = [tangents, rebase_to_another_target, rebase_to_new_tangents, convert_an_image]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("command", COMMANDS)
def test_every_use_keeps_its_look(tmp_path, command, seed):
    source = random_asset(seed, tmp_path / ["in.glb", "in.gltf"][seed % 2])
    out = [tmp_path / "out.glb", tmp_path / "out.gltf", source][seed % 3]
    viewers = [Viewer(source, prefers_webp=prefers) for prefers in (False, True)]
    reading = command(source, out)
    for before in viewers:
        after = Viewer(out, prefers_webp=before.prefers_webp, **reading)
        old, new = before.looks(), after.looks()
        assert old.keys() == new.keys()
        for use in old:
            if use[2] == "color":
                np.testing.assert_allclose(new[use], old[use], atol=1e-6, err_msg=str(use))
            else:
                assert degrees_between(old[use], new[use]).max() < TOLERANCE, use
    for key in ("scene", "scenes", "nodes", "skins", "extensions"):
        assert after.json[key] == before.json[key]
    for k, primitive in enumerate(before.primitives):
        for name in primitive["attributes"].keys() - {"TANGENT"}:
            assert np.array_equal(after.per_corner(name, k), before.per_corner(name, k))
    assert after.spare_bytes() <= 8  # a bufferView that falls empty keeps one word


def test_the_viewer_tells_the_two_targets_apart(tmp_path):
    source = random_asset(0, tmp_path / "in.glb")
    a, b = (Viewer(source, k, prefers_webp=False).looks() for k in ("normalized", "mikktspace"))
    assert max(degrees_between(a[use], b[use]).max() for use in a) > 2 * TOLERANCE


@pytest.mark.validator
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("command", COMMANDS)
def test_the_validator_finds_nothing_new(tmp_path, command, seed):
    source, out = random_asset(seed, tmp_path / "in.glb"), tmp_path / ["a.glb", "a.gltf"][seed]
    command(source, out)
    before = validate(source)
    assert not codes(before, ERROR)
    assert codes(validate(out)) <= codes(before)
