"""Run inside Blender, on a folder: saves its mesh.npz as binary.fbx, and times each importer."""

import sys
import time
from pathlib import Path

import bpy
import numpy as np

folder = Path(sys.argv[-1])
arrays = np.load(folder / "mesh.npz")
bpy.ops.wm.read_homefile(use_empty=True)
mesh = bpy.data.meshes.new("terrain")
mesh.from_pydata(arrays["positions"].tolist(), [], arrays["indices"].reshape(-1, 3).tolist())
mesh.polygons.foreach_set("use_smooth", np.ones(len(mesh.polygons), bool))
mesh.uv_layers.new().data.foreach_set("uv", arrays["uvs"][arrays["indices"]].ravel())
bpy.context.collection.objects.link(bpy.data.objects.new("terrain", mesh))
bpy.ops.export_scene.fbx(filepath=str(folder / "binary.fbx"))

runs = [("add-on", "binary", bpy.ops.import_scene.fbx)]  # which reads no ASCII
if "fbx_import" in dir(bpy.ops.wm):
    runs += [("built-in", form, bpy.ops.wm.fbx_import) for form in ("binary", "ascii")]
for name, form, read in runs * 2:
    bpy.ops.wm.read_homefile(use_empty=True)
    start = time.process_time()
    read(filepath=str(folder / f"{form}.fbx"))
    seconds = time.process_time() - start
    assert len(bpy.data.meshes[0].polygons) == len(arrays["indices"]) // 3
    print(f"seconds: {form} {seconds} Blender {bpy.app.version_string}, {name} importer")
