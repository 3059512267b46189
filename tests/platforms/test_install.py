"""Each way to install, on the oldest and the newest Python and NumPy, from outside the checkout.

Pythons are found as ``python3.N`` on PATH, and among pyenv's. Packages come from pip's usual index.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from tests.toolchain import ROOT, missing, program, run

pytestmark = pytest.mark.heavy

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
if shutil.which("ccache"):  # every build is in a new folder, which debug information would name
    ENVIRONMENT |= {"CC": "ccache cc", "CFLAGS": "-g0"}


def pythons():
    """By minor version. A pyenv shim is on PATH whether or not it will run."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    folders = [*map(Path, os.get_exec_path()), *pyenv.glob("versions/*/bin")]
    found = {}
    for path in (path for folder in folders for path in folder.glob("python3.1[0-9]")):
        minor = int(path.suffix[1:])
        if minor not in found and not subprocess.run([path, "-V"], capture_output=True).returncode:
            found[minor] = path
    return found


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A git repository of the tracked files as they are now, without any build's leavings."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for command in (["init"], ["add", "."], ["commit", "--message", "All files"]):
        run(*git, *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def sources(checkout, tmp_path_factory):
    """What to hand to pip. The wheel is built from the sdist."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, checkout, cwd=folder, env=ENVIRONMENT)
    (sdist,), (wheel,) = folder.glob("*.tar.gz"), folder.glob("*.whl")
    return {"sdist": sdist, "wheel": wheel, "git": f"git+{checkout.as_uri()}"}


def test_the_wheel_is_abi3_and_holds_the_whole_package(sources):
    assert "-cp310-abi3-" in sources["wheel"].name
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    tracked = run("git", "ls-files", "nexttan", cwd=ROOT).splitlines()
    assert packed == {*tracked, "nexttan/_core.abi3.so"}


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("age", ["oldest", "newest"])
def test_the_main_job_runs(sources, source, age, tmp_path, capsys):
    found = pythons()
    python = found.get(10) or missing("Python 3.10") if age == "oldest" else found[max(found)]
    run(python, "-m", "venv", tmp_path / "venv")
    shutil.copy(ROOT / "examples/shell.obj", tmp_path)

    def installed(program, *arguments):
        return run(tmp_path / "venv/bin" / program, *arguments, cwd=tmp_path, env=ENVIRONMENT)

    numpy = "numpy==1.24.*" if age == "oldest" else "numpy"
    installed("pip", "install", "--only-binary", "numpy", numpy, sources[source])
    installed("nexttan", "tangents", "shell.obj", "-o", "shell.glb")
    script = "import nexttan as nt; nt.tangents(nt.read_mesh('shell.obj')).tofile('tangents')"
    installed("python", "-W", "error", "-c", script)

    nt.assets.add_tangents(tmp_path / "shell.obj", tmp_path / "here.glb")
    assert (tmp_path / "shell.glb").read_bytes() == (tmp_path / "here.glb").read_bytes()
    expected = nt.tangents(nt.read_mesh(tmp_path / "shell.obj"))
    assert (tmp_path / "tangents").read_bytes() == expected.tobytes()
    with capsys.disabled():
        print(f"\n{source}:", *installed("nexttan", "info").split())


def test_the_wheel_gives_blender_its_own_tangents(sources, tmp_path):
    """Installed and run as docs/hosts.md says, on Blender's Python and NumPy."""
    blender, out = program("blender"), tmp_path / "tangents.npz"
    pip = sys.executable, "-m", "pip", "install", "--no-deps", "--no-index"
    run(*pip, "--target", tmp_path / "modules", sources["wheel"], env=ENVIRONMENT)
    script = Path(__file__).with_name("tangents_in_blender.py")
    run(
        *(blender, "-b", "--python-exit-code", 1, "-P", script),
        *("--", ROOT / "examples/blender_tangents.py", out),
        env={"PATH": Path(blender).parent, "HOME": tmp_path, "BLENDER_USER_SCRIPTS": tmp_path},
        cwd=tmp_path,
    )
    with np.load(out) as file:
        results = dict(file)
    assert Path(results.pop("package").item()).is_relative_to(tmp_path)
    assert len(results) == 6
    for name, (ours, theirs) in results.items():
        assert nt.analysis.angular_error(ours[:, :3], theirs[:, :3]).max() < 0.01, name
        assert np.array_equal(ours[:, 3], theirs[:, 3]), name
        assert set(ours[:, 3]) == {-1, 1}
