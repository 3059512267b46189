"""The meshes that the tangent benchmark times."""

import copy
import dataclasses
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import nexttan as nt
from nexttan.mapping import parametric_mesh


def torus(triangles: int, *, quads: bool = False) -> nt.Mesh:
    """The ordinary mesh: a rippled torus of about that many triangles, indexed in rows."""

    def surface(u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, ...]:
        tube = 0.4 + 0.02 * np.sin(9 * u) * np.cos(7 * v)
        ring = 1 + tube * np.cos(v)
        return ring * np.cos(u), tube * np.sin(v), -ring * np.sin(u)

    side, turn = round(math.sqrt(triangles / 2)), (0, 2 * math.pi)
    return parametric_mesh(surface, side, side, u_range=turn, v_range=turn, quads=quads)


def per_corner(mesh: nt.Mesh) -> nt.Mesh:
    """As Blender and Maya give a mesh: shared positions, and a normal and a UV for each corner."""
    return nt.Mesh(
        mesh.positions,
        mesh.indices,
        face_sizes=mesh.face_sizes,
        uvs=mesh.per_corner("uvs"),
        normals=mesh.per_corner("normals"),
        uv_indices="corner",
        normal_indices="corner",
    )


def small_meshes(count: int) -> tuple[list[nt.Mesh], nt.Mesh]:
    """Curved patches of 24 triangles, each with arrays of its own, and all of them as one mesh."""
    patch = parametric_mesh(lambda u, v: (u, v, 0.3 * np.sin(3 * u) * v), 4, 3)
    meshes = [copy.deepcopy(patch) for _ in range(count)]
    for number, mesh in enumerate(meshes):
        mesh.positions[:, 0] += 2 * number
    joined = nt.Mesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        (patch.indices + patch.vertex_count * np.arange(count)[:, None]).ravel(),
        uvs=np.tile(patch.uvs, (count, 1)),
        normals=np.tile(patch.normals, (count, 1)),
    )
    return meshes, joined


def soup(mesh: nt.Mesh) -> nt.Mesh:
    positions, uvs, normals = map(mesh.per_corner, ("positions", "uvs", "normals"))
    return nt.Mesh(positions, uvs=uvs, normals=normals)


def shuffled(mesh: nt.Mesh) -> nt.Mesh:
    faces = np.random.default_rng(1).permutation(mesh.indices.reshape(-1, 3))
    return dataclasses.replace(mesh, indices=faces)


def collapsed(mesh: nt.Mesh) -> nt.Mesh:
    """A random tenth of the triangles have one vertex twice."""
    faces = mesh.indices.reshape(-1, 3).copy()
    chosen = np.random.default_rng(2).random(len(faces)) < 0.1
    faces[chosen, 2] = faces[chosen, 1]
    return dataclasses.replace(mesh, indices=faces)


def fan(triangles: int) -> nt.Mesh:
    """A disc whose triangles all meet at its centre."""
    angles = np.arange(triangles) * (2 * math.pi / triangles)
    rim = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    positions = np.vstack([[0, 0, 0], rim])
    spokes = np.arange(triangles)
    faces = np.stack([0 * spokes, spokes + 1, (spokes + 1) % triangles + 1], axis=1)
    normals = np.tile([0, 0, 1], (triangles + 1, 1))
    return nt.Mesh(positions, faces, uvs=positions[:, :2] / 2 + 0.5, normals=normals)


def large_parts(folder: Path) -> Iterator[tuple[str, nt.Mesh]]:
    """Every part with UVs and over 5,000 triangles in the folder's files, as a GPU takes it."""
    for path in sorted(p for p in folder.rglob("*") if p.suffix in (".gltf", ".glb", ".obj")):
        try:
            parts = nt.read_scene(path)
        except (nt.FileError, ImportError):
            continue
        for part in parts:
            mesh = part.mesh
            if mesh.uvs is not None and mesh.corner_count - 2 * mesh.face_count > 5000:
                if path.suffix == ".obj" or mesh.normals is None:
                    mesh = mesh.with_tangents()
                yield f"{path.name} {part.name}", dataclasses.replace(mesh, tangents=None)
