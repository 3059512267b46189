"""Run by a Python that has Storm: draws each shot of job.json under two sets of three lamps.

Each lamp of a set has one primary colour, and they are at right angles. The second set stands
opposite the first, so between them they show each component of the shading normal.
"""

import json
import sys
from pathlib import Path

DISTANCE = 200  # its lighting has a point for an eye, even with an orthographic camera


def main(folder):
    job = json.loads((folder / "job.json").read_text())
    application = QtGui.QGuiApplication([])
    surface, context = QtGui.QOffscreenSurface(), QtGui.QOpenGLContext(application)
    surface.create()
    assert context.create() and context.makeCurrent(surface), "there is no OpenGL"
    target = QtOpenGL.QOpenGLFramebufferObject(1, 1)
    target.bind()
    for number, shot in enumerate(job["shots"]):
        stage = Usd.Stage.Open(str(folder / shot["file"]))
        camera = add_camera(stage, shot["eye"], shot["reach"])
        recorder = UsdAppUtils.FrameRecorder("HdStormRendererPlugin")
        recorder.SetImageWidth(job["size"])
        recorder.SetCameraLightEnabled(False)
        recorder.SetColorCorrectionMode("disabled")
        for side in (1, -1):
            add_lamps(stage, side)
            path = str(folder / f"{number},{side}.exr")
            assert recorder.Record(stage, camera, Usd.TimeCode.Default(), path)


def add_camera(stage, eye, reach):
    camera = UsdGeom.Camera.Define(stage, "/Camera")
    camera.CreateProjectionAttr("orthographic")
    camera.CreateHorizontalApertureAttr(20 * reach)  # in tenths of a unit
    camera.CreateVerticalApertureAttr(20 * reach)
    camera.CreateClippingRangeAttr((DISTANCE - 10, DISTANCE + 10))
    view = Gf.Matrix4d().SetLookAt(
        DISTANCE * Gf.Vec3d(*eye).GetNormalized(), Gf.Vec3d(0), Gf.Vec3d(0, 1, 0)
    )
    camera.AddTransformOp().Set(view.GetInverse())
    return camera


def add_lamps(stage, side):
    for name, axis in zip("xyz", ((1, 0, 0), (0, 1, 0), (0, 0, 1)), strict=True):
        lamp = UsdLux.DistantLight.Define(stage, f"/Lamps/{name}")
        lamp.CreateColorAttr(axis)
        lamp.CreateIntensityAttr(1)
        lamp.CreateSpecularAttr(0)
        lamp.CreateNormalizeAttr(True)
        turn = Gf.Rotation(Gf.Vec3d(0, 0, 1), side * Gf.Vec3d(*axis))
        lamp.MakeMatrixXform().Set(Gf.Matrix4d().SetRotate(turn))


if __name__ == "__main__":  # pytest imports every file, and has none of these
    from pxr import Gf, Usd, UsdAppUtils, UsdGeom, UsdLux
    from PySide6 import QtGui, QtOpenGL

    main(Path(sys.argv[-1]))
