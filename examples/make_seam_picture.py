"""Draw docs/images/seam.png: a map baked for Blender as three.js shades it, and then rebased."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import nexttan as nt

Doubles = NDArray[np.float64]

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "seam.png"
SIDE = 360
BEVEL = 0.1
LIGHT = -66, -14  # its reflection falls on the near side


def six_sides(side: nt.Mesh) -> nt.Mesh:
    """A side that faces +z, turned to all six of a smooth cube's, on a 3 x 2 sheet of UVs."""
    turns = [np.roll(np.diag([1, s, s]), k, axis=1) for k in range(3) for s in (1, -1)]
    positions = np.concatenate([side.positions @ turn for turn in turns])
    indices = np.concatenate([side.indices + k * side.vertex_count for k in range(6)])
    uvs = np.concatenate([(0.1 + 0.8 * side.uvs + divmod(k, 2)) / (3, 2) for k in range(6)])
    return nt.Mesh(positions, indices, uvs=uvs, normals=nt.normals(positions, indices))


def coarse_side() -> nt.Mesh:
    """Two triangles, cut apart in the UVs, where the second is given a quarter turn."""
    corners = [(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, -1, 1), (1, 1, 1), (-1, 1, 1)]
    return nt.Mesh(corners, uvs=[(0, 0), (0.4, 0), (0.4, 1), (1, 0), (0.6, 1), (0.6, 0)])


def detailed_side(x: Doubles, y: Doubles) -> Doubles:
    """Rounded edges, and a ring pressed into the middle."""
    on_cube = np.stack([x, y, np.ones_like(x)], axis=-1)
    core = on_cube.clip(BEVEL - 1, 1 - BEVEL)
    outward = (on_cube - core) / np.linalg.norm(on_cube - core, axis=-1, keepdims=True)
    groove = 0.03 * np.exp(-(((np.hypot(x, y) - 0.4) / 0.05) ** 2))
    return core + outward * (BEVEL - groove)[:, None]


def main() -> None:
    fine = nt.mapping.parametric_mesh(detailed_side, 120, 120, u_range=(-1, 1), v_range=(-1, 1))
    low, high = six_sides(coarse_side()), six_sides(fine)
    baked = nt.bake(low, high, (2560, 768), target="blender").normals
    rebased = nt.rebase(baked, low, from_target="blender", target="threejs").normals

    figure = Figure(figsize=(2 * SIDE / 100, SIDE / 100 + 0.4), dpi=100)
    titles = "baked for Blender, shaded as in three.js", "after nexttan rebase"
    for column, (title, normals) in enumerate(zip(titles, (baked, rebased), strict=True)):
        views = nt.preview.render(low, normals, target="threejs", light=LIGHT, size=2 * SIDE)
        picture = np.rint(255 * nt.texture.resize(views.picture("lit"), SIDE)).astype(np.uint8)
        figure.set_facecolor(picture[0, 0] / 255)
        figure.figimage(picture, xo=column * SIDE, origin="upper")
        figure.text(0.25 + column / 2, 0.94, title, color="0.95", ha="center", size=11)
    figure.savefig(PICTURE, metadata={"Software": None})


if __name__ == "__main__":
    main()
