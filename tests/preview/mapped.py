"""Normal-mapped parts for the tests of the preview and of the engines."""

import tempfile
from pathlib import Path

import numpy as np

import nexttan as nt


def mapped_part(mesh, normals, *, name="part", matrix=None, scale=1.0, bits=16, **sampler):
    """A part whose material embeds these normals. `sampler` is the rest of the `nt.Texture`."""
    with tempfile.TemporaryDirectory() as folder:
        nt.write_normal_map(Path(folder, "map.png"), normals, bits=bits)
        texture = nt.Texture(f"{name}.png", data=Path(folder, "map.png").read_bytes(), **sampler)
    material = nt.Material(name, normal_texture=texture, normal_scale=scale)
    return nt.Part(name, mesh, np.eye(4) if matrix is None else np.array(matrix, float), material)
