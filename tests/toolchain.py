"""Builds the C core outside the package: other compilers, other targets, sanitizers."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CORE = sorted(ROOT.glob("csrc/core/**/*.c"))

# These come after setup.py's flags, so -O1 wins: it compiles several times faster than -O3.
SANITIZED = ("-O1", "-g1", "-DNT_ASSERTS", "-fno-sanitize-recover=all")
ADDRESS_AND_UNDEFINED = (*SANITIZED, "-fsanitize=address,undefined,float-cast-overflow")
UNDER_ASAN = "libasan" in os.environ.get("LD_PRELOAD", "")


def missing(what):
    """Skip the test for want of a program; in CI, fail it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def program(name):
    return shutil.which(name) or missing(name)


def run(*command, both_streams=False, **options):
    """The command's output. If it fails, so does the test, with the end of what it said."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, errors="replace", check=False, **options)
    said = done.stdout + done.stderr
    if done.returncode:
        ending = f"exited with {done.returncode}:\n{said[-8000:]}"
        pytest.fail(f"{' '.join(words)[:300]} {ending}", pytrace=False)
    return said if both_streams else done.stdout


@dataclass(frozen=True)
class Toolchain:
    """A compiler, run with setup.py's flags and then `flags`."""

    compiler: str
    flags: tuple[str, ...] = ()
    x86_dispatch: bool = False

    def compile(self, sources, folder, *flags):
        """The object files, made as setup.py makes them."""
        from setup import GNU_FLAGS, GNU_X86_SETS

        wider = GNU_X86_SETS if self.x86_dispatch else {}
        command = ["ccache"] * bool(shutil.which("ccache")) + [program(self.compiler), "-c"]
        command += ["-Icsrc/core", *["-DNT_X86_DISPATCH"] * bool(wider), *GNU_FLAGS, *self.flags]

        def compile_unit(source, isa):
            name = source.relative_to(ROOT)
            target = folder / f"{'-'.join(name.parts)}.{isa}.o"
            options = [*flags, f"-DNT_ISA={isa}", *wider.get(isa, [])]
            run(*command, *options, name, "-o", target, cwd=ROOT)
            return target

        units = [(source, "baseline") for source in sources]
        units += [(s, isa) for s in sources if s.name.endswith("_simd.c") for isa in wider]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda unit: compile_unit(*unit), units))

    def link(self, objects, target, *flags):
        run(self.compiler, *self.flags, *flags, *objects, "-pthread", "-lm", "-o", target)
        return target
