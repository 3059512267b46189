"""Real renderers, each as a function from GLB files to the normals that it shades them with.

Both load a file with their own importer and keep its material. The camera is orthographic, and
looks at the origin with +y up.
"""

import json
import os
import shutil
import subprocess
import tempfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import numpy as np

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
    """Images in glTF's world space, with row 0 at the top."""

    covered: np.ndarray
    positions: np.ndarray
    normals: np.ndarray


def cycles(shots):
    """Blender's Cycles."""
    blender = _program("blender")
    with tempfile.TemporaryDirectory() as name:
        folder = _job(Path(name), shots)
        options = ["-b", "--factory-startup", "--python-exit-code", "1"]
        done = subprocess.run(
            [blender, *options, "-P", HERE / "in_blender.py", "--", folder],
            # Blender finds its Python through PATH, where a virtual environment would mislead it.
            env={"PATH": str(Path(blender).parent)},
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return _renders((folder / "pixels").read_bytes())


def threejs(shots):
    """three.js in headless Chromium, on software WebGL."""
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryDirectory() as profile:
        folder = _job(Path(name), shots)
        shutil.copy(HERE / "threejs.html", folder / "index.html")
        (folder / "three").symlink_to(_node_package("three"))
        with _PageServer(folder) as server:
            command = [_program("chromium"), *CHROMIUM_FLAGS, f"--user-data-dir={profile}"]
            if os.geteuid() == 0:
                command.append("--no-sandbox")  # Chromium refuses to start as root without it
            return _renders(server.visit(command))


#: By the name of its target.
ENGINES = {"blender": cycles, "threejs": threejs}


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


def _job(folder, shots):
    listed = []
    for number, shot in enumerate(shots):
        shutil.copy(shot.path, folder / f"{number}.glb")
        listed.append({"file": f"{number}.glb", "eye": list(shot.eye), "reach": shot.reach})
    (folder / "job.json").write_text(json.dumps({"size": SIZE, "shots": listed}))
    return folder


def _renders(data):
    """For each shot, float RGBA images of positions and then normals, bottom row first."""
    images = np.frombuffer(data, np.float32).reshape(-1, 2, SIZE, SIZE, 4)[:, :, ::-1]
    return [Render(where[..., 3] > 0.5, where[..., :3], way[..., :3]) for where, way in images]


def _program(name):
    path = shutil.which(name)
    assert path, f"these tests need {name} on PATH"
    return path


def _node_package(name):
    folders = [Path(root, name) for root in os.environ.get("NODE_PATH", "").split(os.pathsep)]
    found = [folder.resolve() for folder in folders if (folder / "package.json").is_file()]
    assert found, f"these tests need the npm package {name} on NODE_PATH"
    return found[0]
