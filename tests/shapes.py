"""Shapes for tests to share. All have UVs in 0..1, unmirrored from outside, and unit normals."""

import numpy as np

import nexttan as nt
from nexttan.mapping import parametric_mesh

TURN = (0, 2 * np.pi)


def plane(columns=1, rows=1, *, quads=False):
    """The unit square facing +z, with x = u and y = v."""
    return parametric_mesh(lambda u, v: (u, v, 0), columns, rows, quads=quads)


def wave(columns=16, rows=16, *, height=0.1, quads=False):
    """That square with one period of hills each way."""

    def surface(u, v):
        return u, v, height * np.sin(2 * np.pi * u) * np.cos(2 * np.pi * v)

    return parametric_mesh(surface, columns, rows, quads=quads)


def sphere_point(longitude, latitude):
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), np.sin(latitude), -ring * np.sin(longitude)], -1)


def sphere(columns=32, rows=16, *, radius=1.0, quads=False):
    """Poles on the y axis, +x in the middle of the texture and the seam at -x."""
    return parametric_mesh(
        lambda u, v: radius * sphere_point(u, v),
        columns,
        rows,
        u_range=(-np.pi, np.pi),
        v_range=(-np.pi / 2, np.pi / 2),
        quads=quads,
    )


def torus(columns=32, rows=16, *, radius=1.0, tube=0.4, quads=False):
    """A ring around the y axis."""

    def surface(u, v):
        ring = radius + tube * np.cos(v)
        return ring * np.cos(u), tube * np.sin(v), -ring * np.sin(u)

    return parametric_mesh(surface, columns, rows, u_range=TURN, v_range=TURN, quads=quads)


def shell(columns=48, rows=16, *, quads=False):
    """A tube that widens as it winds around the y axis. It starts past its cusp at u = 0."""

    def surface(u, v):
        ring = u * (1 + np.cos(v) / 2)
        return np.cos(u) * ring, u / 2 * np.sin(v), np.sin(u) * ring

    return parametric_mesh(surface, columns, rows, u_range=(1, 7), v_range=TURN[::-1], quads=quads)


def cube(*, smooth=False, quads=False):
    """From -1 to 1, with 24 vertices: each side is its own UV island, on a 3 x 2 sheet.

    Normals are the sides' own, or with `smooth` point away from the centre.
    """
    square = plane(quads=quads)
    x, y, z = np.eye(3)
    sides = [(-z, y), (z, y), (x, -z), (x, z), (x, y), (-x, y)]  # right and up, from outside
    positions, uvs, normals, indices = [], [], [], []
    for k, (right, up) in enumerate(sides):
        facing = np.cross(right, up)
        corners = facing + (2 * square.uvs - 1) @ np.array([right, up])
        positions.append(corners)
        uvs.append((0.125 + 0.75 * square.uvs + (k % 3, k // 3)) / (3, 2))
        normals.append(corners / np.sqrt(3) if smooth else np.tile(facing, (4, 1)))
        indices.append(square.indices.reshape(square.face_count, -1) + 4 * k)
    return nt.Mesh(
        np.concatenate(positions),
        np.concatenate(indices),
        uvs=np.concatenate(uvs),
        normals=np.concatenate(normals),
    )
