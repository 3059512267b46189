"""Run inside Blender: ``make FILE`` saves a rigged monkey, and ``read FILE...`` describes each."""

import json
import sys
from pathlib import Path

import bpy


def make(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bpy.ops.mesh.primitive_monkey_add()
    monkey = bpy.context.object
    monkey.parent = monkey.modifiers.new("skin", "ARMATURE").object = rig
    monkey.vertex_groups.new(name="Bone").add(range(0, 500, 2), 0.75, "REPLACE")
    monkey.shape_key_add(name="rest")
    monkey.shape_key_add(name="grin").data[0].co.z += 1
    bone = rig.pose.bones["Bone"]
    for frame in 1, 10:
        bone.location.x = frame
        bone.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_end = 10
    bpy.ops.export_scene.fbx(filepath=path, use_tspace=False)


def described(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    is_current = "fbx_import" in dir(bpy.ops.wm)
    (bpy.ops.wm.fbx_import if is_current else bpy.ops.import_scene.fbx)(filepath=path)
    bpy.context.scene.frame_set(6)
    (model,) = (each for each in bpy.data.objects if each.type == "MESH")
    mesh, posed = model.data, model.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    keys = mesh.shape_keys.key_blocks if mesh.shape_keys else []
    shaders = (n for m in mesh.materials for n in m.node_tree.nodes if n.type == "BSDF_PRINCIPLED")
    maps = (link.from_node for shader in shaders for link in shader.inputs["Normal"].links)
    images = (link.from_node.image for node in maps for link in node.inputs["Color"].links)
    return {
        "bones": [bone.name for rig in bpy.data.armatures for bone in rig.bones],
        "weights": [[group.weight for group in vertex.groups] for vertex in mesh.vertices],
        "shapes": {key.name: list(key.data[0].co) for key in keys},
        "rest": [list(vertex.co) for vertex in mesh.vertices],
        "posed": [list(vertex.co) for vertex in posed.vertices],
        "normal maps": [list(image.size) for image in images],
    }


verb, *paths = sys.argv[sys.argv.index("--") + 1 :]
for path in paths:
    if verb == "make":
        make(path)
    else:
        Path(path).with_suffix(".json").write_text(json.dumps(described(path)))
