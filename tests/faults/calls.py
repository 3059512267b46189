"""A small call to each function that reaches the core, for the tests in this folder."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

import nexttan as nt
from nexttan import analysis, codec, mapping, patch, preview, texture
from nexttan._frames._seams import measure_seams
from tests import fbx_files, shapes
from tests.compressed_files import DATA

_PASSES = "ao", "thickness", "curvature"


class Call(NamedTuple):
    function: Callable
    arguments: tuple
    options: dict

    def __call__(self, **more):
        return self.function(*self.arguments, **self.options, **more)


def call(function, *arguments, **options):
    return Call(function, arguments, options)


def fingerprint(value):
    """Something that is equal for two results when all their bytes are."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, Mapping):
        value = list(value.items())
    return [fingerprint(item) for item in value] if isinstance(value, (tuple, list)) else value


def array_calls(side=12):
    """By name. Vectors and images have `side` squared rows, which is more than one block."""
    rng = np.random.default_rng(0)

    def floats(*shape):
        return rng.random((side, side, *shape), np.float32)

    return {
        **_mesh_calls(side),
        **_normal_map_calls(floats),
        **_surface_calls(floats),
        **_texture_calls(floats),
        **_atlas_calls(side, floats),
    }


def tangled_mesh(side):
    """Triangles, quads and polygons, with collapsed faces, crowded edges and long normals."""
    rng = np.random.default_rng(0)
    sheet = shapes.wave(side, side, quads=True)
    sizes = np.resize([3, 4, 7], side)
    return nt.Mesh(
        sheet.positions,
        np.concatenate([sheet.indices.ravel(), rng.integers(0, 9, sizes.sum())]),
        face_sizes=np.concatenate([sheet.face_sizes, sizes]),
        uvs=np.abs(sheet.uvs - 0.5),
        normals=2 * sheet.normals,
    )


def _mesh_calls(side):
    ball, tangle = shapes.sphere(side, side), tangled_mesh(side)
    loose = [tangle.per_corner(name) for name in ("positions", "uvs")]
    return {
        "tangents": call(nt.tangents, ball.positions, ball.uvs, ball.indices, normals=ball.normals),
        "tangents of a tangle": call(nt.tangents, tangle),
        "tangents without indices": call(nt.tangents, *loose, face_sizes=tangle.face_sizes),
        "averaged tangents": call(nt.tangents, tangle, method="average"),
        "tangents by area": call(nt.tangents, tangle, method="area"),
        "tangents of a list": call(lambda: nt.tangents([tangle, tangle, ball])),
        "a plan": call(lambda: nt.TangentPlan(tangle).tangents(tangle.positions)),
        "a pose": call(nt.TangentPlan(ball).tangents, ball.positions, ball.normals),
        "frames": call(nt.tangent_frames, tangle, split_angle=20),
        "normals": call(nt.normals, ball.positions, ball.indices),
        "normals by area": call(nt.normals, tangle, weights="area", weld=False),
        "creased normals": call(nt.normals, tangle, per="corner", crease_angle=20),
        "derivatives": call(nt.partial_derivatives, tangle, per="vertex"),
        "polyline": call(nt.polyline_derivatives, ball.positions, np.arange(ball.vertex_count)),
        "triangulate": call(nt.triangulate, tangle),
        "split": call(nt.split_vertices, tangle.indices, nt.tangents(tangle)),
        "bump_mesh": call(mapping.bump_mesh, tangle, np.eye(4)),
        "project_mesh": call(mapping.project_mesh, ball, onto="sphere"),
    }


def _normal_map_calls(floats):
    a, b, c, tangents = floats(3), floats(3), floats(3), floats(4)
    tangents[..., 3] = 1
    encoding = codec.Encoding("octahedral", 16)
    frames = codec.FrameEncoding("quaternion")
    return {
        "decode": call(nt.decode, a),
        "encode": call(nt.encode, a, dtype=np.float32),
        "rnm": call(nt.rnm, a, b),
        "blend": call(nt.blend, a, b, weight=floats()),
        "strength": call(nt.strength, a, floats()),
        "to_world": call(nt.to_world, a, b, tangents),
        "to_tangent": call(nt.to_tangent, a, b, tangents, target="vertex", bitangent=c),
        "from_height": call(nt.from_height, floats()),
        "angular_error": call(analysis.angular_error, a, b),
        "Encoding.encode": call(encoding.encode, a),
        "Encoding.decode": call(encoding.decode, encoding.encode(a)),
        "FrameEncoding.encode": call(frames.encode, a, tangents),
        "FrameEncoding.decode": call(frames.decode, frames.encode(a, tangents)),
        "encode_bc5": call(codec.encode_bc5, a[:12, :12]),
        "decode_bc5": call(codec.decode_bc5, codec.encode_bc5(a[:12, :12]), (12, 12)),
    }


