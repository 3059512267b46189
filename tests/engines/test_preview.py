"""The preview shows what the engines show, pixel for pixel, in each case of the engine table."""

import numpy as np
import pytest

import nexttan as nt
from nexttan._geometry._rays import RayCaster
from nexttan.preview._camera import aim
from tests.engines.renderers import RENDERERS, SIZE, Shot
from tests.engines.scenes import CASES, write_case
from tests.normal_models import degrees_between

pytestmark = pytest.mark.heavy

CAMERA = nt.preview.Camera(fov=0, center=(0, 0, 0))
PLACED_TEXTURES = [name for name, case in CASES.items() if case.turn]

# Where a renderer leaves its row, as docs/engines.md tells, and the options that follow it there.
DEPARTURES = {
    ("Blender 3", "wrong sign"): {"tangents": "mikktspace"},
    ("Blender 5", "wrong sign"): {"tangents": "mikktspace"},
    ("Blender 3", "strength"): None,
    ("PlayCanvas", "strength"): None,
    ("Filament", "turned, stretched texture"): None,
    ("Filament", "turned, stretched texture, no tangents"): None,
    **{("Khronos", name): {"target": "normalized"} for name in PLACED_TEXTURES},
}


def lens_for(path):
    return aim(CAMERA, nt.read_mesh(path).positions, (SIZE, SIZE))


def inside_triangles(path):
    """The pixels whose eight neighbours show the same triangle."""
    mesh, lens = nt.read_mesh(path), lens_for(path)
    origins, directions = lens.rays(np.arange(SIZE * SIZE))
    hits = RayCaster(mesh.positions, mesh.indices).cast(lens.radius * origins, directions)
    seen = hits.triangles.reshape(SIZE, SIZE)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(seen, 1, "edge"), (3, 3))
    return np.ptp(around, axis=(2, 3)) == 0


@pytest.fixture(scope="module", params=RENDERERS)
def drawn(request, tmp_path_factory):
    """The renderer's name, and for each case its file and its render."""
    _, draw, suffix = RENDERERS[request.param]
    shots = []
    for case in CASES.values():
        path = write_case(tmp_path_factory.mktemp("case"), suffix, case)
        lens = lens_for(path)
        shots.append(Shot(path, tuple(10 * lens.axes[2]), lens.reach * lens.radius))
    pairs = zip((shot.path for shot in shots), draw(shots), strict=True)
    return request.param, dict(zip(CASES, pairs, strict=True))


@pytest.mark.parametrize("case", CASES)
def test_the_shading_normals_agree(drawn, case):
    name, renders = drawn
    (path, render), target = renders[case], RENDERERS[name].target
    is_cycles = target == "blender"  # it has no mips, and computes in floats throughout

    def disagreement(**options):
        options = {"target": target, "mips": not is_cycles} | options
        views = nt.assets.preview_asset(path, camera=CAMERA, size=SIZE, **options)
        assert np.mean(views.covered != render.covered) < 0.001
        compared = views.covered & render.covered
        if name == "Storm" and case in PLACED_TEXTURES:
            # As it is run here, on Mesa, it has stray normals in the pixels along every edge.
            compared &= inside_triangles(path)
        assert compared.mean() > 0.3
        degrees = np.percentile(degrees_between(views.shading, render.normals)[compared], 99)
        print(f"{name}, {case}, {options}: {degrees:.2f} degrees")
        return degrees

    if (name, case) in DEPARTURES:
        assert disagreement() > 5, "the renderer has changed, and so must the docs"
    if (options := DEPARTURES.get((name, case), {})) is not None:
        assert disagreement(**options) < (0.05 if is_cycles else 0.5)
