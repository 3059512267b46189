"""Hard inputs: those in tests/data/mikktspace, with the reference's outputs, and random ones."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import nexttan as nt


class Case(NamedTuple):
    name: str
    mesh: nt.Mesh
    degrees: float
    frames: tuple


def _load(path):
    with np.load(path) as data:
        attributes = {name: data[name] for name in ("uvs", "normals", "face_sizes")}
        mesh = nt.Mesh(data["positions"], data["indices"], **attributes)
        frames = tuple(data[name] for name in ("tangents", "bitangents", "magnitudes"))
        return Case(path.stem, mesh, float(data["degrees"]), frames)


CASES = [_load(path) for path in sorted(Path(__file__).parents[2].glob("data/mikktspace/*.npz"))]


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


def assert_same_frames(found, expected):
    """Equal as `==` has it, but with NaN equal to NaN."""
    for ours, theirs in zip(found[:3], expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def tangle(seed, sizes, faces=None, vertices=None):
    """Few vertices on a coarse lattice, so that faces repeat, collapse, oppose and tie.

    A seed that 4 divides keeps to the lattice; one that 7 divides may overflow or underflow.
    """
    random = np.random.default_rng(seed)
    count = vertices or random.integers(4, 12)
    sizes = random.choice(sizes, faces or random.integers(1, 24))
    jitter = random.normal(size=(count, 8)) * (random.random((count, 1)) < seed % 4 / 3)
    values = random.integers(-1, 2, (count, 8)) + jitter
    normals = values[:, 5:] / np.maximum(np.linalg.norm(values[:, 5:], axis=1, keepdims=True), 1)
    return nt.Mesh(
        values[:, :3] * (1 if seed % 7 else 10.0 ** random.integers(-25, 25)),
        random.integers(0, count, sizes.sum()),
        uvs=values[:, 3:5],
        normals=normals if seed % 5 else np.tile([0, 0, 1], (count, 1)),
        face_sizes=sizes,
    )


def rough_sheet(seed, breaks):
    """21 x 21 quads that are cut either way, some folded in UV. `breaks` resizes faces."""
    random = np.random.default_rng(seed)
    y, x = np.divmod(np.arange(22 * 22), 22)
    values = np.c_[x, y, 0 * x, x, y, 0 * x, 0 * x, 0 * x + 4] + random.normal(0, 0.3, (len(x), 8))
    faces = np.flatnonzero((x < 21) & (y < 21))[:, None] + [0, 1, 23, 22, 21]
    sizes = np.array([breaks.get(face, 4) for face in range(len(faces))])
    indices = faces[np.arange(5) < sizes[:, None]]
    normals = values[:, 5:] / np.linalg.norm(values[:, 5:], axis=1, keepdims=True)
    return nt.Mesh(
        values[:, :3],
        indices,
        uvs=values[indices, 3:5],
        uv_indices="corner",
        normals=normals,
        face_sizes=sizes,
    )
