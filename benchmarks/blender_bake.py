"""Run inside Blender: times a Cycles bake of the meshes in an .npz file, and saves the map.

Occlusion is baked with two seeds, so that the difference shows its noise.
"""

import sys
import time
from pathlib import Path

import bpy
import numpy as np

path = Path(sys.argv[-1])
arrays = np.load(path)


def add(name: str) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    triangles = arrays[f"{name}_indices"].reshape(-1, 3)
    mesh.from_pydata(arrays[f"{name}_positions"].tolist(), [], triangles.tolist())
    mesh.polygons.foreach_set("use_smooth", np.ones(len(triangles), bool))
    placed = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(placed)
    placed.select_set(True)
    return placed


bpy.ops.wm.read_homefile(use_empty=True)
add("high")
low = bpy.context.view_layer.objects.active = add("low")
low.data.uv_layers.new().data.foreach_set("uv", arrays["low_uvs"].ravel())

size, distance = int(arrays["size"]), float(arrays["distance"])
material = bpy.data.materials.new("baked")
material.use_nodes = True
node = material.node_tree.nodes.active = material.node_tree.nodes.new("ShaderNodeTexImage")
node.image = bpy.data.images.new("map", size, size, float_buffer=True, is_data=True)
low.data.materials.append(material)
bpy.context.scene.render.engine = "CYCLES"
bpy.context.scene.cycles.samples = int(arrays["rays"])
bpy.context.scene.cycles.use_adaptive_sampling = False
bpy.context.scene.world = bpy.data.worlds.new("sky")
bpy.context.scene.world.light_settings.distance = 1e3
for kind in "diffuse", "shadow":  # or the low mesh would hide the sky from the high one
    setattr(low, f"visible_{kind}", False)
bpy.context.scene.cycles.use_denoising = False

times, maps = [], []
for seed in range(2):
    bpy.context.scene.cycles.seed = seed
    start = time.perf_counter(), time.process_time()
    bpy.ops.object.bake(
        type=str(arrays["type"]),
        use_selected_to_active=True,
        cage_extrusion=distance,
        max_ray_distance=2 * distance,
        margin=16,
        margin_type="EXTEND",
    )
    times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    texels = np.empty(size * size * 4, np.float32)
    node.image.pixels.foreach_get(texels)
    maps.append(texels.reshape(size, size, 4)[::-1, :, :3])
np.savez(path.with_name("baked.npz"), maps=maps, seconds=np.min(times, axis=0))