def _surface_calls(floats):
    a, b, c, weights = floats(3), floats(3), floats(3), floats(1).reshape(-1, 1) + 1
    matrix = np.diag([2.0, 3, -4, 1])
    moved, place = nt.Transform(matrix), (nt.frame([0, 0, 1], [1, 0, 0]), 0.5, 0.5, 8, 8)
    window = patch.Window(*place, lambda directions: directions)
    return {
        "Transform": call(lambda: nt.Transform(matrix).points([1, 2, 3])),
        "points": call(moved.points, a),
        "directions": call(moved.directions, a),
        "moved normals": call(moved.normals, a),
        "moved tangents": call(moved.tangents, floats(4)),
        "skin": call(nt.skin, a.reshape(-1, 3), np.zeros_like(weights, int), weights, matrix[None]),
        "frame": call(nt.frame, [0, 1, 1], [1, 0, 0]),
        "dir": call(nt.dir, *place, np.float64(floats()), np.float64(floats())),
        "locate": call(patch.locate, *place, a),
        "normal_map": call(patch.normal_map, *place, lambda directions: directions[..., 0]),
        "Window.read": call(window.read, a),
        "bump": call(mapping.bump, a, b, c, floats(2)),
        "height_slopes": call(mapping.height_slopes, floats()),
        "project": call(mapping.project, a, onto="cylinder"),
        "reflect": call(mapping.reflect, a, b),
        "refract": call(mapping.refract, a, b, ior=floats() + 0.5),
    }


def _texture_calls(floats):
    image, a = floats(3), floats(3)
    side = len(image)
    return {
        "sample": call(texture.sample, image, floats(2), wrap="border", border=floats(3)[0, 0]),
        "sample mips": call(texture.sample, texture.mip_chain(image), floats(2), level=floats()),
        "sample_cube": call(texture.sample_cube, np.stack([image] * 6), a),
        "sample_latlong": call(texture.sample_latlong, image, a),
        "resize": call(texture.resize, image, (side + 1, side - 1), filter="tent"),
        "resize_normals": call(texture.resize_normals, image, (side, side)),
        "roughness_mips": call(texture.roughness_mips, image),
        "combine": call(texture.combine, image, a, weight=floats(1)[..., 0]),
        "barycentric": call(texture.barycentric, a, floats(3, 3)),
        "interpolate": call(texture.interpolate, floats(3, 3), a),
    }


def _atlas_calls(side, floats):
    low, high, normals = shapes.sphere(6, 4), shapes.sphere(12, 8), nt.from_height(floats())
    sheet = nt.Mesh(low.positions, np.concatenate([low.indices, low.indices[::-1]]))
    return {
        "bake": call(nt.bake, low, high, side, front=0.5, back=0.5, samples=2),
        "bake every pass": call(
            nt.bake, low, sheet, 4, maps=_PASSES, rays=4, curvature_radius=0.5, two_sided=True
        ),
        "bake through a sheet": call(nt.bake, low, sheet, 4, front=2, back=2),
        "heights": call(nt.to_height, normals[:4, :4], low),
        "rebase": call(nt.rebase, normals, low, target="threejs"),
        "seams": call(measure_seams, low, normals, "blender"),
        "render": call(preview.render, low, normals, size=side),
    }


def file_calls(folder):
    """The calls that reach the rest of the core, on files that are made in `folder`."""
    nt.write_mesh(folder / "cube.obj", shapes.cube(quads=True))
    return {
        "read OBJ": call(nt.read_mesh, folder / "cube.obj"),
        "read FBX": call(nt.read_mesh, fbx_files.tile()[0].save(folder / "tile.fbx", "ascii")),
        "read meshopt": call(nt.read_scene, DATA / "khr.glb"),
        "add_tangents": call(nt.assets.add_tangents, folder / "cube.obj", folder / "cube.glb"),
    }
