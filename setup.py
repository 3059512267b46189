"""Builds the C core and its binding into one abi3 extension, ``nexttan._core``."""

import os
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Nothing here may change a result: the last two only let loops with sqrt and selects vectorise.
GNU_FLAGS = [
    "-std=c11",
    "-O3",
    "-pthread",
    "-fvisibility=hidden",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
]
MSVC_FLAGS = ["/std:c11", "/O2", "/fp:precise"]

# Every *_simd.c file is compiled once more for each of these; see csrc/core/runtime/isa.h.
GNU_X86_SETS = {
    "avx2": ["-mavx2"],
    "avx512": [f"-mavx512{part}" for part in ("f", "vl", "bw", "dq")]
    + ["-mprefer-vector-width=512"],
}
MSVC_X86_SETS = {"avx2": ["/arch:AVX2"], "avx512": ["/arch:AVX512"]}


def targets_x86() -> bool:
    """Whether the build is for x86-64 alone; a universal macOS build keeps to the baseline."""
    platform = sysconfig.get_platform() + os.environ.get("ARCHFLAGS", "")
    return ("x86_64" in platform or "amd64" in platform) and "arm64" not in platform


class BuildPerInstructionSet(build_ext):
    def build_extension(self, extension: Extension) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        flags = MSVC_FLAGS if msvc else GNU_FLAGS
        wider = (MSVC_X86_SETS if msvc else GNU_X86_SETS) if targets_x86() else {}
        macros = extension.define_macros + [("NT_X86_DISPATCH", "1")] * bool(wider)

        def compile_unit(source: str, isa: str) -> str:
            return self.compiler.compile(
                [source],
                output_dir=str(Path(self.build_temp, isa)),
                macros=[*macros, ("NT_ISA", isa)],
                include_dirs=extension.include_dirs,
                extra_postargs=flags + wider.get(isa, []),
            )[0]

        units = [(source, "baseline") for source in extension.sources]
        units += [(s, isa) for s in extension.sources if s.endswith("_simd.c") for isa in wider]
        objects = [compile_unit(*units[0])]  # alone, since MSVC sets itself up on first use
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects += pool.map(lambda unit: compile_unit(*unit), units[1:])
        self.compiler.link_shared_object(
            objects,
            self.get_ext_fullpath(extension.name),
            libraries=self.get_libraries(extension),
            export_symbols=self.get_export_symbols(extension),
            extra_postargs=[] if msvc else ["-pthread"],
            build_temp=self.build_temp,
        )


core = Extension(
    "nexttan._core",
    sources=sorted(
        path.as_posix() for part in ("core", "python") for path in Path("csrc", part).rglob("*.c")
    ),
    include_dirs=["csrc/core", numpy.get_include()],
    libraries=[] if sys.platform == "win32" else ["m"],
    define_macros=[("Py_LIMITED_API", "0x030A0000")],
    py_limited_api=True,
)

if __name__ == "__main__":  # the tests import the flags above for their own builds
    setup(
        ext_modules=[core],
        cmdclass={"build_ext": BuildPerInstructionSet},
        options={"bdist_wheel": {"py_limited_api": "cp310"}},
    )
