"""The program in hashes/ prints the same hashes however it is built and wherever it runs."""

import os
import re
from collections import defaultdict

import pytest

import nexttan as nt
from tests.toolchain import CORE, ROOT, SANITIZED, Toolchain, program, run

pytestmark = pytest.mark.heavy

SOURCES = sorted(ROOT.glob("tests/platforms/hashes/*.c"))
OWN_SETS = set(nt.info().simd_available)
ON_X86 = len(OWN_SETS) > 1


def hashes(toolchain, folder, *emulator, **environment):
    """The hashes that each subject gave, and the instruction sets that ran."""
    built = toolchain.link(toolchain.compile(CORE + SOURCES, folder), folder / "hashes.exe")
    found, sets = defaultdict(set), set()
    for line in run(*emulator, built, env=os.environ | environment).splitlines():
        subject, instruction_set, _threads, value = line.split()
        found[subject].add(value)
        sets.add(instruction_set)
    return found, sets


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    found, sets = hashes(Toolchain("gcc", x86_dispatch=ON_X86), tmp_path_factory.mktemp("gcc"))
    assert found
    assert sets == OWN_SETS
    return found


def test_every_kernel_is_hashed():
    def called(paths):
        return {name for path in paths for name in re.findall(r"(nt_\w+)\(", path.read_text())}

    kernels = called(ROOT.glob("csrc/python/*.c")) & called(CORE)
    exported = {n for path in CORE for n in re.findall(r"(?m)^\w+ (nt_\w+)\(", path.read_text())}
    assert kernels & exported - called(SOURCES) == {"nt_current_isa", "nt_thread_count"}


def test_each_instruction_set_and_thread_count(expected):
    assert {subject: values for subject, values in expected.items() if len(values) > 1} == {}


def test_on_the_small_stacks_of_musl(expected, tmp_path):
    limited = program("prlimit"), f"--stack={128 * 1024}"
    assert hashes(Toolchain("gcc", x86_dispatch=ON_X86), tmp_path, *limited)[0] == expected


def test_clang(expected, tmp_path):
    assert hashes(Toolchain("clang", x86_dispatch=ON_X86), tmp_path) == (expected, OWN_SETS)


def test_aarch64_under_qemu(expected, tmp_path):
    cross = Toolchain("aarch64-linux-gnu-gcc", ("-static",))
    assert hashes(cross, tmp_path, program("qemu-aarch64")) == (expected, {"baseline"})


def test_mingw_under_wine(expected, tmp_path):
    cross = Toolchain("x86_64-w64-mingw32-gcc", ("-static",), x86_dispatch=True)
    settings = {"WINEPREFIX": str(tmp_path / "wine"), "WINEDLLOVERRIDES": "mscoree,mshtml="}
    assert hashes(cross, tmp_path, program("wine"), **settings) == (expected, OWN_SETS)


def test_thread_sanitizer_is_clean(expected, tmp_path):
    watched = Toolchain("clang", (*SANITIZED, "-fsanitize=thread"))
    assert hashes(watched, tmp_path, TSAN_OPTIONS="halt_on_error=1")[0] == expected
