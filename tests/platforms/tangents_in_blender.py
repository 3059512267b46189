"""Run by Blender: the example script and `calc_tangents` on the same meshes, saved side by side."""

import runpy
import sys

import bpy
import numpy as np

import nexttan as nt


def column(items, key, width):
    values = np.empty(len(items) * width, np.float32)
    items.foreach_get(key, values)
    return values.reshape(-1, width)


def monkey(cut, shading):
    """Suzanne has quads, a few triangles, UV seams, and here one side's UVs mirrored."""
    bpy.ops.mesh.primitive_monkey_add()
    mesh = bpy.context.active_object.data
    uvs = column(mesh.uv_layers.active.data, "uv", 2)
    for face in mesh.polygons:
        if face.center.x < 0:
            uvs[list(face.loop_indices), 0] *= -1
        face.use_smooth = shading != "flat"
    mesh.uv_layers.active.data.foreach_set("uv", uvs.ravel())
    mesh.use_auto_smooth = shading == "creased"
    if cut == "triangles":
        bpy.context.active_object.modifiers.new("cut", "TRIANGULATE")
        bpy.ops.object.modifier_apply(modifier="cut")
    return bpy.context.active_object.data


def main(example, out):
    results = {"package": nt.__file__}
    for cut in "triangles", "quads":
        for shading in "smooth", "flat", "creased":
            mesh = monkey(cut, shading)
            for _ in range(2):  # the second run replaces the first's attributes
                runpy.run_path(example, run_name="__main__")
            tangents, signs = (mesh.attributes[name].data for name in ("tangent", "tangent_sign"))
            ours = np.hstack([column(tangents, "vector", 3), column(signs, "value", 1)])
            mesh.calc_tangents()
            theirs = [column(mesh.loops, "tangent", 3), column(mesh.loops, "bitangent_sign", 1)]
            results[f"{cut} {shading}"] = [ours, np.hstack(theirs)]
    np.savez(out, **results)


if __name__ == "__main__":
    main(*sys.argv[-2:])
