"""Run inside Blender: draws each shot of job.json with Cycles, as shading normals and positions."""

import json
import sys
from pathlib import Path

import numpy as np

OFFSET = 16  # an emitter cannot give less than nothing


def main(folder):
    vars(np).setdefault("bool", bool)  # Blender 3.4's importer needs it, and NumPy 1.24 lacks it
    job = json.loads((folder / "job.json").read_text())
    with (folder / "pixels").open("wb") as pixels:
        for shot in job["shots"]:
            bpy.ops.wm.read_factory_settings(use_empty=True)
            bpy.ops.import_scene.gltf(filepath=str(folder / shot["file"]))
            set_up(bpy.context.scene, job["size"], shot["eye"], shot["reach"])
            for output in ("Normal", "Position"):
                for material in bpy.data.materials:
                    emit(material.node_tree, output)
                pixels.write(render(folder / "render.exr").tobytes())


def set_up(scene, size, eye, reach):
    """One ray through the middle of each pixel."""
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.cycles.filter_width = 0.01
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.film_transparent = True
    settings = scene.render.image_settings
    settings.file_format, settings.color_mode, settings.color_depth = "OPEN_EXR", "RGBA", "32"

    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2 * reach
    scene.camera.location = eye[0], -eye[2], eye[1]  # the importer turns +y up into +z up
    scene.camera.rotation_euler = scene.camera.location.to_track_quat("Z", "Y").to_euler()


def emit(tree, output):
    """Glow with the position, or with whatever the importer gave its shader as a normal."""
    source = tree.nodes.new("ShaderNodeNewGeometry").outputs[output]
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    if output == "Normal" and shader.inputs["Normal"].is_linked:
        source = shader.inputs["Normal"].links[0].from_socket
    lift, glow = tree.nodes.new("ShaderNodeVectorMath"), tree.nodes.new("ShaderNodeEmission")
    lift.inputs[1].default_value = (OFFSET,) * 3
    surface = next(node for node in tree.nodes if node.type == "OUTPUT_MATERIAL").inputs["Surface"]
    tree.links.new(source, lift.inputs[0])
    tree.links.new(lift.outputs["Vector"], glow.inputs["Color"])
    tree.links.new(glow.outputs["Emission"], surface)


def render(path):
    bpy.context.scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    x, y, z, alpha = np.reshape(bpy.data.images.load(str(path)).pixels[:], (-1, 4)).T
    return np.float32([x - OFFSET, z - OFFSET, OFFSET - y, alpha]).T


if __name__ == "__main__":  # pytest imports every file, and has no bpy
    import bpy

    main(Path(sys.argv[-1]))
