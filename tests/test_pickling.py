"""Every public value survives the trip to another process."""

import inspect
import pickle

import numpy as np
import pytest

import nexttan as nt
from tests.compressed_files import rig

MODULES = [nt, *(m for name in nt.__all__ if inspect.ismodule(m := getattr(nt, name)))]
PUBLIC = [v for m in MODULES for name in m.__all__ if not inspect.ismodule(v := getattr(m, name))]
UP = np.float32([0, 0, 1])


def wave(u, v):
    return u, v, u * u / 4


def level(directions):
    return directions[..., 2]


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    """What the public functions and methods give, other than arrays and figures."""
    folder = tmp_path_factory.mktemp("values")
    asset, image = rig(folder / "rig.glb", side=5), folder / "map.png"
    mesh, flat = nt.mapping.parametric_mesh(wave, 2, 2), np.tile(UP, (8, 8, 1))
    nt.write_normal_map(image, flat)
    frame, transform = nt.frame(UP, [1, 0, 0]), nt.Transform(np.diag([1, 2, 3]))
    joints = np.zeros((mesh.vertex_count, 1), int)
    return [
        *(nt.InputError("why"), nt.FileError("why"), nt.info(), mesh, frame, transform),
        nt.tangent_frames(mesh),
        nt.partial_derivatives(mesh),
        nt.triangulate(mesh),
        nt.split_vertices(mesh.indices, nt.tangents(mesh)),
        nt.skin(mesh.positions, joints=joints, weights=joints + 1, matrices=np.eye(4)[None]),
        transform.rays_to_object(UP, UP),
        nt.bake(mesh, mesh, size=8),
        nt.rebase(flat, mesh),
        nt.read_scene(asset),
        nt.analysis.measure("bc5", flat),
        nt.analysis.error_by_tilt("bc5", flat),
        nt.codec.Encoding("octahedral"),
        nt.mapping.refract(-UP, UP, ior=1.5),
        nt.patch.Window(frame, 0.1, 0.1, 4, 4, level),
        nt.preview.Camera(),
        nt.preview.render(mesh, size=8),
        nt.testing.Frames(UP, UP, UP),
        nt.assets.add_tangents(asset, folder / "out.glb"),
        nt.assets.bake_asset(asset, asset, folder / "baked.png", size=8),
        nt.assets.rebase_asset(asset, folder / "rebased.png", normal_map=image),
        nt.assets.check_asset(asset),
        nt.assets.map_error(image),
        nt.assets.run_batch(int, ["1", "x"]),
    ]


def members(value):
    if isinstance(value, (list, tuple)):
        return value
    if isinstance(value, dict):
        return list(value.values())
    if not type(value).__module__.startswith("nexttan"):
        return []
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    return [*(getattr(value, name) for name in names), *getattr(value, "args", ())]


def contents(value):
    """The value and all that is inside it."""
    yield value
    for member in members(value):
        yield from contents(member)


def test_functions_classes_and_constants():
    for value in [*PUBLIC, nt.dir]:
        assert pickle.loads(pickle.dumps(value)) == value


def test_results_come_back_equal(values):
    copies = pickle.loads(pickle.dumps(values))
    for copy, value in zip(contents(copies), contents(values), strict=True):
        assert type(copy) is type(value)
        if not members(value):
            np.testing.assert_equal(copy, value)


def test_every_public_class_is_among_them(values):
    assert set(filter(inspect.isclass, PUBLIC)) <= set(map(type, contents(values)))
