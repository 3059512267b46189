"""Projections, optics and bump mapping beside the same formulas in NumPy, and OpenCV's Sobel."""

import importlib.util

import numpy as np
from numpy.typing import NDArray
from timing import milliseconds, print_table, race

import nexttan as nt
from nexttan import mapping

Floats = NDArray[np.float32]


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...k,...k", a, b)[..., None]


def unit(a: Floats) -> Floats:
    return a / np.sqrt(dot(a, a))


def numpy_from_height(heights: Floats) -> Floats:
    down, right = np.gradient(heights)
    return unit(np.stack([-right, down, np.ones_like(down)], -1))


def opencv_from_height(heights: Floats) -> Floats:
    import cv2

    x = cv2.Sobel(heights, cv2.CV_32F, 1, 0, ksize=1, scale=-0.5)
    y = cv2.Sobel(heights, cv2.CV_32F, 0, 1, ksize=1, scale=0.5)
    z = 1 / cv2.sqrt(x * x + y * y + 1)
    return cv2.merge([x * z, y * z, z])


def numpy_spherical(points: Floats) -> Floats:
    x, y, z = points.T
    u = np.arctan2(-z, x) / (2 * np.pi)
    return np.stack([u + (u < 0), 0.5 + np.arctan2(y, np.sqrt(x * x + z * z)) / np.pi], -1)


def numpy_two_stage(points: Floats, normals: Floats) -> Floats:
    d = unit(normals)
    along = dot(points, d)
    return numpy_spherical(points + (np.sqrt(along**2 - dot(points, points) + 4) - along) * d)


def numpy_reflect(view: Floats, normals: Floats) -> Floats:
    d, n = unit(view), unit(normals)
    return d - 2 * dot(d, n) * n


def numpy_bump(normals: Floats, dp_du: Floats, dp_dv: Floats, slopes: Floats) -> Floats:
    n = unit(normals)
    lean = slopes[:, :1] * np.cross(n, dp_dv) + slopes[:, 1:] * np.cross(dp_du, n)
    return unit(n + lean / dot(n, np.cross(dp_du, dp_dv)))


def arrays() -> None:
    random = np.random.default_rng(0)
    heights = random.random((4096, 4096), np.float32)
    a, b, c = 2 * random.random((3, 2_000_000, 3), np.float32) - 1
    slopes = random.random((len(a), 2), np.float32)
    place = {"onto": "sphere", "center": (0, 0, 0), "size": 4}
    jobs = {
        "from_height, 4096 x 4096": {
            "nexttan": lambda: nt.from_height(heights, wrap="edge"),
            "NumPy": lambda: numpy_from_height(heights),
        },
        "project onto a sphere, 2M points": {
            "nexttan": lambda: mapping.project(a, **place),
            "NumPy": lambda: numpy_spherical(a),
        },
        "two_stage along normals, 2M points": {
            "nexttan": lambda: mapping.two_stage(a, along="normal", normals=b, **place),
            "NumPy": lambda: numpy_two_stage(a, b),
        },
        "reflect, 2M rays": {
            "nexttan": lambda: mapping.reflect(a, b),
            "NumPy": lambda: numpy_reflect(a, b),
        },
        "bump, 2M normals": {
            "nexttan": lambda: mapping.bump(a, b, c, slopes),
            "NumPy": lambda: numpy_bump(a, b, c, slopes),
        },
    }
    if importlib.util.find_spec("cv2"):
        jobs["from_height, 4096 x 4096"]["OpenCV"] = lambda: opencv_from_height(heights)
    rows = []
    for job, rivals in jobs.items():
        with np.errstate(divide="ignore", invalid="ignore"):
            times = race(rivals, seconds=1)
        ours = times.pop("nexttan")
        peer = min(times, key=times.__getitem__)
        theirs = f"{milliseconds(times[peer])} ({peer})"
        rows.append([job, milliseconds(ours), theirs, f"{times[peer] / ours:.1f}x"])
    print_table(["job", "nexttan", "fastest peer", "ratio"], rows)


def meshes() -> None:
    def torus() -> nt.Mesh:
        def surface(u: Floats, v: Floats) -> tuple[Floats, ...]:
            return (2 + np.cos(v)) * np.cos(u), np.sin(v), -(2 + np.cos(v)) * np.sin(u)

        turn = (0, 2 * np.pi)
        return mapping.parametric_mesh(surface, 1000, 500, u_range=turn, v_range=turn)

    mesh, heights = torus(), np.random.default_rng(0).random((1024, 1024), np.float32)
    rivals = {
        "parametric_mesh": torus,
        "project_mesh onto a sphere": lambda: mapping.project_mesh(mesh, onto="sphere"),
        "bump_mesh": lambda: mapping.bump_mesh(mesh, heights),
    }
    rows = [(job, milliseconds(time)) for job, time in race(rivals, seconds=1).items()]
    print_table(["a million triangles", "nexttan"], rows)


if __name__ == "__main__":
    arrays()
    meshes()
