"""Real renderers, each as a function from files to the normals that it shades them with.

Each loads a file with its own importer and keeps its material. The camera is orthographic, and
looks at the origin with +y up.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import numpy as np

from nexttan.io.images.oiio import read_image
from tests.normal_models import unit

HERE = Path(__file__).parent
SIZE = 256
TIMEOUT = 600  # seconds

CHROMIUM_FLAGS = (
    *("--headless", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--use-angle=swiftshader",
)


class Shot(NamedTuple):
    """A file, where the camera is, and how far the picture reaches from its middle."""

    path: Path
    eye: tuple[float, float, float]
    reach: float


class Render(NamedTuple):
    """Images in the file's world space, with row 0 at the top. Some renderers give positions."""

    covered: np.ndarray
    normals: np.ndarray
    positions: np.ndarray | None = None


def debian_blender(shots):
    blender = _program("blender")
    options = ["-b", "--factory-startup", "--python-exit-code", "1"]
    # Blender finds its Python through PATH, where a virtual environment would mislead it.
    alone = {"PATH": str(Path(blender).parent)}
    return _cycles(shots, [blender, *options, "-P", HERE / "in_blender.py", "--"], alone)


def current_blender(shots):
    return _cycles(shots, [_python("NEXTTAN_BPY"), "-I", HERE / "in_blender.py"], {})


def storm(shots):
    """It takes USD files. Its diffuse light is less by Schlick's term, which is divided out."""
    command = [_program("xvfb-run"), "-a", _python("NEXTTAN_STORM"), "-I", HERE / "in_storm.py"]
    renders = []
    with _job(shots) as folder:
        _run([*command, folder], os.environ | {"HDX_MSAA_SAMPLE_COUNT": "1"})
        for number, shot in enumerate(shots):
            normals = 0
            for side in (1, -1):
                image = read_image(folder / f"{number},{side}.exr")
                halfway = np.sqrt((1 + side * unit(shot.eye)) / 2)
                normals += side * image[..., :3] / (1 - (1 - halfway) ** 5)
            renders.append(Render(image[..., 3] > 0.5, normals))
    return renders


def in_browser(page, packages, shots):
    """An engine of `pages` in headless Chromium, on software WebGL."""
    with _job(shots, engine=page) as folder, tempfile.TemporaryDirectory() as profile:
        shutil.copytree(HERE / "pages", folder, dirs_exist_ok=True)
        for package in packages:
            link = folder / "packages" / package
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(_node_package(package))
        with _PageServer(folder) as server:
            command = [_program("chromium"), *CHROMIUM_FLAGS, f"--user-data-dir={profile}"]
            if os.geteuid() == 0:
                command.append("--no-sandbox")  # Chromium refuses to start as root without it
            return _renders(server.visit(command), len(shots))


class Renderer(NamedTuple):
    target: str
    draw: Callable[[list[Shot]], list[Render]]
    suffix: str = ".glb"


RENDERERS = {
    "Blender 3": Renderer("blender", debian_blender),
    "Blender 5": Renderer("blender", current_blender),
    "three.js": Renderer("threejs", partial(in_browser, "threejs", ["three"])),
    "Babylon.js": Renderer(
        "babylon", partial(in_browser, "babylon", ["babylonjs", "babylonjs-loaders"])
    ),
    "PlayCanvas": Renderer("playcanvas", partial(in_browser, "playcanvas", ["playcanvas"])),
    "Khronos": Renderer("gltf", partial(in_browser, "khronos", ["@khronosgroup/gltf-viewer"])),
    "Filament": Renderer("filament", partial(in_browser, "filament", ["filament"])),
    "Cesium": Renderer("cesium", partial(in_browser, "cesium", ["cesium"])),
    "Storm": Renderer("usd", storm, ".usda"),
}


class _PageServer(ThreadingHTTPServer):
    """Serves one folder on the loopback address, until the page posts /pixels or /error."""

    def __init__(self, folder):
        self.posted, self.finished = {}, Event()
        super().__init__(("127.0.0.1", 0), lambda *given: _Handler(*given, directory=folder))

    def visit(self, command):
        Thread(target=self.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{self.server_port}/"
        with tempfile.TemporaryFile("w+") as log:
            with subprocess.Popen([*command, url], stdout=log, stderr=log) as browser:
                try:
                    for _ in range(TIMEOUT):
                        if self.finished.wait(1) or browser.poll() is not None:
                            break
                finally:
                    browser.terminate()
            self.shutdown()
            log.seek(0)
            assert "/pixels" in self.posted, self.posted.get("/error") or log.read()
        return self.posted["/pixels"]


class _Handler(SimpleHTTPRequestHandler):
    def do_POST(self):
        self.server.posted[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()
        self.server.finished.set()

    def log_message(self, *_):
        pass


@contextmanager
def _job(shots, **settings):
    with tempfile.TemporaryDirectory() as name:
        folder, listed = Path(name), []
        for number, (path, eye, reach) in enumerate(shots):
            shutil.copytree(path.parent, folder / str(number))  # with its textures
            listed.append({"file": f"{number}/{path.name}", "eye": list(eye), "reach": reach})
        (folder / "job.json").write_text(json.dumps({"size": SIZE, "shots": listed} | settings))
        yield folder


def _cycles(shots, command, environment):
    with _job(shots) as folder:
        _run([*command, folder], environment)
        return _renders((folder / "pixels").read_bytes(), len(shots))


def _run(command, environment):
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=TIMEOUT, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def _renders(data, count):
    """For each shot, float RGBA images of normals and maybe positions, bottom row first."""
    shots = np.frombuffer(data, np.float32).reshape(count, -1, SIZE, SIZE, 4)[:, :, ::-1]
    return [Render(images[0, ..., 3] > 0.5, *images[..., :3]) for images in shots]


def _python(variable):
    python = Path(os.environ.get(variable, ""), "bin", "python")
    assert python.is_file(), f"these tests need ${variable} to name an environment; see .ci/full"
    return python


def _program(name):
    path = shutil.which(name)
    assert path, f"these tests need {name} on PATH"
    return path


def _node_package(name):
    folders = [Path(root, name) for root in os.environ.get("NODE_PATH", "").split(os.pathsep)]
    found = [folder.resolve() for folder in folders if (folder / "package.json").is_file()]
    assert found, f"these tests need the npm package {name} on NODE_PATH"
    return found[0]
