"""Write the tutorial's files into the current folder: delivery/ with its faults, and sculpts/."""

import dataclasses
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.image import imsave
from numpy.typing import NDArray

import nexttan as nt

Doubles = NDArray[np.float64]
Texels = NDArray[np.uint8]
Points = tuple[Doubles, Doubles, Doubles]

SIZE = 512
TURN = 2 * np.pi


def bump(distance: Doubles, width: float) -> Doubles:
    return np.exp(-((distance / width) ** 2))


def around(angle: Doubles, radius: Doubles, y: Doubles) -> Points:
    return radius * np.cos(angle), y, -radius * np.sin(angle)


def barrel(u: Doubles, v: Doubles, relief: float) -> Points:
    """Staves and two riveted hoops. The first and last fifth of v are the lids."""
    side = np.clip((v - 0.2) / 0.6, 0, 1)
    lid = np.minimum(1, 5 * np.minimum(v, 1 - v))
    from_hoop = np.abs(side - 0.5) - 0.27
    hoops = np.exp(-((from_hoop / 0.06) ** 6))
    rivets = bump(np.hypot(np.cos(6 * TURN * u) / 14, from_hoop), 0.025)
    gaps = bump(np.cos(8 * TURN * u), 0.2) * (1 - hoops) * np.sin(np.pi * side)
    radius = 0.36 + 0.09 * np.sin(np.pi * side) + relief * (hoops + rivets - gaps / 2)
    return around(TURN * u, lid * radius, 1.1 * side)


def buoy(u: Doubles, v: Doubles, relief: float) -> Points:
    """A ring with a cord wound around it."""
    tube = 0.2 + relief * bump(np.sin(TURN * (7 * u + v / 2)), 0.35)
    x, y, z = around(TURN * u, 0.5 + tube * np.cos(TURN * v), tube * np.sin(TURN * v))
    return x, -z, y


def shield(u: Doubles, v: Doubles, relief: float) -> Points:
    """A curved plate with a boss and a ring of studs."""
    x, y = u - 0.5, v - 0.5
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    studs = bump(np.hypot(np.sin(6 * angle) / 20, radius - 0.3), 0.025)
    detail = 3 * bump(radius, 0.1) + studs + bump(radius - 0.41, 0.02)
    return x * (0.75 + 0.25 * v), y, relief * detail - 0.5 * x * x


def crate_side(x: Doubles, y: Doubles) -> Doubles:
    """Rounded edges, and planks sunk into a frame."""
    on_cube = np.stack([x, y, np.ones_like(x)], axis=-1)
    core = on_cube.clip(-0.92, 0.92)
    outward = (on_cube - core) / np.linalg.norm(on_cube - core, axis=-1, keepdims=True)
    panel = np.exp(-((np.maximum(abs(x), abs(y)) / 0.72) ** 24))
    sunk = panel * (0.04 + 0.025 * bump(np.cos(np.pi * y / 0.48), 0.2))
    return core + outward * (0.08 - sunk)[:, None]


def crate(side: nt.Mesh) -> nt.Mesh:
    """A side that faces +z, turned to all six of a cube's, on a 3 x 2 sheet of UVs."""
    turns = [np.roll(np.diag([1, s, s]), k, axis=1) for k in range(3) for s in (1, -1)]
    positions = np.concatenate([side.positions @ turn / 2 for turn in turns])
    indices = np.concatenate([side.indices + k * side.vertex_count for k in range(6)])
    uvs = np.concatenate([(0.05 + 0.9 * side.uvs + divmod(k, 2)) / (3, 2) for k in range(6)])
    return nt.Mesh(positions, indices, uvs=uvs, normals=nt.normals(positions, indices))


def baked(shape: Callable[..., Points], columns: int, rows: int) -> tuple[nt.Mesh, Texels]:
    """A coarse mesh of the shape, and the map of its relief."""
    low = nt.mapping.parametric_mesh(lambda u, v: shape(u, v, 0), columns, rows)
    low = dataclasses.replace(low, uvs=0.03 + 0.94 * low.uvs)  # a margin for the padding
    high = nt.mapping.parametric_mesh(lambda u, v: shape(u, v, 0.018), 256, 192)
    return low, nt.encode(nt.bake(low, high, SIZE, target="threejs").normals)


def write_asset(path: Path, mesh: nt.Mesh, texels: Texels, color: str) -> None:
    """A GLB with tangents and this map. It is made from an OBJ, whose material is three lines."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, f"{path.stem}.obj")
        nt.write_mesh(source, mesh)
        imsave(source.with_suffix(".png"), texels)
        material = f"newmtl {path.stem}\nKd {color}\nnorm {path.stem}.png\n"
        source.with_suffix(".mtl").write_text(material)
        source.write_text(f"mtllib {path.stem}.mtl\nusemtl {path.stem}\n{source.read_text()}")
        nt.assets.add_tangents(source, path)


def main() -> None:
    delivery, sculpts = Path("delivery"), Path("sculpts")
    delivery.mkdir()
    sculpts.mkdir()

    # Nothing is wrong with the buoy.
    write_asset(delivery / "buoy.glb", *baked(buoy, 32, 12), "0.8 0.2 0.1")

    # The shield's map was exported for an engine whose green points down.
    mesh, texels = baked(shield, 8, 2)
    texels[..., 1] = 255 - texels[..., 1]
    write_asset(delivery / "shield.glb", mesh, texels, "0.3 0.4 0.6")

    # The barrel's map was saved as if it were a colour, through the sRGB curve.
    mesh, texels = baked(barrel, 16, 10)
    curved = 255 * (1.055 * (texels / 255) ** (1 / 2.4) - 0.055)
    texels = np.rint(curved).clip(0).astype(np.uint8)
    write_asset(delivery / "wine_barrel.glb", mesh, texels, "0.5 0.3 0.15")

    # The crate was baked with hard edges, which were smoothed afterwards.
    square = {"u_range": (-1, 1), "v_range": (-1, 1)}
    smooth = crate(nt.mapping.parametric_mesh(lambda x, y: (x, y, 1), 1, 1, **square))
    face_normals = nt.normals(smooth, crease_angle=30, per="corner")
    hard = dataclasses.replace(smooth, normals=face_normals, normal_indices="corner")
    sculpt = crate(nt.mapping.parametric_mesh(crate_side, 80, 80, **square))
    texels = nt.encode(nt.bake(hard, sculpt, SIZE, target="threejs").normals)
    write_asset(delivery / "crate.glb", smooth, texels, "0.6 0.45 0.25")
    nt.write_mesh(sculpts / "crate.glb", dataclasses.replace(sculpt, uvs=None))


if __name__ == "__main__":
    main()
