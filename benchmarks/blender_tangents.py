"""Run inside Blender: times ``calc_tangents`` on the mesh in an .npz file and prints seconds."""

import sys
import time

import bpy
import numpy as np

arrays = np.load(sys.argv[-1])
mesh = bpy.data.meshes.new("timed")
mesh.from_pydata(arrays["positions"].tolist(), [], arrays["indices"].reshape(-1, 3).tolist())
mesh.polygons.foreach_set("use_smooth", np.ones(len(mesh.polygons), bool))
mesh.uv_layers.new().data.foreach_set("uv", arrays["uvs"][arrays["indices"]].ravel())

times = []
for _ in range(4):
    start = time.perf_counter()
    mesh.calc_tangents()
    times.append(time.perf_counter() - start)
print("seconds:", min(times))
