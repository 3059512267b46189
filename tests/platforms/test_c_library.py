"""The C library, built by CMake and called as an engine would call it."""

import ctypes as c
import dataclasses
import os
import re
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nexttan as nt
from tests import shapes
from tests.geometry.tangents.reference import CASES, assert_same_frames, each, tangle
from tests.platforms.c_library import (
    STATUSES,
    Buffers,
    Options,
    address,
    describe,
    through_callbacks,
)
from tests.toolchain import ADDRESS_AND_UNDEFINED, ROOT, UNDER_ASAN, program, run

pytestmark = pytest.mark.heavy

WARNINGS = "-Werror -Wall -Wextra -Wpedantic -Wshadow"


def cmake(source, folder, *options):
    launcher = ["-DCMAKE_C_COMPILER_LAUNCHER=ccache"] * bool(shutil.which("ccache"))
    run(program("cmake"), "-S", source, "-B", folder, *launcher, *options)
    run("cmake", "--build", folder, "--parallel", os.cpu_count())
    return folder


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A shared library, built with a flag that engines use and that must change nothing."""
    folder = tmp_path_factory.mktemp("library")
    sanitizers = " ".join(ADDRESS_AND_UNDEFINED) if UNDER_ASAN else ""
    flags = f"-DCMAKE_C_FLAGS={WARNINGS} -ffp-contract=fast {sanitizers}"
    cmake(ROOT / "csrc", folder / "build", "-DBUILD_SHARED_LIBS=ON", flags)
    run("cmake", "--install", folder / "build", "--prefix", folder / "prefix")
    return folder / "prefix"


@pytest.fixture(scope="module")
def library(installed):
    loaded = c.CDLL(str(next(installed.rglob("libnexttan.*"))))
    loaded.nexttan_plan_buffers.restype = Buffers
    loaded.nexttan_status_text.restype = c.c_char_p
    return loaded


def tangents(library, layout, options=None):
    out = np.empty((min(layout.corner_count, 10**6), 4), np.float32)
    status = library.nexttan_tangents(c.byref(layout), options and c.byref(options), address(out))
    return STATUSES[status], out


def test_the_example(tmp_path):
    assert run(cmake(ROOT / "examples/c", tmp_path) / "hinge").splitlines() == [
        "left quad: 1.00 0.00 0.00, sign +1",
        "right quad: -1.00 0.00 0.00, sign -1",
        "8 vertices, 4 triangles",
        "raised edge: -0.80 0.00 -0.60, sign -1",
    ]


def test_a_cpp_program_finds_the_installed_package(installed, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(engine CXX)\n"
        "find_package(nexttan REQUIRED)\n"
        "add_executable(engine main.cpp)\ntarget_link_libraries(engine nexttan::nexttan)\n"
    )
    (tmp_path / "main.cpp").write_text(
        '#include "mikktspace.h"\n#include "nexttan.h"\n'
        "int main() {\n    nexttan_mesh empty = {};\n"
        "    return genTangSpaceDefault(nullptr) + nexttan_tangents(&empty, nullptr, nullptr);\n}\n"
    )
    options = f"-DCMAKE_PREFIX_PATH={installed}", f"-DCMAKE_CXX_FLAGS={WARNINGS} -std=c++11"
    assert run(cmake(tmp_path, tmp_path / "build", *options) / "engine") == ""


def test_only_the_headers_names_are_exported(installed):
    headers = "".join(path.read_text() for path in ROOT.glob("csrc/include/*.h"))
    listed = run(program("nm"), "-D", "--defined-only", next(installed.rglob("libnexttan.*")))
    declared = re.findall(r"(?m)^NEXTTAN_API [^(]*?(\w+)\(", headers)
    assert {line.split()[-1] for line in listed.splitlines()} == set(declared)


def test_cmake_has_the_flags_of_the_extension():
    from setup import GNU_FLAGS, GNU_X86_SETS

    text = (ROOT / "csrc/CMakeLists.txt").read_text()
    flags = [flag for flag in GNU_FLAGS if flag.startswith(("-ffp", "-fno"))]
    assert [
        f for f in (*flags, *(" ".join(s) for s in GNU_X86_SETS.values())) if f not in text
    ] == []


@each(CASES)
def test_the_callbacks_get_the_references_bits(library, case):
    done, basic, whole = through_callbacks(
        lambda context: library.genTangSpace(context, c.c_float(case.degrees)), case.mesh
    )
    assert done
    assert_array_equal(basic, case.frames[0])
    assert_same_frames(np.split(whole, [4, 7], axis=1), case.frames)


@each([case for case in CASES if case.degrees == 180])
def test_tangents_are_the_references(library, case):
    status, found = tangents(library, describe(case.mesh), Options(no_repair=True))
    assert status == "OK"
    assert_array_equal(found, case.frames[0])


def test_the_callbacks_skip_polygons_and_need_their_getters(library):
    sheet, generate = shapes.wave(2, 1, quads=True), library.genTangSpaceDefault
    indices = np.concatenate([np.arange(5), sheet.indices])
    mesh = dataclasses.replace(sheet, indices=indices, face_sizes=[5, 4, 4])
    done, basic, _ = through_callbacks(generate, mesh, without=["set_whole"])
    assert done
    assert np.isinf(basic[:5]).all()
    assert_array_equal(basic[5:], nt.tangents(sheet))
    assert not through_callbacks(generate, mesh, without=["normals"])[0]
    pentagon = dataclasses.replace(sheet, indices=np.arange(5), face_sizes=[5])
    assert not through_callbacks(generate, pentagon)[0]


def varied(seed):
    mesh = tangle(seed, sizes=[[3], [4], [3, 4, 6]][seed % 3], vertices=30)
    changes = [{}, {"normals": None}, {"uv_indices": mesh.indices[::-1]}, {"uv_origin": "top-left"}]
    return dataclasses.replace(mesh, **changes[seed // 3 % 4])


@pytest.mark.parametrize(("number", "method"), [(0, "mikktspace"), (1, "area")])
def test_tangents_and_plans_are_pythons(library, number, method):
    for mesh in map(varied, range(48)):
        found = tangents(library, describe(mesh), Options(number))[1]
        assert_array_equal(found, nt.tangents(mesh, method=method))

        expected, plan = nt.TangentPlan(mesh, method=method), c.c_void_p()
        arguments = describe(mesh), Options(number), plan
        assert library.nexttan_plan_create(*map(c.byref, arguments)) == 0
        gpu = library.nexttan_plan_buffers(plan)
        assert gpu.indices[: 3 * gpu.triangles] == expected.mesh.indices.tolist()
        assert gpu.source[: gpu.vertices] == expected.source.tolist()
        uvs = np.reshape(gpu.uvs[: 2 * gpu.vertices], (-1, 2))[expected.mesh.indices]
        assert_array_equal(uvs, expected.mesh.per_corner("uvs"))
        pose = mesh.positions[::-1].copy()
        for normals in mesh.normals, None:
            out = [np.empty((gpu.vertices, width), np.float32) for width in (4, 3)]
            assert library.nexttan_plan_tangents(plan, *map(address, [pose, normals, *out])) == 0
            np.testing.assert_equal(out, expected.tangents(pose, normals, return_normals=True))
        library.nexttan_plan_destroy(plan)


def test_an_interleaved_soup_on_threads(library):
    mesh = shapes.wave(130, 130)
    vertices = np.hstack([mesh.per_corner(name) for name in ("positions", "uvs", "normals")])
    layout = describe(mesh)
    for attribute, column in (layout.positions, 0), (layout.uvs, 3), (layout.normals, 5):
        attribute.values, attribute.count = address(vertices[:, column:]), len(vertices)
        attribute.indices, attribute.stride = None, vertices.strides[0]
    library.nexttan_set_threads(c.c_size_t(3))
    assert_array_equal(tangents(library, layout)[1], nt.tangents(mesh))


@pytest.mark.parametrize("length", [0, 2])
def test_a_faceted_soup_whose_normals_need_mending(library, length):
    """No two corners weld, so the vertices are the indices that the library made for itself."""
    rng = np.random.default_rng(0)
    positions, uvs, normals = (rng.random((30_000, n), np.float32) for n in (3, 2, 3))
    mesh = nt.Mesh(positions, uvs=uvs, normals=length * normals)
    layout = describe(mesh)
    layout.positions.indices = layout.uvs.indices = layout.normals.indices = None
    assert_array_equal(tangents(library, layout)[1], nt.tangents(mesh))


NANS, UNEVEN = np.full(27, np.nan, np.float32), np.uint32([2, 6, 4, 4])


@pytest.mark.parametrize(
    ("field", "value", "status"),
    [
        *((f"{a}.values", None, "MISSING_ARRAY") for a in ("positions", "uvs", "normals")),
        *((f"{a}.indices", None, "MISSING_ARRAY") for a in ("positions", "uvs", "normals")),
        ("uvs.count", 8, "BAD_INDEX"),
        ("normals.stride", 3, "BAD_STRIDE"),
        ("positions.values", address(NANS), "NOT_FINITE"),
        ("face_sizes", None, "BAD_FACES"),
        ("face_sizes", address(UNEVEN), "BAD_FACES"),
        ("face_count", 3, "BAD_FACES"),
        ("corner_count", 2**31, "TOO_LARGE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_a_status(library, field, value, status):
    mesh = shapes.wave(2, 2, quads=True)
    layout, plan = describe(mesh), c.c_void_p(1)
    owner, _, name = field.rpartition(".")
    setattr(getattr(layout, owner) if owner else layout, name, value)
    assert tangents(library, layout)[0] == status
    assert STATUSES[library.nexttan_plan_create(c.byref(layout), None, c.byref(plan))] == status
    assert plan.value is None


def test_null_arguments_and_bad_options(library):
    mesh, plan = shapes.wave(2, 2), c.c_void_p()
    layout, out = describe(mesh), np.empty((mesh.corner_count, 4), np.float32)
    assert library.nexttan_plan_create(c.byref(layout), None, c.byref(plan)) == 0
    statuses = [
        library.nexttan_tangents(None, None, address(out)),
        library.nexttan_tangents(c.byref(layout), None, None),
        library.nexttan_plan_create(c.byref(layout), None, None),
        library.nexttan_plan_tangents(None, address(mesh.positions), None, address(out), None),
        library.nexttan_plan_tangents(plan, None, None, address(out), None),
        library.nexttan_plan_tangents(plan, address(mesh.positions), None, None, None),
    ]
    library.nexttan_plan_destroy(plan)
    library.nexttan_plan_destroy(None)
    assert {STATUSES[status] for status in statuses} == {"MISSING_ARRAY"}
    assert tangents(library, layout, Options(method=2))[0] == "BAD_OPTION"
    assert library.nexttan_plan_buffers(None).vertices == 0
    assert len({library.nexttan_status_text(status) for status in range(10)}) == 10
