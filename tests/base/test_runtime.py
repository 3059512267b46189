import os
import subprocess
import sys

import pytest

import nexttan as nt


def python(code, **environment):
    clean = {name: value for name, value in os.environ.items() if "NEXTTAN" not in name}
    command = [sys.executable, "-c", f"import sys, nexttan as nt; {code}"]
    return subprocess.run(
        command, env=clean | environment, capture_output=True, text=True, check=True
    )


def test_the_environment_overrides_threads_and_instruction_set():
    done = python("print(*nt.info()[:2])", NEXTTAN_THREADS="7", NEXTTAN_SIMD="baseline")
    assert (done.stdout, done.stderr) == ("7 baseline\n", "")


@pytest.mark.parametrize("name", ["NEXTTAN_THREADS", "NEXTTAN_SIMD"])
def test_a_mistyped_variable_warns_and_leaves_the_other_in_force(name):
    environment = {"NEXTTAN_THREADS": "7", "NEXTTAN_SIMD": "baseline", name: "lots"}
    done = python("print(*nt.info()[:2])", **environment)
    assert f"{name} is 'lots'" in done.stderr
    assert ("baseline" if name == "NEXTTAN_THREADS" else "7") in done.stdout.split()


def test_importing_needs_only_numpy():
    loaded = set(python("print(*sys.modules)").stdout.split())
    assert not loaded & {
        "tqdm",
        "OpenImageIO",
        "embreex",
        "matplotlib",
        "hypothesis",
        "pxr",
        "DracoPy",
    }


@pytest.mark.parametrize("count", [0, -1, 1.5, "2"])
def test_bad_thread_counts_are_refused(count):
    with pytest.raises(nt.InputError, match="count"):
        nt.set_threads(count)
