"""The preview shows what the engines show, pixel for pixel."""

import dataclasses

import numpy as np
import pytest

import nexttan as nt
from nexttan.io.scenes.gltf import write_parts
from nexttan.preview._camera import aim
from tests import shapes
from tests.engines.renderers import ENGINES, SIZE, Shot
from tests.normal_models import degrees_between, rolling_normals
from tests.preview.mapped import mapped_part

pytestmark = pytest.mark.heavy

CAMERA = nt.preview.Camera(fov=0, center=(0, 0, 0))
CUBE = shapes.cube(smooth=True).with_tangents()
CASES = {
    "plain": {},
    "no tangents": {},
    "mirrored uvs": {"mesh": dataclasses.replace(CUBE, uvs=CUBE.uvs * (-1, 1), tangents=None)},
    "turned texture": {"uv_transform": np.array([[0, 2, 0.1], [-1, 0, 0.2], [0, 0, 1]])},
    "turned texture, no tangents": {"uv_transform": np.array([[0, 2, 0], [-1, 0, 0], [0, 0, 1]])},
    "mirrored node": {"matrix": np.diag([-1, 1, 1, 1])},
    "mirrored node, no tangents": {"matrix": np.diag([-1, 1, 1, 1])},
    "stretched node": {"matrix": np.diag([1.5, 1, 0.6, 1])},
    "strength": {"scale": 2},
    "wrong sign": {"mesh": dataclasses.replace(CUBE, tangents=CUBE.tangents * (1, 1, 1, -1))},
}

# Where an engine goes its own way, as docs/preview.md tells, and the options that follow it there.
DEPARTURES = {
    ("threejs", "mirrored node"): {"green": "down"},
    ("blender", "wrong sign"): {"tangents": "mikktspace"},
    ("blender", "stretched node"): None,
    ("blender", "strength"): None,
}


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    shots = {}
    for case, options in CASES.items():
        path = tmp_path_factory.mktemp("case") / "cube.glb"
        part = mapped_part(**{"mesh": CUBE, "normals": rolling_normals(128, 128)} | options)
        write_parts(path, [part])
        if case.endswith("no tangents"):
            path.write_bytes(path.read_bytes().replace(b'"TANGENT"', b'"_UNUSED"'))
        lens = aim(CAMERA, nt.read_mesh(path).positions, (SIZE, SIZE))
        shots[case] = Shot(path, tuple(10 * lens.axes[2]), lens.reach * lens.radius)
    return shots


@pytest.fixture(scope="module", params=ENGINES)
def drawn(request, shots):
    return request.param, dict(zip(shots, ENGINES[request.param](shots.values()), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_the_shading_normals_agree(drawn, shots, case):
    engine, renders = drawn

    def disagreement(**options):
        views = nt.assets.preview_asset(
            shots[case].path, target=engine, camera=CAMERA, size=SIZE, **options
        )
        assert np.mean(views.covered != renders[case].covered) < 0.001
        both = views.covered & renders[case].covered
        return np.percentile(degrees_between(views.shading, renders[case].normals)[both], 99)

    if (engine, case) in DEPARTURES:
        assert disagreement() > 5, "the engine has changed, and so must the docs"
    if (options := DEPARTURES.get((engine, case), {})) is not None:
        # The browser cuts a 16-bit PNG to 8 bits.
        assert disagreement(**options) < (0.5 if engine == "threejs" else 0.05)
