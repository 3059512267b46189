"""A bake for an engine, written as GLB, shades like the high mesh in that engine.

The expected normals are closed forms of the positions that the engine itself reports.
"""

import numpy as np
import pytest

import nexttan as nt
from nexttan.cli import main
from tests import shapes
from tests.engines.renderers import RENDERERS, Shot
from tests.normal_models import degrees_between, unit

pytestmark = pytest.mark.heavy

EYES = (6, 4, 8), (-8, -4, -6)  # between them, every side of the cube and both poles
ENGINES = {"blender": RENDERERS["Blender 5"].draw, "threejs": RENDERERS["three.js"].draw}
OTHER = {"blender": "threejs", "threejs": "blender"}
BUMP, WAVES = 0.04, 7


def bumpy_radius(directions):
    return 1 + BUMP * np.sin(WAVES * directions).prod(axis=-1)


def bumpy_sphere():
    def surface(longitude, latitude):
        directions = shapes.sphere_point(longitude, latitude)
        return directions * bumpy_radius(directions)[:, None]

    ranges = {"u_range": (-np.pi, np.pi), "v_range": (-np.pi / 2, np.pi / 2)}
    return nt.mapping.parametric_mesh(surface, 384, 192, **ranges)


def sphere_errors(render):
    """The coarse sphere's interpolated normals point from its centre, and so do the bake's rays."""
    directions = unit(render.positions[render.covered])
    sines, cosines = np.sin(WAVES * directions), np.cos(WAVES * directions)
    slope = BUMP * WAVES * cosines * np.roll(sines, 1, -1) * np.roll(sines, 2, -1)
    slope -= directions * (slope * directions).sum(-1, keepdims=True)
    expected = directions * bumpy_radius(directions)[:, None] - slope
    return degrees_between(render.normals[render.covered], expected)


def cube_errors(render):
    """Away from the edges, by a fortieth of a side."""
    positions, normals = render.positions[render.covered], render.normals[render.covered]
    sides = np.where(np.abs(positions) > 0.95, np.sign(positions), 0)
    return degrees_between(normals, sides)[np.count_nonzero(sides, axis=1) == 1]


MODELS = {
    "cube": (lambda: shapes.cube(smooth=True), shapes.cube, cube_errors, 1.8),
    "sphere": (lambda: shapes.sphere(12, 6), bumpy_sphere, sphere_errors, 1.05),
}


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    """The file for each (model, target), from ``nexttan bake`` with no other setting."""
    folder, files = tmp_path_factory.mktemp("bakes"), {}
    low, high = str(folder / "low.glb"), str(folder / "high.glb")
    for model, (make_low, make_high, *_) in MODELS.items():
        nt.write_mesh(low, make_low())
        nt.write_mesh(high, make_high())
        for target in ENGINES:
            path = files[model, target] = folder / f"{model}-{target}.glb"
            assert main(["bake", low, high, "-o", str(path), "--target", target]) == 0
    return files


@pytest.fixture(scope="module", params=ENGINES)
def measured(request, baked):
    """The engine, and the 99th percentile of its error in degrees for each (model, target)."""
    shots = [
        Shot(path, eye, MODELS[model][3]) for (model, _), path in baked.items() for eye in EYES
    ]
    renders, percentiles = iter(ENGINES[request.param](shots)), {}
    for model, target in baked:
        errors = np.concatenate([MODELS[model][2](next(renders)) for _ in EYES])
        assert len(errors) > 50_000
        percentiles[model, target] = np.percentile(errors, 99)
        print(f"{model} for {target}, in {request.param}: {percentiles[model, target]:.2f} degrees")
    return request.param, percentiles


@pytest.mark.parametrize("model", MODELS)
def test_its_own_map_gives_the_high_meshs_normals(measured, model):
    engine, percentiles = measured
    assert percentiles[model, engine] < 1


def test_the_cube_fails_with_the_other_engines_map(measured):
    engine, percentiles = measured
    assert percentiles["cube", OTHER[engine]] > 5
