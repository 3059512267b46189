"""Coverage-guided fuzzing under AddressSanitizer and UndefinedBehaviorSanitizer.

Each campaign runs for NEXTTAN_FUZZ_SECONDS, 600 by default, and ``-rP`` shows what it did. The C
halves of the OBJ and glTF readers also run alone, for a fifth of that. A failure ends with
libFuzzer's report, which names the file that holds the input.
"""

import math
import os
import re
import resource
import shutil
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

from tests.fuzz.readers import TARGETS
from tests.fuzz.seeds import SEEDS
from tests.toolchain import ADDRESS_AND_UNDEFINED, CORE, ROOT, Toolchain, missing, run

pytestmark = pytest.mark.heavy

SECONDS = int(os.environ.get("NEXTTAN_FUZZ_SECONDS", "600"))
FUZZING = Toolchain("clang", (*ADDRESS_AND_UNDEFINED, "-fsanitize=fuzzer-no-link", "-fPIC"))


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    return FUZZING.compile(CORE, tmp_path_factory.mktemp("core"))


@pytest.fixture(scope="module")
def sanitized_python(core, tmp_path_factory):
    """The environment in which Python imports a sanitized copy of the package."""
    try:
        import atheris
    except ImportError:
        missing("atheris")
    folder = tmp_path_factory.mktemp("package")
    ignored = shutil.ignore_patterns("*.so", "__pycache__")
    shutil.copytree(ROOT / "nexttan", folder / "nexttan", ignore=ignored)
    includes = f"-I{sysconfig.get_path('include')}", f"-I{np.get_include()}"
    binding = FUZZING.compile(sorted(ROOT.glob("csrc/python/*.c")), folder, *includes)
    FUZZING.link(core + binding, folder / "nexttan/_core.so", "-shared")
    return os.environ | {
        "PYTHONPATH": f"{folder}{os.pathsep}{ROOT}",
        "LD_PRELOAD": str(Path(atheris.path(), "asan_with_fuzzer.so")),
        "ASAN_OPTIONS": "detect_leaks=0:malloc_context_size=2",  # CPython never frees everything
    }


@pytest.fixture
def campaign(tmp_path):
    def campaign(name, command, environment=None, share=1):
        corpus = tmp_path / "corpus"
        corpus.mkdir()
        for number, seed in enumerate(SEEDS[name](tmp_path)):
            (corpus / f"seed-{number}").write_bytes(seed)
        options = f"-max_total_time={math.ceil(share * SECONDS)}", "-timeout=25", "-max_len=16384"
        before = _cpu_seconds()
        log = run(*command, *options, corpus, cwd=tmp_path, env=environment, both_streams=True)
        runs, edges = map(int, re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", log).groups())
        print(f"{name}: {runs:,} runs, {edges:,} edges, {_cpu_seconds() - before:.0f} s of CPU")
        assert len(list(corpus.iterdir())) > number + 1, "no input reached new code"

    return campaign


def _cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@pytest.mark.parametrize(("name", "share"), [("mesh", 1), ("obj_text", 0.2), ("meshopt", 0.2)])
def test_c_target(name, share, core, campaign, tmp_path):
    harness = FUZZING.compile([Path(__file__).resolve().with_name(f"{name}.c")], tmp_path)
    campaign(
        name, [FUZZING.link(harness + core, tmp_path / name, "-fsanitize=fuzzer")], share=share
    )


@pytest.mark.parametrize("name", TARGETS)
def test_reader(name, sanitized_python, campaign):
    campaign(name, [sys.executable, "-m", "tests.fuzz.run_atheris", name], sanitized_python)
