"""What must hold for any bytes given to a file reader: a sound result, or a one-line `FileError`.

Each target takes the bytes and a folder to work in.
"""

import numpy as np

import nexttan as nt
from nexttan.io.images._formats import parse_texels
from tests.fuzz.seeds import MATERIALS_FOLLOW
from tests.fuzz.texture_files import ktx2

MAX_BYTES = 1 << 22


def obj(data, folder):
    text, _, materials = data.partition(MATERIALS_FOLLOW)
    (folder / "a.obj").write_bytes(text)
    (folder / "a.mtl").write_bytes(materials)
    _check_asset(folder / "a.obj")


def gltf(data, folder):
    (folder / "a.glb").write_bytes(data)
    _check_asset(folder / "a.glb")


def fbx(data, folder):
    path, written = folder / "a.fbx", folder / "out.fbx"
    path.write_bytes(data)
    _check_asset(path)
    readable = _unless_refused(nt.read_scene, path) is not None
    if _unless_refused(nt.assets.add_tangents, path, written, overwrite=True) and readable:
        assert all(
            p.mesh.uvs is None or p.mesh.tangents is not None for p in nt.read_scene(written)
        )


def scan(data, folder):
    path = folder / ("a.ply" if data.startswith(b"ply") else "a.stl")
    path.write_bytes(data)
    _check_asset(path)


def dds(data, folder):
    data = b"DDS " + data[4:]  # any other start goes to OpenImageIO
    (folder / "a.dds").write_bytes(data)
    normals = _unless_refused(nt.read_normal_map, folder / "a.dds")
    if normals is not None:
        is_unit = np.abs(np.linalg.norm(normals, axis=-1) - 1) < 1e-5
        # A float that is not finite stays in its own texel.
        assert is_unit.all() or is_unit[np.isfinite(parse_texels(data, "a.dds")).all(-1)].all()


def _check_asset(path):
    written = path.with_name("out.glb")
    readable = _unless_refused(nt.read_scene, path) is not None
    if readable:
        _unless_refused(nt.read_mesh, path)
    if _unless_refused(nt.assets.add_tangents, path, written, overwrite=True) and readable:
        nt.read_scene(written)


def _unless_refused(function, path, *arguments, **options):
    try:
        return function(path, *arguments, max_bytes=MAX_BYTES, **options)
    except nt.FileError as error:
        assert str(error).startswith(str(path.parent)), error
        assert str(error).isprintable(), ascii(error)
        return None


TARGETS = {"obj": obj, "gltf": gltf, "fbx": fbx, "scan": scan, "dds": dds, "ktx2": ktx2}
