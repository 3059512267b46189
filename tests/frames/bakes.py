"""Maps whose frame is known, because they were baked in it or come from a closed form."""

import functools
from dataclasses import replace

import numpy as np

import nexttan as nt
from tests import shapes

SMOOTH_CUBE, HARD_CUBE = shapes.cube(smooth=True), shapes.cube()


def bevelled_cube(radius):
    sheet = shapes.plane(9, 9)
    marks = np.concatenate([np.linspace(-1, radius - 1, 5), np.linspace(1 - radius, 1, 5)])
    side = np.c_[marks[np.rint(sheet.uvs * 9).astype(int)], np.ones(100)]
    turns = [np.roll(np.eye(3), k, 1) * [[s], [1], [s]] for k in range(3) for s in (1, -1)]
    points = np.concatenate([side @ turn for turn in turns])
    core = points.clip(radius - 1, 1 - radius)
    normals = (points - core) / np.linalg.norm(points - core, axis=1, keepdims=True)
    indices = np.concatenate([sheet.indices + 100 * k for k in range(6)])
    return nt.Mesh(core + radius * normals, indices, normals=normals)


def in_8_bits(normals):
    return nt.decode(nt.encode(normals))


@functools.cache
def cube_map(target="mikktspace"):
    """For the smooth cube, with a bevel that is about one texel wide."""
    return in_8_bits(nt.bake(SMOOTH_CUBE, bevelled_cube(1 / 32), 256, target=target).normals)


def waves(side, cycles, slope, seed=1):
    """The exact slopes, along u and v, of a tiling sum of waves of up to so many cycles."""
    rng = np.random.default_rng(seed)
    u, v = np.meshgrid((np.arange(side) + 0.5) / side, 1 - (np.arange(side) + 0.5) / side)
    slopes = np.zeros((side, side, 2))
    for k in rng.integers(-cycles, cycles + 1, (24, 2)):
        slopes += np.cos(2 * np.pi * (k[0] * u + k[1] * v + rng.random()))[..., None] * k
    return slopes * slope / slopes.std()


def from_slopes(slopes):
    return in_8_bits(np.dstack([-slopes, np.ones(slopes.shape[:2])]))


def stored_as(normals, axes):
    """With red and green holding `axes`, such as "y,-x"."""
    x, y, z = np.moveaxis(normals, -1, 0)
    channels = {"x": x, "-x": -x, "y": y, "-y": -y}
    return np.dstack([*(channels[name] for name in axes.split(",")), z])


@functools.cache
def ring(across, along, relief):
    """A torus with ripples of that height, whose UVs are stretched along it."""

    def surface(u, v):
        a, b = 2 * np.pi * u, 2 * np.pi * v
        radius = 0.4 + relief * (np.sin(9 * a) * np.sin(5 * b) + np.cos(4 * a + 7 * b))
        reach = 1 + radius * np.cos(b)
        return reach * np.cos(a), reach * np.sin(a), radius * np.sin(b)

    mesh = nt.mapping.parametric_mesh(surface, across, along)
    return replace(mesh, uvs=0.03 + 0.94 * mesh.uvs)
