"""Calls from many Python threads, and from the child of a fork."""

import multiprocessing
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan._base import _runtime
from nexttan.io.images import oiio
from tests import shapes
from tests.faults.calls import array_calls, fingerprint, tangled_mesh
from tests.toolchain import UNDER_ASAN

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


@pytest.fixture
def threaded_call(every_runtime):
    """A call large enough for the core to start threads of its own."""
    mesh = tangled_mesh(160)
    nt.set_threads(3)
    return lambda: nt.tangents(mesh)


def test_many_threads_share_inputs_while_the_settings_change(threaded_call):
    functions = [*array_calls().values(), *[threaded_call] * 3]
    expected = [fingerprint(function()) for function in functions]
    sets, start = nt.info().simd_available, threading.Barrier(8)

    def work(number):
        start.wait()
        for turn, function in enumerate(functions, number):
            nt.set_threads(1 + turn % 5)
            _runtime.set_simd(sets[turn % len(sets)])
            yield fingerprint(function())

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda number: list(work(number)) == expected, range(8)))


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_no_thread_outlives_a_call(threaded_call):
    threads = Path("/proc/self/task")
    before = set(threads.iterdir())
    threaded_call()
    deadline = time.monotonic() + 10  # a thread that has been joined stays listed for a moment
    while (added := set(threads.iterdir()) - before) and time.monotonic() < deadline:
        time.sleep(0.001)
    assert not added


def test_many_threads_read_and_write_images(tmp_path):
    normals = array_calls()["from_height"]()

    def round_trip(number):
        path = tmp_path / f"{number}{('.png', '.exr', '.dds')[number % 3]}"
        nt.write_normal_map(path, normals)
        return fingerprint(nt.read_normal_map(path))

    expected = [round_trip(number) for number in range(3)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(round_trip, range(24))) == 8 * expected


def assert_same_in_a_child(function, expected):
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("needs fork")
    if UNDER_ASAN:
        pytest.skip("the child would inherit the locks of ASan's own allocator, held")

    def check():
        assert fingerprint(function()) == expected

    child = multiprocessing.get_context("fork").Process(target=check)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def assert_same_in_forked_children(function, busy_with):
    """Fork while another thread is inside `busy_with`, which is when a lock would be held."""
    expected, done = fingerprint(function()), threading.Event()

    def keep_busy():
        while not done.is_set():
            busy_with()

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        try:
            for _ in range(10):
                assert_same_in_a_child(function, expected)
        finally:
            done.set()
        busy.result()


def test_the_core_works_after_a_fork(threaded_call):
    assert_same_in_forked_children(threaded_call, busy_with=threaded_call)


@pytest.mark.parametrize("pause", [0, 0.01], ids=["helpers wait", "helpers have left"])
def test_an_argument_may_fork_while_the_call_has_threads(threaded_call, pause):
    """As a Dask array does, with its multiprocessing scheduler."""
    expected, forks = fingerprint(threaded_call()), []

    class Lazy:
        def __array__(self, dtype=None, copy=None):
            threaded_call()
            time.sleep(pause)
            assert_same_in_a_child(threaded_call, expected)
            forks.append(self)
            return np.eye(3)

    for _ in range(2):
        nt.tangents(Lazy(), np.eye(3, 2))
    assert len(forks) >= 2


@pytest.mark.parametrize("suffix", [".png", ".exr", ".tif"])
def test_images_are_read_after_a_fork(tmp_path, threaded_call, suffix):
    path = tmp_path / f"map{suffix}"
    nt.write_normal_map(path, array_calls(side=200)["from_height"]())
    assert_same_in_forked_children(lambda: nt.read_normal_map(path), busy_with=threaded_call)


def test_a_fork_while_another_thread_opens_an_image(tmp_path):
    nt.write_normal_map(tmp_path / "map.png", [[[0, 0, 1]]])

    def open_slowly():
        with oiio._OPENING:
            time.sleep(0.01)
        time.sleep(0.001)

    assert_same_in_forked_children(lambda: nt.read_normal_map(tmp_path / "map.png"), open_slowly)


@pytest.mark.heavy
def test_rays_are_cast_after_a_fork(threaded_call):
    """The high mesh is large enough for Embree to start threads of its own."""
    low, high = shapes.sphere(6, 4), shapes.sphere(128, 64)
    assert_same_in_forked_children(lambda: nt.bake(low, high, 16), busy_with=threaded_call)
