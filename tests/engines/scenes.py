"""The cases of the engine table, and the files in which the renderers are shown them."""

import dataclasses
from typing import NamedTuple

import numpy as np

import nexttan as nt
from nexttan._geometry._pieces import take_corners
from nexttan.io.scenes.gltf import write_parts
from tests import shapes, usd_files
from tests.gltf_files import File, glb
from tests.normal_models import rolling_normals, unit

CUBE = shapes.cube(smooth=True).with_tangents()
MIRRORED_UVS = dataclasses.replace(CUBE, uvs=CUBE.uvs * (-1, 1), tangents=None).with_tangents()
WRONG_SIGN = dataclasses.replace(CUBE, tangents=CUBE.tangents * (1, 1, 1, -1))
_FAR_FACES = np.flatnonzero(nt.normals(CUBE, per="face").sum(axis=1) < 0)
#: Its three far sides, which the default camera sees from behind.
FAR_SIDES = take_corners(CUBE, (3 * _FAR_FACES[:, None] + np.arange(3)).ravel(), np.full(6, 3))


def _dome():
    """Its triangles differ in shape and in UV, so that each way to average tangents shows."""
    grid = nt.mapping.parametric_mesh(lambda u, v: (2 * u - 1, 2 * v - 1, 0), 3, 3)
    random = np.random.default_rng(0)
    x, y = (grid.positions[:, :2] + random.uniform(-0.2, 0.2, (grid.vertex_count, 2))).T
    uvs = 0.1 + 0.8 * grid.uvs + random.uniform(-0.08, 0.08, grid.uvs.shape)
    normals = unit(np.stack([0.5 * x, 0.5 * y, np.ones_like(x)], axis=1))
    positions = np.stack([x, y, -0.25 * (x * x + y * y)], axis=1)
    return nt.Mesh(positions, grid.indices, uvs=uvs, normals=normals).with_tangents()


class Case(NamedTuple):
    mesh: nt.Mesh = CUBE
    scale: tuple[float, float, float] = (1, 1, 1)
    #: The texture's transform: degrees, after a scale along u and v.
    turn: tuple[float, float, float] | None = None
    double_sided: bool = False
    strength: float = 1
    has_tangents: bool = True


_SHIPPED = {
    "plain": Case(),
    "irregular triangles": Case(_dome()),
    "mirrored uvs": Case(MIRRORED_UVS),
    "mirroring node": Case(scale=(-1, 1, 1)),
    "uneven scale": Case(scale=(1.5, 1, 0.6)),
    "uneven mirror": Case(scale=(-1.5, 1, 0.6)),
    "turned texture": Case(turn=(50, 2, 2)),
    "turned, stretched texture": Case(turn=(50, 2, 1)),
    "mirrored texture": Case(turn=(0, 1, -1)),
    "back faces": Case(FAR_SIDES, double_sided=True),
}
CASES = {
    **_SHIPPED,
    **{f"{name}, no tangents": c._replace(has_tangents=False) for name, c in _SHIPPED.items()},
    "wrong sign": Case(WRONG_SIGN),
    "strength": Case(strength=2),
}


def write_case(folder, suffix, case, normals=None):
    """Its map has 8 bits, to which a browser would cut it anyway."""
    normals = rolling_normals(128, 128) if normals is None else normals
    nt.write_normal_map(folder / "map.png", normals)
    return _WRITERS[suffix](folder / f"scene{suffix}", case, True)


def write_scene(folder, suffix, mesh):
    """With a material that has no map."""
    return _WRITERS[suffix](folder / f"scene{suffix}", Case(mesh), False)


def _write_glb(path, case, is_mapped):
    texture = None
    if is_mapped:
        data = path.with_name("map.png").read_bytes()
        texture = nt.Texture(
            "map.png", data=data, uv_transform=case.turn and _uv_matrix(*case.turn)
        )
    material = nt.Material(
        "white", normal_texture=texture, normal_scale=case.strength, double_sided=case.double_sided
    )
    write_parts(path, [nt.Part("part", case.mesh, np.diag([*case.scale, 1.0]), material)])
    written = File(path)
    (node,), (mesh,) = written.json["nodes"], written.json["meshes"]
    node.pop("matrix", None)  # Khronos's renderer 1.1 loses the mirror in a matrix
    node["scale"] = case.scale
    if not case.has_tangents:
        del mesh["primitives"][0]["attributes"]["TANGENT"]
    path.write_bytes(glb(written.json, written.buffers[0]))
    return path


def _uv_matrix(degrees, u, v):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos * u, -sin * v, 0], [sin * u, cos * v, 0], [0, 0, 1]])


def _write_usd(path, case, is_mapped):
    def by_corner(kind, name, values):
        rows = list(map(tuple, values.tolist()))
        return f'{kind}[] {name} = {rows} (interpolation = "faceVarying")'

    mesh, k = case.mesh, case.strength
    lines = [
        usd_files.shape(
            f"= {list(map(tuple, mesh.positions.tolist()))}",
            mesh.indices.ravel().tolist(),
            [3] * mesh.face_count,
        ),
        by_corner("normal3f", "normals", mesh.per_corner("normals")),
        by_corner("texCoord2f", "primvars:st", mesh.per_corner("uvs")),
        'uniform token subdivisionScheme = "none"',
        f"uniform bool doubleSided = {int(case.double_sided)}",
        f"float3 xformOp:scale = {case.scale}",
        'uniform token[] xformOpOrder = ["xformOp:scale"]',
        usd_files.bound("M"),
    ]
    if case.has_tangents and mesh.tangents is not None:
        lines.append(by_corner("float4", "primvars:tangents", mesh.tangents))
    texture = f"""
        float4 inputs:scale = ({2 * k}, {2 * k}, 2, 1)
        float4 inputs:bias = ({-k}, {-k}, -1, 0)
        token inputs:sourceColorSpace = "raw"
        token inputs:wrapS = "repeat"
        token inputs:wrapT = "repeat"
    """
    turn = (
        case.turn
        and f"float inputs:rotation = {case.turn[0]}\nfloat2 inputs:scale = {case.turn[1:]}"
    )
    material = usd_files.material("M", "map.png", texture=texture, transform=turn or "")
    if not is_mapped:
        material = material.replace("inputs:normal.connect", "inputs:unused.connect")
    part = usd_files.prim("Mesh", "Part", *lines, meta='apiSchemas = ["MaterialBindingAPI"]')
    path.write_text(f"#usda 1.0\n{part}{material}")
    return path


_WRITERS = {".glb": _write_glb, ".usda": _write_usd}
