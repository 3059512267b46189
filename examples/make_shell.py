"""Write shell.obj beside this file: a coiled tube of quads, with UVs and normals."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import nexttan as nt

Doubles = NDArray[np.float64]


def shell(u: Doubles, v: Doubles) -> tuple[Doubles, Doubles, Doubles]:
    ring = u * (1 + np.cos(v) / 2)
    return np.cos(u) * ring, u / 2 * np.sin(v), np.sin(u) * ring


def main() -> None:
    # u runs backwards so that the outside faces out, and stops short of the cusp at 0.
    mesh = nt.mapping.parametric_mesh(
        shell, 40, 14, u_range=(3 * np.pi, 0.5), v_range=(0, 2 * np.pi), quads=True
    )
    nt.write_mesh(Path(__file__).with_name("shell.obj"), mesh)


if __name__ == "__main__":
    main()
